"""The WordNet group: a flag for each part of speech and relation that holds for any senses."""

from functools import cache
from typing import NamedTuple

from annotate.models.relations.features import Features
from annotate.models.relations.phrases import cached
from annotate.wordnet.lexicon import HYPERNYM, INSTANCE_OF, PARTS_OF_SPEECH, SynsetId, WordNet

# Each says what p2 is to p1. The symbols are those of wninput(5).
_POINTERS = {
    "!": "antonym",
    "#m": "holonym",
    "#s": "holonym",
    "#p": "holonym",
    "%m": "meronym",
    "%s": "meronym",
    "%p": "meronym",
    ">": "cause",
    "*": "entailment",
    "+": "derivation",
    "\\": "derivation",
    "&": "similar-to",
    "^": "also-see",
    "=": "attribute",
}


class Entry(NamedTuple):
    """All the senses of a phrase in one part of speech."""

    senses: tuple[SynsetId, ...]
    parents: tuple[SynsetId, ...]
    ancestors: tuple[SynsetId, ...]
    links: tuple[tuple[str, SynsetId], ...]


class WordNetFlags:
    def __init__(self, wordnet: WordNet) -> None:
        self.wordnet = wordnet
        listed = (*wordnet.index.values(), *wordnet.irregular.values())
        self._openings = {entry.rpartition(" ")[0] for entries in listed for entry in entries}
        self.entries = cached(self._entries)
        self.above = cache(lambda sense: tuple(wordnet.ancestors(wordnet.synsets[sense])))

    def features(self, p1: str, p2: str) -> Features:
        return dict.fromkeys(self.flags(p1, p2), 1.0)

    def flags(self, p1: str, p2: str) -> list[str]:
        """Return flags such as "noun hyponym", where p1 is the more specific, as in that label."""
        first, second = self.entries(p1), self.entries(p2)
        anywhere = {sense for entry in second.values() for sense in entry.senses}
        flags = []
        for pos in PARTS_OF_SPEECH:
            one, other = first.get(pos), second.get(pos)
            # Derivations and attributes cross parts of speech, and count under p1's.
            relations = [name for name, target in one.links if target in anywhere] if one else []
            if one and other:
                relations = relations + _by_hierarchy(one, other) or ["independent"]
            else:
                relations.append("unknown")
            flags += [f"{pos} {name}" for name in relations]
        return flags

    def _entries(self, text: str) -> dict[str, Entry]:
        wordnet, word = self.wordnet, " ".join(text.lower().split())
        entries: dict[str, Entry] = {}
        # Most phrases end here: inflection changes only the last word.
        if word.rpartition(" ")[0] not in self._openings:
            return entries
        for pos in PARTS_OF_SPEECH:
            forms = (word, *wordnet.base_forms(word, pos))
            if senses := [sense for form in forms for sense in wordnet.senses(form, pos)]:
                pointers = [pointer for sense in senses for pointer in sense.pointers]
                entries[pos] = Entry(
                    tuple(sense.id for sense in senses),
                    tuple(p.target for p in pointers if p.symbol in (HYPERNYM, INSTANCE_OF)),
                    tuple({each for sense in senses for each in self.above(sense.id)}),
                    tuple(
                        (_POINTERS[p.symbol], p.target) for p in pointers if p.symbol in _POINTERS
                    ),
                )
        return entries


def _by_hierarchy(one: Entry, other: Entry) -> list[str]:
    relations = []
    if not set(other.senses).isdisjoint(one.ancestors):
        relations.append("hyponym")
    if not set(one.senses).isdisjoint(other.ancestors):
        relations.append("hypernym")
    if not set(one.senses).isdisjoint(other.senses):
        relations.append("synonym")  # A shared sense has a shared parent, which is no alternation.
    elif not relations and not set(one.parents).isdisjoint(other.parents):
        relations.append("alternation")
    return relations
