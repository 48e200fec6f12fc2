"""Extras from WordNet, about the words in which the phrases differ and their commonest senses."""

from functools import cache
from math import log1p
from typing import NamedTuple

from annotate.models.lemmas import tokens
from annotate.models.relations.features import Features
from annotate.models.relations.groups.wordnet import WordNetFlags
from annotate.models.relations.phrases import cached, content, differing, overlap, phrase
from annotate.wordnet.lexicon import SynsetId

_SENSES_READ = 3  # Rare senses' definitions would connect almost any two words.


class _Word(NamedTuple):
    sense: SynsetId
    """The most often tagged of its first senses."""
    lineage: frozenset[SynsetId]
    """That sense and all above it."""
    field: int
    tags: float
    senses: float
    defining: tuple[str, ...]


class WordNetExtras:
    def __init__(self, flags: WordNetFlags) -> None:
        self._flags = flags
        self._word = cached(self._look_up)
        # These two cannot outgrow WordNet.
        self._lineage = cache(lambda sense: frozenset({sense, *flags.above(sense)}))
        self._defining = cache(self._read)

    def features(self, p1: str, p2: str) -> Features:
        first, second = phrase(p1), phrase(p2)
        left, right = map(self._head, differing(first, second))
        one, other = self._word(left), self._word(right)
        features: dict[str, float] = {}
        for side, word in (("p1", one), ("p2", other)):
            if word:
                features[f"{side} field={word.field}"] = 1
                features[f"{side} tags"] = word.tags
                features[f"{side} senses"] = word.senses
                features[f"{side} depth"] = log1p(len(word.lineage))
        if not (one and other):
            return features
        shape = overlap(first, second)
        for flag in self._flags.flags(left, right):
            features[flag] = 1
            if not flag.endswith("unknown"):
                features[f"{flag.partition(' ')[2]}, lemmas {shape}"] = 1
        likeness = 2 * len(one.lineage & other.lineage) / (len(one.lineage) + len(other.lineage))
        features["first senses' likeness"] = likeness
        features["same first sense"] = one.sense == other.sense
        features["first sense hyponym"] = other.lineage < one.lineage
        features["first sense hypernym"] = one.lineage < other.lineage
        features["same field"] = one.field == other.field
        features[f"fields={one.field} {other.field}"] = 1
        features["p2 defines p1"] = right in one.defining
        features["p1 defines p2"] = left in other.defining
        features["shared defining words"] = log1p(
            len(set(one.defining).intersection(other.defining))
        )
        return features

    def _head(self, words: str) -> str:
        """Return the words if WordNet has them as one entry, or else the last."""
        return words if " " not in words or self._word(words) else words.rpartition(" ")[2]

    def _look_up(self, word: str) -> _Word | None:
        wordnet = self._flags.wordnet
        by_pos = [
            [wordnet.synsets[sense] for sense in entry.senses]
            for entry in self._flags.entries(word).values()
        ]
        if not by_pos:
            return None
        top = max((senses[0] for senses in by_pos), key=lambda sense: wordnet.tags(word, sense))
        every = [sense for senses in by_pos for sense in senses]
        read = [sense for senses in by_pos for sense in senses[:_SENSES_READ]]
        return _Word(
            top.id,
            self._lineage(top.id),
            top.lexicographer_file,
            log1p(sum(wordnet.tags(word, sense) for sense in every)),
            log1p(len(every)),
            tuple({each for sense in read for each in self._defining(sense.id)}),
        )

    def _read(self, sense: SynsetId) -> tuple[str, ...]:
        synset = self._flags.wordnet.synsets[sense]
        return content(tokens(f"{' '.join(synset.words)} {synset.definition}"))
