"""The methods that read neither sentence, only the second, or only one swapped word."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from annotate.models.pairs.splits import Floats, Split
from annotate.models.pairs.text import STOP_WORDS, Pair

# C = 0.3 suits 5,000 pairs, but would hold a small data set to its majority class.
_C_TIMES_PAIRS = 1_500


def typical_label(labels: Floats, *, numeric: bool) -> float:
    """Return the mean, or the commonest class; of equally common classes, the first."""
    values, counts = np.unique(labels, return_counts=True)
    return float(labels.mean() if numeric else values[counts.argmax()])


def majority(split: Split) -> Floats:
    return np.full(len(split.test), typical_label(split.labels, numeric=split.numeric))


def hypothesis_only(pairs: Sequence[Pair], split: Split) -> Floats:
    """Predict from the second sentence alone, by TF-IDF weights of its tokens and bigrams."""
    known, unseen = ([pairs[row][1].tokens for row in rows] for rows in (split.train, split.test))
    if split.constant or not any(known):
        return majority(split)
    weights = TfidfVectorizer(analyzer=lambda words: [*words, *map(" ".join, pairwise(words))])
    strength = max(0.3, _C_TIMES_PAIRS / len(known))
    model = (
        Ridge(alpha=1 / strength)
        if split.numeric
        else LogisticRegression(C=strength, max_iter=1_000)
    )
    model.fit(weights.fit_transform(known), split.labels)
    return np.asarray(model.predict(weights.transform(unseen)))


def swapped_lemmas(pair: Pair) -> frozenset[str] | None:
    """Return the two content lemmas, if the sentences differ in just that one place."""
    first, second = (side.lemmas for side in pair)
    if len(first) != len(second):
        return None
    changes = [frozenset(both) for both in zip(first, second, strict=True) if both[0] != both[1]]
    return changes[0] if len(changes) == 1 and not changes[0] & STOP_WORDS else None


def word_swap(pairs: Sequence[Pair], split: Split) -> Floats:
    """Predict the typical training label of the same swap, either way round; else NaN."""
    seen: dict[frozenset[str] | None, list[float]] = defaultdict(list)
    for row, label in zip(split.train, split.labels, strict=True):
        if swap := swapped_lemmas(pairs[row]):
            seen[swap].append(label)
    known = {swap: typical_label(np.array(seen[swap]), numeric=split.numeric) for swap in seen}
    return np.array([known.get(swapped_lemmas(pairs[row]), np.nan) for row in split.test])
