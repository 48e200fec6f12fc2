"""Krippendorff's alpha for answers that only a distance can compare."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import stdtrit

from annotate.stats.ballots import Ballots
from annotate.stats.votes import Floats, Integers

A = TypeVar("A", bound=Hashable)

# On an item with more answers than this, each is compared with a sample of the others.
_ALL_PAIRS_UP_TO = 41


class Alpha(NamedTuple):
    value: float | None
    """None if no item has two answers, or no two answers differ."""
    interval: tuple[float, float] | None
    observed: float | None
    """The mean distance between two answers on one item."""


def compared_pairs(size: int) -> Iterator[tuple[int, int]]:
    """Yield pairs of an item's answers, each answer equally often, in time linear in `size`."""
    if size <= _ALL_PAIRS_UP_TO:
        return combinations(range(size), 2)
    ring = np.random.default_rng(size).permutation(size).tolist()
    steps = range(1, _ALL_PAIRS_UP_TO // 2 + 1)
    return ((ring[n - step], ring[n]) for n in range(size) for step in steps)


def distance_alpha(
    ballots: Ballots[A], distance: Callable[[A, A], float], *, effort: int = 20_000
) -> Alpha:
    """Return α, with a 95% interval that takes the items as the sample.

    The distance expected by chance is exact if that takes at most `effort` distances. Otherwise
    it is the mean over about that many seeded pairs.
    """
    groups = [group for part in ballots.by_item() if len(group := ballots.answers[part]) > 1]
    if not groups:
        return Alpha(None, None, None)
    sizes = np.array([len(group) for group in groups])
    within = np.array(
        [np.mean([distance(g[a], g[b]) for a, b in compared_pairs(len(g))]) for g in groups]
    )
    to_pool = _distances_to_pool([a for group in groups for a in group], distance, effort)
    return alpha_of_means(sizes, within, np.add.reduceat(to_pool, np.cumsum(sizes) - sizes) / sizes)


def alpha_of_means(sizes: Integers, within: Floats, between: Floats) -> Alpha:
    """Return α from each item's votes: their mean distance to each other, and to all votes."""
    weights = sizes / sizes.sum()
    observed, expected = float(weights @ within), float(weights @ between)
    if expected == 0:
        return Alpha(None, None, observed)
    ratio = observed / expected
    # Each item's influence on the ratio. An item is either side of a pair from the pool.
    influence = weights * (within - observed - 2 * ratio * (between - expected)) / expected
    if len(sizes) < 3 or not influence.any():
        return Alpha(1 - ratio, None, observed)
    error = np.sqrt(((influence / (1 - weights)) ** 2).sum())
    margin = float(stdtrit(len(sizes) - 1, 0.975) * error)
    alpha = 1 - ratio
    return Alpha(alpha, (max(alpha - margin, min(alpha, -1.0)), min(alpha + margin, 1.0)), observed)


def _distances_to_pool(pool: Sequence[A], distance: Callable[[A, A], float], effort: int) -> Floats:
    """Return each answer's mean distance to the others."""
    places: dict[A, int] = {}
    codes = np.array([places.setdefault(answer, len(places)) for answer in pool])
    if len(places) * (len(places) - 1) // 2 <= effort:
        table = np.zeros((len(places), len(places)))
        table[np.triu_indices(len(places), 1)] = [distance(*p) for p in combinations(places, 2)]
        means: Floats = (table + table.T) @ np.bincount(codes) / (len(pool) - 1)
        return means.take(codes)
    steps = np.random.default_rng(0).integers(1, len(pool), (len(pool), -(-effort // len(pool))))
    rows = enumerate(steps.tolist())
    return np.array([np.mean([distance(pool[n], pool[n - s]) for s in row]) for n, row in rows])
