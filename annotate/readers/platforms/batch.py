"""The one shape that every platform's file is brought to before a question is chosen."""

import ast
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.tables.grid import retyped
from annotate.units import parse_cents

Column: TypeAlias = "pd.Series[Any]"


@dataclass(frozen=True)
class Sheet:
    """A file's cells as text, indexed by row number."""

    path: Path
    cells: pd.DataFrame

    def find(self, *names: str) -> str | None:
        """Return the first of these columns that is there, in any case."""
        return find(self.cells.columns, *names)

    def get(self, *names: str) -> "Column | None":
        name = self.find(*names)
        return None if name is None else self.cells[name]

    def starting(self, *prefixes: str) -> list[str]:
        return [name for name in self.cells.columns if name.casefold().startswith(prefixes)]

    def is_true(self, name: str) -> Column:
        return self.lowered(name).isin(["true", "1", "1.0"])

    def lowered(self, *names: str) -> Column:
        column = self.get(*names)
        if column is None:
            return pd.Series("", index=self.cells.index, dtype="str")
        return column.str.strip().str.lower()


@dataclass(frozen=True)
class Batch:
    platform: str
    rows: pd.DataFrame
    """One row per response. `unit` is the HIT or task; the rest are there where known: `worker`,
    `response` (its id), `reason` (why it does not count, or ""), `settled`, `seconds`, `reward`."""
    cells: pd.DataFrame
    """The same rows, with the file's own columns."""
    answers: Sequence[str]
    """The columns that may hold votes."""
    inputs: Sequence[str] = ()
    mixed: bool = False
    """Whether inputs sit among the answers, so that only their values tell them apart."""
    question: str | None = None
    """Set where the votes are known to be in the one column of `answers`."""
    joiner: str | None = None
    """What stands between the ticked boxes of one answer."""
    local_ids: bool = False
    """Whether another file may give the same ids to other items, and other ids to the same."""
    workers_known: bool = True
    simulated: bool = False
    notes: list[str] = field(default_factory=list)


def find(columns: Iterable[str], *names: str) -> str | None:
    present = {_key(column): column for column in reversed(list(columns))}
    return next((present[_key(name)] for name in names if _key(name) in present), None)


def _key(name: str) -> str:
    """As retyped, but a leading underscore tells CrowdFlower's columns from a user's."""
    return "_" * name.strip().startswith("_") + retyped(name)


def responses(index: "pd.Index[Any]", **columns: "Column | None") -> pd.DataFrame:
    known = {name: column for name, column in columns.items() if column is not None}
    return pd.DataFrame(known, index=index, copy=False)


def reasons(index: "pd.Index[Any]", tests: Mapping[str, Column]) -> Column:
    """Give each row the first reason whose test it meets."""
    met = [test.to_numpy(dtype=bool) for test in tests.values()]
    return pd.Series(np.select(met, list(tests), default=""), index=index, dtype="str")


def text_frame(records: Sequence[Mapping[str, str]], index: Iterable[int]) -> pd.DataFrame:
    return pd.DataFrame(list(records), index=list(index), dtype="str").fillna("")


def by_value(column: Column, change: Callable[[str], object]) -> Column:
    """Apply `change` once to each distinct value."""
    codes, values = pd.factorize(column)
    changed = pd.Series([change(value) for value in values], dtype=None if len(values) else "str")
    return changed.take(codes).set_axis(column.index)


def joined(cells: pd.DataFrame, between: str = " | ") -> Column:
    """Join each row's cells; a row with none filled stays blank."""
    first, *others = (cells[name].astype("str").str.strip() for name in cells)
    whole, filled = first, first != ""
    for column in others:
        whole, filled = whole + between + column, filled | (column != "")
    return whole.where(filled, "")


def numbered_by_content(cells: pd.DataFrame) -> Column:
    """Ids for rows that have none: 1, 2, ..., the same for rows with the same cells."""
    codes, _ = pd.factorize(joined(cells, "\0"))
    return pd.Series(codes + 1, index=cells.index).astype("str")


def nested(text: str) -> Any:
    """Return the list or object in a cell, written as JSON or as pandas saves one; else None."""
    text = text.strip()
    if not text.startswith(("[", "{")):
        return None
    for parse in (lambda text: json.loads(text, strict=False), ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def as_text(value: object) -> str:
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
    return value.encode(errors="replace").decode()  # JSON can hold half of a character


def numbers(column: "Column | None") -> "Column | None":
    def number(text: str) -> float:
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            return np.nan
        return value if 0 <= value < np.inf else np.nan

    return None if column is None else by_value(column, number).astype(float)


def elapsed(start: "Column | None", end: "Column | None") -> "Column | None":
    """Seconds between two columns of times, where they are in a form that a platform writes."""
    if start is None or end is None:
        return None
    for form in ("ISO8601", "%a %b %d %H:%M:%S %z %Y", "%m/%d/%Y %H:%M:%S"):
        first, last = (
            pd.to_datetime(
                times.str.replace(" PST ", " -0800 ").str.replace(" PDT ", " -0700 "),
                format=form,
                errors="coerce",
                utc=True,
            )
            for times in (start, end)
        )
        seconds = (last - first).dt.total_seconds()
        if seconds.notna().any():
            return seconds.where(seconds >= 0)
    return None


def cents(rewards: "Column | None") -> "Column | None":
    def amount(text: str) -> float:
        try:
            return parse_cents(text.strip().removeprefix("$"))
        except InputError:
            return np.nan

    return None if rewards is None else by_value(rewards, amount).astype(float)
