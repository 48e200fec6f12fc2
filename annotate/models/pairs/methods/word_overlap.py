"""WO, the SemEval 2014 organisers' baseline: shared tokens, with no lemmas."""

import re
from collections import Counter
from collections.abc import Sequence, Set

import numpy as np

from annotate.models.pairs.splits import Floats, Rows
from annotate.models.pairs.text import Pair

_TOKEN = re.compile(r"\w+|[^\w\s]+")
_DROPPED = 3


def overlap(first: Set[object], second: Set[object]) -> float:
    return len(first & second) / max(len(first), len(second), 1)


def word_overlap(pairs: Sequence[Pair], train: Rows) -> Floats:
    """Score every pair, without the three tokens that are commonest in the `train` rows."""
    words = [[_TOKEN.findall(side.text.lower()) for side in pair] for pair in pairs]
    counts = Counter(word for row in train for side in words[row] for word in side)
    common = set(sorted(counts, key=lambda word: (-counts[word], word))[:_DROPPED])
    return np.array([overlap(set(a) - common, set(b) - common) for a, b in words])
