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
from annotate.tables.read import read_table
from annotate.tables.streaming import stream_columns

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
    notes: list[str] = []
    unread: list[str] = []
    if (cells := _streamed(path, flags, with_inputs, unread, notes)) is None:
        table = read_table(path, expect=[*_HEADERS, *flags.names], has_header=not flags.headerless)
        cells = pd.DataFrame(table.rows, table.row_numbers, list(table.columns), dtype="str")
        notes, unread = table.notes, []
    batch = _recognised(Sheet(path, cells), flags, alone)
    if unread and frequent_repeats(batch) is not None:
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


def _streamed(
    path: Path, flags: Flags, with_inputs: bool, unread: list[str], notes: list[str]
) -> pd.DataFrame | None:
    """Read a large long table a block at a time; return None for any other file."""
    label = ""

    def choose(names: Sequence[str]) -> Sequence[str]:
        nonlocal label
        columns = plain.long_columns(names, flags)
        if not columns or not _is_plain(names, flags):
            return []
        label = columns.label
        extras = (find(names, name) for name in plain.EXTRAS)
        needed = (*columns.item, columns.worker, label, *extras)
        unread[:] = [] if with_inputs else [name for name in names if name not in needed]
        return [name for name in names if name not in unread]

    return stream_columns(
        path,
        expect=[*_HEADERS, *flags.names],
        has_header=not flags.headerless,
        choose=choose,
        check_start=lambda start: refuse_too_many(start[label], label, path),
        notes=notes,
    )
