"""Turns a batch and its question into one row per vote."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.platforms.batch import Batch, Column, join_cells, map_distinct
from annotate.readers.platforms.combine import describe_rows
from annotate.readers.platforms.fields import by_number, columns_by_slot
from annotate.readers.platforms.flags import Flags, flag_text, pattern_for, require
from annotate.readers.platforms.items import item_columns
from annotate.readers.platforms.labels import (
    common_spellings,
    note_likely_missing,
    refuse_free_text,
    tally,
)
from annotate.readers.platforms.lists import list_labels, list_tags
from annotate.readers.platforms.questions import Question
from annotate.stats.votes import first_votes
from annotate.tables.categories import categorical
from annotate.tables.grid import folded, quoted


def extract_votes(batch: Batch, question: Question, flags: Flags) -> pd.DataFrame:
    """Return item, worker, label, and each vote's `slot` and `at`, its row's position."""
    rows, notes, missing, width = batch.rows, batch.notes, flags.missing, len(question.slots)
    label = _coded(_interleave(question.slots))
    if not flags.verbatim or (batch.kind or flags.kind) == "several":
        read_lists, given = list_tags if flags.verbatim else list_labels, label.cat.categories
        if lists := read_lists(given.tolist(), batch.joiner, notes):
            label = _renamed(label, pd.Index([lists.get(a, a) for a in given], dtype="str"))
    if not flags.verbatim:
        refuse_free_text(tally(label), question.name, batch.place)
    votes = pd.DataFrame({"item": _stripped(_item_ids(batch, question, flags.item))}, copy=False)
    votes["label"] = label
    votes["at"] = np.arange(len(rows), dtype=np.int32).repeat(width)
    votes["slot"] = np.tile(np.arange(width, dtype=np.int16), len(rows))
    if "worker" in rows:
        votes["worker"] = _stripped(_interleave(dict.fromkeys(question.slots, rows["worker"])))

    kept = ~_is_blank(votes["label"])
    if blank := int((~kept & ~_is_blank(votes["item"])).sum()):
        notes.append(f"Not counted as votes: {counted(blank, 'blank answer')}.")
    if missing:
        marks = set(map(folded, missing)) - {""}
        marked = label.isin([name for name in label.cat.categories if folded(name) in marks])
        kept &= ~marked.to_numpy()
        answers = counted(int(marked.sum()), "answer")
        notes.append(f"Not counted as votes: {answers} of {quoted(missing)}.")
    if "seconds" in rows:
        answered = np.maximum(kept.reshape(-1, width).sum(axis=1), 1)
        votes["seconds"] = (rows["seconds"].to_numpy(float) / answered).repeat(width)
    if "order" in rows:
        votes["order"] = _interleave(dict.fromkeys(question.slots, rows["order"]))
    for name in ("item", "worker"):
        if name in votes and (nameless := kept & _is_blank(votes[name])).any():
            where = describe_rows(rows.iloc[votes["at"][nameless]])
            advice = " If a blank stands for the item above it, fill the column down."
            fillable = name == "item" and batch.platform == "table"
            notes.append(f"Left out for naming no {name}: {where}.{advice if fillable else ''}")
            kept &= ~nameless
    votes = votes if kept.all() else votes[kept]
    if "worker" not in votes:
        position = votes.groupby("item").cumcount() + 1
        votes["worker"] = _coded(map_distinct(position, lambda number: f"vote{number}"))
        notes.append("The workers are unknown. If a column names them, give it as --worker.")

    counts = {str(k): n for k, n in votes["label"].value_counts(sort=False).to_dict().items() if n}
    spelling = {} if flags.verbatim else common_spellings(counts, notes)
    names = [spelling.get(each, each) for each in votes["label"].cat.categories]
    votes["label"] = _renamed(votes["label"], pd.Index(names, dtype="str"))
    votes = _drop_second_votes(votes, rows, notes)
    for name in ("item", "worker", "label"):
        votes[name] = _drop_unused(votes[name])
    if not flags.verbatim:
        note_likely_missing(tally(votes["label"]), missing, notes)
    for name in ("item", "worker"):
        _note_lookalikes(votes[name].cat.categories, name, notes)
    return votes.reset_index(drop=True)


def item_table(batch: Batch, question: Question, votes: pd.DataFrame) -> pd.DataFrame:
    """Return the items' own columns, from the row of each item's first vote."""
    first = votes[~votes["item"].duplicated()]
    at, slot = first["at"].to_numpy(), first["slot"].to_numpy()
    columns = {}
    for stem, by_slot in _inputs(batch, question).items():
        cells = _interleave(_slot_cells(batch, question, by_slot))
        columns[stem] = cells.take(at.astype(np.intp) * len(question.slots) + slot).astype("str")
    index = pd.Index(first["item"].astype("str"), name="item")
    return pd.DataFrame({stem: cells.array for stem, cells in columns.items()}, index=index)


def note_repeated_inputs(batch: Batch, question: Question, items: pd.DataFrame) -> None:
    """Point out items with the same inputs: a HIT published again, or a text that recurs."""
    inputs = _inputs(batch, question)
    if len(question.slots) > 1 and not any(map(_is_numbered, inputs.values())):
        return
    if not inputs or len(items.drop_duplicates()) < 2:
        return
    if repeats := int(items.duplicated().sum()):
        columns = (list(dict.fromkeys(by_slot.values())) for by_slot in inputs.values())
        pattern = ",".join(pattern_for(each, batch.cells.columns) for each in columns)
        batch.notes.append(
            f"The inputs of {counted(repeats, 'item')} repeat those of another under a different "
            f"id. They count separately; to pool their votes, add {flag_text('item', pattern)}."
        )


def _is_numbered(by_slot: Mapping[str, str]) -> bool:
    return len(set(by_slot.values())) > 1


def _inputs(batch: Batch, question: Question) -> dict[str, Mapping[str, str]]:
    # The field `x` may have been read from `x.label`, or from `x.yes` and `x.no`.
    stems = tuple(f"{field}." for field in question.fields)
    votes = [*question.fields, *(name for name in batch.answers if name.startswith(stems))]
    # --label may have named just a few of the numbered answers.
    asked = set(question.slots)
    for group in by_number(batch.answers).values():
        if all(group.get(slot, "") in votes for slot in question.slots):
            asked.update(group)
    return columns_by_slot(item_columns(batch, votes=votes), list(question.slots), asked)


def _slot_cells(batch: Batch, question: Question, names: Mapping[str, str]) -> dict[str, Column]:
    return {
        slot: batch.cells[names[slot]] if slot in names else pd.Series("", batch.cells.index)
        for slot in question.slots
    }


def _item_ids(batch: Batch, question: Question, item: str | None) -> Column:
    units = dict.fromkeys(question.slots, batch.rows["unit"])
    if item and not batch.question:
        names = require("item", item, batch.cells.columns, batch.place)
        parts = columns_by_slot(names, list(question.slots)).values()
        cells = [_slot_cells(batch, question, by_slot) for by_slot in parts]
        units = {
            slot: join_cells(pd.concat([each[slot] for each in cells], axis=1, ignore_index=True))
            for slot in question.slots
        }
        if any(map(_is_numbered, parts)):
            return _interleave(units)
        if len(question.slots) > 1 and len(names) == 1:
            siblings = columns_by_slot(list(batch.inputs), list(question.slots)).values()
            if any(names[0] in each.values() and _is_numbered(each) for each in siblings):
                raise InputError(
                    f"{batch.place}: {names[0]!r} belongs to just one of a row's items. "
                    "Put * in place of its number in --item."
                )
    if len(units) > 1:
        units = {slot: (ids + f":{slot}").where(ids != "", "") for slot, ids in units.items()}
    return _interleave(units)


def _interleave(columns: Mapping[str, Column]) -> Column:
    """Stack the columns row by row, so that votes stay in the file's order."""
    first, *others = columns.values()
    if not others:
        return first.reset_index(drop=True)
    order = np.arange(len(first) * len(columns)).reshape(len(columns), -1).T.ravel()
    return pd.concat(columns.values()).take(order).reset_index(drop=True)


