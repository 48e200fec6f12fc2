"""Cohen's κ for each pair of raters, on the items that both rated."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from annotate.stats.votes import EncodedVotes, Floats, spelling

MOST_PAIRED = 12
"""More raters than this are a crowd, whose pairs nobody reads."""


class RaterPair(NamedTuple):
    first: str
    second: str
    items: int
    agreement: float
    """The share of those items on which the two gave the same label."""
    cohen_kappa: float | None
    """None where both always gave one and the same label."""


def rater_pairs(votes: EncodedVotes, values: Floats | None = None) -> list[RaterPair]:
    """List the pairs that share an item. With the labels' `values`, weights are quadratic."""
    from statsmodels.stats.inter_rater import cohens_kappa

    size = len(votes.labels)
    given = np.full((len(votes.workers), len(votes.items)), -1)
    given[votes.worker, votes.item] = votes.label
    weights = None if values is None else np.subtract.outer(values, values) ** 2
    pairs = []
    for one, other in combinations(range(len(given)), 2):
        both = given[[one, other]][:, (given[one] >= 0) & (given[other] >= 0)]
        if items := both.shape[1]:
            table = np.bincount(both[0] * size + both[1], minlength=size**2).reshape(size, size)
            with np.errstate(all="ignore"):
                kappa = float(cohens_kappa(table, weights, return_results=False))
            names = map(spelling, votes.workers[[one, other]])
            defined = kappa if np.isfinite(kappa) else None
            pairs.append(
                RaterPair(next(names), next(names), items, int(table.trace()) / items, defined)
            )
    return pairs
