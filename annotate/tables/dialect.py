"""Works out how delimited text separates its cells."""

import csv
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise

from annotate.tables.grid import Grid, Row, filled, is_blank, matches
from annotate.tables.header import SAMPLE_ROWS, find_header, is_comment

SEPARATORS = "\t;,|"  # among equals, the earlier one wins
ONE_COLUMN = "\0"  # stands in for the separator, since decoded text never holds it

_DECLARATION = re.compile(r'\n*"?sep=([^\w"\n])"?[,;\t ]*(?:\n|\Z)', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_SAMPLE_CHARACTERS = 2**20


@dataclass(frozen=True)
class Dialect:
    separator: str
    header_line: int  # from 1; lines above it are titles, where a quote means nothing
    space_after: bool = False  # "a, b"
    space_before: bool = False  # "a | b"


def without_declaration(text: str) -> tuple[str, str | None]:
    """Blank out Excel's `sep=;` line, keeping the row numbers, and return its separator."""
    found = _DECLARATION.match(text)
    if not found:
        return text, None
    return "\n" * found[0].count("\n") + text[found.end() :], found[1]


def detect_dialect(text: str, expect: Collection[str], declared: str | None = None) -> Dialect:
    """Choose the separator under which the first rows look most like a table."""
    start = text.lstrip("\n")
    numbered = enumerate(start[:_SAMPLE_CHARACTERS].split("\n"), len(text) - len(start) + 1)
    lines = list(islice(((at, line) for at, line in numbered if line.strip()), SAMPLE_ROWS))
    whole_lines = _sample(lines, ONE_COLUMN)
    if not whole_lines:
        return Dialect(declared or ONE_COLUMN, 1)
    single = whole_lines[find_header(whole_lines, expect)]

    best: tuple[tuple[float, ...], Dialect] | None = None
    for separator in declared or SEPARATORS:
        grid = _sample(lines, separator)
        if not grid:  # nothing but separators
            return Dialect(separator, 1)
        position = find_header(grid, expect)
        header, body = grid[position], grid[position + 1 :]
        named = matches(header.cells, expect)
        if not declared and (
            len(header.cells) < 2
            or named < matches(single.cells, expect)
            or (position and not named and _is_one_column(grid, position, separator))
        ):
            continue
        score = (named, *_shape(header, body))
        if best is None or score > best[0]:
            best = score, _spacing(separator, header.number, lines)
    return best[1] if best else Dialect(declared or ONE_COLUMN, single.number)


def _sample(lines: list[tuple[int, str]], separator: str) -> Grid:
    """Split the lines leniently, so that a broken quote spoils only its own row."""
    grid = []
    texts = [line for _, line in lines]
    at = 0
    while at < len(lines):
        cells, used = texts[at].split(separator), 1
        if '"' in texts[at]:
            for spaced in (False, True):
                reader = csv.reader(
                    texts[at:], delimiter=separator, strict=True, skipinitialspace=spaced
                )
                with suppress(csv.Error):
                    quoted = next(reader)
                    if not spaced or len(quoted) < len(cells):
                        cells, used = quoted, reader.line_num
        if not is_blank(cells):
            grid.append(Row(lines[at][0], tuple(cells)))
        at += used
    return grid


def _shape(header: Row, body: Grid) -> tuple[float, ...]:
    split = [len(row.cells) > 1 for row in body]
    fitting = sum(len(row.cells) == len(header.cells) for row in body) / max(len(body), 1)
    # Among separators that split most rows, one that needs no line skipped is the real one:
    # the others occur inside a cell of every row, as in "E|S|G".
    splits_most = all(split[:1]) and 2 * sum(split) >= len(split)
    return splits_most, -header.number, fitting, len(header.cells)


def _is_one_column(grid: Grid, position: int, separator: str) -> bool:
    """Whether what looks like a title and a table is a header and lines with punctuation."""
    header, body = grid[position], grid[position + 1 :]
    titles = [row for row in grid[:position] if not is_comment(row)]
    if not titles or any(len(row.cells) > 1 for row in titles):
        return False
    if not body or 2 * sum(len(row.cells) > 1 for row in body) < len(body):
        return True
    if separator == "\t":
        return False
    names = filled(header)
    if any(len(name.split()) > 4 or name.strip()[0].isdigit() or "://" in name for name in names):
        return True
    set_apart = any(b.number > a.number + 1 for a, b in pairwise(grid[: position + 1]))
    if set_apart or not any(cell.startswith(" ") for cell in header.cells):
        return False
    # Commas with spaces after them are prose, unless all else says otherwise.
    return not (
        len(titles[0].cells[0].split()) > 2
        and all(len(name.split()) == 1 for name in names)
        and all(len(row.cells) == len(header.cells) for row in body)
    )


def _spacing(separator: str, header_line: int, lines: list[tuple[int, str]]) -> Dialect:
    """Spaces belong to the separator only where the header and most rows have them."""
    texts = [_QUOTED.sub('"', line) for number, line in lines if number >= header_line]
    rows = [text.split(separator) for text in texts]

    def habitual(cells: slice, edge: int) -> bool:
        # Below the header, a cell in quotes says nothing: people leave the space out before one.
        spaced = [
            [cell[edge] == " " for cell in row[cells] if cell and not (at and cell == '"')]
            for at, row in enumerate(rows)
        ]
        habits = [all(row) for row in spaced if row]
        return bool(habits) and habits[0] and 2 * sum(habits) > len(habits)

    return Dialect(separator, header_line, habitual(slice(1, None), 0), habitual(slice(-1), -1))
