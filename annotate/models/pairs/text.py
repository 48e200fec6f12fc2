"""Sentences as tokens, lemmas and content lemmas."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from annotate.models.lemmas import lemma, tokens

# The paper's 82 are unpublished. Negations are not among ours, as they change the meaning.
_STOP_WORDS = """
    a across along an and another around as at be behind but by do down each for from front have
    he her him his in into it its near next of off on one onto or other out over s she some that
    the their them there they this through to under up which while who with
"""
_NEGATIONS = "cannot neither never no nobody none nor not nothing without"
STOP_WORDS = frozenset(_STOP_WORDS.split())
NEGATIONS = frozenset(_NEGATIONS.split())


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: tuple[str, ...]
    lemmas: tuple[str, ...]
    content: tuple[str, ...]
    """The lemmas that are no stop words, in order, with their repeats."""


Pair = tuple[Sentence, Sentence]


def sentence(text: str) -> Sentence:
    words = tuple(tokens(text))
    lemmas = tuple(map(lemma, words))
    return Sentence(text, words, lemmas, tuple(one for one in lemmas if one not in STOP_WORDS))


def analyse_pairs(texts: Iterable[tuple[str, str]]) -> list[Pair]:
    once = cache(sentence)
    return [(once(first), once(second)) for first, second in texts]
