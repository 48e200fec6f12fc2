"""From a Parquet file to named columns of text."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.grid import Grid, Row, is_blank

_BATCH_ROWS = 4096
_BATCH_BYTES = 2**25


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1\x15")


def parquet_rows(data: bytes, path: Path) -> tuple[tuple[str, ...], Grid]:
    """Return the columns and the rows, numbered from 1. A nested value becomes JSON."""
    grid: Grid = []
    with open_parquet(source := BytesIO(data), path) as file:
        names = column_names(file, path)
        if len(names) * file.metadata.num_rows > limits.MAX_CELLS:
            raise limits.too_many_cells(path)
        number = 0
        for columns in text_batches(source, file, names, path, limits.MAX_FILE_BYTES):
            for cells in zip(*(column.to_pylist() for column in columns), strict=True):
                number += 1
                if not is_blank(cells):
                    grid.append(Row(number, cells))
    return tuple(names), grid


@contextmanager
def open_parquet(source: BytesIO | Path, path: Path) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(source) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"{path} is a damaged Parquet file, or has a column that is not text or numbers "
            f"({str(error)[:100]}). Write it again, or save it as CSV."
        ) from error


def column_names(file: Any, path: Path) -> list[str]:
    names: list[str] = file.schema_arrow.names
    if len(names) > limits.MAX_COLUMNS:
        raise limits.too_wide(path, 1)
    if len(set(names)) < len(names):
        raise InputError(f"{path} has two columns of one name. Give every column its own name.")
    return names


def text_batches(
    source: BytesIO | Path, file: Any, names: Sequence[str], path: Path, limit: int
) -> Iterator[list[Any]]:
    """Yield the named columns as Arrow text, some rows at a time, up to `limit` bytes in all."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    if sum(group.total_byte_size for group in groups) > limit:
        raise limits.unpacks_too_far(path, limit)
    total = 0
    # A repeated value is stored once, so only small batches show the true size in good time.
    rows = min(_BATCH_ROWS, 1 + _BATCH_BYTES // (1 + _widest_row(source, file, names, path)))
    for batch in file.iter_batches(batch_size=rows, columns=list(names)):
        columns = [_text(batch.column(name)) for name in names]
        total += sum(column.nbytes for column in columns)
        if total > limit:
            raise limits.unpacks_too_far(path, limit)
        yield columns


def _widest_row(source: BytesIO | Path, file: Any, names: Sequence[str], path: Path) -> int:
    """The most bytes that a row can take from the dictionaries of repeated values."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    texts = [c.path for c in file.schema if c.physical_type == "BYTE_ARRAY" and c.path in names]
    coded = pq.ParquetFile(source, metadata=file.metadata, read_dictionary=texts)
    widest = 0
    for group in range(file.num_row_groups if texts else 0):
        # The first row brings the group's whole dictionaries with it.
        for batch in islice(coded.iter_batches(1, row_groups=[group], columns=texts), 1):
            longest = [
                pc.max(pc.binary_length(column.dictionary)).as_py() or 0
                for column in batch.columns
                if pa.types.is_dictionary(column.type)
            ]
            if max(longest, default=0) > 4 * limits.MAX_CELL_CHARACTERS:  # in bytes of UTF-8
                raise limits.too_long(path)
            widest = max(widest, sum(longest))
    return widest


def _text(column: Any) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_nested(column.type):
        cells = [
            "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
            for value in column.to_pylist()
        ]
        return pa.array(cells, pa.string())
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        with_fraction = pc.any(pc.not_equal(column, pc.floor(column))).as_py()
        # pandas turns whole numbers with gaps into floats, which Arrow would spell as 1e+10.
        if not with_fraction and (pc.max(pc.abs(column)).as_py() or 0) < 2**53:
            column = column.cast(pa.int64())
    return column.cast(pa.string()).fill_null("")
