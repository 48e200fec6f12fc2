"""Gathers a large table's columns as categories, which keep each distinct text once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from annotate.tables import limits
from annotate.tables.blocks import Stream

_WAITING_BYTES = 2**24


def read_categories(stream: Stream, names: Sequence[str]) -> pd.DataFrame:
    """Return the named columns, indexed by row number."""
    encoders, rows = {name: _Encoder() for name in names}, 0
    for block in stream.blocks(names):
        if (rows := rows + len(block[0])) > limits.MAX_STREAMED_ROWS:
            raise limits.too_many_rows(stream.path)
        for encoder, cells in zip(encoders.values(), block, strict=True):
            encoder.add(cells)
    columns = {name: encoders.pop(name).column() for name in names}
    return pd.DataFrame(columns, pd.RangeIndex(rows) + stream.first_row, copy=False)


def categorical(codes: NDArray[Any], distinct: "pd.Index[Any]") -> "pd.Categorical":
    """Build a categorical column from values that are known to be distinct."""
    # pandas checks the values by making a Python string of each, and keeps those: 450 MB for
    # three million ids. It has no public way to skip that, so this falls back to the check.
    unchecked = getattr(pd.CategoricalDtype, "_from_fastpath", pd.CategoricalDtype)
    return pd.Categorical.from_codes(codes, dtype=unchecked(distinct, ordered=False))


class _Encoder:
    """Numbers a column's texts in the order of their first appearance."""

    def __init__(self) -> None:
        self._known = pa.array([], pa.large_string())
        self._codes = [np.zeros(0, np.int32)]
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
        if any(map(len, self._waiting)):
            encoded = pa.chunked_array([self._known, *self._waiting]).dictionary_encode()
            codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks])
            self._codes.append(codes[len(self._known) :].copy())
            self._known = encoded.chunks[-1].dictionary
            self._waiting, self._waiting_bytes = [], 0
            pa.default_memory_pool().release_unused()
