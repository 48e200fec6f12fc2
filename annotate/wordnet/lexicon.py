"""WordNet in memory: synsets, their pointers, each word's senses and how often they were tagged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

NOUN, VERB, ADJECTIVE, ADVERB = PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")

# Pointer symbols, as WordNet's wninput(5) lists them. `WordNet.follow` takes any of them.
ANTONYM = "!"
HYPERNYM = "@"
INSTANCE_OF = "@i"
USAGE = ";u"

SynsetId = tuple[str, int]
"""A part of speech, and the number that opens the synset's line in that part's data file."""

# The regular endings of morphy(7), as inflected>base.
_ENDINGS = {
    NOUN: "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y",
    VERB: "s> ies>y es>e es> ed>e ed> ing>e ing>",
    ADJECTIVE: "er> est> er>e est>e",
    ADVERB: "",
}
_RULES = {pos: [rule.split(">") for rule in rules.split()] for pos, rules in _ENDINGS.items()}


class Pointer(NamedTuple):
    """A link to `target`: between two words, numbered from 1, or whole synsets if both are 0."""

    symbol: str
    target: SynsetId
    source_word: int
    target_word: int


class Synset(NamedTuple):
    """One meaning. Its `words` keep their capitals, and have spaces for underscores."""

    id: SynsetId
    lexicographer_file: int
    words: tuple[str, ...]
    sense_keys: tuple[str, ...]
    pointers: tuple[Pointer, ...]
    gloss: str

    @property
    def pos(self) -> str:
        return self.id[0]

    @property
    def definition(self) -> str:
        """The gloss without its quoted examples."""
        return self.gloss.partition('"')[0].rstrip(";: ")


@dataclass(frozen=True, repr=False, eq=False)
class WordNet:
    """What `read_wordnet` returns. Words are looked up in any case."""

    synsets: Mapping[SynsetId, Synset]
    index: Mapping[str, Mapping[str, tuple[SynsetId, ...]]]
    irregular: Mapping[str, Mapping[str, tuple[str, ...]]]
    tag_counts: Mapping[str, int]

    def senses(self, word: str, pos: str | None = None) -> list[Synset]:
        """Return the word's synsets, sense 1 first within each part of speech."""
        return [
            self.synsets[synset_id]
            for part in ([pos] if pos else PARTS_OF_SPEECH)
            for synset_id in self.index[part].get(word.lower(), ())
        ]

    def tags(self, word: str, synset: Synset) -> int:
        """Return how often the word has this sense in the sense-tagged corpora."""
        keys = zip(synset.words, synset.sense_keys, strict=True)
        own = {key for member, key in keys if member.lower() == word.lower()}
        return sum(self.tag_counts.get(key, 0) for key in own)

    def follow(self, synset: Synset, *symbols: str) -> list[Synset]:
        """Return the synsets one pointer away, by these kinds of pointer or, with none, by any."""
        return [
            self.synsets[pointer.target]
            for pointer in synset.pointers
            if not symbols or pointer.symbol in symbols
        ]

    def linked_words(self, word: str, synset: Synset, symbol: str) -> list[tuple[str, Synset]]:
        """Return the words that this very word points to, such as its direct antonyms."""
        return [
            (self.synsets[target].words[target_word - 1], self.synsets[target])
            for kind, target, source_word, target_word in synset.pointers
            if kind == symbol
            and source_word
            and synset.words[source_word - 1].lower() == word.lower()
        ]

    def ancestors(self, synset: Synset) -> set[SynsetId]:
        # WordNet 3.0 has a cycle among its verbs, so a synset can be its own ancestor.
        ancestors: set[SynsetId] = set()
        waiting = [synset]
        while waiting:
            for parent in self.follow(waiting.pop(), HYPERNYM, INSTANCE_OF):
                if parent.id not in ancestors:
                    ancestors.add(parent.id)
                    waiting.append(parent)
        return ancestors

    def base_forms(self, word: str, pos: str) -> list[str]:
        """Return the other entries of which `word` may be an inflection.

        The exception list overrules the regular endings: "after" is no comparative of "aft".
        """
        word = word.lower()
        forms = self.irregular[pos].get(word) or [
            word.removesuffix(ending) + base
            for ending, base in _RULES[pos]
            if word.endswith(ending)
        ]
        return [form for form in dict.fromkeys(forms) if form != word and form in self.index[pos]]