def _coded(column: Column) -> Column:
    if column.dtype == "category":
        return column
    return pd.Series(categorical(*pd.factorize(column.astype("str"))), column.index)


def _renamed(column: Column, names: "pd.Index[Any]") -> Column:
    """Give the categories new names, of which several may be the same."""
    if names.equals(column.cat.categories):
        return column
    codes, values = pd.factorize(names)
    renamed = codes.astype(np.int32)[column.cat.codes.to_numpy()]
    return pd.Series(categorical(renamed, values), column.index)


def _stripped(column: Column) -> Column:
    column = _coded(column)
    return _renamed(column, column.cat.categories.str.strip())


def _is_blank(column: Column) -> NDArray[np.bool_]:
    names = column.cat.categories
    blank = np.asarray((names == "") | names.str.isspace(), dtype=bool)
    return blank.take(column.cat.codes.to_numpy())


def _note_lookalikes(ids: "pd.Index[Any]", kind: str, notes: list[str]) -> None:
    """Point out ids that differ only in case. Some do, so they are never merged."""
    # Hashing millions of ids is slow, and most sets of them are in one case throughout.
    decimals = ids.str.endswith(".0").any()
    if not decimals and (ids.equals(ids.str.lower()) or ids.equals(ids.str.upper())):
        return
    keys = ids.str.lower()
    codes, distinct = pd.factorize(keys.str.removesuffix(".0") if decimals else keys)
    if len(distinct) < len(ids):
        shared = np.flatnonzero(np.bincount(codes) > 1)
        example = sorted(ids[codes == shared[0]])
        notes.append(
            f"Counted as different {kind}s: ids that differ only in case or a final .0, such as "
            f"{quoted(example)} ({counted(len(shared), 'such set')}). If they are the same "
            f"{kind}, spell them alike."
        )


def _drop_unused(column: Column) -> Column:
    codes = column.cat.codes.to_numpy()
    used = np.zeros(len(column.cat.categories), dtype=bool)
    used[codes] = True
    if used.all():
        return column
    renumbered = (used.cumsum(dtype=np.int32) - 1)[codes]
    return pd.Series(categorical(renumbered, column.cat.categories[used]), column.index)


def _drop_second_votes(votes: pd.DataFrame, rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    item, worker = votes["item"].cat, votes["worker"].cat
    first = first_votes(
        item.codes.to_numpy(), worker.codes.to_numpy(), len(item.categories), len(worker.categories)
    )
    if first is None:
        return votes
    second = ~first
    where = describe_rows(rows[["file", "row"]].iloc[votes["at"][second]])
    notes.append(
        f"Left out: {counted(int(second.sum()), 'vote')} by a worker who had already voted on that "
        f"item, in {where}. The first vote counts."
    )
    return votes[first]
