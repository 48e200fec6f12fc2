"""Reads the usual tables of comparisons: model_a, model_b, winner, and Item1 to WorstItem.

They are brought to a study's shape: an item has `system_1`, `output_1` and so on, and a vote names
those places and has the `order` in which they were shown.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, takewhile

import numpy as np
import pandas as pd

from annotate.readers.platforms.batch import Batch, Column, Sheet, join_cells, map_distinct
from annotate.readers.platforms.flags import Flags, matching
from annotate.readers.platforms.layouts.long import table_batch
from annotate.stats.votes import Integers, hash_ids

HEADER = ("model_a", "model_b", "winner", "Item1", "Item2", "BestItem", "WorstItem")
_SIDES = (("model_a", "model_b"), ("system_a", "system_b"), ("left", "right"))
_OUTPUTS = ("response", "output", "answer", "conversation")
_WORKERS = ("worker", "judge", "annotator", "rater", "worker_id", "annotator_id", "user", "user_id")
_PROMPT_IDS = ("question_id", "prompt_id")


def read_comparisons(sheet: Sheet, flags: Flags) -> Batch | None:
    """Read a table of comparisons, unless the flags ask for another reading of it."""
    if flags.raters or flags.item:
        return None
    return _read_pairs(sheet, flags) or _read_tuples(sheet, flags)


def with_repeats_apart(batch: Batch) -> Batch:
    """Make a worker's second vote on the same candidates an item of its own, so that it counts.

    These tables have no ids, and one judge often meets two systems many times.
    """
    if "worker" not in batch.rows:
        return batch
    rows = batch.rows
    earlier = rows.groupby([rows["unit"], rows["worker"].str.strip()]).cumcount()
    units = rows["unit"].mask(earlier > 0, rows["unit"] + " #" + (earlier + 1).astype("str"))
    return replace(batch, rows=rows.assign(unit=units))


def _read_pairs(sheet: Sheet, flags: Flags) -> Batch | None:
    sides = next((pair for pair in _SIDES if all(map(sheet.find, pair))), None)
    question = sheet.find("winner")
    if not sides or (flags.label and matching(flags.label, sheet.names) != [question]):
        return None
    if question:
        winner = sheet.cells[question].str.strip()
    elif all(sheet.find(f"winner_{side}") for side in sides):
        ticks = [sheet.is_true(f"winner_{side}") for side in (*sides, "tie")]
        winner = pd.Series(np.select(ticks, [*sides, "tie"], ""), sheet.cells.index, dtype="str")
    else:
        return None
    names = _columns(sheet, sides)
    texts = next(filter(None, (_columns(sheet, [f"{s}_a", f"{s}_b"]) for s in _OUTPUTS)), [])
    items, places = _sorted({"system": names, "output": texts} if texts else {"system": names})
    is_name = (winner == names[0]) | (winner == names[1])
    words = winner.str.lower().str.replace(" ", "_")
    for at, side in enumerate(sides):
        means_side = words.isin([side, "ab"[at], ("left", "right")[at]]) & ~is_name
        winner = winner.mask(
            means_side, "output_" + pd.Series(places[:, at] + 1, winner.index).astype("str")
        )
    batch = _batch(sheet, flags, items, places, winner)
    return replace(batch, kind="pairwise", question=question or "winner")


def _read_tuples(sheet: Sheet, flags: Flags) -> Batch | None:
    names = _columns(sheet, list(takewhile(sheet.find, (f"Item{n}" for n in count(1)))))
    ends = _columns(sheet, ["BestItem", "WorstItem"]) or _columns(sheet, ["best", "worst"])
    if flags.label or len(names) < 2 or not ends:
        return None
    answers = [
        json.dumps({"best": best, "worst": worst}, ensure_ascii=False) if best or worst else ""
        for best, worst in zip(*(end.tolist() for end in ends), strict=True)
    ]
    labels = pd.Series(answers, sheet.cells.index, dtype="str")
    batch = _batch(sheet, flags, *_sorted({"output": names}), labels)
    return replace(batch, kind="best-worst", question="best and worst")


def _columns(sheet: Sheet, names: Sequence[str]) -> list[Column]:
    """Return all these columns, or none if one is missing."""
    found = [column.str.strip() for name in names if (column := sheet.get(name)) is not None]
    return found if len(found) == len(names) else []


def _sorted(parts: dict[str, list[Column]]) -> tuple[pd.DataFrame, Integers]:
    """Sort each row's candidates, so that any order of them is one item. Say where each went."""
    cells = {stem: pd.concat(part, axis=1).to_numpy(object) for stem, part in parts.items()}
    keys = [pd.factorize(each.ravel(), sort=True)[0].reshape(each.shape) for each in cells.values()]
    order = np.lexsort(keys[::-1])
    items = {
        f"{stem}_{number}": column
        for stem, each in cells.items()
        for number, column in enumerate(np.take_along_axis(each, order, axis=1).T, 1)
    }
    index = next(iter(parts.values()))[0].index
    return pd.DataFrame(items, index, dtype="str"), np.argsort(order, axis=1)


def _batch(
    sheet: Sheet, flags: Flags, items: pd.DataFrame, places: Integers, labels: Column
) -> Batch:
    size = places.shape[1]
    unit = join_cells(items.iloc[:, :size], "|")
    context = [*filter(None, [sheet.find(*_PROMPT_IDS), sheet.find("turn")])]
    if prompt := sheet.find("prompt", "question", "instruction", *_PROMPT_IDS):
        items = items.assign(prompt=sheet.cells[prompt])
    ids = sheet.cells[context]
    if len(items.columns) > size + (prompt in context):
        digests = hash_ids(join_cells(items.iloc[:, size:], "\0").tolist(), salt="texts")
        ids = ids.assign(texts=[f"{digest:016x}" for digest in digests.tolist()])
    if len(ids.columns):
        unit = join_cells(ids, ":") + ":" + unit
    shown = join_cells(pd.DataFrame(places + 1, items.index), ",")
    order = map_distinct(shown, lambda row: json.dumps([f"output_{n}" for n in row.split(",")]))
    worker = flags.column("worker", sheet.names, sheet.path) or sheet.find(*_WORKERS)
    rows = sheet.responses({}, unit=unit, order=order, worker=sheet.filled(worker))
    return replace(table_batch(sheet, rows, labels, items), platform="comparison")
