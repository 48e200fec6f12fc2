"""Works out how delimited text separates its cells, and where its table starts."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from annotate.tables.grid import Grid, is_blank, matches
from annotate.tables.header import SAMPLE_ROWS, find_header, is_names, note_titles

SEPARATORS = "\t;,|"  # among equals, the earlier one wins
ONE_COLUMN = "\0"  # stands in for the separator, since decoded text never holds it

_DECLARATION = re.compile(r'\n*"?sep=([^\w"\n])"?[,;\t ]*(?=\n|\Z)', re.IGNORECASE)  # Excel's
_QUOTED = re.compile(r'"[^"]*"')


@dataclass
class Dialect:
    separator: str
    header_line: int  # from 1; lines above it are titles, where a quote means nothing
    space_after: bool = False  # "a, b"
    space_before: bool = False  # "a | b"
    literal_quotes: bool = False  # set once some rows show that quotes do not wrap cells


def detect_dialect(text: str, expect: Collection[str], notes: list[str]) -> tuple[Dialect, str]:
    """Return the dialect that makes the first rows most like a table, and the text of the table."""
    if declared := _DECLARATION.match(text):
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    start = text.lstrip("\n")
    lines, skipped = start[: 2**20].split("\n"), len(text) - len(start)
    candidates = []
    for separator in declared[1] if declared else ONE_COLUMN + SEPARATORS:
        grid, line_of = _sample(lines, separator)
        if not grid:
            return Dialect(separator, skipped + 1), start
        header = find_header(grid, expect)
        candidates.append((_score(grid, header, separator, expect), separator, line_of[header]))
    _, separator, at = max(candidates, key=lambda candidate: candidate[0])
    if title := next(filter(None, (line.strip(separator + '" \t') for line in lines[:at])), None):
        note_titles(title, skipped + at + 1, notes)
    rows = [_QUOTED.sub('"', line).split(separator) for line in lines[at : at + SAMPLE_ROWS]]
    spaces = _is_spaced([row[1:] for row in rows], 0), _is_spaced([row[:-1] for row in rows], -1)
    return Dialect(separator, skipped + at + 1, *spaces), start.split("\n", at)[-1]


def _sample(lines: list[str], separator: str) -> tuple[Grid, dict[int, int]]:
    """Return the first rows, and the index of the line that each starts on."""
    grid: Grid = {}
    line_of, reader = {0: 0}, csv.reader(lines, delimiter=separator)
    with suppress(csv.Error):  # a cell that is too long, which `split_rows` reports
        for number, cells in enumerate(reader):
            line_of[number + 1] = reader.line_num
            if not is_blank(cells):
                grid[number] = tuple(cells)
            if len(grid) == SAMPLE_ROWS:
                break
    return grid, line_of


def _score(grid: Grid, header: int, separator: str, expect: Collection[str]) -> tuple[float, ...]:
    """Rank a separator: by the expected names that it finds, then by the shape of its table."""
    names, named = grid[header], matches(grid[header], expect)
    widths = [len(row) for number, row in grid.items() if number > header]
    splits_most = widths[:1] != [1] and 2 * widths.count(1) <= len(widths)
    # What looks like a title and a table may be one column of lines with punctuation.
    spaced = header - 1 in grid and any(name.startswith(" ") for name in names)
    is_table = splits_most and (separator == "\t" or (is_names(names) and not spaced))
    if len(names) < 2 or not (named or header == min(grid) or (widths and is_table)):
        return (named,) if separator == ONE_COLUMN else (-1,)
    # Among separators that split most rows, one that needs no line skipped is the real one:
    # the others occur inside a cell of every row, as in "E|S|G".
    return named, splits_most, -header, widths.count(len(names)) / max(len(widths), 1), len(names)


def _is_spaced(rows: list[list[str]], edge: int) -> bool:
    """Tell whether the cells of the header and of most rows have a space at this edge."""
    # Below the header, a cell in quotes says nothing: people leave the space out before one.
    spaced = [
        [cell[edge] == " " for cell in row if cell and not (at and cell == '"')]
        for at, row in enumerate(rows)
    ]
    habits = [all(row) for row in spaced if row]
    return bool(habits) and habits[0] and 2 * sum(habits) > len(habits)
