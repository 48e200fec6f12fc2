"""Measure how numbers are combined, on real crowds and on simulated ones, and replay controls."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from analysis.accuracy.answers.common import (
    data_folder,
    print_replay,
    print_scaling,
    read_crowd,
    read_csv,
    subsample,
)
from annotate.questions.number.combine import METHODS, combine_numbers
from annotate.questions.number.measures import interval_alpha, reliability_of_mean
from annotate.questions.number.question import Number
from annotate.questions.number.shape import read_number
from annotate.stats.ballots import read_ballots

Crowd = tuple[pd.DataFrame, Mapping[str, str]]

AFFECTS = ("anger", "disgust", "fear", "joy", "sadness", "surprise", "valence")
SIMULATED = ("alike", "varied", "few", "brief", "sorted", "spam", "flat", "skewed", "zeros")
SEEDS = range(5)
ITEMS = 300


def simulated(kind: str, per_item: int, seed: int) -> Crowd:
    """Workers differ in offset and noise, unless the kind says how else they answer."""
    chance = np.random.default_rng(seed)
    size = {"few": per_item, "brief": ITEMS * per_item // 3}.get(kind, 30)
    item = np.repeat(range(ITEMS), per_item)
    worker = np.concatenate([chance.permutation(size)[:per_item] for _ in range(ITEMS)])
    truth, noise = chance.normal(5, 1.5, ITEMS), chance.normal(size=len(item))
    if kind == "sorted":  # Each team gets its own stretch of the sorted items.
        truth, worker = np.sort(truth), item // 15 * per_item + np.arange(len(item)) % per_item
    offset, spread = chance.normal(0, 0.7, worker.max() + 1), chance.lognormal(0, 0.4, 1000)
    answer = truth[item] + offset[worker] + noise * spread[worker]
    if kind == "alike":
        answer = truth[item] + noise
    elif kind in ("spam", "flat"):  # A fifth answer at random, or always 5.
        careless = chance.uniform(0, 10, len(item)) if kind == "spam" else 5
        answer = np.where(worker < size // 5, careless, truth[item] + 0.7 * noise)
    elif kind == "skewed":
        truth = chance.lognormal(2, 1, ITEMS)
        answer = truth[item] * np.exp(0.4 * noise - 0.08)
    elif kind == "zeros":  # Each worker misses a share of the items, and says 0.
        truth = chance.exponential(15, ITEMS)
        notices = chance.random(len(item)) < chance.beta(3, 2, size)[worker]
        answer = truth[item] / 0.6 * notices * np.exp(0.3 * noise)
    votes = pd.DataFrame({"item": item.astype(str), "worker": worker, "answer": answer})
    return votes, {str(n): str(value) for n, value in enumerate(truth)}


def print_errors(name: str, crowds: list[Crowd]) -> None:
    def squares(method: str) -> Iterator[float]:
        for votes, truth in crowds:
            labels = combine_numbers(votes, method=method)["label"]
            yield ((labels - pd.Series(truth).astype(float)) ** 2).mean()

    print(f"  {name:28}" + "".join(f"{np.mean([*squares(m)]) ** 0.5:10.3f}" for m in METHODS))


def replay(votes: pd.DataFrame, truth: Mapping[str, str], low: int, high: int) -> None:
    question = Number(name="rating", kind="number", prompt="", min=low, max=high, step=1)

    print_replay(
        votes,
        truth,
        passes=lambda item, answer: bool(answer) and question.is_right(answer, [truth[item]]),
        score=lambda item, answer: -((float(answer) - float(truth[item])) ** 2),
        careless={
            "empty": lambda item, chance: "",
            "random": lambda item, chance: question.guess({}, chance),
            "always the lowest": lambda item, chance: str(low),
            "always the middle": lambda item, chance: str((low + high) / 2),
            "always the highest": lambda item, chance: str(high),
        },
    )


def main() -> None:
    data = data_folder(__doc__)
    crowds: dict[str, Crowd] = {"film reviews": read_crowd(data / "answers" / "number")}
    for affect in AFFECTS:
        folder = data / "crowd" / f"affect_{affect}"
        votes = read_csv(folder / "votes.csv").rename(columns={"label": "answer"})
        crowds[affect] = votes, dict(read_csv(folder / "truth.csv").to_numpy().tolist())

    print(f"{'RMSE':30}" + "".join(f"{method:>10}" for method in METHODS))
    for name, crowd in crowds.items():
        print_errors(name, [crowd])
    for size in (3, 2):
        for name, (votes, truth) in crowds.items():
            print_errors(
                f"{name}, {size} votes", [(subsample(votes, size, s), truth) for s in SEEDS]
            )
    for size in (5, 2):
        for kind in SIMULATED:
            print_errors(
                f"simulated {kind}, {size} votes", [simulated(kind, size, s) for s in SEEDS]
            )

    votes, truth = crowds["film reviews"]
    ballots = read_ballots(votes, read_number)
    alpha, reliability = interval_alpha(ballots).value, reliability_of_mean(ballots)
    print(f"Film reviews: α {alpha:.4f}, ICC(1,k) {reliability:.4f}")
    for name, low, high in (("film reviews", 0, 10), ("anger", 0, 100), ("valence", -100, 100)):
        print(f"Controls at the default tolerance: {name}")
        replay(*crowds[name], low, high)
    print("Time and memory")
    print_scaling(
        votes,
        {"combine": combine_numbers, "α": lambda v: interval_alpha(read_ballots(v, read_number))},
    )


if __name__ == "__main__":
    main()
