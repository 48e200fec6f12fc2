"""Writes rows as they come, in the formats of `write_table`, whole or not at all."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from annotate.errors import InputError
from annotate.files import replacing
from annotate.tables.write import FORMATS, delimited_line, inert

Cell = str | float | bool

_ROWS_AT_ONCE = 50_000


def write_rows(
    columns: Mapping[str, type],
    rows: Iterable[Sequence[Cell]],
    path: Path,
    *,
    inert_formulas: bool = True,
) -> int:
    """Write in the format that the extension names; return how many cells were made inert."""
    suffix, changed = path.suffix.lower(), 0
    if suffix not in FORMATS:
        raise InputError(f"End the name of {path} with one of {', '.join(FORMATS)}.")
    with replacing(path) as scratch:
        if suffix == ".parquet":
            _write_parquet(columns, iter(rows), scratch)
            return 0
        with scratch.open("w", encoding="utf-8", newline="") as file:
            if suffix == ".jsonl":
                for row in rows:
                    file.write(json.dumps(dict(zip(columns, row, strict=True))) + "\n")
                return 0
            for row in chain([tuple(columns)], rows):
                cells = texts = list(map(str, row))
                if inert_formulas and (cells := list(map(inert, texts))) != texts:
                    changed += sum(map(str.__ne__, cells, texts))
                file.write(delimited_line(cells, "," if suffix == ".csv" else "\t") + "\n")
    return changed


def _write_parquet(columns: Mapping[str, type], rows: Iterator[Sequence[Cell]], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), float: pa.float64(), bool: pa.bool_()}
    schema = pa.schema([(name, types[kind]) for name, kind in columns.items()])
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_table(pa.table(list(zip(*some, strict=True)), schema=schema))
