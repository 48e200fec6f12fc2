"""Reads one result file, telling from its columns which platform it comes from."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from annotate.errors import InputError
from annotate.files import is_amti_batch
from annotate.readers.own_exports import as_exported
from annotate.readers.platforms.batch import Batch, Sheet
from annotate.readers.platforms.flags import Flags, matching
from annotate.readers.platforms.hints import UnknownLayoutError
from annotate.readers.platforms.layouts import (
    comparisons,
    crowdflower,
    long,
    mturk,
    surveys,
    toloka,
    wide,
)
from annotate.readers.platforms.layouts.amti import read_amti_folder
from annotate.readers.platforms.tools import argilla, doccano, label_studio, potato, prodigy
from annotate.tables.blocks import Stream
from annotate.tables.categories import read_categories
from annotate.tables.read import read_table
from annotate.tables.source import stored_type
from annotate.tables.streaming import open_stream, refuse_too_many_rows

_REREAD_BYTES = 2**24
_SHAPES = (long, mturk, crowdflower, toloka, label_studio, surveys, comparisons, doccano)
_NESTED = (prodigy.read_prodigy, argilla.read_argilla, potato.read_potato)
_PLATFORMS = (
    mturk.read_mturk,
    crowdflower.read_crowdflower,
    toloka.read_toloka,
    label_studio.read_label_studio,
)


def read_batch(path: Path, flags: Flags, *, with_inputs: bool, alone: bool = True) -> Batch:
    """Read one result file. Without `with_inputs`, a large one keeps only its votes' columns."""
    if is_amti_batch(path):
        return _recognise(read_amti_folder(path), flags, alone)
    expect = [*(name for shape in _SHAPES for name in shape.HEADER), *(flags.names or wide.HEADER)]
    refuse_too_many_rows(path)
    stream = open_stream(path, expect, has_header=not flags.headerless)
    if stream and (cells := _read_streamed(stream, flags, with_inputs)) is not None:
        notes, skipped = stream.notes, len(cells.columns) < len(stream.columns)
    else:
        table = read_table(path, expect=expect, has_header=not flags.headerless)
        cells = pd.DataFrame(table.rows, table.row_numbers, list(table.columns), dtype="str")
        notes, skipped = table.notes, False
    batch = _recognise(Sheet(path, as_exported(cells, path, notes)), flags, alone)
    if skipped and long.frequent_repeats(batch) is not None:
        # One of the columns that were skipped may tell the repeats apart.
        del batch, cells
        return read_batch(path, flags, with_inputs=True, alone=alone)
    return replace(batch, notes=[*notes, *batch.notes])


def _recognise(sheet: Sheet, flags: Flags, alone: bool) -> Batch:
    columns = long.long_columns(sheet, flags)
    if not flags.raters and not all(map(sheet.find, ("worker", "label"))):
        for read_nested in _NESTED:
            if batch := read_nested(sheet, flags):
                return batch
    if not flags.raters and (not columns or _has_platform_columns(sheet, columns)):
        surveys.refuse_participant_list(sheet)
        for read in _PLATFORMS:
            if batch := read(sheet):
                return _apply_flags(batch, flags, sheet.path)
    if columns:
        return long.read_long(sheet, columns)
    if batch := comparisons.read_comparisons(sheet, flags) or doccano.read_doccano(sheet, flags):
        return batch
    per_worker = flags.worker and flags.label and len(matching(flags.label, sheet.names)) > 1
    if not flags.raters and not flags.item and (per_worker or sheet.find(*surveys.WORKER)):
        return surveys.read_survey(sheet, flags)
    batch = wide.read_wide(sheet, flags) or (None if alone else long.read_one_rater(sheet, flags))
    if not batch:
        raise UnknownLayoutError(sheet, flags, alone)
    return batch


def _has_platform_columns(sheet: Sheet, columns: long.LongColumns) -> bool:
    """Tell whether a platform's rules about rows to leave out may apply to a long table."""
    return bool(
        sheet.starting("answer.", "output:")
        or sheet.find("_worker_id")
        or all(map(sheet.find, ("id", "annotator", "annotation_id")))
        # A table that someone tidied may keep the HIT's id beside its own items.
        or (sheet.find("HITId") and columns.item != [sheet.find("item", "task")])
    )


def _apply_flags(batch: Batch, flags: Flags, path: Path) -> Batch:
    if "unit" not in batch.rows and not flags.item:
        raise InputError(f"{path} has no ids or inputs that tell its items apart. Add --item.")
    rows = batch.rows if "unit" in batch.rows else batch.rows.assign(unit="1")
    if worker := flags.column("worker", batch.cells.columns, path):
        rows = rows.assign(worker=batch.cells[worker])
    return replace(batch, rows=rows)


def _read_streamed(stream: Stream, flags: Flags, with_inputs: bool) -> pd.DataFrame | None:
    """Read a long table a block at a time; return None for a file that must be read whole."""
    path, header = stream.path, Sheet(stream.path, pd.DataFrame(columns=stream.columns))
    columns = long.long_columns(header, flags)
    if not columns or _has_platform_columns(header, columns) or header.find("_task_hash"):
        return None
    needed = (*columns.item, columns.worker, columns.label, *map(header.find, long.EXTRAS))
    try:
        return read_categories(stream, [n for n in header.names if with_inputs or n in needed])
    except InputError:
        # Stray quotes can spoil a block's ends, and a reading of the whole has none.
        if path.is_file() and path.stat().st_size <= _REREAD_BYTES and not stored_type(path):
            return None
        raise
