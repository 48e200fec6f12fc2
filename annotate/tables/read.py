"""Reads CSV, TSV, JSON, xlsx and Parquet into one shape, telling them apart by content."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.compressed import unpacked
from annotate.tables.delimited import delimited_grid
from annotate.tables.grid import Grid, Row, filled, find_column
from annotate.tables.header import find_header, name_columns
from annotate.tables.json_records import json_rows, looks_like_json
from annotate.tables.parquet import is_parquet, parquet_rows
from annotate.tables.text import decode, read_bytes
from annotate.tables.workbook import is_zip, workbook_grid

_FENCE = re.compile(r"\s*+```\w*+ *(?=\n)")
_MARKUP = re.compile(r"\s*<(?:!doctype|html|\?xml|table)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Named columns of text. Every row has one cell per column, and no row is empty."""

    path: Path
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]] = field(repr=False)
    row_numbers: list[int] = field(repr=False)  # as a spreadsheet shows them; lines for JSON
    notes: list[str]  # guesses worth telling the user

    def find(self, name: str) -> str | None:
        """Return the column of that name: exact first, then in any case, then as retyped."""
        return find_column(self.columns, name)

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's number and its cells by column."""
        for number, row in zip(self.row_numbers, self.rows, strict=True):
            yield number, dict(zip(self.columns, row, strict=True))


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
    for number, cells in body:
        if max(map(len, cells)) > limits.MAX_CELL_CHARACTERS:
            raise limits.too_long(path, number)
    return Table(path, columns, [row.cells for row in body], [row.number for row in body], notes)


def _read(
    path: Path, expect: Collection[str], notes: list[str], has_header: bool
) -> tuple[tuple[str, ...], Grid]:
    data = unpacked(read_bytes(path), path)
    if is_parquet(data):
        return parquet_rows(data, path)
    if is_zip(data):
        grid = workbook_grid(data, path, expect, notes)
        position = find_header(grid, expect) if grid else 0
        titles, grid = grid[:position], grid[position:]
    else:
        text = _without_fence(decode(data, path, notes))
        if looks_like_json(text, path):
            return json_rows(text, path, expect, notes)
        if _MARKUP.match(text):
            raise InputError(
                f"{path} is a web page or XML, not a table. If it is a download, fetch the raw "
                "file; if a spreadsheet opens it, save it as .xlsx or CSV."
            )
        titles, grid = delimited_grid(text, path, expect, notes)
    if not grid:
        return (), []
    if titles:
        notes.append(skipped_titles(titles, grid[0]))
    if not has_header:
        names = tuple(f"column_{at}" for at, _ in enumerate(grid[0].cells, 1))
        grid = [Row(grid[0].number, names), *grid]
    return name_columns(grid, path, notes)


def skipped_titles(titles: Grid, header: Row) -> str:
    return (
        f"Row {header.number} was taken as the header; what is above it was skipped, "
        f"starting with {filled(titles[0])[0][:60]!r}."
    )


def _without_fence(text: str) -> str:
    """Drop the Markdown code fence that comes along when a table is pasted from a chat."""
    opening = _FENCE.match(text)
    if not opening or not text.rstrip().endswith("\n```"):
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")
