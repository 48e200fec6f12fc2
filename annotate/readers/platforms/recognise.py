"""Tells from its columns which platform a file comes from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from annotate.errors import InputError
from annotate.readers.platforms import crowdflower, label_studio, mturk, plain, surveys, toloka
from annotate.readers.platforms.batch import Batch, Sheet, find
from annotate.readers.platforms.criteria import frequent_repeats
from annotate.readers.platforms.flags import Flags, just_one, matching
from annotate.readers.platforms.labels import refuse_too_many
from annotate.tables.categories import read_categories
from annotate.tables.read import read_table
from annotate.tables.source import stored_type
from annotate.tables.streaming import Stream, open_stream, refuse_too_many_rows

_REREAD_BYTES = 2**24
_HEADERS = [
    name
    for module in (plain, mturk, crowdflower, toloka, label_studio, surveys)
    for name in module.HEADER
]
_PLATFORMS = (
    mturk.read_mturk,
    crowdflower.read_crowdflower,
    toloka.read_toloka,
    label_studio.read_label_studio,
)


def read_batch(path: Path, flags: Flags, *, with_inputs: bool, alone: bool = True) -> Batch:
    """Read one result file. Without `with_inputs`, a large one keeps only its votes' columns."""
    expect = [*_HEADERS, *flags.names]
    refuse_too_many_rows(path)
    stream = open_stream(path, expect, has_header=not flags.headerless)
    if stream and (cells := _streamed(stream, flags, with_inputs)) is not None:
        notes, skipped = stream.notes, len(cells.columns) < len(stream.columns)
    else:
        table = read_table(path, expect=expect, has_header=not flags.headerless)
        cells = pd.DataFrame(table.rows, table.row_numbers, list(table.columns), dtype="str")
        notes, skipped = table.notes, False
    batch = _recognised(Sheet(path, cells), flags, alone)
    if skipped and frequent_repeats(batch) is not None:
        # One of the columns that were skipped may tell the repeats apart.
        del batch, cells
        return read_batch(path, flags, with_inputs=True, alone=alone)
    return replace(batch, notes=[*notes, *batch.notes])


def _recognised(sheet: Sheet, flags: Flags, alone: bool) -> Batch:
    names = list(sheet.cells.columns)
    columns = plain.long_columns(names, flags)
    if not flags.raters and not _is_plain(names, flags):
        surveys.refuse_participant_list(sheet)
        for read in _PLATFORMS:
            if batch := read(sheet):
                return _with_named_worker(batch, flags, sheet.path)
    if columns:
        return plain.read_long(sheet, columns)
    per_worker = flags.worker and flags.label and len(matching(flags.label, names)) > 1
    if not flags.raters and not flags.item and (per_worker or surveys.is_survey(sheet)):
        return surveys.read_survey(sheet, flags)
    if batch := plain.read_wide(sheet, flags):
        return batch
    if not alone and (batch := plain.read_one_rater(sheet, flags)):
        return batch
    raise plain.unrecognised(sheet, flags)


def _is_plain(names: Sequence[str], flags: Flags) -> bool:
    """Whether this is a long table, with no platform's rules about rows to leave out."""
    columns = plain.long_columns(names, flags)
    if columns is None or any(name.lower().startswith(("answer.", "output:")) for name in names):
        return False
    if find(names, "_worker_id") or all(
        find(names, n) for n in ("id", "annotator", "annotation_id")
    ):
        return False
    # A table that someone tidied may keep the HIT's id beside its own items.
    return not find(names, "HITId") or columns.item == [find(names, "item", "task")]


def _with_named_worker(batch: Batch, flags: Flags, path: Path) -> Batch:
    if "unit" not in batch.rows and not flags.item:
        raise InputError(f"{path} has no ids or inputs that tell its items apart. Add --item.")
    rows = batch.rows if "unit" in batch.rows else batch.rows.assign(unit="1")
    if flags.worker:
        name = just_one("worker", flags.worker, batch.cells.columns, path)
        rows = rows.assign(worker=batch.cells[name])
    return replace(batch, rows=rows)


def _streamed(stream: Stream, flags: Flags, with_inputs: bool) -> pd.DataFrame | None:
    """Read a long table a block at a time; return None for a file that must be read whole."""
    names, path = stream.columns, stream.path
    columns = plain.long_columns(names, flags)
    if not columns or not _is_plain(names, flags):
        return None
    label = columns.label
    needed = (*columns.item, columns.worker, label, *(find(names, name) for name in plain.EXTRAS))
    chosen = [name for name in names if with_inputs or name in needed]
    try:
        return read_categories(stream, chosen, lambda top: refuse_too_many(top[label], label, path))
    except InputError:
        # Stray quotes can spoil a block's ends, and a reading of the whole has none.
        if path.is_file() and path.stat().st_size <= _REREAD_BYTES and not stored_type(path):
            return None
        raise
