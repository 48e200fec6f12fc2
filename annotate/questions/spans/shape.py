"""An answer of spans: how it is read and written, what it snaps to, and how near it is to a key."""

import json
from collections.abc import Iterable
from numbers import Integral
from reprlib import repr as brief
from typing import NamedTuple, TypeAlias

import regex

from annotate.errors import InputError

PASS_MARK = 0.3
"""The similarity at which a control passes, unless the task says otherwise."""

_EXAMPLE = 'Write a list such as [[0, 5, "PER"]], or [] if there is nothing to mark.'

# Scripts that put no space between words. Line-break class SA is Thai, Lao, Khmer and Myanmar.
_UNSPACED = r"[\p{Ideographic}\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{lb=SA}\p{lb=CJ}]"
_IN_WORD = rf"(?!{_UNSPACED})(?=[\p{{L}}\p{{N}}\p{{Pc}}])\X"
_CHARACTERS = regex.compile(r"(?=\s)\X|(\X)")
_TOKENS = regex.compile(rf"(?=\s)\X|((?:{_IN_WORD})+|\X)")


class Span(NamedTuple):
    """The code points from `start` up to, and without, `end`."""

    start: int
    end: int
    label: str


Spans: TypeAlias = tuple[Span, ...]
"""Sorted, and with no span twice."""
Stretch: TypeAlias = tuple[int, int]


def read_spans(cell: object, text: str | None = None) -> Spans:
    """Read JSON text or a list. With the item's `text`, refuse spans that run past its end."""
    if isinstance(cell, str):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            raise InputError(f"{brief(cell)} is not JSON. {_EXAMPLE}") from None
    spans = tuple(sorted({_read_span(entry) for entry in _listed(cell, "a list of spans")}))
    if text is not None:
        check_bounds(spans, text)
    return spans


def check_bounds(spans: Spans, text: str) -> None:
    for span in spans:
        if span.end > len(text):
            raise InputError(
                f"The span {brief(list(span))} ends after the text, which has {len(text)} "
                "characters. Check that it is the right text, and count in code points."
            )


def dump_spans(spans: Iterable[Span]) -> str:
    return json.dumps(sorted(set(spans)), ensure_ascii=False, separators=(",", ":"))


def tokens(text: str) -> list[Stretch]:
    """Return the words, and singly every other visible character, Chinese ones included."""
    return [found.span() for found in _TOKENS.finditer(text) if found.lastindex]


def characters(text: str) -> list[Stretch]:
    """Return what a reader sees as single characters (grapheme clusters), without the spaces."""
    return [found.span() for found in _CHARACTERS.finditer(text) if found.lastindex]


def similarity(answer: Spans, key: Spans, text: str) -> float:
    """Return the F1 of the labelled tokens."""
    places = tokens(text)
    ours, theirs = (
        {(a, s.label) for s in spans for a, b in places if a < s.end and s.start < b}
        for spans in (answer, key)
    )
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def _listed(value: object, what: str) -> list[object]:
    # Parquet files give their lists as arrays.
    listed = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(listed, list | tuple):
        raise InputError(f"{brief(value)} is not {what}. {_EXAMPLE}")
    return list(listed)


def _read_span(entry: object) -> Span:
    parts = _listed(entry, "a span")
    if len(parts) != 3:
        raise InputError(f"The span {brief(parts)} needs a start, an end and a label. {_EXAMPLE}")
    start, end, label = _whole(parts[0]), _whole(parts[1]), parts[2]
    if start is None or end is None:
        problem = "has an offset that is not a whole number. Write offsets without quotes."
    elif start < 0:
        problem = "starts before the text. Count the first character as 0."
    elif end <= start:
        problem = (
            "does not end after its start. Give as its end the place after its last character."
        )
    elif end >= 2**31:
        problem = "ends after any text. Count offsets in characters."
    elif not isinstance(label, str) or not label.strip():
        problem = 'has no text as its label. Give one in quotes, such as "PER".'
    else:
        return Span(start, end, label)
    raise InputError(f"The span {brief(parts)} {problem}")


def _whole(value: object) -> int | None:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
