"""The stacked model's features of a pair. None of them depends on a label."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from annotate.models.pairs.lsa import Space
from annotate.models.pairs.methods.similarity import additive, best_matches, lemma_overlap, overlap
from annotate.models.pairs.splits import Floats
from annotate.models.pairs.text import NEGATIONS, STOP_WORDS, Pair
from annotate.wordnet.lexicon import ANTONYM, HYPERNYM, PARTS_OF_SPEECH, SynsetId, WordNet

_SENSES = 3  # for each part of speech; rarer senses relate almost anything


def inverse_frequencies(pairs: Sequence[Pair]) -> dict[str, float]:
    """Return each lemma's inverse document frequency among the different sentences."""
    sentences = {side.lemmas for pair in pairs for side in pair}
    counts = Counter(lemma for lemmas in sentences for lemma in set(lemmas))
    return {lemma: math.log((1 + len(sentences)) / count) for lemma, count in counts.items()}


def lexical_features(pair: Pair, idf: Mapping[str, float]) -> list[float]:
    first, second = pair
    features: list[float] = []
    for own, other in (pair, pair[::-1]):
        unmatched = set(own.lemmas) - set(other.lemmas)
        content = unmatched - STOP_WORDS
        features += [
            len(own.lemmas),
            len(own.content),
            len(content),
            math.fsum(idf[lemma] for lemma in content),
            len(unmatched & STOP_WORDS),
            len(content) / max(len(set(own.content)), 1),
            not NEGATIONS.isdisjoint(own.lemmas),
        ]
    bigrams = [set(pairwise(side.lemmas)) for side in pair]
    shared = set(first.content) & set(second.content)
    orders = [[lemma for lemma in dict.fromkeys(side.content) if lemma in shared] for side in pair]
    return [
        *features,
        len(first.lemmas) - len(second.lemmas),
        abs(len(first.lemmas) - len(second.lemmas)),
        lemma_overlap(pair),
        overlap(set(first.lemmas), set(second.lemmas)),
        len(shared) / max(len({*first.content, *second.content}), 1),
        len(bigrams[0] & bigrams[1]) / max(len(bigrams[0] | bigrams[1]), 1),
        NEGATIONS.isdisjoint(first.lemmas) != NEGATIONS.isdisjoint(second.lemmas),
        ("by" in first.lemmas) != ("by" in second.lemmas),  # a passive
        orders[0] == orders[1],
    ]


def space_features(pair: Pair, space: Space, idf: Mapping[str, float]) -> list[float]:
    sides = [side.tolist() for side in best_matches(pair, space)]
    features = [_mean(sides[0] + sides[1]), additive(pair, space)]
    for own, other, best in zip(pair, pair[::-1], sides, strict=True):
        matches = list(zip(own.content, best, strict=True))
        weight = sum(idf[lemma] for lemma in own.content) or 1
        unmatched = [match for lemma, match in matches if lemma not in other.content] or [1.0]
        features += [
            _mean(best),
            min(best, default=0),
            sum(idf[lemma] * match for lemma, match in matches) / weight,
            _mean(unmatched),
            max(unmatched),
        ]
    return features


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)


class _Word(NamedTuple):
    senses: set[SynsetId]
    ancestors: set[SynsetId]
    parents: set[SynsetId]
    opposites: set[SynsetId]


def wordnet_features(pairs: Sequence[Pair], wordnet: WordNet) -> Floats:
    """Count synonyms, hypernyms, hyponyms, antonyms, siblings, and each side's other words."""
    entry = cache(partial(_entry, wordnet))
    features = np.zeros((len(pairs), 7))
    for counts, pair in zip(features, pairs, strict=True):
        first, second = (set(side.content) - NEGATIONS for side in pair)
        alone = first ^ second
        for a, b in product(first - second, second - first):
            if (relation := _relation(entry(a), entry(b))) is not None:
                counts[relation] += 1
                alone -= {a, b}
        counts[-2:] = len(alone & first), len(alone & second)
    return features


def _entry(wordnet: WordNet, lemma: str) -> _Word:
    senses = [one for pos in PARTS_OF_SPEECH for one in wordnet.senses(lemma, pos)[:_SENSES]]
    return _Word(
        {sense.id for sense in senses},
        {above for sense in senses for above in wordnet.ancestors(sense)},
        {parent.id for sense in senses for parent in wordnet.follow(sense, HYPERNYM)},
        {other.id for sense in senses for other in wordnet.follow(sense, ANTONYM)},
    )


def _relation(a: _Word, b: _Word) -> int | None:
    links = (
        (a.senses, b.senses),
        (a.ancestors, b.senses),
        (a.senses, b.ancestors),
        (a.opposites, b.senses),
        (a.parents, b.parents),
    )
    return next((at for at, (own, other) in enumerate(links) if not own.isdisjoint(other)), None)
