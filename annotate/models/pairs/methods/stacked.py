"""The stacked model: boosted trees on the pair's figures and a linear model's predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from annotate.models.embeddings import Embedder
from annotate.models.pairs.differences import frequent_columns, scaled_threshold, swap_table
from annotate.models.pairs.lsa import Space
from annotate.models.pairs.methods.baselines import majority
from annotate.models.pairs.methods.features import (
    inverse_frequencies,
    lexical_features,
    space_features,
    wordnet_features,
)
from annotate.models.pairs.splits import Floats, Split
from annotate.models.pairs.text import Pair
from annotate.wordnet.lexicon import WordNet

_THRESHOLD = 10
_SWAP_THRESHOLD = 3
_FOLDS = 5
_VECTOR_WEIGHT = 10  # A unit vector's cells are small beside the standardised figures.


@dataclass(frozen=True, eq=False)
class Features:
    figures: Floats
    """For both layers."""
    wide: sparse.csr_array
    """For the linear model alone."""


def shallow_features(
    pairs: Sequence[Pair],
    table: sparse.csr_array,
    space: Space,
    wordnet: WordNet | None,
    *,
    numeric: bool,
) -> Features:
    idf = inverse_frequencies(pairs)
    rows = [lexical_features(one, idf) + space_features(one, space, idf) for one in pairs]
    figures = np.array(rows, dtype=float)
    if wordnet:
        figures = np.hstack([figures, wordnet_features(pairs, wordnet)])
    kept = frequent_columns(table, scaled_threshold(_THRESHOLD, len(pairs)))
    # Entailment has a direction, so a classifier is told which side has the word.
    sides = [] if numeric else [kept.maximum(0), (-kept).maximum(0)]
    swaps = frequent_columns(swap_table(pairs), _SWAP_THRESHOLD)
    return Features(figures, sparse.hstack([abs(kept), *sides, swaps], format="csr"))


def with_embeddings(features: Features, pairs: Sequence[Pair], embedder: Embedder) -> Features:
    idf = inverse_frequencies(pairs)
    words = Space({word: row for row, word in enumerate(idf)}, embedder.vectors(list(idf)))
    vectors = embedder.vectors([side.text for pair in pairs for side in pair])
    first, second = vectors[::2], vectors[1::2]
    figures = [(first * second).sum(axis=1), [space_features(one, words, idf) for one in pairs]]
    cells = sparse.csr_array(_VECTOR_WEIGHT * np.hstack([abs(first - second), first * second]))
    return Features(
        np.column_stack([features.figures, *figures]),
        sparse.hstack([features.wide, cells], format="csr"),
    )


def stacked(features: Features, split: Split) -> Floats:
    if split.constant:
        return majority(split)
    figures = features.figures.round(9)  # Standardising would blow up a constant's rounding.
    standard = StandardScaler().fit(figures[split.train]).transform(figures)
    wide = sparse.hstack([sparse.csr_array(standard), features.wide], format="csr")
    classes = np.unique(split.labels)
    # The trees learn from predictions for pairs that the linear model had not seen.
    guesses = np.zeros((len(figures), 1 if split.numeric else len(classes)))
    for part in [*(fold for fold, _ in split.folds(_FOLDS)), split]:
        guesses[part.test] = _linear(wide, part, classes)
    boosted = HistGradientBoostingRegressor if split.numeric else HistGradientBoostingClassifier
    trees = boosted(
        learning_rate=0.04,
        max_iter=250 if split.numeric else 120,
        max_leaf_nodes=15,
        min_samples_leaf=int(np.clip(len(split.train) // 10, 2, 20)),
        max_features=0.3,
        early_stopping=False,
        random_state=split.seed,
    )
    inputs = np.hstack([figures, guesses])
    return np.asarray(trees.fit(inputs[split.train], split.labels).predict(inputs[split.test]))


def _linear(wide: sparse.csr_array, split: Split, classes: Floats) -> Floats:
    """Return a column of predictions, or one of probabilities for each class."""
    known, unseen = wide[split.train], wide[split.test]
    if split.numeric:
        return np.asarray(Ridge(alpha=10).fit(known, split.labels).predict(unseen)[:, None])
    probabilities = np.zeros((len(split.test), len(classes)))
    present = np.isin(classes, split.labels)
    if split.constant:
        probabilities[:, present] = 1
    else:
        model = LogisticRegression(C=0.5, max_iter=2_000).fit(known, split.labels)
        probabilities[:, present] = model.predict_proba(unseen)
    return probabilities
