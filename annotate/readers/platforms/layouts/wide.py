"""Reads wide tables, with a row per item and a column per rater."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.platforms.batch import Batch, Column, Sheet, join_cells, parse_nested
from annotate.readers.platforms.flags import (
    Flags,
    flag_text,
    matching,
    pattern_for,
    raters_flag,
    require,
)
from annotate.readers.platforms.items import ID_NAME
from annotate.readers.platforms.labels import NO_ANSWER, is_number
from annotate.readers.platforms.layouts.long import table_batch
from annotate.tables.grid import as_text, folded, quoted

HEADER = ("annotator1", "annotator2", "rater1", "rater2", "coder1", "coder2")
_RATER = re.compile(r"(label|annotator|annotation|rater|coder|judge)[ _.-]?(\d+)", re.IGNORECASE)
_TOTAL = re.compile(r"(?:mean|average|avg|median|sd|stdev|(?:grand )?total|sum)s?:?")
_DECOY = re.compile(
    r"gold|majority|consensus|adjudicat|truth|final|aggregat|predict|(?:^|[\W_])(?:mode|median)$",
    re.IGNORECASE,
)


def read_wide(sheet: Sheet, flags: Flags) -> Batch | None:
    sheet = _spread_lists(sheet)
    if not (raters := _rater_columns(sheet, flags)):
        return None
    notes: list[str] = []
    cells = _drop_totals(sheet.cells, raters, notes)
    others = [name for name in sheet.names if name not in (*raters, sheet.find("simulated"))]
    if flags.item:
        ids = require("item", flags.item, sheet.names, sheet.path)
    else:
        ids = _id_column(cells[others], notes)
    numbering = pd.Series(range(1, len(cells) + 1), cells.index).astype("str")
    unit = join_cells(cells[ids]) if ids else numbering
    if not flags.item and (blank := unit == "").any():
        unit = unit.mask(blank, f"{sheet.path.name}:" + unit.index.to_series().astype("str"))
        notes.append(
            f"Named by file and row, for having no id: {counted(int(blank.sum()), 'item')} "
            f"({quoted(unit[blank], 3)})."
        )
    _note_missed_raters(cells[raters], cells[[name for name in others if name not in ids]], notes)

    known = not all(re.fullmatch(r"(?i)label[ _.-]?\d+", name) for name in raters)
    rows = pd.concat(pd.DataFrame({"unit": unit, "worker": name}) for name in raters)
    if not known and flags.item and not unit.is_unique:
        rows = rows.drop(columns="worker")
    named_by = f"named by {quoted(ids)}" if ids else "numbered from 1"
    each = "a rater" if known else "a vote by an unknown worker"
    notes.insert(0, f"Each row is an item, {named_by}, and each of {quoted(raters)} is {each}.")
    inputs = pd.concat([cells[[name for name in others if [name] != ids]]] * len(raters))
    batch = table_batch(sheet, rows, pd.concat(cells[name] for name in raters), inputs)
    question = pattern_for(raters, sheet.names)
    return replace(batch, question=question, local_ids=not ids, workers_known=known, notes=notes)


def likely_raters(cells: pd.DataFrame) -> list[str]:
    """Return the largest set of columns that hold much the same few labels, if it has several."""
    names = [
        name for name in cells.columns[:200] if not (_DECOY.search(name) or ID_NAME.search(name))
    ]
    labels = {name: _values(cells[name]) for name in names}
    labels = {name: own for name, own in labels.items() if 1 < len(own) <= max(5, 0.8 * len(cells))}
    groups = (
        [name for name, other in labels.items() if 2 * len(own & other) > len(own | other)]
        for own in labels.values()
    )
    return max((group for group in groups if len(group) > 1), key=len, default=[])


def _spread_lists(sheet: Sheet) -> Sheet:
    """Spread the one list in SNLI's JSON over label1 to label5, as its text files do."""
    name = sheet.find("annotator_labels")
    if not name or any(map(_RATER.fullmatch, sheet.names)):
        return sheet
    lists = list(map(parse_nested, sheet.cells[name]))
    records = ({f"label{at}": as_text(vote) for at, vote in enumerate(each, 1)} for each in lists)
    return sheet.unpacked(name, records) if all(isinstance(each, list) for each in lists) else sheet


