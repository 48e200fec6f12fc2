"""A result file's cells, and the one shape that every platform's file is brought to."""

import ast
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.tables.grid import column_key
from annotate.units import parse_cents

Column: TypeAlias = "pd.Series[Any]"

_TIME_FORMATS = ("ISO8601", "%a %b %d %H:%M:%S %z %Y", "%m/%d/%Y %H:%M:%S")


@dataclass(frozen=True)
class Sheet:
    """A file's cells as text, indexed by row number."""

    path: Path
    cells: pd.DataFrame

    @property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def find(self, *names: str) -> str | None:
        """Return the first of these columns that is there, in any case."""
        columns = {_key(column): column for column in reversed(self.names)}
        return next((columns[_key(name)] for name in names if _key(name) in columns), None)

    def get(self, *names: str) -> "Column | None":
        return self.cells[name] if (name := self.find(*names)) else None

    def filled(self, name: str | None) -> "Column | None":
        """Return a column, unless it is blank throughout."""
        return self.cells[name] if name and (self.cells[name] != "").any() else None

    def starting(self, *prefixes: str) -> list[str]:
        return [name for name in self.names if name.casefold().startswith(prefixes)]

    def lowered(self, *names: str) -> Column:
        if (column := self.get(*names)) is None:
            return pd.Series("", self.cells.index, dtype="str")
        return column.str.strip().str.lower()

    def is_true(self, name: str) -> Column:
        return self.lowered(name).isin(["true", "1", "1.0"])

    def seconds(self, name: str) -> "Column | None":
        column = self.get(name)
        return None if column is None else map_distinct(column, _seconds).astype(float)

    def cents(self, name: str) -> "Column | None":
        column = self.get(name)
        return None if column is None else map_distinct(column, _cents).astype(float)

    def elapsed(self, start: str, end: str) -> "Column | None":
        """Return the seconds between two columns of times, if a platform wrote them."""
        columns = [column for column in map(self.get, (start, end)) if column is not None]
        texts = [c.str.replace(" PST ", " -0800 ").str.replace(" PDT ", " -0700 ") for c in columns]
        for form in _TIME_FORMATS if len(texts) == 2 else ():
            first, last = (pd.to_datetime(t, format=form, errors="coerce", utc=True) for t in texts)
            if (seconds := (last - first).dt.total_seconds()).notna().any():
                return seconds.where(seconds >= 0)
        return None

    def responses(self, left_out: Mapping[str, Column], **columns: "Column | None") -> pd.DataFrame:
        """Return a batch's rows: the known columns, and the first reason to leave each out."""
        known = {name: column for name, column in columns.items() if column is not None}
        if left_out:
            met = [test.to_numpy(bool) for test in left_out.values()]
            known["reason"] = pd.Series(np.select(met, [*left_out], ""), self.cells.index)
        return pd.DataFrame(known, index=self.cells.index, copy=False)

    def unpacked(self, name: str, records: Iterable[Mapping[str, str]]) -> "Sheet":
        """Replace a column by the fields of its records, one record for each row."""
        kept = self.cells.drop(columns=name)
        added = pd.DataFrame(list(records), kept.index, dtype="str").fillna("")
        for both in kept.columns.intersection(added.columns):
            added[both] = added[both].mask(added[both] == "", kept.pop(both))
        return Sheet(self.path, pd.concat([kept, added], axis=1))

    def replaced(self, records: Sequence[tuple[Any, Mapping[str, str]]]) -> "Sheet":
        """Return a sheet of other records, each given with the row that it comes from."""
        rows, cells = map(list, zip(*records, strict=True))
        return Sheet(self.path, pd.DataFrame(cells, rows, dtype="str").fillna(""))


@dataclass(frozen=True)
class Batch:
    platform: str
    rows: pd.DataFrame
    """One row per response. `unit` is the HIT or task; the rest are there where known: `worker`,
    `response` (its id), `reason` (why it does not count, or ""), `settled`, `seconds`, `reward`,
    `order` (of the candidates that were shown)."""
    cells: pd.DataFrame
    """The same rows, with the file's own columns."""
    answers: Sequence[str]
    """The columns that may hold votes."""
    inputs: Sequence[str] = ()
    mixed: bool = False
    """Whether inputs sit among the answers, so that only their values tell them apart."""
    question: str | None = None
    """Set where the votes are known to be in the one column of `answers`."""
    kind: str | None = None
    """The kind of question, where the file's shape tells it."""
    joiner: str | None = None
    """What stands between the ticked boxes of one answer."""
    local_ids: bool = False
    """Whether another file may give the same ids to other items, and other ids to the same."""
    nested: bool = False
    """Whether each answer is kept with its shape, until one question is settled."""
    workers_known: bool = True
    simulated: bool = False
    notes: list[str] = field(default_factory=list)
    place: str = ""
    """How errors name the files."""


def map_distinct(column: Column, change: Callable[[str], object]) -> Column:
    """Apply `change` once to each distinct value."""
    codes, values = pd.factorize(column)
    changed = pd.Series([change(value) for value in values], dtype=None if len(values) else "str")
    return changed.take(codes).set_axis(column.index)


def join_cells(cells: pd.DataFrame, between: str = " | ") -> Column:
    """Join each row's cells; a row with none filled stays blank."""
    whole, *others = (cells[name].astype("str").str.strip() for name in cells)
    filled = whole != ""
    for column in others:
        whole, filled = whole + between + column, filled | (column != "")
    return whole.where(filled, "")


def content_ids(cells: pd.DataFrame) -> Column:
    """Number the rows from 1, with one number for rows that have the same cells."""
    return pd.Series(pd.factorize(join_cells(cells, "\0"))[0] + 1, cells.index).astype("str")


def parse_nested(text: str) -> Any:
    """Return the list or object in a cell, written as JSON or as pandas saves one; else None."""
    if (text := text.strip()).startswith(("[", "{")):
        for parse in (lambda text: json.loads(text, strict=False), ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(text)
    return None


def parse_list(text: str) -> list[Any]:
    value = parse_nested(text)
    return value if isinstance(value, list) else [value]


def _key(name: str) -> str:
    # A leading underscore tells CrowdFlower's columns from a user's.
    return "_" * name.strip().startswith("_") + column_key(name)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (seconds := float(text.replace(",", "."))) < np.inf:
            return seconds
    return np.nan


def _cents(text: str) -> float:
    with suppress(InputError):
        return parse_cents(text.strip().removeprefix("$"))
    return np.nan
