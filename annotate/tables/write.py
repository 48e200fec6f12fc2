"""Writes a table as CSV, TSV, JSONL or Parquet: whole or not at all, and the same each time."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from annotate.errors import InputError
from annotate.files import replacing
from annotate.tables.frames import with_named_index

if TYPE_CHECKING:
    import pandas as pd

FORMATS = (".csv", ".tsv", ".jsonl", ".parquet")

_Block = Sequence[Sequence[object]]  # some rows, as columns

_ROWS_AT_ONCE = 10_000  # more would not fit the cache
_ROW_GROUP = 50_000
_LINES_AT_ONCE = 1_000
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# A sign alone, such as the label "-", computes nothing.
_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA = re.compile(rf"[\s\ufeff]*+{_SIGN}\s*+\S")
_LINE_LIKE_FORMULA = re.compile(rf"\n(?:[^\S\n]|['\ufeff])*+{_SIGN}")
_NUMBER = re.compile(r" *[+-](?:[0-9]++(?:[.,][0-9]*+)*+|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%? *")
# Every separator that a spreadsheet might split on, whichever one the file uses.
_NEEDS_QUOTES = {",": re.compile(r'[,;\t"\r\n]'), "\t": re.compile(r'[\t"\r\n]')}
# Legal inside a JSON string, but `str.splitlines` and some editors break the line there.
_LINE_BREAKS = re.compile(r"[\x85\u2028\u2029]")
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def inert(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run; numbers stay as they are."""
    # One that has apostrophes gets another, so that a reader can always take one off.
    text = cell.lstrip("'")
    return f"'{cell}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else cell


def delimited_line(cells: Iterable[str], separator: str) -> str:
    # Not the csv module: what it quotes differs between Python versions.
    return separator.join(_quoted(cells, separator)) or '""'


def _quoted(cells: Iterable[str], separator: str) -> list[str]:
    needs_quotes = _NEEDS_QUOTES[separator].search
    return ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]


def write_table(frame: "pd.DataFrame", path: Path, *, inert_formulas: bool = True) -> int:
    """Write `frame` in the format that the extension names; return how many cells were made inert.

    Text is UTF-8 with `\\n` line ends. Only CSV and TSV have formulas to make inert. The index is
    written only if it has a name.
    """
    frame = with_named_index(frame).rename(columns=str)
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Cannot write {path}: two columns are named {name!r}. Rename one.")
    if path.suffix.lower() == ".parquet":
        _write_parquet(frame, path)
        return 0
    if path.suffix.lower() in _SEPARATORS:
        return _write_delimited(frame.columns, _blocks(frame), path, inert_formulas)
    rows = (row for block in _blocks(frame) for row in zip(*block, strict=True))
    return write_rows(dict.fromkeys(frame.columns, object), rows, path)


def write_rows(
    columns: Mapping[str, type],
    rows: Iterator[Sequence[object]],
    path: Path,
    *,
    inert_formulas: bool = True,
) -> int:
    """Write rows as they come, as `write_table` would. Only Parquet needs the columns' types."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(
            f"Cannot tell which format to write {path} in. "
            f"End its name with {', '.join(FORMATS[:-1])} or {FORMATS[-1]}."
        )
    if suffix in _SEPARATORS:
        batches = iter(lambda: list(islice(rows, _LINES_AT_ONCE)), [])
        blocks = (list(zip(*batch, strict=True)) for batch in batches)
        return _write_delimited(columns, blocks, path, inert_formulas)
    with _output(path) as file:
        if suffix == ".parquet":
            _stream_parquet(columns, rows, file)
        else:
            file.writelines(_json_line(columns, row).encode() for row in rows)
    return 0


def _write_delimited(
    names: Iterable[str], blocks: Iterable[_Block], path: Path, inert_formulas: bool
) -> int:
    """Work a column at a time, as most need no quotes and hold no formula."""
    separator, changed = _SEPARATORS[path.suffix.lower()], 0

    def spelled(values: Sequence[object]) -> Iterable[str]:
        nonlocal changed
        kinds = set(map(type, values))
        if kinds <= {int, bool, float} and -math.inf not in values:
            return map(repr, values)
        texts: Any = values if kinds == {str} else ["" if v is None else _cell(v) for v in values]
        if inert_formulas and _LINE_LIKE_FORMULA.search("\n".join(["", *texts])):
            given, texts = texts, list(map(inert, texts))
            changed += sum(map(str.__ne__, given, texts))
        is_plain = not _NEEDS_QUOTES[separator].search("".join(texts))
        return texts if is_plain else _quoted(texts, separator)

    def lines(block: _Block) -> Iterable[str]:
        parts: list[Iterable[str]] = []
        for are_numbers, group in groupby(block, _are_finite_numbers):
            columns = list(group)
            parts += [_numbers(columns, separator)] if are_numbers else map(spelled, columns)
        return map(separator.join, zip(*parts, strict=True))

    with _output(path) as file:
        for some in chain([[separator.join(spelled(list(names)))]], map(lines, blocks)):
            file.writelines((line or '""').encode() + b"\n" for line in some)
    return changed


def _are_finite_numbers(values: Sequence[Any]) -> bool:
    kinds = set(map(type, values))
    return kinds == {int} or (kinds == {float} and all(map(math.isfinite, values)))


def _numbers(columns: Iterable[Sequence[object]], separator: str) -> list[str]:
    """Spell neighbouring columns a row at a time: as exact as `repr`, and many times as fast."""
    from pydantic_core import to_json

    rows = to_json(list(zip(*columns, strict=True))).decode()[2:-2]
    return rows.replace(",", separator).split(f"]{separator}[")


def _cell(value: object) -> str:
    return _to_json(value) if isinstance(value, list | dict) else str(value)


@contextmanager
def _output(path: Path) -> Iterator[BinaryIO]:
    try:
        with replacing(path) as scratch, scratch.open("wb") as file:
            yield file
    except UnicodeEncodeError as error:
        raise InputError(
            f"Cannot write {path}: a cell holds {error.object[error.start]!r}, which is half "
            "of a character. Mend or remove it."
        ) from None


def _blocks(frame: "pd.DataFrame") -> Iterator[_Block]:
    """Yield columns of Python values, with None for every kind of missing one."""
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        yield [
            (c.astype(object).where(c.notna(), None) if c.hasnans else c).tolist()
            for _, c in part.items()
        ]


def _json_line(names: Iterable[str], row: Sequence[object]) -> str:
    values = (None if isinstance(value, float) and math.isinf(value) else value for value in row)
    line = _to_json(dict(zip(names, values, strict=True)))
    return _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _write_parquet(frame: "pd.DataFrame", path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with _output(path) as file:
        columns = {}
        for name, column in frame.items():
            try:
                columns[name] = pa.array(column, from_pandas=True)
            except (pa.ArrowException, OverflowError):
                # A Parquet column has one type, and only text can hold a mixture.
                columns[name] = pa.array(column.map(_cell, na_action="ignore"), from_pandas=True)
        pq.write_table(pa.table(columns).combine_chunks(), file)


def _stream_parquet(
    columns: Mapping[str, type], rows: Iterator[Sequence[object]], file: BinaryIO
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema((name, pa.from_numpy_dtype(kind)) for name, kind in columns.items())
    with pq.ParquetWriter(file, schema) as writer:
        while some := list(islice(rows, _ROW_GROUP)):
            writer.write_table(pa.table(list(zip(*some, strict=True)), schema=schema))
