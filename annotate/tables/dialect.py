"""Works out how delimited text separates its cells, and where its table starts."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from annotate.tables.grid import Grid, filled, is_blank, matches
from annotate.tables.header import SAMPLE_ROWS, find_header, is_comment, note_titles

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
    numbered = enumerate(start[: 2**20].split("\n"), len(text) - len(start) + 1)
    lines = dict(islice(((at, line) for at, line in numbered if line.strip()), SAMPLE_ROWS))

    candidates = []
    for separator in declared[1] if declared else ONE_COLUMN + SEPARATORS:
        grid, line_of = _sample(lines, separator)
        if not grid:
            return Dialect(separator, 1), ""  # nothing but separators
        header = find_header(grid, expect)
        candidates.append((_score(grid, header, separator, expect), separator, line_of[header]))
    _, separator, header = max(candidates, key=lambda candidate: candidate[0])
    titles = (line.strip().strip(separator + '" ') for at, line in lines.items() if at < header)
    if title := next(filter(None, titles), None):
        note_titles(title, header, notes)
    rows = [_QUOTED.sub('"', line).split(separator) for at, line in lines.items() if at >= header]
    spaces = _is_spaced([row[1:] for row in rows], 0), _is_spaced([row[:-1] for row in rows], -1)
    return Dialect(separator, header, *spaces), text.split("\n", header - 1)[-1]


def _sample(lines: dict[int, str], separator: str) -> tuple[Grid, dict[int, int]]:
    """Return the rows, and the line that each starts on. A broken quote spoils only its row."""
    numbers, texts = list(lines), list(lines.values())
    grid, line_of, at, extra_lines = {}, {}, 0, 0
    while at < len(texts):
        cells, used = texts[at].split(separator), 1
        for spaced in (False, True) if '"' in texts[at] else ():
            reader = csv.reader(
                texts[at:], delimiter=separator, strict=True, skipinitialspace=spaced
            )
            with suppress(csv.Error):
                if len(quoted := next(reader)) < len(cells) or not spaced:
                    cells, used = quoted, reader.line_num
        if not is_blank(cells):
            row = numbers[at] - extra_lines
            grid[row], line_of[row] = tuple(cells), numbers[at]
        extra_lines += numbers[at + used - 1] - numbers[at]
        at += used
    return grid, line_of


def _score(grid: Grid, header: int, separator: str, expect: Collection[str]) -> tuple[float, ...]:
    """Rank a separator: by the expected names that it finds, then by the shape of its table."""
    width, named = len(grid[header]), matches(grid[header], expect)
    if width < 2 or (not named and _is_one_column(grid, header, separator)):
        return (named,) if separator == ONE_COLUMN else (-1,)
    widths = [len(row) for number, row in grid.items() if number > header]
    # Among separators that split most rows, one that needs no line skipped is the real one:
    # the others occur inside a cell of every row, as in "E|S|G".
    splits_most = widths[:1] != [1] and 2 * widths.count(1) <= len(widths)
    return named, splits_most, -header, widths.count(width) / max(len(widths), 1), width


def _is_one_column(grid: Grid, header: int, separator: str) -> bool:
    """Whether what looks like a title and a table is a header and lines with punctuation."""
    titles = [row for number, row in grid.items() if number < header and not is_comment(row)]
    widths = [len(row) for number, row in grid.items() if number > header]
    if not titles or any(len(row) > 1 for row in titles):
        return False
    if not widths or 2 * widths.count(1) > len(widths):
        return True
    if separator == "\t":
        return False
    names = filled(grid[header])
    if any(len(name.split()) > 4 or name.strip()[0].isdigit() or "://" in name for name in names):
        return True
    set_apart = any(number not in grid for number in range(min(grid), header))
    if set_apart or not any(cell.startswith(" ") for cell in grid[header]):
        return False
    # Commas with spaces after them are prose, unless all else says otherwise.
    one_word_each = all(len(name.split()) == 1 for name in names)
    return not (len(titles[0][0].split()) > 2 and one_word_each and set(widths) == {len(names)})


def _is_spaced(rows: list[list[str]], edge: int) -> bool:
    """Whether the cells of the header and of most rows have a space at this edge."""
    # Below the header, a cell in quotes says nothing: people leave the space out before one.
    spaced = [
        [cell[edge] == " " for cell in row if cell and not (at and cell == '"')]
        for at, row in enumerate(rows)
    ]
    habits = [all(row) for row in spaced if row]
    return bool(habits) and habits[0] and 2 * sum(habits) > len(habits)
