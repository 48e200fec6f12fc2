"""Brings the offsets of spans that were marked in a browser to code points of the text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from annotate.errors import InputError


class Counting(NamedTuple):
    """How a tool counts the two things on which tools differ."""

    emoji: int = 1
    """A character beyond U+FFFF, which JavaScript counts twice."""
    line_end: int = 2
    """A CR LF, which a page shows as one character."""

    def code_point(self, offset: int, text: str) -> int:
        if self == Counting() or ("\r\n" not in text and max(text, default="") <= "\uffff"):
            return offset
        widths = [self.emoji if letter > "\uffff" else 1 for letter in text]
        for pair in re.finditer("\r\n", text):
            widths[pair.start() : pair.end()] = self.line_end, 0
        ends = list(accumulate(widths))
        return bisect_right(ends, offset) + max(offset - ends[-1], 0)


_COUNTINGS = (Counting(), Counting(2, 2), Counting(1, 1), Counting(2, 1))


def likeliest_counting(edges: Sequence[tuple[int, str]], usual: Counting) -> Counting:
    """Return the counting that puts most of these offsets at the edge of a word in their text."""

    def fitting(counting: Counting) -> int:
        places = ((counting.code_point(offset, text), text) for offset, text in edges)
        return sum(
            at <= len(text) and (at == 0 or text[at - 1].isalnum() != text[at : at + 1].isalnum())
            for at, text in places
        )

    return max((usual, *_COUNTINGS), key=fitting)


def quoted_place(start: int, end: int, quote: str, text: str) -> tuple[int, int]:
    """Return where the words that a span quotes are, at its offsets or else nearest to them."""
    # Label Studio writes a line end in a quote as a backslash and an n.
    words = quote.replace("\\n", " ").split()
    for counting in _COUNTINGS:
        first, last = counting.code_point(start, text), counting.code_point(end, text)
        if last <= len(text) and text[first:last].replace("\\n", " ").split() == words:
            return first, last
    pattern = r"(?:\s|\\n)+".join(map(re.escape, words))
    if places := [match.span() for match in re.finditer(pattern, text)]:
        return min(places, key=lambda place: abs(place[0] - start))
    raise InputError(
        f"the span {quote[:60]!r} is not in the item's text. Mend or remove the annotation."
    )
