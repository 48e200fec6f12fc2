"""The hypothesis-only probe: how much of the label does the second sentence give away?"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from annotate.models.pairs.methods.majority import majority
from annotate.models.pairs.splits import Floats, Split
from annotate.models.pairs.text import Pair

# C = 0.3 suits 5,000 pairs, but would hold a small data set to its majority class.
_C_TIMES_PAIRS = 1_500


def hypothesis_only(pairs: Sequence[Pair], split: Split) -> Floats:
    """A linear model on TF-IDF weights of tokens and their bigrams."""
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
