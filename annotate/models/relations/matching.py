"""Finds phrases in resources, whatever their case, spacing and accents' encoding."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from unicodedata import normalize

from annotate.models.relations.replay import Replay
from annotate.readers.corpora.conllu import Sentence, read_sentences
from annotate.readers.corpora.pairs import Pair

_SENTENCES_KEPT = 50_000


def plain(phrase: str) -> str:
    return " ".join(normalize("NFC", phrase).lower().split())


def plain_pairs(pairs: Iterable[Pair]) -> list[tuple[str, str]]:
    return [(plain(pair.p1), plain(pair.p2)) for pair in pairs]


def corpus(paths: Sequence[Path]) -> Iterable[Sentence]:
    """The parses, in lower case."""
    return Replay(_lowered, paths, _SENTENCES_KEPT)


def occurrences(
    sentences: Iterable[Sentence], pairs: Iterable[tuple[str, str]]
) -> Iterator[tuple[Sentence, dict[str, list[range]]]]:
    """Yield each sentence that has any of the pairs' phrases, and where each stands in it."""
    phrases = {phrase for pair in pairs for phrase in pair}
    starts = {start for phrase in phrases for start in accumulate(phrase.split(), "{} {}".format)}
    for sentence in sentences:
        forms = sentence.forms
        found: dict[str, list[range]] = {}
        for first, text in enumerate(forms):
            end = first + 1
            while text in starts:
                if text in phrases:
                    found.setdefault(text, []).append(range(first, end))
                if end == len(forms):
                    break
                text, end = f"{text} {forms[end]}", end + 1
        if found:
            yield sentence, found


def _lowered(path: Path) -> Iterator[Sentence]:
    for forms, tags, heads, relations in read_sentences(path):
        yield Sentence(_shared(map(plain, forms)), _shared(tags), heads, _shared(relations))


def _shared(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(sys.intern, texts))
