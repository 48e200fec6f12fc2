"""Reads chosen columns of a large table a block at a time, keeping each distinct text once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.blocks import Block, Layout, is_json_lines, json_block
from annotate.tables.categories import categorical
from annotate.tables.compressed import is_gzip
from annotate.tables.json_records import json_rows, looks_like_json
from annotate.tables.parquet import column_names, is_parquet, open_parquet, text_batches
from annotate.tables.pieces import refuse_oversize, text_pieces
from annotate.tables.workbook import is_zip

SMALL_BYTES = 2**18  # up to this size, `read_table` is quick enough
_CHECKED_ROWS = 50_000
_WAITING_BYTES = 2**24
_REREAD_BYTES = 2**24  # up to this size, `read_table` has the last word on a fault

Choose = Callable[[Sequence[str]], Sequence[str]]


def stream_columns(
    path: Path,
    *,
    expect: Collection[str],
    has_header: bool,
    choose: Choose,
    check_start: Callable[[pd.DataFrame], None],
    notes: list[str],
) -> pd.DataFrame | None:
    """Return the columns that `choose` picks, as categories, indexed by row number.

    None means that the file is for `read_table`: it is small, or a workbook, or `choose` picked
    nothing. `check_start` sees the first rows, and may refuse them before the rest is read.
    """
    try:
        size = path.stat().st_size if path.is_file() else 0
        if size <= SMALL_BYTES:
            return None
        with path.open("rb") as file:
            start = file.read(8)
    except OSError:
        return None
    if is_zip(start):
        return None
    if is_parquet(start):
        blocks = parquet_blocks(path, choose)
    else:
        refuse_oversize(path, is_gzip(start))
        blocks = text_blocks(path, is_gzip(start), expect, has_header, choose, notes)
    try:
        return _gathered(blocks, path, check_start)
    except UnreadableError as error:
        if size <= _REREAD_BYTES and not is_gzip(start):
            return None
        raise InputError(str(error)) from None


class UnreadableError(Exception):
    """A block has a fault, which a reading of the whole file may resolve or place better."""


def _gathered(
    blocks: Iterator[tuple[int, Block]], path: Path, check_start: Callable[[pd.DataFrame], None]
) -> pd.DataFrame | None:
    columns: defaultdict[str, _Encoder] = defaultdict(_Encoder)
    first_row = rows = 0
    for number, block in blocks:
        first_row, before = first_row or number, rows
        rows += len(next(iter(block.values())))
        if rows > limits.MAX_STREAMED_ROWS:
            raise limits.too_many_rows(path)
        for name, cells in block.items():
            columns[name].add(cells)
        if before < _CHECKED_ROWS <= rows:
            check_start(pd.DataFrame({name: each.column() for name, each in columns.items()}))
    if not rows:
        return None
    whole = {name: columns.pop(name).column() for name in list(columns)}
    return pd.DataFrame(whole, pd.RangeIndex(first_row, first_row + rows), copy=False)


class _Encoder:
    """Numbers a column's texts in the order of their first appearance."""

    def __init__(self) -> None:
        self._known = pa.array([], pa.large_string())
        self._codes: list[NDArray[np.int32]] = []
        self._waiting: list[Any] = []
        self._waiting_bytes = 0

    def add(self, cells: Any) -> None:
        self._waiting.append(cells.cast(pa.large_string()))
        self._waiting_bytes += cells.nbytes
        # Arrow hashes the known texts anew each time. Waiting for as many again keeps that linear.
        if self._waiting_bytes > max(self._known.nbytes, _WAITING_BYTES):
            self._encode()

    def column(self) -> "pd.Categorical":
        self._encode()
        values = pd.Index(pd.array(self._known, dtype="str"))
        return categorical(np.concatenate(self._codes), values)

    def _encode(self) -> None:
        if self._waiting:
            encoded = pa.chunked_array([self._known, *self._waiting]).dictionary_encode()
            codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
            self._codes.append(codes[len(self._known) :].copy())
            self._known = encoded.chunks[-1].dictionary
            self._waiting, self._waiting_bytes = [], 0
            pa.default_memory_pool().release_unused()


def parquet_blocks(path: Path, choose: Choose) -> Iterator[tuple[int, Block]]:
    with open_parquet(path, path) as file:
        if file.metadata.num_rows > limits.MAX_STREAMED_ROWS:
            raise limits.too_many_rows(path)
        if names := choose(column_names(file, path)):
            for columns in text_batches(path, file, names, path, limits.MAX_STREAMED_BYTES):
                yield 1, dict(zip(names, columns, strict=True))


def text_blocks(
    path: Path,
    packed: bool,
    expect: Collection[str],
    has_header: bool,
    choose: Choose,
    notes: list[str],
) -> Iterator[tuple[int, Block]]:
    with closing(text_pieces(path, packed, notes)) as texts:
        try:
            start = next(texts, "")
            if looks_like_json(start, path):
                layout = None
                names = (
                    choose(json_rows(start, path, expect, [])[0]) if is_json_lines(start) else []
                )
            else:
                layout = Layout(start, path, expect, has_header, notes)
                names, start = choose(layout.names), layout.body
        except InputError:  # `read_table` will say what is wrong
            return
        if not names:
            return
        number = layout.first_row if layout else 1
        try:
            for text in chain([start], texts):
                if not text:
                    continue
                if layout:
                    block = layout.block(text, names, number, notes)
                else:
                    block = json_block(text, names, path, number)
                yield number, block
                number += len(block[names[0]])
        except InputError as error:
            raise UnreadableError(str(error)) from None
