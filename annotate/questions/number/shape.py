"""Reads and writes a number, and says how near a control needs it. It must not import pandas."""

import math
from decimal import Decimal
from numbers import Real

from annotate.errors import InputError

LIMIT = 1e50
"""Far past any answer, and low enough that sums of fourth powers stay finite."""

_SHARE_OF_RANGE = Decimal("0.15")
_SHARE_OF_KEY = Decimal("0.25")


def read_number(cell: object) -> float:
    """Return the finite number that a cell holds, as text or as a number."""
    shown = f"The answer {cell!r:.80}"
    if isinstance(cell, bool) or not isinstance(cell, str | Real | Decimal):
        raise InputError(f"{shown} is not a number. Give one number, such as 6.5.")
    text = str(cell).replace("−", "-").replace("\uff0e", ".").replace("\uff0d", "-")
    if "," in text:
        raise InputError(
            f"{shown} has a comma, which could mean decimals or thousands. Write 6.5 or 1200."
        )
    try:
        # Python reads "1_2" as twelve.
        value = float(text.replace("_", " "))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise InputError(f"{shown} is not a number. Write digits with no unit, such as 6.5.")
    if abs(value) > LIMIT:
        raise InputError(f"{shown} is too large. Give a number within ±{LIMIT:g}.")
    return value + 0.0  # −0 is 0


def dump_number(value: float) -> str:
    """Return the shortest text that reads back as this number: "6", not "6.0"."""
    return repr(float(value) + 0.0).removesuffix(".0")


def default_tolerance(low: float | None, high: float | None, key: float) -> float:
    """Return how far from a control's key an answer may be.

    That is 15% of the range, within which at most about three in ten random answers fall.
    Without both bounds it is a quarter of the key.
    """
    if low is None or high is None:
        return float(_SHARE_OF_KEY * abs(_exact(key)))
    return float(_SHARE_OF_RANGE * (_exact(high) - _exact(low)))


def is_within(answer: float, key: float, tolerance: float) -> bool:
    """Compare in decimals: as floats, 0.4 − 0.3 is more than 0.1."""
    return abs(_exact(answer) - _exact(key)) <= _exact(tolerance)


def _exact(value: float) -> Decimal:
    return Decimal(dump_number(value))
