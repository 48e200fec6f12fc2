"""The methods that give a pair one similarity score, and how a score becomes a prediction."""

import re
from collections import Counter
from collections.abc import Sequence, Set

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier

from annotate.models.pairs.lsa import Space, normalise
from annotate.models.pairs.splits import Floats, Rows, Split
from annotate.models.pairs.text import Pair

_TOKEN = re.compile(r"\w+|[^\w\s]+")
_DROPPED = 3


def overlap(first: Set[object], second: Set[object]) -> float:
    return len(first & second) / max(len(first), len(second), 1)


def word_overlap(pairs: Sequence[Pair], train: Rows) -> Floats:
    """Return WO, SemEval 2014's baseline: shared tokens, less the three commonest in `train`."""
    words = [[_TOKEN.findall(side.text.lower()) for side in pair] for pair in pairs]
    counts = Counter(word for row in train for side in words[row] for word in side)
    common = set(sorted(counts, key=lambda word: (-counts[word], word))[:_DROPPED])
    return np.array([overlap(set(a) - common, set(b) - common) for a, b in words])


def lemma_overlap(pair: Pair) -> float:
    """Return SWL: the overlap of lemmas, without stop words."""
    return overlap(set(pair[0].content), set(pair[1].content))


def additive(pair: Pair, space: Space) -> float:
    """Return ADD: the cosine of the two sentences' summed word vectors."""
    first, second = (normalise(space.vectors(side.content).sum(axis=0)) for side in pair)
    return float(first @ second)


def best_matches(pair: Pair, space: Space) -> tuple[Floats, Floats]:
    """Return each content lemma's highest cosine with one of the other sentence, by side."""
    first, second = (side.content for side in pair)
    if not first or not second:
        return np.zeros(len(first)), np.zeros(len(second))
    cosines = space.cosines(first, second)
    return cosines.max(axis=1), cosines.max(axis=0)


def mean_max_sim(pair: Pair, space: Space) -> float:
    """Return MeanMaxSim: the mean of the best matches of both sentences' words."""
    best = np.concatenate(best_matches(pair, space))
    return float(best.sum()) / max(len(best), 1)


def calibrate(similarity: Floats, split: Split) -> Floats:
    """Fit a line, which keeps the size of r; or cut the scale into as many bands as classes."""
    bands = max(2, len(np.unique(split.labels)))
    model = (
        LinearRegression()
        if split.numeric
        else DecisionTreeClassifier(max_leaf_nodes=bands, random_state=0)
    )
    column = similarity.round(12)[:, None]  # Cosines of 1 differ in their last digits.
    return np.asarray(model.fit(column[split.train], split.labels).predict(column[split.test]))
