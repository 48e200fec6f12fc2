"""The word-swap probe: where one word replaces another, do those two words give the label?"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from annotate.models.pairs.methods.majority import typical
from annotate.models.pairs.splits import Floats, Split
from annotate.models.pairs.text import STOP_WORDS, Pair


def swapped(pair: Pair) -> frozenset[str] | None:
    """The two content lemmas, if the sentences differ in just that one place."""
    first, second = (side.lemmas for side in pair)
    if len(first) != len(second):
        return None
    changes = [frozenset(both) for both in zip(first, second, strict=True) if both[0] != both[1]]
    return changes[0] if len(changes) == 1 and not changes[0] & STOP_WORDS else None


def word_swap(pairs: Sequence[Pair], split: Split) -> Floats:
    """The typical training label of the same swap, either way round; NaN if there is none."""
    seen: dict[frozenset[str] | None, list[float]] = defaultdict(list)
    for row, label in zip(split.train, split.labels, strict=True):
        if swap := swapped(pairs[row]):
            seen[swap].append(label)
    known = {swap: typical(np.array(seen[swap]), numeric=split.numeric) for swap in seen}
    return np.array([known.get(swapped(pairs[row]), np.nan) for row in split.test])
