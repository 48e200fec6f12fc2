"""Takes off the apostrophes that our CSV exports put before cells that look like formulas."""

import codecs
import math
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.messages import counted
from annotate.tables.read import Table
from annotate.tables.source import read_blocks
from annotate.tables.write import inert

# Single votes, labels, models' answers, and the MTurk website's layout.
_COLUMNS = (
    {"task", "worker", "label"},
    {"item", "label", "votes"},
    {"item", "model", "answer"},
    {"HITId", "AssignmentId"},
)


def as_exported(cells: pd.DataFrame, path: Path, notes: list[str]) -> pd.DataFrame:
    """Return the cells as they were before the export. Other files keep their apostrophes."""
    is_delimited = {".csv", ".tsv"}.intersection(suffix.lower() for suffix in path.suffixes)
    if not is_delimited or not any(names <= set(cells.columns) for names in _COLUMNS):
        return cells
    texts = [cells.columns, *(_distinct(column) for _, column in cells.items())]
    marked = chain.from_iterable(each[each.str.startswith("'")] for each in texts)
    originals = {text: text[1:] for text in marked if inert(text[1:]) == text}
    # A formula without an apostrophe shows that the others are part of their texts.
    if (
        not originals
        or _is_quoted_throughout(path)
        or any(text[0] != "'" for text in chain.from_iterable(texts) if inert(text) != text)
    ):
        return cells
    notes.append(
        f"Took the apostrophe off {counted(len(originals), 'text')} such as "
        f"{next(iter(originals))[:60]!r}: an export adds one to what looks like a formula."
    )
    restored = {
        originals.get(str(name), name): column.map(lambda text: originals.get(text, text))
        for name, column in cells.items()
    }
    return pd.DataFrame(restored, cells.index, dtype="str")


def _distinct(column: "pd.Series[Any]") -> "pd.Index[str]":
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    distinct: Any = column.cat.categories if is_coded else column.unique()
    texts: pd.Index[str] = pd.Index(distinct, dtype="str")
    return texts


def _is_quoted_throughout(path: Path) -> bool:
    """Tell MTurk's own downloads from our exports, which never quote their first column's name."""
    with closing(read_blocks(path, math.inf)) as blocks:
        return next(blocks).removeprefix(codecs.BOM_UTF8).startswith(b'"')


def table_as_exported(table: Table) -> Table:
    notes = list(table.notes)
    cells = pd.DataFrame(table.rows, columns=list(table.columns), dtype="str")
    if (restored := as_exported(cells, table.path, notes)) is cells:
        return table
    rows = list(restored.itertuples(index=False, name=None))
    return replace(table, columns=tuple(restored.columns), rows=rows, notes=notes)
