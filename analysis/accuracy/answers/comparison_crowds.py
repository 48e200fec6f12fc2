"""Simulated votes on comparisons. Candidates and prompts are numbered from 0."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.special import expit

from annotate.stats.ranking.leaderboard import Ranking
from annotate.stats.ranking.likelihood import maximise
from annotate.stats.votes import Floats, Integers

HABITS = ("careful", "varied", "guessing", "one-sided", "contrary")


def draw_tuples(chance: Generator, candidates: int, count: int, size: int = 2) -> Integers:
    """Deal shuffled packs of the candidates, so that each is shown about equally often."""
    hands = candidates // size
    packs = chance.random((count // hands + 1, candidates)).argsort(axis=1)
    return packs[:, : hands * size].reshape(-1, size)[:count]


def pair_votes(
    chance: Generator, pairs: Integers, merits: Floats, workers: int = 20, habit: str = "careful"
) -> pd.DataFrame:
    """`merits` is laid out as `pairs`. A quarter of the workers have the habit, or all vary."""
    worker = chance.integers(workers, size=len(pairs))
    gaps = merits[:, 0] - merits[:, 1]
    if habit == "varied":
        gaps = gaps * chance.lognormal(-0.25, 0.7, workers)[worker]
    left = expit(gaps)
    odd = {"guessing": 0.5, "one-sided": 0.95, "contrary": 1 - left}.get(habit, left)
    outcome = chance.random(len(pairs)) < np.where(worker % 4 == 0, odd, left)
    columns = {"left": pairs[:, 0], "right": pairs[:, 1], "outcome": outcome, "worker": worker}
    return pd.DataFrame(columns)


def on_prompts(chance: Generator, strengths: Floats, prompts: int, spread: float = 1.0) -> Floats:
    """Each candidate's merit on each prompt. All votes on a prompt share it, and so correlate."""
    return strengths + chance.normal(0, spread, (prompts, len(strengths)))


def scores_over_all_prompts(strengths: Floats, spread: float = 1.0) -> Floats:
    """The Bradley–Terry scores of endless prompts, which their noise draws towards 0."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    gaps = (strengths[:, None] - strengths)[..., None] + np.sqrt(2) * spread * nodes
    wins = expit(gaps) @ weights / weights.sum()

    def likelihood(scores: Floats) -> tuple[float, Floats]:
        model = expit(scores[:, None] - scores)
        return (wins * np.log(model)).sum(), (wins - model).sum(axis=1)

    scores = maximise(likelihood, strengths, np.full(len(wins), float(len(wins))), 1e9)
    return np.asarray(scores - scores.mean())


def orders(chance: Generator, tuples: Integers, merits: Floats) -> Integers:
    """Order each tuple as Plackett and Luce would have it."""
    felt = merits + chance.gumbel(size=tuples.shape)
    return np.take_along_axis(tuples, np.argsort(-felt, axis=1), axis=1)


def in_order(scores: "pd.Series[float]", truth: "pd.Series[float]") -> float:
    """The share of the pairs that differ in truth which the scores order rightly; a tie is half."""
    true, found = truth.to_numpy(), scores.reindex(truth.index).fillna(0).to_numpy()
    return float((1 + np.sign(found[:, None] - found)[true[:, None] > true].mean()) / 2)


def scores_of(ranking: Ranking) -> "pd.Series[float]":
    return ranking.table.set_index("candidate")["score"]


def coverage(ranking: Ranking, truth: ArrayLike) -> tuple[float, float]:
    """The share of the intervals that hold the truth, and their mean width."""
    table = ranking.table
    true = np.asarray(truth)[table["candidate"].to_numpy(int)]
    covered = (table["low"] <= true) & (true <= table["high"])
    return covered.mean(), (table["high"] - table["low"]).mean()
