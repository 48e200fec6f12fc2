"""Reads a table of any size a block at a time: delimited text, JSON lines or Parquet."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain
from pathlib import Path

import pyarrow as pa

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.blocks import Block, Delimited, Stream, json_block
from annotate.tables.delimited import split_rows
from annotate.tables.dialect import ONE_COLUMN, detect_dialect
from annotate.tables.frames import FramePath
from annotate.tables.grid import Row
from annotate.tables.header import check_filled_out, name_columns
from annotate.tables.json_records import json_rows, looks_like_json
from annotate.tables.parquet import open_parquet
from annotate.tables.read import Table, read_table
from annotate.tables.source import GZIP, PARQUET, read_blocks, stored_type
from annotate.tables.text import decode

SMALL_BYTES = 2**18  # up to this size, `read_table` is quick enough


def stream_rows(path: Path, expect: Collection[str]) -> tuple[Table, Iterator[tuple[int, Row]]]:
    """Return the table without its rows, and the numbered rows. Notes grow as they are read."""
    if stream := open_stream(path, expect):
        return Table(path, stream.columns, [], [], stream.notes), stream.rows()
    table = read_table(path, expect=expect)
    return table, zip(table.row_numbers, table.rows, strict=True)


def open_stream(path: Path, expect: Collection[str], *, has_header: bool = True) -> Stream | None:
    """Open a large table, or return None for one that only `read_table` reads, or reads as fast."""
    if isinstance(path, FramePath):
        cells = {name: pa.array(path.cells[name]) for name in path.cells.columns}
        return Stream(path, tuple(cells), lambda names: [[cells[name] for name in names]])
    kind = stored_type(path)
    if kind != GZIP and path.stat().st_size <= SMALL_BYTES:
        return None
    if kind == PARQUET:
        return open_parquet(path, path)
    try:
        return _open_text(path, expect, has_header)
    except InputError:  # a workbook, a JSON array on one line, or a fault for `read_table` to name
        return None


def refuse_too_many_rows(path: Path) -> None:
    """Count a file's rows before it is kept in memory, which is far quicker than reading it."""
    if isinstance(path, FramePath):
        return
    kind, rows = stored_type(path), 0
    if kind == PARQUET:
        rows = open_parquet(path, path).length
    elif kind == GZIP or path.stat().st_size > limits.MAX_STREAMED_ROWS:
        blocks = read_blocks(path, limits.MAX_STREAMED_BYTES)
        counts = accumulate(block.count(b"\n") or block.count(b"\r") for block in blocks)
        rows = next((lines - 1 for lines in counts if lines - 1 > limits.MAX_STREAMED_ROWS), 0)
    if rows > limits.MAX_STREAMED_ROWS:
        raise limits.too_many_votes(path)


def _open_text(path: Path, expect: Collection[str], has_header: bool) -> Stream | None:
    notes: list[str] = []
    data = read_blocks(path, limits.MAX_STREAMED_BYTES)
    pieces = _whole_rows(decode(data, path, notes, limits.MAX_STREAMED_LINE))
    start = next(pieces)
    if len(start) <= SMALL_BYTES and stored_type(path) == GZIP:
        return None
    if looks_like_json(start, path):
        if any(line[0] + line[-1] != "{}" for line in map(str.strip, start.split("\n")) if line):
            return None
        blocks = partial(_blocks, chain([start], pieces), 1, partial(json_block, path))
        return Stream(path, json_rows(start.encode(), path, expect, [])[0], blocks, 1, notes)
    dialect, table = detect_dialect(start, expect, notes)
    grid = split_rows(table.encode(), dialect, dialect.header_line, path, [])
    if len(grid) < 2 or dialect.separator == ONE_COLUMN or "\n" in "".join(grid[min(grid)]):
        return None
    check_filled_out(grid, has_header, path)
    places, _ = name_columns(grid, has_header, path, notes)
    header, _, body = table.partition("\n")
    if not has_header:
        header, body = dialect.separator.join(places), table
    first = dialect.header_line + has_header
    parser = Delimited(path, dialect, header, places, notes)
    blocks = partial(_blocks, chain([body], pieces), first, parser.block)
    return Stream(path, tuple(places), blocks, first, notes)


def _blocks(
    pieces: Iterator[str],
    first: int,
    parse: Callable[[str, int, Sequence[str]], Block],
    names: Sequence[str],
) -> Iterator[Block]:
    for text in filter(None, pieces):
        yield (block := parse(text, first, names))
        first += len(block[0])


def _whole_rows(texts: Iterator[str]) -> Iterator[str]:
    """Cut the text again, at line ends that are outside double quotes."""
    rest = ""
    for text in texts:
        text = rest + text
        # Finding that there is no quote is much quicker than counting none.
        cut, inside = len(text), '"' in text and text.count('"') % 2
        while inside and cut and len(text) - cut < limits.MAX_CELL_CHARACTERS:
            line = text.rfind("\n", 0, cut - 1) + 1
            inside, cut = inside ^ text.count('"', line, cut) % 2, line
        cut = len(text) if inside else cut  # a stray quote opens nothing
        rest = text[cut:]
        if cut:
            yield text[:cut]
    yield rest
