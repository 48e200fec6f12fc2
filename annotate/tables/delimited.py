"""Splits delimited text into rows, deciding whether its double quotes are syntax or text."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import starmap, zip_longest
from operator import eq
from pathlib import Path
from typing import TYPE_CHECKING

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.counting import count_unquoted
from annotate.tables.dialect import ONE_COLUMN, Dialect
from annotate.tables.grid import Grid, Row

if TYPE_CHECKING:
    from _csv import Reader

_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_Numbered = Iterator[tuple[int, Row]]


class _BrokenQuoteError(InputError):
    """The text does not follow CSV's rules for quotes."""


def split_rows(
    data: bytes, dialect: Dialect, first: int, path: Path, notes: list[str], *, stored: bool = False
) -> Grid:
    """Split UTF-8 text that starts with its header, which is row number `first`.

    It is not a `str`, in which one emoji would make every character take four bytes.
    """
    rows = partial(_rows, data, dialect, first, path, stored=stored)
    if dialect.literal_quotes or b'"' not in data:
        return dict(rows(quoting=False))
    separator, opens_quoted = dialect.separator, data.startswith(b'"')
    if separator not in ("\t", "|", ONE_COLUMN) or (opens_quoted and separator != ONE_COLUMN):
        grid = dict(rows(quoting=True))
        _note_swallowed_rows(grid, separator, notes)
        return grid

    # Excel or pandas may have quoted such a file, or a script may have joined it as it was.
    # Only one of the two readings is held at a time.
    literal, misfits = partial(rows, quoting=False), None
    with suppress(InputError):  # past a limit; the quoted reading says so if it is too
        misfits = ['"' in "".join(row) for row in _misfits(literal())]
    try:
        quoted = dict(rows(quoting=True))
    except _BrokenQuoteError:
        if misfits is None or any(misfits):
            raise
    else:
        if (
            misfits is None
            or all(starmap(eq, zip_longest(literal(), quoted.items())))
            or _quotes_are_syntax(quoted, literal(), len(misfits), separator)
        ):
            return quoted
        del quoted
    dialect.literal_quotes, grid = True, dict(literal())
    number = next(number for number, row in grid.items() if '"' in "".join(row))
    notes.append(
        f"Double quotes were kept as part of the text (the first is in row {number}), "
        "since the file does not use them to wrap cells."
    )
    return grid


def _rows(
    data: bytes, dialect: Dialect, first: int, path: Path, *, quoting: bool, stored: bool
) -> _Numbered:
    separator = dialect.separator.encode()
    if not stored and len(data) > limits.MAX_ROWS:
        data = _without_empty_end(data, separator)
        rows, separators = count_unquoted(data, (b"\n", separator), quoting=quoting)
        header = data.count(separator, 0, data.find(b"\n"))
        limits.check_shape(path, rows, rows + separators - header)
    if quoting and dialect.space_before:
        # The csv module allows nothing between a closing quote and the separator.
        edge = re.escape(dialect.separator)
        spaced = rf"(?m)((?:^|(?<={edge})) *+{_QUOTED_CELL}) *+(?={edge}|$)"
        data = re.sub(spaced.encode(), rb"\1", data)
    reader = csv.reader(
        map(bytes.decode, BytesIO(data)),
        delimiter=dialect.separator,
        quoting=csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE,
        skipinitialspace=dialect.space_after,
        strict=True,
    )
    total = -limits.MAX_COLUMNS

    def checked(number: int, cells: list[str]) -> Row:
        nonlocal total
        if not stored:
            if len(cells) > limits.MAX_COLUMNS:
                raise limits.too_wide(path, number)
            # A stray quote hides all that follows it from the count above.
            limits.check_shape(path, number - first, total := total + len(cells))
        if dialect.space_before:
            cells = [cell.rstrip(" ") for cell in cells]
        return tuple(cells) if "".join(cells).strip() else ()

    return _numbered(reader, checked, first, path)


def _numbered(
    reader: "Reader", checked: Callable[[int, list[str]], Row], first: int, path: Path
) -> _Numbered:
    # Keep this short. Before 3.14, Python makes a new int to pass an error on from far into a
    # function, and if the rows have taken the last of the memory, it tries for ever.
    number, lines_read = first, 0
    try:
        for cells in reader:
            if row := checked(number, cells):
                yield number, row
            number, lines_read = number + 1, reader.line_num
    except csv.Error as error:
        lines = reader.line_num - lines_read
        raise _unreadable(error, path, number, first + lines_read, lines) from None


def _unreadable(error: csv.Error, path: Path, number: int, line: int, lines: int) -> InputError:
    """Explain the row that starts on `line`, and failed after that many `lines`."""
    if "limit" in str(error) and lines == 1:
        return limits.too_long(path, number)
    place = f"row {number}" if line == number else f"row {number} (line {line})"
    return _BrokenQuoteError(
        f"{path}, {place}: a double quote opens a cell but does not close at the cell's end "
        f"or within {limits.MAX_CELL_CHARACTERS:,} characters. Close it; if it is part of the "
        'text, double it and quote the whole cell, as in "say ""hi""".'
    )


def _without_empty_end(data: bytes, separator: bytes) -> bytes:
    """Drop the last line end, and the empty rows with which a spreadsheet may fill its sheet."""
    end = data.find(b"\n", len(data.rstrip(b"\n " + separator)))
    return data if end < 0 else data[:end]


def _quotes_are_syntax(quoted: Grid, literal: _Numbered, misfits: int, separator: str) -> bool:
    if (quoted_misfits := sum(1 for _ in _misfits(iter(quoted.items())))) != misfits:
        return quoted_misfits < misfits
    cells = (cell.strip(" ") for _, row in literal for cell in row if '"' in cell)
    if separator == ONE_COLUMN:
        # A quoted cell may run over several lines, but no writer leaves a quote undoubled.
        return all('"' not in cell.strip('"').replace('""', "") for cell in cells)
    # The lines fit as they stand, so a quote that does not wrap one whole cell is a stray.
    return all(re.fullmatch(_QUOTED_CELL, cell) for cell in cells)


def _misfits(rows: _Numbered) -> Iterator[Row]:
    _, header = next(rows, (0, ()))
    return (row for _, row in rows if len(row) != len(header))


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
