"""From delimited text to a grid, deciding whether its double quotes are syntax or text."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.dialect import ONE_COLUMN, Dialect, detect_dialect, without_declaration
from annotate.tables.grid import Grid, Row, is_blank

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_COUNTED_AT_ONCE = 2**20


class _BrokenQuoteError(InputError):
    """The text does not follow CSV's rules for quotes."""


def delimited_grid(
    text: str, path: Path, expect: Collection[str], notes: list[str]
) -> tuple[Grid, Grid]:
    """Return the rows above the header, and the header with the rows below it."""
    text, declared = without_declaration(text)
    dialect = detect_dialect(text, expect, declared)
    *above, table = text.split("\n", dialect.header_line - 1)
    titles = [
        Row(number, (title,))
        for number, line in enumerate(above, 1)
        if (title := line.strip().strip(dialect.separator + '" '))
    ]
    return titles, split_rows(table, dialect, path, notes)


def split_rows(table: str, dialect: Dialect, path: Path, notes: list[str]) -> Grid:
    """Split text that starts with its header."""
    if '"' not in table:
        return _split(table, dialect, path, quoting=False)
    if dialect.separator in ("\t", "|", ONE_COLUMN):
        return _split_either_way(table, dialect, path, notes)
    grid = _split(table, dialect, path, quoting=True)
    _note_swallowed_rows(grid, dialect.separator, notes)
    return grid


def _split(text: str, dialect: Dialect, path: Path, *, quoting: bool) -> Grid:
    if (
        len(text) >= limits.MAX_CELLS
        and _cells(text, dialect.separator, quoting) > limits.MAX_CELLS
    ):
        raise limits.too_many_cells(path)
    if quoting and dialect.space_before:
        # The csv module allows nothing between a closing quote and the separator.
        edge = re.escape(dialect.separator)
        padded = rf"(?m)((?:^|(?<={edge})) *+{_QUOTED_CELL}) *+(?={edge}|$)"
        text = re.sub(padded, r"\1", text)
    reader = csv.reader(
        (line[0] for line in _LINE.finditer(text)),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=dialect.space_after,
        strict=True,
    )
    grid: Grid = []
    number, lines_read = dialect.header_line, 0
    try:
        for cells in reader:
            if cells:
                if len(cells) > limits.MAX_COLUMNS:
                    raise limits.too_wide(path, number)
                if dialect.space_before:
                    cells = [cell.rstrip(" ") for cell in cells]
                if not is_blank(cells):
                    grid.append(Row(number, tuple(cells)))
            number, lines_read = number + 1, reader.line_num
    except csv.Error as error:
        if "limit" in str(error) and reader.line_num == lines_read + 1:
            raise limits.too_long(path, number) from None
        line = dialect.header_line + lines_read
        place = f"row {number}" if line == number else f"row {number} (line {line})"
        raise _BrokenQuoteError(
            f"{path}, {place}: a double quote opens a cell but does not close at the cell's end "
            f"or within {limits.MAX_CELL_CHARACTERS:,} characters. Close it; if it is part of the "
            'text, double it and quote the whole cell, as in "say ""hi""".'
        ) from None
    return grid


def _cells(text: str, separator: str, quoting: bool) -> int:
    """Count the cells without making them, which would take gigabytes."""
    count, inside = int(not text.endswith("\n")), 0
    for at in range(0, len(text), _COUNTED_AT_ONCE):
        piece = text[at : at + _COUNTED_AT_ONCE]
        if quoting:
            parts = piece.split('"')
            piece, inside = "".join(parts[inside::2]), (inside + len(parts) - 1) % 2
        count += piece.count(separator) + piece.count("\n")
    return count


def _split_either_way(text: str, dialect: Dialect, path: Path, notes: list[str]) -> Grid:
    """Read text that Excel or pandas may have quoted, or a script may have joined as it was."""
    if text.startswith('"') and dialect.separator != ONE_COLUMN:
        return _split(text, dialect, path, quoting=True)
    literal = None
    with suppress(InputError):  # past a limit; the quoted reading says so if it is too
        literal = _split(text, dialect, path, quoting=False)
    try:
        quoted = _split(text, dialect, path, quoting=True)
    except _BrokenQuoteError:
        if literal is None or any('"' in "".join(row.cells) for row in _misfits(literal)):
            raise
    else:
        if literal is None or literal == quoted or _quotes_are_syntax(quoted, literal, dialect):
            return quoted
    row = next(row for row in literal if '"' in "".join(row.cells))
    notes.append(
        f"Double quotes were kept as part of the text (the first is in row {row.number}), "
        "since the file does not use them to wrap cells."
    )
    return literal


def _quotes_are_syntax(quoted: Grid, literal: Grid, dialect: Dialect) -> bool:
    misfits = len(_misfits(quoted)), len(_misfits(literal))
    if misfits[0] != misfits[1]:
        return misfits[0] < misfits[1]
    cells = (cell.strip(" ") for row in literal for cell in row.cells if '"' in cell)
    if dialect.separator == ONE_COLUMN:
        # A quoted cell may run over several lines, but no writer leaves a quote undoubled.
        return all('"' not in cell.strip('"').replace('""', "") for cell in cells)
    # The lines fit as they stand, so a quote that does not wrap one whole cell is a stray.
    return all(re.fullmatch(_QUOTED_CELL, cell) for cell in cells)


def _misfits(grid: Grid) -> Grid:
    return [row for row in grid if len(row.cells) != len(grid[0].cells)]


def _note_swallowed_rows(grid: Grid, separator: str, notes: list[str]) -> None:
    """Two stray quotes on different lines make valid CSV, in which rows vanish into one cell."""
    for row in grid[1:]:
        lines = separator.join(row.cells).split("\n")
        if len(lines) > 1 and {line.count(separator) + 1 for line in lines} == {len(grid[0].cells)}:
            notes.append(
                f"Row {row.number} has a quoted cell of {len(lines)} lines that look like rows. "
                "If they are rows, remove the stray double quotes."
            )
            return
