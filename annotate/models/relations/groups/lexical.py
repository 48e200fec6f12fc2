"""The lexical group: the phrases' words, tags and spelling."""

from functools import lru_cache
from math import log1p

from rapidfuzz.distance import Hamming, Levenshtein

from annotate.models.relations.features import Features
from annotate.models.relations.phrases import CACHED, phrase


def lexical_features(p1: str, p2: str) -> Features:
    one, other = phrase(p1), phrase(p2)
    a, b = one.text, other.text
    words, other_words = set(one.words), set(other.words)
    single = len(one.words) == len(other.words) == 1
    features: dict[str, float] = {
        "p1 in p2": a in b,
        "p2 in p1": b in a,
        "same tags": one.tags == other.tags,
        "same coarse tags": [tag[:2] for tag in one.tags] == [tag[:2] for tag in other.tags],
        "both single words": single,
        "either multiword": not single,
        # Logarithms, so that one very long phrase cannot outweigh all else.
        "p1 words": log1p(len(one.words)),
        "p2 words": log1p(len(other.words)),
        "shared tags": log1p(len(set(one.tags).intersection(other.tags))),
        "levenshtein": log1p(Levenshtein.distance(a, b)),
        "hamming": log1p(Hamming.distance(a, b)),
        "jaccard": len(words & other_words) / (len(words | other_words) or 1),
    }
    features.update(_indicators("p1", p1))
    features.update(_indicators("p2", p2))
    return features


@lru_cache(maxsize=CACHED)
def _indicators(side: str, text: str) -> Features:
    parsed = phrase(text)
    names = [f"word={word}" for word in parsed.words]
    names += [f"{side} word={word}" for word in parsed.words]
    names += [f"{side} tag={tag}" for tag in parsed.tags]
    return dict.fromkeys(names, 1.0)
