"""The embeddings group: the cosine of the phrases, and of the words in which they differ."""

from collections.abc import Iterator, Sequence

import numpy as np

from annotate.models.embeddings import Embedder
from annotate.models.relations.features import Features
from annotate.models.relations.phrases import differing, overlap, phrase
from annotate.readers.corpora.pairs import Pair

# A linear model needs these to learn that related pairs lie between the unrelated and the same.
_KNOTS = (0.3, 0.5, 0.7)


def cosine_features(embedder: Embedder, pairs: Sequence[Pair]) -> Iterator[Features]:
    phrases = [(phrase(pair.p1), phrase(pair.p2)) for pair in pairs]
    texts = [(one.text, other.text, *differing(one, other)) for one, other in phrases]
    distinct = sorted({text for four in texts for text in four})
    vectors = dict(zip(distinct, embedder.vectors(distinct), strict=True))
    for (one, other), (p1, p2, left, right) in zip(phrases, texts, strict=True):
        cosine = float(np.dot(vectors[p1], vectors[p2]))
        features = _curve("cosine", cosine)
        features[f"cosine, lemmas {overlap(one, other)}"] = cosine
        if left and right:
            features |= _curve("differing", float(np.dot(vectors[left], vectors[right])))
        yield features


def _curve(name: str, value: float) -> dict[str, float]:
    return {name: value} | {f"{name} over {knot}": value - knot for knot in _KNOTS if value > knot}
