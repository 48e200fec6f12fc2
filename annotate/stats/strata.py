"""A sample stratified by rank of confidence, and the share of right answers that it estimates."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TOPS = (10, 25, 50, 100)
# Five equal buckets, cut again at each of TOPS, so that every top is made of whole strata.
EDGES = (0, 10, 20, 25, 40, 50, 60, 80, 100)
SMALLEST_SAMPLE = 20  # One row for each 5%, the narrowest stratum.


class Drawn(NamedTuple):
    top: int
    """The stratum ends where this percentage of the rows does."""
    size: int
    rows: NDArray[np.intp]


class Estimate(NamedTuple):
    share: float
    low: float
    high: float


def draw_strata(
    confidence: NDArray[np.float64], sample: int, random: np.random.Generator
) -> list[Drawn]:
    """Draw `sample` rows, or all, evenly over the ranks. The most confident stratum is first.

    Rows of equal confidence are ranked at random: their order in a file often follows the text.
    """
    shuffled = random.permutation(len(confidence))
    ranked = shuffled[np.argsort(-confidence[shuffled], kind="stable")]
    cuts = [-(-len(ranked) * edge // 100) for edge in EDGES]
    strata = [ranked[start:end] for start, end in pairwise(cuts)]
    counts = _allocate([len(rows) for rows in strata], sample)
    return [
        Drawn(top, len(rows), random.choice(rows, count, replace=False))
        for top, rows, count in zip(EDGES[1:], strata, counts, strict=True)
        if len(rows)
    ]


def _allocate(sizes: Sequence[int], sample: int) -> list[int]:
    """Share out the sample by Sainte-Laguë's rule, with at least one row from each stratum."""
    counts = [min(size, 1) for size in sizes]
    for _ in range(min(sample, sum(sizes)) - sum(counts)):
        counts[max(range(len(sizes)), key=lambda at: sizes[at] / (counts[at] + 0.5))] += 1
    return counts


def weighted_share(strata: Sequence[tuple[int, Sequence[float]]]) -> Estimate | None:
    """Estimate the share from each stratum's size and scores, 0 to 1. None if one has no score.

    The 95% interval is Clopper and Pearson's at the effective sample size (Korn and Graubard
    1998), which is capped at Kish's, as a small stratum often shows no variance by chance.
    There is no finite-population correction: another crowd would label even a census otherwise.
    """
    from scipy.special import betaincinv

    if not strata or not all(len(scores) for _, scores in strata):
        return None
    sizes = np.array([size for size, _ in strata], dtype=float)
    means = np.array([np.mean(scores) for _, scores in strata])
    share = float((sizes * means).sum() / sizes.sum())
    loads = (sizes / sizes.sum()) ** 2 / [len(scores) for _, scores in strata]
    effective = 1 / loads.sum()
    if variance := (loads * means * (1 - means)).sum():
        effective = min(effective, share * (1 - share) / variance)
    right, wrong = share * effective, (1 - share) * effective
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return Estimate(share, float(low), float(high))


def part_of_sum(part: Estimate, rest: Estimate) -> Estimate | None:
    """Estimate part / (part + rest) from two independent amounts, as recall is.

    Each one's variance, up and down, is recovered from its own interval.
    """
    from scipy.optimize import brentq

    if not part.share + rest.share:
        return None

    def lowest(one: Estimate, other: Estimate) -> float:
        def surplus(share: float) -> float:
            down, up = (1 - share) * (one.share - one.low), share * (other.high - other.share)
            return (1 - share) * one.share - share * other.share - math.hypot(down, up)

        return float(brentq(surplus, 0, 1)) if one.low > 0 else 0.0

    share = part.share / (part.share + rest.share)
    return Estimate(share, lowest(part, rest), 1 - lowest(rest, part))
