"""What spans snap to. Only this module cuts a text: the browser is told where the cuts are."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import TypeAlias

import regex

Stretch: TypeAlias = tuple[int, int]

# Scripts that put no space between words. Line-break class SA is Thai, Lao, Khmer and Myanmar.
_UNSPACED = r"[\p{Ideographic}\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{lb=SA}\p{lb=CJ}]"
_IN_WORD = rf"(?!{_UNSPACED})(?=[\p{{L}}\p{{N}}\p{{Pc}}])\X"
# Spaces, and what has no shape: direction marks, zero-width spaces and control characters.
_UNSEEN = r"(?=[\s\p{Cc}\p{Default_Ignorable_Code_Point}])\X"
_CHARACTERS = regex.compile(rf"{_UNSEEN}|(\X)")
_TOKENS = regex.compile(rf"{_UNSEEN}|((?:\xad?{_IN_WORD})+|\X)")
_ASCII_TOKENS = regex.compile(r"(\w+|[!-~])")


def tokens(text: str) -> list[Stretch]:
    """Return the words, and singly every other visible character, Chinese ones included."""
    pattern = _ASCII_TOKENS if text.isascii() else _TOKENS  # The same cuts, many times as fast.
    return [found.span() for found in pattern.finditer(text) if found.lastindex]


def characters(text: str) -> list[Stretch]:
    """Return what a reader sees as single characters (grapheme clusters), without the spaces."""
    return [found.span() for found in _CHARACTERS.finditer(text) if found.lastindex]


def touched(units: Sequence[Stretch], start: int, end: int) -> range:
    """Return the positions of the units that have a character from `start` to `end`."""
    return range(
        bisect_right(units, start, key=itemgetter(1)), bisect_left(units, end, key=itemgetter(0))
    )


def fits(units: Sequence[Stretch], start: int, end: int) -> bool:
    """Return whether a stretch is made of whole units."""
    places = touched(units, start, end)
    return bool(places) and (units[places[0]][0], units[places[-1]][1]) == (start, end)
