"""Says which comparisons would do most to settle the order of the candidates."""

import numpy as np
import pandas as pd
from scipy.special import expit

from annotate.stats.ranking.contests import Contests, read_best_worst, read_lists, read_pairs
from annotate.stats.ranking.likelihood import Curvature, laplacian, variance_of_gaps
from annotate.stats.ranking.tally import PairTally
from annotate.stats.votes import Floats, Integers

_NEIGHBOURS = 50


def pair_needs(votes: pd.DataFrame) -> pd.DataFrame:
    """Return left, right and need, the most needed pair first.

    `votes` has left, right and outcome, or order, or shown, best and worst; they need not connect
    the candidates. The need is about how many pairs of candidates one more vote would put in
    order, after a vote on each pair above it. A candidate is paired only with those within 50
    places of it.
    """
    if "outcome" in votes:
        contests = read_pairs(votes)
    else:
        contests = read_best_worst(votes) if "best" in votes else read_lists(votes)
    names, (first, second, outcome) = contests.names, contests.duels
    if not len(outcome):
        return pd.DataFrame({"left": names[:0], "right": names[:0], "need": outcome})
    scores = PairTally(Contests(names, np.c_[first, second], outcome[:, None])).scores()

    def information(left: Integers, right: Integers) -> Floats:
        chance = expit(scores[left] - scores[right])
        return np.asarray(chance * (1 - chance))

    size = len(names)
    covariance = Curvature(laplacian(first, second, information(first, second), size)).covariance
    order = np.argsort(-scores, kind="stable")
    steps = range(1, min(size, _NEIGHBOURS + 1))
    left = np.concatenate([order[:-step] for step in steps])
    right = np.concatenate([order[step:] for step in steps])

    # The stake of a pair is how fast its chance of being misordered falls with its variance.
    variance = variance_of_gaps(covariance, left, right)
    squared_z = (scores[left] - scores[right]) ** 2 / variance
    stakes = 1 / (1 + squared_z) / (np.pi * variance)
    # A vote on one pair also narrows the gaps of every other pair that holds either candidate.
    reach = covariance @ laplacian(left, right, stakes, size) @ covariance
    need = variance_of_gaps(reach, left, right) / (variance + 1 / information(left, right))
    need = _in_turn(need, left, right, information(left, right), covariance.diagonal())
    needs = pd.DataFrame({"left": names[left], "right": names[right], "need": need})
    return needs.sort_values("need", ascending=False, kind="stable", ignore_index=True)


def _in_turn(
    need: Floats, left: Integers, right: Integers, information: Floats, variance: Floats
) -> Floats:
    """Discount each need by the votes on needier pairs, or a round would go to a few candidates."""
    discounted, waiting = need.copy(), np.arange(len(need))
    firmness = np.ones(len(variance))
    for _ in range(2 * _NEIGHBOURS):
        ends = np.array([left[waiting], right[waiting]])
        discounted[waiting] = now = need[waiting] * (firmness[ends] ** -2).mean(axis=0)
        most = np.zeros(len(variance))
        np.maximum.at(most, ends.ravel(), np.tile(now, 2))
        taken = (now == most[ends]).all(axis=0)
        for end in ends[:, taken]:
            np.add.at(firmness, end, information[waiting[taken]] * variance[end])
        waiting = waiting[~taken]
    return discounted
