"""Every row of a table of any size, one at a time."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

from annotate.errors import InputError
from annotate.tables.compressed import is_gzip
from annotate.tables.grid import Row, is_blank
from annotate.tables.lines import first_bytes
from annotate.tables.parquet import is_parquet
from annotate.tables.read import Table, read_table
from annotate.tables.streaming import SMALL_BYTES, UnreadableError, parquet_blocks, text_blocks
from annotate.tables.workbook import is_zip

_ROWS_AT_ONCE = 10_000


def stream_rows(
    path: Path, expect: Collection[str], *, has_header: bool = True
) -> tuple[Table, Iterator[Row]]:
    """Return the table without its rows, and the rows. Notes are added as they are read.

    A workbook or a JSON array cannot be streamed, and is read whole, within the usual limits.
    """
    start, notes = first_bytes(path), list[str]()
    if not is_zip(start) and (is_gzip(start) or path.stat().st_size > SMALL_BYTES):
        names: list[str] = []
        rows = _large(path, start, expect, has_header, names, notes)
        if first := next(rows, None):
            return Table(path, tuple(names), [], [], notes), chain([first], rows)
    table = read_table(path, expect=expect, has_header=has_header)
    return Table(path, table.columns, [], [], table.notes), map(Row, table.row_numbers, table.rows)


def _large(
    path: Path,
    start: bytes,
    expect: Collection[str],
    has_header: bool,
    names: list[str],
    notes: list[str],
) -> Iterator[Row]:
    def choose(columns: Sequence[str]) -> Sequence[str]:
        names.extend(columns)
        return columns

    if is_parquet(start):
        blocks = parquet_blocks(path, choose)
    else:
        blocks = text_blocks(path, is_gzip(start), expect, has_header, choose, notes)
    number = 0
    try:
        for first, block in blocks:
            number = number or first
            for at in range(0, len(block[names[0]]), _ROWS_AT_ONCE):
                columns = (block[name][at : at + _ROWS_AT_ONCE].to_pylist() for name in names)
                for cells in zip(*columns, strict=True):
                    if not is_blank(cells):
                        yield Row(number, cells)
                    number += 1
    except UnreadableError as error:
        raise InputError(str(error)) from None
