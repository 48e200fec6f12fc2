"""A phrase's words, tags and content lemmas, which several groups share."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from annotate.models.lemmas import lemma, tokens
from annotate.models.relations.matching import plain

CACHED = 30_000
"""How many phrases a cache holds, so that memory does not grow with the input."""

_CACHED_WORDS = 150_000  # Looking a word up is slow, and PPDB has over 100,000.

T = TypeVar("T")

_WORD = re.compile(r"'?\w+(?:-\w+)*|[^\w\s]")
_CLOSED_CLASSES = {
    "DT": "a an the this that these those some any each every another all both no either neither",
    "IN": "about above across after against along among around as at before behind below beside "
    "between by down during for from if in inside into near of off on onto out outside over "
    "since than through to toward towards under until up upon while with within without",
    "CC": "and or but nor",
    "PRP": "i you he she it we they me him us them",
    "PRP$": "my your his her its our their",
    "MD": "can could may might must shall should will would",
    "WP": "who whom whose which what when where",
    "POS": "'s s",
    "EX": "there",
    "RB": "not",
    "VBX": "be am is are was were been being",
}
_FUNCTION_WORDS = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}


class Phrase(NamedTuple):
    text: str
    words: tuple[str, ...]
    tags: tuple[str, ...]
    """Like the Penn Treebank's. The first two letters are the coarse tag."""
    lemmas: tuple[str, ...]
    content: tuple[str, ...]
    """The lemmas of all but the function words."""


def cached(look_up: Callable[[str], T]) -> Callable[[str], T]:
    """Keep single words apart, so that a run of new phrases cannot push them out."""
    words, phrases = lru_cache(_CACHED_WORDS)(look_up), lru_cache(CACHED)(look_up)
    return lambda text: phrases(text) if " " in text else words(text)


def content(words: list[str]) -> tuple[str, ...]:
    return tuple([lemma(word) for word in words if word not in _FUNCTION_WORDS])


@lru_cache(maxsize=CACHED)
def phrase(text: str) -> Phrase:
    text = plain(text)
    words, bare = tuple(_WORD.findall(text)), tokens(text)
    return Phrase(text, words, tuple(map(_tag, words)), tuple(map(lemma, bare)), content(bare))


def differing(one: Phrase, other: Phrase) -> tuple[str, str]:
    """Return each side's content lemmas that the other lacks, or else its function words."""
    first, second = one.content or one.lemmas, other.content or other.lemmas
    return (
        " ".join([word for word in first if word not in second]),
        " ".join([word for word in second if word not in first]),
    )


def overlap(one: Phrase, other: Phrase) -> str:
    """Return how the two sets of content lemmas lie to each other."""
    first, second = set(one.content or one.lemmas), set(other.content or other.lemmas)
    if first == second:
        return "equal"
    if first.isdisjoint(second):
        return "apart"
    return "fewer" if first < second else "more" if first > second else "crossing"


@lru_cache(maxsize=_CACHED_WORDS)
def _tag(word: str) -> str:
    """Guess a tag from the word alone: a phrase comes with no sentence for a tagger to read."""
    from lemminflect import getAllLemmas

    if word in _FUNCTION_WORDS:
        return _FUNCTION_WORDS[word]
    if not any(map(str.isalpha, word)):
        return "CD" if any(map(str.isdigit, word)) else "."
    readings = getAllLemmas(word)
    inflected_verb = word not in readings.get("VERB", (word,))
    if inflected_verb and not word.endswith("s"):
        return "VBG" if word.endswith("ing") else "VBD"
    if "ADJ" in readings:
        return "JJ" if word in readings["ADJ"] else "JJR"
    if "NOUN" in readings:
        return "NN" if word in readings["NOUN"] else "NNS"
    if "VERB" in readings:
        return "VBZ" if inflected_verb else "VB"
    return "RB" if "ADV" in readings else "NNP"
