"""The one way that JSON output has money and times, whichever command prints it."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any


def to_plain(record: Any, *money: str) -> dict[str, Any]:
    """Return a dataclass's fields, with each `..._at` as an ISO 8601 time in UTC.

    The fields or properties named in `money` go from cents to units of the currency.
    """
    cents = {name: getattr(record, name) for name in money}
    units = {name: None if value is None else value / 100 for name, value in cents.items()}
    return asdict(record, dict_factory=_with_times) | units


def iso_time(moment: float | None) -> str | None:
    if moment is None:
        return None
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _with_times(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: iso_time(value) if name.endswith("_at") else value for name, value in fields}
