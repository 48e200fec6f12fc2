"""Reads and writes money and lengths of time. Inside, they are whole cents and seconds."""

import re

from annotate.errors import InputError

_AMOUNT = re.compile(r"([0-9]{1,12})?(?:\.([0-9]{0,2})0*)?")
_SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def parse_cents(amount: str) -> int:
    """Read a decimal amount such as "0.40", refusing fractions of a cent."""
    match = _AMOUNT.fullmatch(amount.strip())
    if not match or not any(match.groups()):
        raise InputError(f'{amount!r} is not an amount in whole cents. Write it like "0.40".')
    return int(match[1] or 0) * 100 + int((match[2] or "").ljust(2, "0"))


def decimal_text(cents: int) -> str:
    """Write cents as the MTurk API does: "1234.50"."""
    return f"{'-' if cents < 0 else ''}{abs(cents) // 100}.{abs(cents) % 100:02d}"


def smallest_unit(currency: str) -> int:
    """Return the fewest cents that can be paid: 100 in a currency such as the yen."""
    if currency in _SYMBOLS:
        return 1
    from babel.numbers import get_currency_precision

    return 1 if get_currency_precision(currency) else 100


def round_up(cents: int, currency: str) -> int:
    """Return the least that can be paid and covers `cents`."""
    return cents + -cents % smallest_unit(currency)


def amount_text(cents: int, currency: str) -> str:
    """Write cents for a spreadsheet: "1234.50", or "1234" in yen."""
    text = decimal_text(cents)
    return text.removesuffix(".00") if smallest_unit(currency) > 1 else text


def check_payable(cents: int, currency: str, place: str) -> None:
    if cents % smallest_unit(currency):
        raise InputError(
            f"{place} is {format_money(cents, currency)}, and {currency} has no fractions. "
            "Give a whole amount."
        )


def format_rate(cents: int, currency: str) -> str:
    """Write a computed amount, such as hourly pay, rounded down to what can be paid."""
    return format_money(cents - cents % smallest_unit(currency), currency)


def format_money(cents: int, currency: str = "USD") -> str:
    """Write cents for people: "$1,234.50", "1,234.50 CHF" or "1,234 JPY"."""
    sign = "-" if cents < 0 else ""
    whole, point, fraction = amount_text(abs(cents), currency).partition(".")
    number = f"{int(whole):,}{point}{fraction}"
    symbol = _SYMBOLS.get(currency)
    return f"{sign}{symbol}{number}" if symbol else f"{sign}{number} {currency}"


_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def parse_seconds(text: str) -> int:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*([smhd])\s*", text)
    if not match:
        raise InputError(f'{text!r} must be a number and a unit (s, m, h or d), such as "30m".')
    return int(match[1]) * _UNITS[match[2]]
