"""An answer of spans: how it is read and written, and how near it is to another."""

import json
import re
from collections.abc import Iterable
from itertools import pairwise
from numbers import Integral
from reprlib import repr as brief
from typing import NamedTuple, TypeAlias

from annotate.errors import InputError

PASS_MARK = 0.3
"""The similarity at which a control passes, unless the task says otherwise."""
MOST_SPANS = 2000
"""In one answer."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_EXAMPLE = 'Write a list such as [[0, 5, "PER"]], or [] if there is nothing to mark.'


class Span(NamedTuple):
    """The code points from `start` up to, and without, `end`."""

    start: int
    end: int
    label: str


Spans: TypeAlias = tuple[Span, ...]
"""Sorted, and with no span twice."""


def read_spans(cell: object, text: str | None = None) -> Spans:
    """Read JSON text or a list. With the item's `text`, refuse spans that run past its end."""
    spans = tuple(sorted({_read_span(entry) for entry in read_entries(cell)}))
    if text is not None:
        check_bounds(spans, text)
    return spans


def read_entries(cell: object) -> list[list[object]]:
    """Return the parts of each span as they were written."""
    if isinstance(cell, str):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            raise InputError(f"{brief(cell)} is not JSON. {_EXAMPLE}") from None
    entries = _listed(cell, "a list of spans")
    if len(entries) > MOST_SPANS:
        raise InputError(f"An answer may hold {MOST_SPANS:,} spans at most. Use shorter texts.")
    return [_listed(entry, "a span") for entry in entries]


def check_bounds(spans: Spans, text: str) -> None:
    for span in spans:
        if span.end > len(text):
            raise InputError(
                f"The span {brief(list(span))} ends after the text, which has {len(text)} "
                "characters. Check that it is the right text, and count in code points."
            )


def dump_spans(spans: Iterable[Span]) -> str:
    return json.dumps(sorted(set(spans)), ensure_ascii=False, separators=(",", ":"))


def first_overlap(spans: Spans) -> tuple[Span, Span] | None:
    return next(((one, other) for one, other in pairwise(spans) if other.start < one.end), None)


def similarity(one: Spans, other: Spans) -> float:
    """Return an F1 in which a span earns its best overlap with one of its label on the other side.

    The overlap is the characters in both over those in either. Each span counts once, however
    long it is, so marking a whole text earns little.
    """
    if one == other:
        return 1.0
    ours, theirs = [0.0] * len(one), [0.0] * len(other)
    passed = 0
    for i, (start, end, label) in enumerate(one):
        while passed < len(other) and other[passed].end <= start:
            passed += 1
        for j in range(passed, len(other)):
            match = other[j]
            if match.start >= end:
                break
            if match.label == label:
                both = min(end, match.end) - max(start, match.start)
                overlap = both / (max(end, match.end) - min(start, match.start))
                ours[i], theirs[j] = max(ours[i], overlap), max(theirs[j], overlap)
    if not any(ours):
        return 0.0
    return 2 / (len(ours) / sum(ours) + len(theirs) / sum(theirs))


def _listed(value: object, what: str) -> list[object]:
    if isinstance(value, dict) and value.keys() >= {*Span._fields}:
        return [value[name] for name in Span._fields]
    # Parquet files give their lists as arrays.
    listed = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(listed, list | tuple):
        raise InputError(f"{brief(value)} is not {what}. {_EXAMPLE}")
    return list(listed)


def _read_span(parts: list[object]) -> Span:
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
    elif not isinstance(label, str) or not label.strip() or _SURROGATE.search(label):
        problem = 'has no text as its label. Give one in quotes, such as "PER".'
    else:
        return Span(start, end, label)
    raise InputError(f"The span {brief(parts)} {problem}")


def _whole(value: object) -> int | None:
    if type(value) is int:
        return value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
