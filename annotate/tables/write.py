"""Writes a table as CSV, TSV, JSONL or Parquet: whole or not at all, and the same each time."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from annotate.errors import InputError
from annotate.files import replacing

if TYPE_CHECKING:
    import pandas as pd

FORMATS = (".csv", ".tsv", ".jsonl", ".parquet")

_ROWS_AT_ONCE = 50_000
# A sign alone, such as the label "-", computes nothing.
_FORMULA = re.compile(r"[\s\ufeff]*+[=+\-@\uff1d\uff0b\uff0d\uff20]\s*+\S")
_NUMBER = re.compile(r" *[+-](?:[0-9]++(?:[.,][0-9]*+)*+|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%? *")
# Every separator that a spreadsheet might split on, whichever one the file uses.
_NEEDS_QUOTES = {",": re.compile(r'[,;\t"\r\n]'), "\t": re.compile(r'[\t"\r\n]')}
# Legal inside a JSON string, but `str.splitlines` and some editors break the line there.
_LINE_BREAKS = re.compile(r"[\x85\u2028\u2029]")


def inert(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run; numbers stay as they are."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def delimited_line(cells: Iterable[str], separator: str) -> str:
    # Not the csv module: what it quotes differs between Python versions.
    needs_quotes = _NEEDS_QUOTES[separator].search
    quoted = ('"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells)
    return separator.join(quoted) or '""'


def write_table(frame: "pd.DataFrame", path: Path, *, inert_formulas: bool = True) -> int:
    """Write `frame` in the format that the extension names; return how many cells were made inert.

    Text is UTF-8 with `\\n` line ends. Only CSV and TSV have formulas to make inert. The index is
    written only if it has a name.
    """
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"Cannot tell which format to write {path} in. "
            f"End its name with {', '.join(FORMATS[:-1])} or {FORMATS[-1]}."
        )
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    frame = frame.rename(columns=str)
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Cannot write {path}: two columns are named {name!r}. Rename one.")

    with replacing(path) as scratch:
        try:
            if suffix == ".parquet":
                _write_parquet(frame, scratch)
            elif suffix == ".jsonl":
                _write_jsonl(frame, scratch)
            else:
                separator = "," if suffix == ".csv" else "\t"
                return _write_delimited(frame, scratch, separator, inert_formulas)
        except UnicodeEncodeError as error:
            raise InputError(
                f"Cannot write {path}: a cell holds {error.object[error.start]!r}, which is half "
                "of a character. Mend or remove it."
            ) from None
    return 0


def _rows(frame: "pd.DataFrame") -> Iterator[tuple[object, ...]]:
    """Yield rows of Python values, with None for every kind of missing one."""
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        columns = (column.astype(object).where(column.notna(), None) for _, column in part.items())
        yield from zip(*(column.tolist() for column in columns), strict=True)


def _write_delimited(
    frame: "pd.DataFrame", path: Path, separator: str, inert_formulas: bool
) -> int:
    changed = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in chain([tuple(frame.columns)], _rows(frame)):
            cells = []
            for value in row:
                cell = "" if value is None else str(value)
                if inert_formulas and isinstance(value, str):
                    cell = inert(value)
                    changed += cell != value
                cells.append(cell)
            file.write(delimited_line(cells, separator) + "\n")
    return changed


def _write_jsonl(frame: "pd.DataFrame", path: Path) -> None:
    names = list(frame.columns)
    to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
    with path.open("w", encoding="utf-8", newline="") as file:
        for row in _rows(frame):
            values = (None if isinstance(v, float) and math.isinf(v) else v for v in row)
            line = to_json(dict(zip(names, values, strict=True)))
            file.write(_LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n")


def _write_parquet(frame: "pd.DataFrame", path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = {}
    for name, column in frame.items():
        try:
            columns[name] = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            # A Parquet column has one type, and only text can hold a mixture.
            columns[name] = pa.array(column.map(str, na_action="ignore"), from_pandas=True)
    with path.open("wb") as file:
        pq.write_table(pa.table(columns).combine_chunks(), file)
