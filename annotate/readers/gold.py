"""A table of items and their accepted labels, matched to the votes of a result file."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.ranges import range_ends, refuse_date
from annotate.tables.grid import plain
from annotate.tables.read import Table, read_table

_ID_COLUMNS = ("item", "task", "id")
_LABEL_COLUMNS = ("label", "accepted", "accepts", "gold", "truth", "true_label", "answer")
_LARGEST_STEP = 1000  # larger numbers are codes, and make no scale


@dataclass(frozen=True)
class Gold:
    accepts: dict[str, set[str]]
    """By the votes' item ids, in the votes' spelling."""
    kinds: dict[str, str]
    notes: list[str]


def read_gold(path: Path, votes: pd.DataFrame, items: pd.DataFrame | None) -> Gold:
    """Rows name their item by id, or by the text in the columns that they share with `items`."""
    own_columns = [] if items is None else list(items.columns)
    table = read_table(path, expect=[*_ID_COLUMNS, *_LABEL_COLUMNS, *own_columns])
    label_column = _first(table, _LABEL_COLUMNS)
    if label_column is None:
        raise InputError(
            f"{path} has no column of right answers. Name it label, and join several accepted "
            "labels with |."
        )
    key_columns, ids = _index(table, label_column, votes, items)
    labels = _Labels(map(str, votes["label"].unique()))
    kind_column = table.find("kind")
    accepts: dict[str, set[str]] = {}
    kinds: dict[str, str] = {}
    first_rows: dict[str, int] = {}
    unused: set[str] = set()
    unmatched = 0
    for row, cells in table.records():
        if not (cell := cells[label_column].strip()):
            continue
        try:
            found = labels.accepted(cell)
        except InputError as error:
            raise InputError(f"{path}, row {row}: {error}") from None
        unused.update(part for part, spellings in found.items() if not spellings)
        accepted = set().union(*found.values())
        matching = ids.get(_key(cells[column] for column in key_columns), [])
        unmatched += not matching
        for item in matching:
            if accepts.setdefault(item, accepted) != accepted:
                raise InputError(
                    f"{path}, row {row}: row {first_rows[item]} gives this item another label. "
                    "Keep one row, and join the labels that it accepts with |."
                )
            first_rows.setdefault(item, row)
            kinds[item] = (kind_column and cells[kind_column].strip()) or cell
    if not any(accepts.values()):
        raise InputError(
            f"{path} accepts {', '.join(sorted(unused)[:8]) or 'no label'}, and the votes are "
            f"{', '.join(sorted(labels.written)[:8])}. Write its labels as the result file does."
        )
    notes = [*table.notes, f"Matched {path} to the votes by {' and '.join(key_columns)}."]
    if unmatched:
        notes.append(f"Ignored, as their items have no votes: {counted(unmatched, 'gold row')}.")
    if unused:
        notes.append(f"Nobody ever chose these labels of {path}: {', '.join(sorted(unused)[:8])}.")
    return Gold(accepts, kinds, notes)


def _first(table: Table, names: Iterable[str]) -> str | None:
    return next(filter(None, map(table.find, names)), None)


def _index(
    table: Table, label_column: str, votes: pd.DataFrame, items: pd.DataFrame | None
) -> tuple[list[str], dict[tuple[str, ...], list[str]]]:
    """The columns that name an item, and the item ids behind each combination of their cells."""
    voted = [str(item) for item in votes["item"].unique()]
    others = [c for c in table.columns if c not in (label_column, table.find("kind"))]
    candidates = []
    if items is not None:
        shared = {
            column: own
            for own in items.columns
            if (column := table.find(own) or table.find(f"Input.{own}")) in others and column
        }
        by_text = defaultdict(list)
        for item, *cells in items.loc[items.index.isin(voted), list(shared.values())].itertuples():
            by_text[_key(map(str, cells))].append(str(item))
        candidates += [(list(shared), dict(by_text))] if shared else []
    id_column = _first(table, _ID_COLUMNS)
    by_id = defaultdict(list)
    for item in voted:
        by_id[_key([item])].append(item)
    candidates += [([column], by_id) for column in ([id_column] if id_column else others)]
    for columns, ids in candidates:
        if any(_key(cells[c] for c in columns) in ids for _, cells in table.records()):
            return columns, ids
    text = (
        f", or the columns {', '.join(items.columns[:8])}"
        if items is not None and items.columns.size
        else ""
    )
    raise InputError(
        f"No row of {table.path} names an item that has votes. Give it a column `item` with ids "
        f"such as {voted[0]!r}{text}."
    )


def _key(cells: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(plain, cells))


class _Labels:
    """The labels that workers chose, and the ways in which a gold file may write them."""

    def __init__(self, written: Iterable[str]) -> None:
        self.written = set(written)
        self._by_value: dict[str | Decimal, set[str]] = {}
        for label in self.written:
            self._by_value.setdefault(_folded(label), set()).add(label)
        numbers = sorted(value for value in self._by_value if isinstance(value, Decimal))
        self._scale = numbers if all(-_LARGEST_STEP <= n <= _LARGEST_STEP for n in numbers) else []
        self._ticked = any("|" in label for label in self.written)

    def accepted(self, cell: str) -> dict[str, set[str]]:
        """Each part of a cell, with the labels that it stands for."""
        parts = [part.strip() for part in cell.split("|") if part.strip()]
        # Where workers could tick several boxes, "a|b" is one answer and not a choice of two.
        if self._ticked:
            parts = [cell if cell in self.written else "|".join(sorted(parts))]
        elif cell not in self.written and len(listed := re.split("[,;]", cell)) > 1:
            listed = [part.strip() for part in listed]
            if all(map(self._spellings, listed)):
                if self._spellings(cell):
                    raise InputError(
                        f"{cell[:40]!r} may be one label or several. Write it as the result "
                        "file does, and join several with |."
                    )
                parts = listed
        return {part: self._spellings(part) or self._range(part) for part in parts}

    def _spellings(self, part: str) -> set[str]:
        if part in self.written:
            return {part}
        value = _folded(part)
        if value not in self._by_value and (number := _number(part.replace(",", "."))) is not None:
            value = number
        return self._by_value.get(value, set())

    def _range(self, part: str) -> set[str]:
        if len(self._scale) < 2:
            return set()
        if ends := range_ends(part, _number):
            steps = (step for step in self._scale if ends[0] <= step <= ends[1])
            return set().union(*(self._by_value[step] for step in steps))
        refuse_date(part, *self._scale[:2])
        return set()


def _folded(label: str) -> str | Decimal:
    number = _number(label)
    return plain(label).casefold() if number is None else number


def _number(label: str) -> Decimal | None:
    try:
        number = Decimal(label)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
