"""What a wide sheet holds beside its votes: ids, rows of totals, and raters who were missed."""

import re
from collections.abc import Sequence

import pandas as pd

from annotate.messages import counted
from annotate.readers.platforms.batch import Column, Sheet
from annotate.readers.platforms.flags import listed, raters_flag, typed
from annotate.readers.platforms.labels import NO_ANSWER, is_number
from annotate.tables.grid import folded

ID_NAME = re.compile(r"(?i:^item$|^task$|(\b|_)id$)|I[Dd]$")
_TOTAL = re.compile(r"(?:mean|average|avg|median|sd|stdev|(?:grand )?total|sum)s?:?")
_DECOY = re.compile(
    r"gold|majority|consensus|adjudicat|truth|final|aggregat|predict|(?:^|[\W_])(?:mode|median)$",
    re.IGNORECASE,
)


def without_totals(sheet: Sheet, raters: Sequence[str], notes: list[str]) -> Sheet:
    """Leave out the last rows that hold nothing but a word such as Mean, and figures."""
    cells = sheet.cells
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
    return Sheet(sheet.path, cells)


def id_column(others: pd.DataFrame, notes: list[str]) -> str | None:
    """Return the column that names the items, or else say why the likeliest does not."""
    usual = [name for name in others.columns if ID_NAME.search(name)]
    for name in usual:
        if others[name].is_unique and all(others[name].str.strip()):
            return name
    flaws = {name: _flaw(name, others) for name in usual}
    chosen = next((name for name in usual if not flaws[name]), None)
    if usual and chosen is None:
        notes.append(
            f"{usual[0]!r} was not used as the items' id, because {flaws[usual[0]]}. "
            f"To use it anyway, add {typed('item', usual[0])}."
        )
    return chosen


def with_blanks_named(ids: Column, sheet: Sheet, notes: list[str]) -> Column:
    blank = ids == ""
    if not blank.any():
        return ids
    places = f"{sheet.path.name}:" + pd.Series(ids.index, ids.index).astype("str")
    notes.append(
        f"Named by file and row, for having no id: {counted(int(blank.sum()), 'item')} "
        f"({listed(places[blank], 3)})."
    )
    return ids.where(~blank, places)


def note_missed_raters(votes: pd.DataFrame, others: pd.DataFrame, notes: list[str]) -> None:
    labels = set().union(*(_values(votes[name]) for name in votes.columns))
    missed = [
        name
        for name in others.columns
        if not _DECOY.search(name) and (values := _values(others[name])) and values <= labels
    ]
    if missed:
        notes.append(
            f"Not read as votes, though holding the same labels: {listed(missed)}. "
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
