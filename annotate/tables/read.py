"""Reads CSV, TSV, JSON, xlsx, .ods and Parquet into one shape, telling them apart by content."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import chain, repeat
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.delimited import split_rows
from annotate.tables.dialect import detect_dialect
from annotate.tables.frames import FramePath
from annotate.tables.grid import Grid, Row, filled, find_column, is_blank, quoted
from annotate.tables.header import find_header, name_columns, note_titles
from annotate.tables.json_records import json_rows, looks_like_json
from annotate.tables.source import PARQUET, ZIP, file_type, read_bytes
from annotate.tables.text import decode, quoted_with_returns

_FENCE = re.compile(r"\s*+```\w*+ *(?=\n)")
_MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml|table)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Named columns of text. Every row has one cell per column, and no row is empty."""

    path: Path
    columns: tuple[str, ...]
    rows: list[Row] = field(repr=False)
    row_numbers: list[int] = field(repr=False)  # as a spreadsheet shows them; lines for JSON
    notes: list[str]  # guesses worth telling the user

    def find(self, *names: str) -> str | None:
        """Return the first of these columns that is there, whatever its case and spacing."""
        return next(filter(None, (find_column(self.columns, name) for name in names)), None)

    def column(self, *names: str, fix: str) -> str:
        """Return what `find` does, or refuse the table and advise `fix`."""
        if column := self.find(*names):
            return column
        raise InputError(
            f"{self.path} has no column {' or '.join(map(repr, names))}; its columns are "
            f"{quoted(self.columns, 20)}. {fix}"
        )

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Return each row's number and its cells by column."""
        cells = map(dict, map(zip, repeat(self.columns), self.rows))
        return zip(self.row_numbers, cells, strict=True)


def read_table(path: Path, *, expect: Collection[str] = (), has_header: bool = True) -> Table:
    """Read a table with a header row, keeping every cell as text.

    `expect` names the columns that the caller hopes for. It helps to find the header, the
    separator and the sheet, and none of them is required. Line ends inside cells become `\\n`.
    Without a header, the columns are `column_1`, `column_2` and so on. The file may be gzipped.
    """
    notes: list[str] = []
    columns, body = _read(path, expect, notes, has_header)
    if not columns:
        raise InputError(f"{path} is empty. Give it a row of column names, and rows below that.")
    if max(map(len, chain.from_iterable(body.values())), default=0) > limits.MAX_CELL_CHARACTERS:
        long = (n for n, row in body.items() if max(map(len, row)) > limits.MAX_CELL_CHARACTERS)
        raise limits.too_long(path, next(long))
    return Table(path, columns, list(body.values()), list(body), notes)


def with_own_line_ends(table: Table) -> Table:
    """Give the cells of a CSV file or a DataFrame back the line ends that they had."""
    if isinstance(table.path, FramePath):
        own = table.path.with_returns
    else:
        data = read_bytes(table.path)
        own = {} if file_type(data) else quoted_with_returns(data, table.path)
    return replace(table, rows=[tuple(own.get(cell, cell) for cell in row) for row in table.rows])


def _read(
    path: Path, expect: Collection[str], notes: list[str], has_header: bool
) -> tuple[tuple[str, ...], Grid]:
    if isinstance(path, FramePath):
        rows = enumerate(zip(*(cells.tolist() for _, cells in path.cells.items()), strict=True), 1)
        return tuple(path.cells.columns), {number: row for number, row in rows if not is_blank(row)}
    data = read_bytes(path)
    if file_type(data) == PARQUET:
        from annotate.tables.parquet import open_parquet

        stream = open_parquet(BytesIO(data), path)
        return stream.columns, dict(stream.rows())
    if file_type(data) == ZIP:
        from annotate.tables.workbook import workbook_grid

        grid = workbook_grid(data, path, expect, notes)
        if grid and (header := find_header(grid, expect)) > min(grid):
            note_titles(filled(grid[min(grid)])[0], header, notes)
            grid = {number: row for number, row in grid.items() if number >= header}
    else:
        text = _without_fence("".join(decode([data], path, notes)))
        if looks_like_json(text, path):
            return json_rows(text, path, expect, notes)
        if _MARKUP.match(text):
            raise InputError(
                f"{path} is a web page or XML, not a table. If it is a download, fetch the raw "
                "file; if a spreadsheet opens it, save it as .xlsx or CSV."
            )
        dialect, text = detect_dialect(text, expect, notes)
        grid = split_rows(text, dialect, dialect.header_line, path, notes)
    if not grid:
        return (), {}
    width = len(grid[min(grid)])
    places, body = name_columns(grid, has_header, path, notes)
    if len(places) < width:
        body = {number: tuple([row[at] for at in places.values()]) for number, row in body.items()}
    return tuple(places), body


def _without_fence(text: str) -> str:
    """Drop the Markdown code fence that comes along when a table is pasted from a chat."""
    opening = _FENCE.match(text)
    if not opening or not text.rstrip().endswith("\n```"):
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")
