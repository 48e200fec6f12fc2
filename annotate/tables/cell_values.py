"""Spells a spreadsheet's numbers, dates and booleans as they are stored, not as they are shown."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Any

_ESCAPED_CONTROL = re.compile(r"_x(000[1-9A-F]|001[0-9A-F])_")
_LITERAL = re.compile(r'"[^"]*"|\\.')
_MASK_PART = re.compile(rf"{_LITERAL.pattern}|[0 ()-]")


def cell_text(cell: Any) -> str:
    """Return the whole value. The format adds only a percent sign, or an id's leading zeros."""
    if isinstance(value := cell.value, str):
        text = _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), value)
        return text.replace("\r\n", "\n").replace("\r", "\n")
    number_format = (cell.number_format or "")[:255]
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        if "%" in _LITERAL.sub("", number_format):
            return f"{number_text(value * 100)}%"
        return _fill_mask(number_text(value), number_format)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    # A date is stored as its midnight.
    return str(value) if "h" in number_format.lower() else str(value).removesuffix(" 00:00:00")


def number_text(value: float) -> str:
    if isinstance(value, int):
        return str(value)
    # Excel keeps 15 digits, which hides the binary noise in 0.1 + 0.2.
    exact = Decimal(f"{value:.15g}")
    return f"{exact:f}" if -20 < exact.adjusted() < 20 else f"{value:.15g}"


def _fill_mask(digits: str, number_format: str) -> str:
    """Fill the zeros of an id's mask, such as 000 or 00000-0000, with its digits."""
    parts = _MASK_PART.findall(number_format)
    fits = "00" in number_format and digits.isdigit() and len(digits) <= parts.count("0")
    if not fits or "".join(parts) != number_format:
        return digits
    padded = iter(digits.zfill(parts.count("0")))
    return "".join(next(padded) if p == "0" else p.strip('"').removeprefix("\\") for p in parts)
