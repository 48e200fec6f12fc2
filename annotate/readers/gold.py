"""A table of items and their accepted labels, matched to the votes of a result file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted, located
from annotate.questions.question import Question
from annotate.readers.own_exports import table_as_exported
from annotate.readers.platforms.lists import list_labels
from annotate.tables.grid import plain, respelled_ids
from annotate.tables.read import Table, read_table

_ID_COLUMNS = ("item", "task", "id")
_LABEL_COLUMNS = ("label", "accepted", "accepts", "gold", "truth", "true_label", "answer")


@dataclass(frozen=True)
class Gold:
    accepts: dict[str, list[str]]
    """By the votes' item ids, in the votes' spelling."""
    kinds: dict[str, str]
    notes: list[str]


def read_gold(
    path: Path, question: Question, votes: pd.DataFrame, items: pd.DataFrame | None
) -> Gold:
    """Read a gold table, whose rows name an item by id or by columns shared with `items`."""
    own_columns = [] if items is None else list(items.columns)
    table = read_table(path, expect=[*_ID_COLUMNS, *_LABEL_COLUMNS, *own_columns])
    table = table_as_exported(table)
    if (label_column := table.find(*_LABEL_COLUMNS)) is None:
        raise InputError(
            f"{path} has no column of right answers. Name it label, and join several accepted "
            "labels with |."
        )
    key_columns, ids = _index(table, label_column, votes, items)
    records = [
        (row, cells, ids.get(_key(cells[c] for c in key_columns), []))
        for row, cells in table.records()
    ]
    named = {item for _, _, matching in records for item in matching}
    texts: dict[Any, Any] = {} if items is None else items[items.index.isin(named)].to_dict("index")
    kind_column = table.find("kind")
    accepts: dict[str, list[str]] = {}
    kinds: dict[str, str] = {}
    first_rows: dict[str, int] = {}
    unused: set[str] = set()
    unmatched = 0
    for row, cells, matching in records:
        cell = cells[label_column].strip()
        if question.has_kappa and cell not in question.labels:
            cell = list_labels([cell], None, []).get(cell, cell)  # as the votes' lists were read
        if not cell:
            continue
        shown = cells | next((texts[item] for item in matching if item in texts), {})
        with located(f"{path}, row {row}"):
            key = question.read_key(cell, shown)
        fits = question.offers(key, shown)
        accepted = key if fits else [each for each in key if question.offers([each], shown)]
        unused.update(set(key).difference(accepted))
        unmatched += not matching
        for item in matching:
            if accepts.setdefault(item, accepted) != accepted:
                raise InputError(
                    f"{path}, row {row}: row {first_rows[item]} gives this item another label. "
                    "Keep one row, and join the labels that it accepts with |."
                )
            first_rows.setdefault(item, row)
            kinds[item] = (kind_column and cells[kind_column].strip()) or _kind(question, key, cell)
    if not any(accepts.values()):
        raise InputError(
            f"{path} accepts {', '.join(sorted(unused)[:8]) or 'no label'}, and the votes are "
            f"{', '.join(sorted(question.labels)[:8])}. Write its labels as the result file does."
        )
    notes = [*table.notes, f"Matched {path} to the votes by {' and '.join(key_columns)}."]
    if unmatched:
        notes.append(f"Ignored, as their items have no votes: {counted(unmatched, 'gold row')}.")
    if unused:
        notes.append(f"Nobody ever chose these labels of {path}: {', '.join(sorted(unused)[:8])}.")
    return Gold(accepts, kinds, notes)


def _kind(question: Question, key: list[str], cell: str) -> str:
    return cell if question.has_kappa else question.key_kind(key)


def _index(
    table: Table, label_column: str, votes: pd.DataFrame, items: pd.DataFrame | None
) -> tuple[list[str], dict[tuple[str, ...], list[str]]]:
    """Find the columns that name an item, and the ids behind each combination of their cells."""
    voted = [str(item) for item in votes["item"].unique()]
    others = [c for c in table.columns if c not in (label_column, table.find("kind"))]
    candidates = []
    if items is not None:
        shared = {
            column: own
            for own in items.columns
            if (column := table.find(own, f"Input.{own}")) in others and column
        }
        by_text = defaultdict(list)
        for item, *cells in items.loc[items.index.isin(voted), list(shared.values())].itertuples():
            by_text[_key(map(str, cells))].append(str(item))
        candidates += [(list(shared), dict(by_text))] if shared else []
    id_column = table.find(*_ID_COLUMNS)
    by_id = defaultdict(list)
    for item in voted:
        by_id[_key([item])].append(item)
    if id_column:
        given = {cells[id_column].strip() for _, cells in table.records()}
        for id_, item in respelled_ids(given, voted).items():
            by_id.setdefault(_key([id_]), [item])
    candidates += [([column], by_id) for column in ([id_column] if id_column else others)]
    for columns, ids in candidates:
        if any(_key(cells[c] for c in columns) in ids for _, cells in table.records()):
            return columns, ids
    own = [] if items is None else list(items.columns[:8])
    text = f", or the columns {', '.join(own)}" if own else ""
    raise InputError(
        f"No row of {table.path} names an item that has votes. Give it a column `item` with ids "
        f"such as {voted[0]!r}{text}."
    )


def _key(cells: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(plain, cells))
