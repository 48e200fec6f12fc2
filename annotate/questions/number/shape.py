"""Reads and writes a number, and says how near a control needs it. It must not import pandas."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from numbers import Real

from annotate.errors import InputError

LIMIT = 1e50
"""Far past any answer, and low enough that sums of fourth powers stay finite."""

# Full-width and Arabic signs. Python would read "1_2" as twelve.
_SIGNS = str.maketrans("−\uff0d\uff0e\u066b\uff0c_", "--.., ")
_MAYBE_THOUSANDS = re.compile(r"[-+]?(\d{1,3}),\d{3}")


def read_number(cell: object) -> float:
    """Return the finite number that a cell holds. A comma is a decimal point, unless in doubt."""
    if isinstance(cell, bool) or not isinstance(cell, str | Real | Decimal):
        raise _refusal(cell, "is not a number. Give one number, such as 6.5.")
    text = str(cell).translate(_SIGNS).strip()
    if (doubt := _MAYBE_THOUSANDS.fullmatch(text)) and int(doubt[1]):
        raise _refusal(cell, "could hold decimals or thousands. Write it as in 1.2 or 1200.")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise _refusal(cell, "is not a number. Write digits with no unit, such as 6.5.")
    if abs(value) > LIMIT:
        raise _refusal(cell, f"is too large. Give a number within ±{LIMIT:g}.")
    return value + 0.0  # −0 is 0


def dump_number(value: float | Fraction) -> str:
    """Return the shortest digits that read back as this number: "6", not "6.0" or "6e0"."""
    return f"{Decimal(repr(float(value) + 0.0)):f}".removesuffix(".0")


def exact(value: float | str) -> Fraction:
    """Return a number as it is written: as floats, 0.4 − 0.3 is more than 0.1."""
    return Fraction(repr(float(value)))


def default_tolerance(width: Fraction, step: Fraction | None) -> Fraction:
    """Return how far from a control's key an answer may be, on a scale this wide.

    About three in ten random answers fall within 15% of the scale. Careful raters differ by a
    step, so that is always allowed on a scale of five points or more.
    """
    return max(width * 15 / 100, step if step and width >= 4 * step else Fraction(0))


def _refusal(cell: object, problem: str) -> InputError:
    return InputError(f"The answer {cell!r:.80} {problem}")
