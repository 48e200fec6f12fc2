"""The stacked model's figures for a pair. None of them depends on a label."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from annotate.models.pairs.methods.additive import additive
from annotate.models.pairs.methods.lemma_overlap import lemma_overlap
from annotate.models.pairs.methods.max_sim import best_matches
from annotate.models.pairs.methods.word_overlap import overlap
from annotate.models.pairs.space import Space
from annotate.models.pairs.text import NEGATIONS, STOP_WORDS, Pair


def rarities(pairs: Sequence[Pair]) -> dict[str, float]:
    """Each lemma's inverse document frequency among the different sentences."""
    sentences = {side.lemmas for pair in pairs for side in pair}
    counts = Counter(lemma for lemmas in sentences for lemma in set(lemmas))
    return {lemma: math.log((1 + len(sentences)) / count) for lemma, count in counts.items()}


def lexical_features(pair: Pair, rarity: Mapping[str, float]) -> list[float]:
    first, second = pair
    found: list[float] = []
    for own, other in (pair, pair[::-1]):
        unmatched = set(own.lemmas) - set(other.lemmas)
        content = unmatched - STOP_WORDS
        found += [
            len(own.lemmas),
            len(own.content),
            len(content),
            math.fsum(rarity[lemma] for lemma in content),
            len(unmatched & STOP_WORDS),
            len(content) / max(len(set(own.content)), 1),
            not NEGATIONS.isdisjoint(own.lemmas),
        ]
    bigrams = [set(pairwise(side.lemmas)) for side in pair]
    shared = set(first.content) & set(second.content)
    orders = [[lemma for lemma in dict.fromkeys(side.content) if lemma in shared] for side in pair]
    return [
        *found,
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


def space_features(pair: Pair, space: Space, rarity: Mapping[str, float]) -> list[float]:
    sides = [side.tolist() for side in best_matches(pair, space)]
    found = [_mean(sides[0] + sides[1]), additive(pair, space)]
    for own, other, best in zip(pair, pair[::-1], sides, strict=True):
        matches = list(zip(own.content, best, strict=True))
        weight = sum(rarity[lemma] for lemma in own.content) or 1
        unmatched = [match for lemma, match in matches if lemma not in other.content] or [1.0]
        found += [
            _mean(best),
            min(best, default=0),
            sum(rarity[lemma] * match for lemma, match in matches) / weight,
            _mean(unmatched),
            max(unmatched),
        ]
    return found


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)
