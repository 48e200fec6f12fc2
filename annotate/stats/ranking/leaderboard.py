"""A ranking of candidates, and what is known about how sure it is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from annotate.stats.ranking.contests import Contests
from annotate.stats.ranking.intervals import Fit, Units, margins
from annotate.stats.votes import Floats

Scorer = Callable[[Floats], Floats]
"""Gives the scores from a weight, 0 or 1, for each vote."""

_DECIMALS = 6  # Scores that differ by less are equal but for where the search stopped.


@dataclass(frozen=True, eq=False)
class Ranking:
    """Candidates' scores with their intervals, from votes on comparisons."""

    table: pd.DataFrame
    """Best first: candidate, score, low, high, rank, comparisons and win_rate.

    `low` and `high` bound a 95% interval, and are NaN for a candidate seen on one prompt only.
    """
    inseparable: list[tuple[str, str]]
    """Neighbours in the table, the higher first, whose difference may be chance."""
    method: str
    """How the scores were made, in sentences for a paper."""
    intervals: str
    """How the intervals were made, in sentences for a paper."""
    _contests: Contests = field(repr=False)
    _halve: Callable[[], float] = field(repr=False)

    @cached_property
    def split_half(self) -> float:
        """The mean Spearman correlation of scores from random halves of the votes, or NaN."""
        return self._halve()

    def win_rates(self) -> pd.DataFrame:
        """Return candidate, opponent, win_rate and comparisons for pairs that met, both ways.

        >>> votes = pd.DataFrame({"left": "a", "right": "b", "outcome": [1, 1, 1, 0]})
        >>> annotate.rank_pairs(votes).win_rates()["win_rate"].tolist()
        [0.75, 0.25]
        """
        names = pd.Index(self.table["candidate"])
        place = names.get_indexer(self._contests.names)
        own, other, outcome = _both_ways(self._contests)
        pairs, pair = np.unique(place[own] * len(names) + place[other], return_inverse=True)
        return pd.DataFrame(
            {
                "candidate": names[pairs // len(names)],
                "opponent": names[pairs % len(names)],
                "win_rate": np.bincount(pair, outcome) / np.bincount(pair),
                "comparisons": np.bincount(pair),
            }
        )


def leaderboard(
    contests: Contests, fit: Fit, units: Units, scorer: Scorer, method: str, seed: int
) -> Ranking:
    scores = fit.scores.round(_DECIMALS) + 0.0
    order = np.argsort(-scores, kind="stable")
    margin = margins(contests, fit, units, order, seed)
    own, _, outcome = _both_ways(contests)
    duels = pd.Series(outcome).groupby(own).mean()
    table = pd.DataFrame(
        {
            "candidate": contests.names,
            "score": scores,
            "low": np.maximum(scores - margin.below, -fit.limit),
            "high": np.minimum(scores + margin.above, fit.limit),
            "rank": pd.Series(-scores).rank(method="min").astype(int),
            "comparisons": contests.totals(1).astype(int),
            "win_rate": duels.reindex(range(len(scores))),
        }
    )
    names, apart = contests.names[order].tolist(), -np.diff(scores[order]) > margin.gaps
    return Ranking(
        table.iloc[order].reset_index(drop=True),
        [(names[place], names[place + 1]) for place in np.flatnonzero(~apart)],
        method,
        margin.sentences,
        contests,
        partial(_split_half, contests, units, scorer, seed),
    )


def _both_ways(contests: Contests) -> tuple[np.ndarray, np.ndarray, Floats]:
    first, second, outcome = contests.duels
    return np.r_[first, second], np.r_[second, first], np.r_[outcome, 1 - outcome]


def _split_half(contests: Contests, units: Units, scorer: Scorer, seed: int) -> float:
    """Halve the prompts, or else the votes on each set of candidates. Nothing is corrected."""
    chance, count = np.random.default_rng(seed), len(contests.shown)
    correlations = []
    for _ in range(np.clip(2_000_000 // contests.shown.size, 2, 20)):
        if units.name in ("prompt", "item"):
            half = (chance.permutation(units.size)[units.of_vote] % 2).astype(float)
        else:
            turn = chance.permutation(contests.sets.max() + 1)[contests.sets]
            half = np.empty(count)
            half[np.argsort(turn + chance.random(count))] = np.arange(count) % 2
        halves = half, 1 - half
        in_both = np.minimum(*(contests.totals(h[:, None]) for h in halves)) > 0
        if in_both.sum() > 2:
            ranks = [pd.Series(scorer(h)[in_both].round(_DECIMALS - 1)).rank() for h in halves]
            if all(each.nunique() > 1 for each in ranks):
                correlations.append(np.corrcoef(ranks)[0, 1])
    return float(np.mean(correlations)) if correlations else np.nan
