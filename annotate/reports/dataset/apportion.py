"""Deals items, or groups of them, into parts of given sizes with each stratum in proportion."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations

import numpy as np

from annotate.stats.votes import Integers


def part_sizes(total: int, shares: Sequence[float]) -> list[int]:
    """Round by largest remainder, and leave no part empty; `total` must allow that."""
    weights = [Fraction(share).limit_denominator(10**9) for share in shares]
    quotas = [total * weight / sum(weights) for weight in weights]
    sizes = [int(quota) for quota in quotas]
    by_remainder = sorted(range(len(sizes)), key=lambda part: sizes[part] - quotas[part])
    for part in by_remainder[: total - sum(sizes)]:
        sizes[part] += 1
    while 0 in sizes:
        sizes[sizes.index(max(sizes))] -= 1
        sizes[sizes.index(0)] += 1
    return sizes


def deal_items(strata: Integers, sizes: Sequence[int]) -> Integers:
    """Return a part for each of the shuffled items.

    The sizes are met exactly, and each stratum's count in a part is within one of proportion.
    """
    counts, remainders = np.divmod(np.outer(np.bincount(strata), sizes), len(strata))
    spare = (np.asarray(sizes) - counts.sum(axis=0)).tolist()
    rounded_up: list[list[int]] = [[] for _ in sizes]

    # A matching by augmenting paths: a stratum may take the place of one that can move on.
    def round_up(stratum: int, tried: set[int]) -> bool:
        for part in np.argsort(-remainders[stratum], kind="stable").tolist():
            if part in tried or not remainders[stratum, part] or stratum in rounded_up[part]:
                continue
            tried.add(part)
            if spare[part]:
                spare[part] -= 1
                rounded_up[part].append(stratum)
                return True
            for place, other in enumerate(rounded_up[part]):
                if len(tried) < len(sizes) and round_up(other, tried):
                    rounded_up[part][place] = stratum
                    return True
        return False

    # In the shuffled order, so that chance and not spelling says which rare label goes where.
    for stratum in dict.fromkeys(strata.tolist()):
        for _ in range(remainders[stratum].sum() // len(strata)):
            round_up(stratum, set())
    for part, chosen in enumerate(rounded_up):
        counts[chosen, part] += 1
    parts = np.empty_like(strata)
    in_turn = np.tile(np.arange(len(sizes)), len(counts))
    parts[np.argsort(strata, kind="stable")] = np.repeat(in_turn, counts.ravel())
    return parts


def deal_groups(groups: Integers, strata: Integers, sizes: Sequence[int]) -> Integers:
    """Return a part for each item, keeping groups whole. They are numbered in shuffled order.

    The best deal is too costly to find, so this one is greedy, then mended by exchanges.
    """
    weights, totals = np.bincount(groups).tolist(), np.bincount(strata).tolist()
    members: list[list[tuple[int, int]]] = [[] for _ in weights]
    cells, counts = np.unique(groups * len(totals) + strata, return_counts=True)
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        members[cell // len(totals)].append((cell % len(totals), count))

    room = list(sizes)
    held = [[0] * len(totals) for _ in sizes]
    dealt: list[list[int]] = [[] for _ in sizes]
    # Large groups first, but only roughly, so that the shuffle still decides.
    for group in sorted(range(len(weights)), key=lambda group: -weights[group].bit_length()):
        # Sainte-Laguë's rule: the part that is furthest behind on this group's strata.
        fullness = [
            (sum(n * (held[part][s] + n / 2) / totals[s] for s, n in members[group]) / size, part)
            for part, size in enumerate(sizes)
            if room[part] >= weights[group]
        ]
        part = min(fullness)[1] if fullness else room.index(max(room))
        dealt[part].append(group)
        room[part] -= weights[group]
        for stratum, count in members[group]:
            held[part][stratum] += count

    while [] in dealt:
        dealt[dealt.index([])].append(max(dealt, key=len).pop())
    while _exchange(dealt, weights, sizes):
        pass
    parts = np.empty(len(weights), dtype=np.intp)
    for part, chosen in enumerate(dealt):
        parts[chosen] = part
    return parts[groups]


def _exchange(dealt: list[list[int]], weights: Sequence[int], sizes: Sequence[int]) -> bool:
    """Move one group, or swap two, if that brings the parts nearer their sizes."""
    excess = [sum(weights[g] for g in part) - size for part, size in zip(dealt, sizes, strict=True)]
    if not any(excess):
        return False
    by_weight = [{weights[group]: group for group in part} for part in dealt]
    gain, giver, taker, given, taken = max(
        # The fall in the squared errors, halved. A weight of 0 is a move with nothing in return.
        ((out - back) * (excess[a] - excess[b] - (out - back)), a, b, out, back)
        for a, b in permutations(range(len(dealt)), 2)
        for out in by_weight[a]
        for back in [*by_weight[b], *[0] * (len(dealt[a]) > 1)]
    )
    if gain <= 0:
        return False
    for source, target, weight in ((giver, taker, given), (taker, giver, taken)):
        if weight:
            dealt[source].remove(by_weight[source][weight])
            dealt[target].append(by_weight[source][weight])
    return True