def _rater_columns(sheet: Sheet, flags: Flags) -> list[str]:
    names = sheet.names
    if flags.raters:
        matches = (require("raters", pattern, names, sheet.path) for pattern in flags.raters)
        return list(dict.fromkeys(name for each in matches for name in each))
    if flags.worker or flags.label:
        matched = [] if flags.worker else matching(str(flags.label), names)
        return matched if len(matched) > 1 else []
    families: dict[str, list[str]] = {}
    for name in filter(_RATER.search, names):
        families.setdefault(_RATER.sub(r"\1#", name, count=1).casefold(), []).append(name)
    fitting = [family for family in families.values() if len(family) > 1]
    if len(fitting) > 1:
        hints = "".join(f"\n  {flag_text('raters', pattern_for(each, names))}" for each in fitting)
        raise InputError(f"{sheet.path}: several sets of columns may be votes. Add one of:{hints}")
    return fitting[0] if fitting else []


def _drop_totals(cells: pd.DataFrame, raters: Sequence[str], notes: list[str]) -> pd.DataFrame:
    """Leave out the last rows that hold nothing but a word such as Mean, and figures."""
    while len(cells) > 1:
        last = {str(name): text.strip() for name, text in cells.iloc[-1].items() if text.strip()}
        words = [text for text in last.values() if not is_number(text.removesuffix("%"))]
        words = [word for word in words if not word.startswith("#")]  # as in #DIV/0!
        # An item whose text is "mean" has its id before it.
        first = next((text for name, text in last.items() if name not in raters), "")
        if words != [first] or not _TOTAL.fullmatch(first.casefold()):
            break
        notes.append(f"Left out as a summary of the rows above: row {cells.index[-1]}, {first!r}.")
        cells = cells.iloc[:-1]
    return cells


def _id_column(others: pd.DataFrame, notes: list[str]) -> list[str]:
    """Return the column that names the items, if any, or else say why the likeliest does not."""
    usual = list(filter(ID_NAME.search, others.columns))
    perfect = [name for name in usual if others[name].is_unique and all(others[name].str.strip())]
    fitting = perfect or [name for name in usual if not _flaw(name, others)]
    if usual and not fitting:
        notes.append(
            f"{usual[0]!r} was not used as the items' id, because {_flaw(usual[0], others)}. "
            f"To use it anyway, add {flag_text('item', usual[0])}."
        )
    return fitting[:1]


def _note_missed_raters(votes: pd.DataFrame, others: pd.DataFrame, notes: list[str]) -> None:
    labels = set().union(*(_values(votes[name]) for name in votes.columns))
    names = (name for name in others.columns if not _DECOY.search(name))
    if missed := [name for name in names if set() < _values(others[name]) <= labels]:
        notes.append(
            f"Not read as votes, though holding the same labels: {quoted(missed)}. "
            f"To count more raters, add {raters_flag([*votes.columns, *missed])}."
        )


def _values(column: Column) -> set[str]:
    return {folded(text).removesuffix(".0") for text in column.unique()} - {"", *NO_ANSWER}


def _flaw(name: str, others: pd.DataFrame) -> str | None:
    ids = others[name].str.strip()
    named = others.assign(**{name: ids})[ids != ""]
    if (blank := len(ids) - len(named)) > max(1, len(ids) // 5) or named.empty:
        return f"it is blank in {counted(blank, 'row')}"
    versions = named.drop_duplicates()
    if len(clashes := versions[name][versions[name].duplicated()]):
        return f"rows that differ share the id {clashes.iloc[0][:60]!r}"
    # A batch's or a document's id repeats too, and only inputs that vary with it can show which.
    inputs = versions.drop(columns=name)
    shown = len(inputs.columns) and len(inputs.drop_duplicates()) > max(1, len(versions) / 2)
    if len(versions) == len(named) or shown:
        return None
    if folded(name) in ("id", "item", "task", "item_id") and 2 * len(versions) >= len(named):
        return None
    return "it repeats, and no other column shows that those rows are the same item"
