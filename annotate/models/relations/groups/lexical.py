"""The lexical group: the phrases' words, tags and spelling."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log1p
from operator import ne

from annotate.models.relations.features import Features
from annotate.models.relations.phrases import CACHED, phrase
from annotate.readers.corpora.pairs import Pair


class Lexical:
    least_pairs = 1

    def features(self, pairs: Sequence[Pair]) -> Iterator[Features]:
        return (_features(pair.p1, pair.p2) for pair in pairs)


def _features(p1: str, p2: str) -> Features:
    one, other = phrase(p1), phrase(p2)
    a, b = one.text, other.text
    words, other_words = set(one.words), set(other.words)
    single = len(one.words) == len(other.words) == 1
    found: dict[str, float] = {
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
        "levenshtein": log1p(levenshtein(a, b)),
        "hamming": log1p(sum(map(ne, a, b)) + abs(len(a) - len(b))),
        "jaccard": len(words & other_words) / (len(words | other_words) or 1),
    }
    found.update(_indicators("p1", p1))
    found.update(_indicators("p2", p2))
    return found


@lru_cache(maxsize=CACHED)
def _indicators(side: str, text: str) -> Features:
    found = phrase(text)
    names = [f"word={word}" for word in found.words]
    names += [f"{side} word={word}" for word in found.words]
    names += [f"{side} tag={tag}" for tag in found.tags]
    return dict.fromkeys(names, 1.0)


def levenshtein(a: str, b: str) -> int:
    """Edits between two strings, by Myers's (1999) method: a column of the table is two integers.

    The bits of `rises` and `falls` mark where the column grows and shrinks by one.
    """
    if len(a) < len(b):
        a, b = b, a
    places: dict[str, int] = {}
    for at, letter in enumerate(a):
        places[letter] = places.get(letter, 0) | 1 << at
    rises = column = (1 << len(a)) - 1
    falls = 0
    for letter in b:
        match = places.get(letter, 0) | falls
        level = (((match & rises) + rises) ^ rises) | match
        grew = (falls | ~(level | rises)) << 1 | 1
        rises = ((rises & level) << 1 | ~(level | grew)) & column
        falls = grew & level & column
    return len(b) + rises.bit_count() - falls.bit_count()
