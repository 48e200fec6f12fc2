"""From one piece of a large file to columns of Arrow text.

A piece that is plain goes through Arrow. Any other goes through the code behind `read_table`,
so that both accept the same files.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.delimited import delimited_grid, split_rows
from annotate.tables.dialect import ONE_COLUMN, Dialect, detect_dialect, without_declaration
from annotate.tables.grid import Grid
from annotate.tables.header import fit_rows, name_columns
from annotate.tables.json_records import json_rows
from annotate.tables.read import skipped_titles

Block = dict[str, Any]  # Arrow text by column, with a blank for each row that is skipped


class Layout:
    """The dialect and the header of delimited text, worked out from its start."""

    def __init__(
        self, start: str, path: Path, expect: Collection[str], has_header: bool, notes: list[str]
    ) -> None:
        titles, grid = delimited_grid(start, path, expect, [])
        text, declared = without_declaration(start)
        self.path, self.dialect = path, detect_dialect(text, expect, declared)
        self.names: list[str] = []
        self.body, self.first_row = "", self.dialect.header_line + has_header
        if len(grid) < 2 or self.dialect.separator == ONE_COLUMN or "\n" in "".join(grid[0].cells):
            return
        if titles:
            notes.append(skipped_titles(titles, grid[0]))
        self.header = grid[0].cells
        *_, table = text.split("\n", self.dialect.header_line - 1)
        self.header_text, _, below = table.partition("\n")
        self.body = below if has_header else table
        self.has_header = has_header
        self.positions = [
            (has_header and name.strip()) or f"column_{at}"
            for at, name in enumerate(self.header, 1)
        ]
        self.names = list(name_columns(grid, path, notes)[0]) if has_header else self.positions
        if not set(self.names) <= set(self.positions):
            self.names = []

    def block(self, text: str, names: Sequence[str], number: int, notes: list[str]) -> Block:
        places = [self.positions.index(name) for name in names]
        columns = self._by_arrow(text, places) or self._by_rows(text, places, number, notes)
        return dict(zip(names, columns, strict=True))

    def _by_arrow(self, text: str, places: list[int]) -> list[Any] | None:
        from pyarrow import csv

        dialect = self.dialect
        repeats_header = self.has_header and self.header_text in text
        if repeats_header or "---" in text[:200] or not _is_strict(text, dialect):
            return None
        keys = [str(at) for at in range(len(self.header))]
        try:
            table = csv.read_csv(
                BytesIO(data := text.encode()),
                csv.ReadOptions(use_threads=False, column_names=keys, block_size=len(data) + 1),
                csv.ParseOptions(
                    delimiter=dialect.separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(keys, pa.string()),
                    include_columns=[keys[at] for at in places],
                ),
            )
        except pa.ArrowInvalid:  # rows of other lengths
            return None
        columns = [column.combine_chunks() for column in table.columns]
        if any(pc.max(pc.binary_length(c)).as_py() > limits.MAX_CELL_CHARACTERS for c in columns):
            return None
        if dialect.space_after:
            columns = [pc.utf8_ltrim(column, " ") for column in columns]
        if dialect.space_before:
            columns = [pc.utf8_rtrim(column, " ") for column in columns]
        return columns

    def _by_rows(self, text: str, places: list[int], number: int, notes: list[str]) -> list[Any]:
        found: list[str] = []
        dialect = replace(self.dialect, header_line=number - 1)
        # The header again at the end shows how many empty rows come last.
        framed = f"{self.header_text}\n{text.removesuffix(chr(10))}\n{self.header_text}"
        _, *body, end = split_rows(framed, dialect, self.path, found)
        if self.has_header:
            repeats = [row.number for row in body if row.cells == self.header]
            if repeats:
                found.append(f"Row {repeats[0]} repeats the header, and was skipped.")
            body = [row for row in body if row.cells != self.header]
        if body and number == self.first_row and not "".join(body[0].cells).strip("-: "):
            body = body[1:]
        notes += [note for note in found if len(notes) < 10 and note not in notes]
        body = fit_rows(body, list(self.header), self.path, self.dialect.header_line)
        return _placed(body, places, number, end.number - number)


def _is_strict(text: str, dialect: Dialect) -> bool:
    """Whether every double quote wraps a cell or is doubled inside one."""
    if '"' not in text:
        return True
    edge = f"\\x{{{ord(dialect.separator):x}}}"
    cell = f'(?:"(?:[^"]|"")*"|[^"{edge}\\n]*)'
    strict = pc.match_substring_regex(pa.scalar(text), f"^{cell}(?:[{edge}\\n]{cell})*$")
    return not dialect.space_after and not dialect.space_before and bool(strict.as_py())


def _placed(body: Grid, places: Sequence[int | None], first: int, length: int) -> list[Any]:
    columns = []
    for place in places:
        cells = [""] * length
        if place is not None:
            for number, row in body:
                cells[number - first] = row[place]
        columns.append(pa.array(cells, pa.string()))
    return columns


def is_json_lines(text: str) -> bool:
    return all(line[0] + line[-1] == "{}" for line in map(str.strip, text.split("\n")) if line)


def json_block(text: str, names: Sequence[str], path: Path, number: int) -> Block:
    from pyarrow import json

    lines = text.count("\n") + (not text.endswith("\n"))
    data, first = text.encode(), text[: text.find("\n")]
    # Text and whole numbers keep their spelling in Arrow; decimals would not.
    types = [
        (name, pa.int64() if re.search(rf'"{re.escape(name)}": *-?\d', first) else pa.string())
        for name in names
    ]
    try:
        table = json.read_json(
            BytesIO(data),
            json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            json.ParseOptions(explicit_schema=pa.schema(types), unexpected_field_behavior="ignore"),
        )
        if table.num_rows == lines and all(c.null_count < lines for c in table.columns):
            return {n: table[n].combine_chunks().cast(pa.string()).fill_null("") for n in names}
    except pa.ArrowInvalid:
        pass
    columns, body = json_rows("\n" * (number - 1) + text, path, (), [])
    if body and not number <= body[0].number <= body[-1].number < number + lines:
        raise InputError(f"{path}, near row {number}: put each JSON object on a line of its own.")
    places = [columns.index(name) if name in columns else None for name in names]
    return dict(zip(names, _placed(body, places, number, lines), strict=True))
