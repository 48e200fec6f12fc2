"""Which words, and which pairs of them, WordNet vouches for clearly enough to serve as controls."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from annotate.wordnet.lexicon import (
    ADJECTIVE,
    ANTONYM,
    INSTANCE_OF,
    NOUN,
    USAGE,
    VERB,
    Synset,
    SynsetId,
    WordNet,
)

_MIN_ZIPF = 3.0
_MIN_TAGS = 2
_SYNONYM_SHARE = Fraction(3, 5)

# Words whose relations are a matter of logic, and those that WordNet does not mark as hurtful.
_BLOCKED = re.compile(
    r"all|some|other|anti|pro|goddamned|damn|damned|dead|death|die|perish|torment|torture|"
    r"disabled|handicapped|insane|madman|maniac|stupid|stupidity|fat|ugly|naked|nude"
)
_PLAIN_WORD = re.compile(r"[a-z]{3,12}")
_OFFENSIVE_USAGE = {"obscenity", "ethnic slur", "disparagement"}
_OFFENSIVE_GLOSS = re.compile(
    r"\b(obscene|vulgar|offensive|derogatory|disparaging|pejorative) (term|name|word|slang)|slur\b"
)
_FUNCTION_WORDS = re.compile(
    r"an?|and|any|are|as|at|be|being|by|especially|for|from|has|have|having|in|into|is|its?|not?|"
    r"of|on|one|or|s|some|someone|something|such|that|the|to|used|usually|when|which|who|with"
)


class Candidate(NamedTuple):
    """Two words in alphabetical order, and the part of speech in which they are meant."""

    first: str
    second: str
    pos: str


def usable_words(wordnet: WordNet, zipf: Callable[[str], float]) -> set[tuple[str, str]]:
    """Return each (word, part of speech) that is plain, common, uninflected and inoffensive."""
    tagged = {key.partition("%")[0] for key in wordnet.tag_counts}
    return {
        (word, pos)
        for word in tagged
        if _PLAIN_WORD.fullmatch(word)
        and not _BLOCKED.fullmatch(word)
        and zipf(word) >= _MIN_ZIPF
        and not any(_offensive(wordnet, sense) for sense in wordnet.senses(word))
        for pos in (NOUN, VERB, ADJECTIVE)
        if word in wordnet.index[pos] and not wordnet.base_forms(word, pos)
    }


def synonyms(wordnet: WordNet, usable: set[tuple[str, str]]) -> list[Candidate]:
    """Return the pairs that share their main senses and do not look alike."""
    pairs = _mutual_pairs(wordnet, usable, lambda word, sense: sense.words, _SYNONYM_SHARE)
    return [pair for pair in pairs if not look_alike(pair.first, pair.second)]


def antonyms(wordnet: WordNet, usable: set[tuple[str, str]]) -> list[Candidate]:
    """Return the pairs that are direct antonyms in a sense in which both words are in use.

    That sense need not be the main one: opposites bring it to mind (light, heavy), and
    main senses alone give too few nouns and verbs to match the other kinds.
    """

    def opposites(word: str, sense: Synset) -> list[str]:
        return [other for other, _ in wordnet.linked_words(word, sense, ANTONYM)]

    return _mutual_pairs(wordnet, usable, opposites, share=Fraction(0))


def _mutual_pairs(
    wordnet: WordNet,
    usable: set[tuple[str, str]],
    partners: Callable[[str, Synset], Iterable[str]],
    share: Fraction,
) -> list[Candidate]:
    """Return the pairs whose link holds in `share` of each word's tags, in any part of speech."""
    linked_tags: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for word, pos in usable:
        for sense in wordnet.senses(word, pos):
            if word in sense.words and not wordnet.follow(sense, INSTANCE_OF):
                for other in set(partners(word, sense)) - {word}:
                    if (other, pos) in usable:
                        linked_tags[word, other][pos] += wordnet.tags(word, sense)

    def holds(word: str, other: str) -> bool:
        every = sum(wordnet.tags(word, sense) for sense in wordnet.senses(word))
        linked = linked_tags[word, other].total()
        return linked >= _MIN_TAGS and linked >= share * every

    pairs = []
    for first, second in sorted(linked_tags):
        if first < second and holds(first, second) and holds(second, first):
            by_pos = linked_tags[first, second] + linked_tags[second, first]
            pairs.append(Candidate(first, second, max(sorted(by_pos), key=by_pos.__getitem__)))
    return pairs


def _offensive(wordnet: WordNet, sense: Synset) -> bool:
    usages = {usage.words[0] for usage in wordnet.follow(sense, USAGE)}
    return bool(usages & _OFFENSIVE_USAGE or _OFFENSIVE_GLOSS.search(sense.definition))


def look_alike(first: str, second: str) -> bool:
    """Return whether the spelling alone suggests a relation."""
    return (
        first in second
        or second in first
        or first[:4] == second[:4]
        or 5 * Levenshtein.distance(first, second) <= 2 * max(len(first), len(second))
    )


def affixed(first: str, second: str) -> bool:
    """Return whether two words share a stem or a long affix, as useful and useless do."""
    return (
        first in second or second in first or first[:3] == second[:3] or first[-4:] == second[-4:]
    )


@dataclass(frozen=True)
class Neighbourhood:
    """Everything that WordNet connects with a word, in any of its senses."""

    word: str
    pos: str
    senses: frozenset[SynsetId]
    neighbours: frozenset[SynsetId]
    ancestors: frozenset[SynsetId]
    content_words: frozenset[str]
    lexicographer_file: int


def neighbourhood(wordnet: WordNet, word: str, pos: str) -> Neighbourhood:
    senses = wordnet.senses(word)
    ids = frozenset(sense.id for sense in senses)
    return Neighbourhood(
        word=word,
        pos=pos,
        senses=ids,
        neighbours=ids | {near.id for sense in senses for near in wordnet.follow(sense)},
        ancestors=frozenset(above for sense in senses for above in wordnet.ancestors(sense)),
        content_words=frozenset(used for sense in senses for used in _content_words(sense)),
        lexicographer_file=wordnet.senses(word, pos)[0].lexicographer_file,
    )


def _content_words(sense: Synset) -> Iterator[str]:
    for word in re.findall(r"[a-z]+", " ".join([*sense.words, sense.definition]).lower()):
        if not _FUNCTION_WORDS.fullmatch(word):
            yield word.removesuffix("s")  # Honey is "produced by bees".


def independent(first: Neighbourhood, second: Neighbourhood) -> bool:
    """Return whether neither WordNet nor the spelling hints at any link between two words."""
    return (
        # Nearly all adjectives share one lexicographer file.
        (first.pos == ADJECTIVE or first.lexicographer_file != second.lexicographer_file)
        and first.neighbours.isdisjoint(second.neighbours)
        and first.content_words.isdisjoint(second.content_words)
        and first.senses.isdisjoint(second.ancestors)
        and second.senses.isdisjoint(first.ancestors)
        and not look_alike(first.word, second.word)
    )
