"""Ranges such as 4-5 in a gold file, and what spreadsheets make of them."""

import re
from collections.abc import Callable
from decimal import Decimal
from itertools import islice

from annotate.errors import InputError

_THROUGH = re.compile(r"[-–—]|\.\.|\bto\b")
# 4-5 becomes 5-Apr, Apr-05, 04. Mai, 4/5/2026, 2026-04-05, or 46117.
_DATE = re.compile(
    r"\d+[-./ ]+[^\W\d]{3,}.*|[^\W\d]{3,}[-./ ]+\d+|\d+([-./]\d+){2}.*|\d+/\d+|\d{5}"
)


def range_ends(text: str, place: Callable[[str], Decimal | None]) -> tuple[Decimal, Decimal] | None:
    """Return the lower and the upper end, where `place` puts a label on the scale."""
    # Several dashes are tried, as labels may hold some: -2--1.
    for mark in islice(_THROUGH.finditer(text), 20):
        first, last = place(text[: mark.start()]), place(text[mark.end() :])
        if first is not None and last is not None:
            return min(first, last), max(first, last)
    return None


def refuse_date(cell: str, low: object, high: object) -> None:
    """Raise if a cell that names no step is a date. `low` and `high` are two real steps."""
    if _DATE.fullmatch(cell.strip()):
        raise InputError(
            f"{cell.strip()[:40]!r} looks like a range that a spreadsheet turned into a date. "
            f"Write it as in '{low} to {high}' or '{low}|{high}', which stay text."
        )
