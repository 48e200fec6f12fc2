"""Splits delimited text into rows, deciding whether its double quotes are syntax or text."""

import csv
import re
from contextlib import suppress
from io import BytesIO
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.dialect import ONE_COLUMN, Dialect
from annotate.tables.grid import Grid, Row

_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_COUNTED_AT_ONCE = 2**20


class _BrokenQuoteError(InputError):
    """The text does not follow CSV's rules for quotes."""


def split_rows(text: str, dialect: Dialect, first: int, path: Path, notes: list[str]) -> Grid:
    """Split text that starts with its header, which is row number `first`."""
    if dialect.literal_quotes or '"' not in text:
        return _split(text, dialect, first, path, quoting=False)
    separator = dialect.separator
    if separator not in ("\t", "|", ONE_COLUMN) or (text[0] == '"' and separator != ONE_COLUMN):
        grid = _split(text, dialect, first, path, quoting=True)
        _note_swallowed_rows(grid, separator, notes)
        return grid

    # Excel or pandas may have quoted such a file, or a script may have joined it as it was.
    literal = None
    with suppress(InputError):  # past a limit; the quoted reading says so if it is too
        literal = _split(text, dialect, first, path, quoting=False)
    try:
        quoted = _split(text, dialect, first, path, quoting=True)
    except _BrokenQuoteError:
        if literal is None or any('"' in "".join(row) for row in _misfits(literal)):
            raise
    else:
        if literal is None or literal == quoted or _quotes_are_syntax(quoted, literal, separator):
            return quoted
    dialect.literal_quotes = True
    number = next(number for number, row in literal.items() if '"' in "".join(row))
    notes.append(
        f"Double quotes were kept as part of the text (the first is in row {number}), "
        "since the file does not use them to wrap cells."
    )
    return literal


def _split(text: str, dialect: Dialect, first: int, path: Path, *, quoting: bool) -> Grid:
    if len(text) >= limits.MAX_CELLS and _count_cells(text, dialect, quoting) > limits.MAX_CELLS:
        raise limits.too_many_cells(path)
    if quoting and dialect.space_before:
        # The csv module allows nothing between a closing quote and the separator.
        edge = re.escape(dialect.separator)
        text = re.sub(rf"(?m)((?:^|(?<={edge})) *+{_QUOTED_CELL}) *+(?={edge}|$)", r"\1", text)
    reader = csv.reader(
        map(bytes.decode, BytesIO(text.encode())),  # StringIO would take four bytes a character
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=dialect.space_after,
        strict=True,
    )
    grid, number, lines_read = {}, first, 0
    try:
        for cells in reader:
            if len(cells) > limits.MAX_COLUMNS:
                raise limits.too_wide(path, number)
            if dialect.space_before:
                cells = [cell.rstrip(" ") for cell in cells]
            if "".join(cells).strip():
                grid[number] = tuple(cells)
            number, lines_read = number + 1, reader.line_num
    except csv.Error as error:
        if "limit" in str(error) and reader.line_num == lines_read + 1:
            raise limits.too_long(path, number) from None
        line = first + lines_read
        place = f"row {number}" if line == number else f"row {number} (line {line})"
        raise _BrokenQuoteError(
            f"{path}, {place}: a double quote opens a cell but does not close at the cell's end "
            f"or within {limits.MAX_CELL_CHARACTERS:,} characters. Close it; if it is part of the "
            'text, double it and quote the whole cell, as in "say ""hi""".'
        ) from None
    return grid


def _count_cells(text: str, dialect: Dialect, quoting: bool) -> int:
    """Count the cells without making them, which would take gigabytes."""
    count, inside = int(not text.endswith("\n")), 0
    for at in range(0, len(text), _COUNTED_AT_ONCE):
        piece = text[at : at + _COUNTED_AT_ONCE]
        if quoting:
            parts = piece.split('"')
            piece, inside = "".join(parts[inside::2]), (inside + len(parts) - 1) % 2
        count += piece.count(dialect.separator) + piece.count("\n")
    return count


def _quotes_are_syntax(quoted: Grid, literal: Grid, separator: str) -> bool:
    misfits = len(_misfits(quoted)), len(_misfits(literal))
    if misfits[0] != misfits[1]:
        return misfits[0] < misfits[1]
    cells = (cell.strip(" ") for row in literal.values() for cell in row if '"' in cell)
    if separator == ONE_COLUMN:
        # A quoted cell may run over several lines, but no writer leaves a quote undoubled.
        return all('"' not in cell.strip('"').replace('""', "") for cell in cells)
    # The lines fit as they stand, so a quote that does not wrap one whole cell is a stray.
    return all(re.fullmatch(_QUOTED_CELL, cell) for cell in cells)


def _misfits(grid: Grid) -> list[Row]:
    width = len(next(iter(grid.values()), ()))
    return [row for row in grid.values() if len(row) != width]


def _note_swallowed_rows(grid: Grid, separator: str, notes: list[str]) -> None:
    """Point out rows that vanish into one cell, as two stray quotes still make valid CSV."""
    rows = iter(grid.items())
    _, header = next(rows, (0, ()))
    for number, row in rows:
        lines = separator.join(row).split("\n")
        if len(lines) > 1 and {line.count(separator) + 1 for line in lines} == {len(header)}:
            notes.append(
                f"Row {number} has a quoted cell of {len(lines)} lines that look like rows. "
                "If they are rows, remove the stray double quotes."
            )
            return
