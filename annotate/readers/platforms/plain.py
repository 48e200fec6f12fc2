"""Tables of no platform: long, with a row per vote, and wide, with a column per rater."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from annotate.errors import InputError
from annotate.readers.platforms import wide
from annotate.readers.platforms.batch import (
    Batch,
    Column,
    Sheet,
    as_text,
    by_value,
    find,
    joined,
    nested,
    numbers,
    reasons,
    responses,
    text_frame,
)
from annotate.readers.platforms.criteria import refuse_several_questions
from annotate.readers.platforms.files import has_one_vote_each
from annotate.readers.platforms.flags import (
    Flags,
    just_one,
    listed,
    matching,
    pattern_for,
    required,
    typed,
)

HEADER = ("item", "task", "worker", "label")
EXTRAS = ("seconds", "simulated", "AssignmentStatus")  # what else a long table may say of a vote
_RATER = re.compile(r"(label|annotator|annotation|rater|coder|judge)[ _.-]?(\d+)", re.IGNORECASE)
_LIKELY = {
    "worker": r"worker|annotator|rater|coder|judge|user|participant|subject|turker",
    "label": r"label|response|answer|rating|vote|judg|choice|class|categor|score|annotation$",
    "item": r"item|task|question|unit|instance|example|doc|^(?!annotation|assignment).*id$|text",
}


class LongColumns(NamedTuple):
    item: list[str]
    worker: str | None
    label: str


def long_columns(names: Sequence[str], flags: Flags) -> LongColumns | None:
    """Return the columns of a long table, if the flags and the usual names settle them."""
    item = matching(flags.item, names) if flags.item else [find(names, "item", "task") or ""]
    worker, label = (
        matching(pattern or usual, names)
        for pattern, usual in ((flags.worker, "worker"), (flags.label, "label"))
    )
    nameless = not worker and flags.item and flags.label and not flags.worker
    if flags.raters or not any(item) or len(label) != 1 or not (len(worker) == 1 or nameless):
        return None
    return LongColumns(item, worker[0] if worker else None, label[0])


def read_long(sheet: Sheet, columns: LongColumns) -> Batch:
    cells = sheet.cells
    used = [*columns.item, columns.worker, columns.label]
    if len(set(used)) < len(used):
        raise InputError(
            f"{sheet.path}: --item, --worker and --label must name different columns. "
            f"Its columns are {listed(cells.columns, 60)}."
        )
    several = len(columns.item) > 1
    rows = responses(
        cells.index,
        unit=joined(cells[columns.item]) if several else cells[columns.item[0]],
        worker=cells[columns.worker] if columns.worker else None,
        seconds=numbers(sheet.get("seconds")) if sheet.find("seconds") not in used else None,
    )
    if sheet.find("AssignmentStatus"):
        rejected = sheet.lowered("AssignmentStatus") == "rejected"
        rows["reason"] = reasons(cells.index, {"rejected": rejected})
    skipped = [*(used[-2:] if several else used), *map(sheet.find, EXTRAS)]
    others = [name for name in cells.columns if name not in skipped]
    batch = _table(sheet, rows, cells[columns.label], cells[others], columns.label, mixed=True)
    refuse_several_questions(sheet, batch, columns.item)
    return batch


def read_one_rater(sheet: Sheet, flags: Flags) -> Batch | None:
    """Read a sheet with a row per item, one column of labels, and no sign of who gave them."""
    names = list(sheet.cells.columns)

    def likely(flag: str) -> list[str]:
        return [name for name in names if re.search(_LIKELY[flag], name, re.IGNORECASE)]

    labels = matching(flags.label, names) if flags.label else matching("label", names)
    labels = labels if labels or flags.label else likely("label")
    if flags.worker or len(labels) != 1 or set(likely("worker")) - set(labels):
        return None
    usual = [*filter(wide.ID_NAME.search, names), *filter(None, [find(names, "text", "sentence")])]
    for item in [matching(flags.item, names)] if flags.item else [[name] for name in usual]:
        if item and has_one_vote_each(joined(sheet.cells[item])):
            return read_long(sheet, LongColumns(item, None, labels[0]))
    return None


def read_wide(sheet: Sheet, flags: Flags) -> Batch | None:
    sheet = _with_lists_spread(sheet)
    raters = _raters(sheet, flags)
    if not raters:
        return None
    notes: list[str] = []
    sheet = wide.without_totals(sheet, raters, notes)
    cells, names = sheet.cells, list(sheet.cells.columns)
    others = [name for name in names if name not in (*raters, sheet.find("simulated"))]
    if flags.item:
        ids = required("item", flags.item, names, sheet.path)
    else:
        ids = list(filter(None, [wide.id_column(cells[others], notes)]))
    numbering = pd.Series(range(1, len(cells) + 1), index=cells.index).astype("str")
    unit = joined(cells[ids]) if ids else numbering
    if not flags.item:
        unit = wide.with_blanks_named(unit, sheet, notes)
    others = [name for name in others if [name] != ids]
    wide.note_missed_raters(cells[raters], cells[[n for n in others if n not in ids]], notes)

    positions = all(re.fullmatch(r"(?i)label[ _.-]?\d+", name) for name in raters)
    rows = pd.concat(pd.DataFrame({"unit": unit, "worker": name}) for name in raters)
    if positions and flags.item and not unit.is_unique:
        rows = rows.drop(columns="worker")
    named_by = f"named by {listed(ids)}" if ids else "numbered from 1"
    each = "a vote by an unknown worker" if positions else "a rater"
    batch = _table(
        sheet,
        rows,
        pd.concat(cells[name] for name in raters),
        pd.concat([cells[others]] * len(raters)),
        pattern_for(raters, names),
        local_ids=not ids,
        workers_known=not positions,
    )
    batch.notes.append(f"Each row is an item, {named_by}, and each of {listed(raters)} is {each}.")
    batch.notes.extend(notes)
    return batch


def unrecognised(sheet: Sheet, flags: Flags) -> InputError:
    """Say which flags would read the table."""
    names = list(sheet.cells.columns)
    given = {"worker": flags.worker, "label": flags.label, "item": flags.item}
    taken: dict[str, str] = {}
    for flag, pattern in given.items():
        if pattern and flag == "item":
            required(flag, pattern, names, sheet.path)
        elif pattern:
            pattern = just_one(flag, pattern, names, sheet.path)
        free = [name for name in names if name not in taken.values()]
        likely = (name for name in free if re.search(_LIKELY[flag], name, re.IGNORECASE))
        taken[flag] = pattern or find(free, flag) or next(likely, "COLUMN")
    example = " ".join(typed(flag, taken[flag]) for flag in ("item", "worker", "label"))
    return InputError(
        f"{sheet.path}: cannot tell which columns hold the votes. "
        f"Its columns are {listed(names, 60)}.\n"
        f"  With one row per vote:      {example}\n"
        "  With one column per rater:  --raters A,B,C\n"
        "  With no header row:         --item column_1 --worker column_2 --label column_3"
    )


def _table(
    sheet: Sheet,
    rows: pd.DataFrame,
    labels: Column,
    others: pd.DataFrame,
    question: str,
    *,
    mixed: bool = False,
    local_ids: bool = False,
    workers_known: bool = True,
) -> Batch:
    # The votes go under one name, so that files whose columns differ can be read together.
    others = others.rename(columns={"label": "input_label"})
    marks = sheet.get("simulated")
    return Batch(
        "table",
        rows,
        others.assign(label=labels.array),
        ["label"],
        list(others.columns),
        mixed=mixed,
        question=question,
        local_ids=local_ids,
        workers_known=workers_known,
        simulated=marks is not None
        and any(mark.strip().lower() in ("true", "1", "yes") for mark in marks.unique()),
    )


def _raters(sheet: Sheet, flags: Flags) -> list[str]:
    names = list(sheet.cells.columns)
    if flags.raters:
        found = (required("raters", pattern, names, sheet.path) for pattern in flags.raters)
        return list(dict.fromkeys(name for each in found for name in each))
    if flags.worker:
        return []
    if flags.label:
        matched = matching(flags.label, names)
        return matched if len(matched) > 1 else []
    families: dict[str, list[str]] = {}
    for name in names:
        if _RATER.search(name):
            families.setdefault(_RATER.sub(r"\1#", name, count=1).casefold(), []).append(name)
    fitting = [family for family in families.values() if len(family) > 1]
    if len(fitting) > 1:
        options = "".join(f"\n  {typed('raters', pattern_for(each, names))}" for each in fitting)
        raise InputError(
            f"{sheet.path}: several sets of columns may be votes. Add one of:{options}"
        )
    return fitting[0] if fitting else []


def _with_lists_spread(sheet: Sheet) -> Sheet:
    """SNLI's JSON keeps in one list what its text files spread over label1 to label5."""
    column = sheet.get("annotator_labels")
    if column is None or any(_RATER.fullmatch(name) for name in sheet.cells.columns):
        return sheet
    lists = by_value(column, nested)
    if not all(isinstance(each, list) for each in lists):
        return sheet
    records = [{f"label{at}": as_text(vote) for at, vote in enumerate(each, 1)} for each in lists]
    kept = sheet.cells.drop(columns=column.name)
    return Sheet(sheet.path, pd.concat([kept, text_frame(records, kept.index)], axis=1))
