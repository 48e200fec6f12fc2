"""Reads a Parquet file as named columns of text. A nested value becomes JSON."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.blocks import Block, Stream
from annotate.tables.grid import as_text

_BATCH_ROWS = 4096
_BATCH_BYTES = 2**25
_BATCH_CELLS = 2**20
_DICTIONARIES = 250


def open_parquet(source: BytesIO | Path, path: Path) -> Stream:
    """Open the file itself to stream it, or its content to hold it whole."""
    with _open(source, path) as file:
        names, length = tuple(file.schema_arrow.names), file.metadata.num_rows
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        # Each entry of a nested list counts.
        values = sum(g.column(at).num_values for g in groups for at in range(g.num_columns))
    if len(names) > limits.MAX_COLUMNS:
        raise limits.too_wide(path, 1)
    if len(set(names)) < len(names):
        raise InputError(f"{path} has two columns of one name. Give every column its own name.")
    if source is not path:
        limits.check_shape(path, length, values)
    return Stream(path, names, partial(_blocks, source, path), length=length)


def _blocks(source: BytesIO | Path, path: Path, names: Sequence[str]) -> Iterator[Block]:
    limit = limits.MAX_STREAMED_BYTES if source is path else limits.MAX_FILE_BYTES
    with _open(source, path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        if sum(group.total_byte_size for group in groups) > limit:
            raise limits.unpacks_too_far(path, limit)
        total = 0
        # A repeated value is stored once, so only small batches show the true size in good time.
        rows = min(_BATCH_ROWS, 1 + _BATCH_BYTES // (1 + _widest_row(source, file, names, path)))
        rows = min(rows, 1 + _BATCH_CELLS // max(1, len(names)))
        for batch in _batches(file, rows, names):
            columns = [_text(batch.column(name)) for name in names]
            if (total := total + sum(column.nbytes for column in columns)) > limit:
                raise limits.unpacks_too_far(path, limit)
            yield columns


def _batches(
    file: Any, rows: int, names: Sequence[str], groups: list[int] | None = None
) -> Iterable[Any]:
    # No threads, here or to pre-buffer: each keeps what it has used, so more cores take more.
    batches: Iterable[Any] = file.iter_batches(rows, groups, list(names), use_threads=False)
    return batches


@contextmanager
def _open(source: BytesIO | Path, path: Path) -> Iterator[Any]:
    try:
        with pq.ParquetFile(source, pre_buffer=False) as file:
            yield file
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{path} is a damaged Parquet file, or has a column that is not text or numbers "
            f"({str(error)[:100]}). Write it again, or save it as CSV."
        ) from error


def _widest_row(source: BytesIO | Path, file: Any, names: Sequence[str], path: Path) -> int:
    """Return the most bytes that a row can take from the dictionaries of repeated values."""
    texts = [c.path for c in file.schema if c.physical_type == "BYTE_ARRAY" and c.path in names]
    # A few columns at a time, since Arrow takes much memory for each dictionary.
    lots = (texts[at : at + _DICTIONARIES] for at in range(0, len(texts), _DICTIONARIES))
    return sum(_widest_cells(source, file, lot, path) for lot in lots)


def _widest_cells(source: BytesIO | Path, file: Any, texts: Sequence[str], path: Path) -> int:
    coded = pq.ParquetFile(source, metadata=file.metadata, read_dictionary=texts, pre_buffer=False)
    widest = 0
    for group in range(file.num_row_groups):
        # The first row brings the group's whole dictionaries with it.
        for batch in islice(_batches(coded, 1, texts, [group]), 1):
            values = [c.dictionary for c in batch.columns if pa.types.is_dictionary(c.type)]
            longest = [pc.max(pc.binary_length(each)).as_py() or 0 for each in values]
            if max(longest, default=0) > 4 * limits.MAX_CELL_CHARACTERS:  # in bytes of UTF-8
                raise limits.too_long(path)
            widest = max(widest, sum(longest))
    return widest


def _text(column: Any) -> Any:
    if pa.types.is_nested(column.type):
        return pa.array(map(as_text, column.to_pylist()), pa.string())
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        with_fraction = pc.any(pc.not_equal(column, pc.floor(column))).as_py()
        # pandas turns whole numbers with gaps into floats, which Arrow would spell as 1e+10.
        if not with_fraction and (pc.max(pc.abs(column)).as_py() or 0) < 2**53:
            column = column.cast(pa.int64())
    return column.cast(pa.string()).fill_null("")
