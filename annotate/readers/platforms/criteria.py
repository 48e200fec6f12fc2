"""Tells a long table that holds several questions from one in which workers voted twice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Column, Sheet
from annotate.readers.platforms.flags import listed, typed
from annotate.readers.platforms.items import ABOUT_THE_VOTE

_MOST_QUESTIONS = 20
_SAMPLE_ROWS = 500_000


def frequent_repeats(batch: Batch) -> pd.DataFrame | None:
    """Return each vote's `unit` and `worker` as codes, if over a tenth repeat an earlier pair."""
    rows = batch.rows
    if "worker" not in rows:
        return None
    # Whole items are sampled, so that their repeats are kept wherever they are in the file.
    units = _codes(rows["unit"])
    at = np.flatnonzero(units % (len(rows) // _SAMPLE_ROWS + 1) == 0)
    rows, labels = rows.iloc[at], batch.cells["label"].iloc[at]
    counts = (rows["unit"] != "") & (rows["worker"] != "") & (labels != "")
    if "reason" in rows:
        counts &= rows["reason"] == ""
    pairs = pd.DataFrame({"unit": units[at], "worker": _codes(rows["worker"])}, rows.index)[counts]
    return pairs if pairs.duplicated().sum() > max(1, len(pairs) / 10) else None


def refuse_several_questions(sheet: Sheet, batch: Batch, item: Sequence[str]) -> None:
    names = [n for n in batch.inputs if n in sheet.cells and not ABOUT_THE_VOTE.search(n)]
    if not names or (pairs := frequent_repeats(batch)) is None:
        return
    repeats = pairs.duplicated().sum()
    for name in names:
        codes, values = pd.factorize(sheet.cells[name].loc[pairs.index])
        few = len(values) <= min(_MOST_QUESTIONS, len(pairs) / 2)
        if few and pairs.assign(value=codes).duplicated().sum() <= repeats / 10:
            raise InputError(
                f"{sheet.path}: workers have several votes on one item, told apart by {name!r} "
                f"({listed(map(str, values))}). If those are different questions, save the rows "
                "of each as a file of its own. To pool them, with an item for each, add "
                f"{typed('item', ','.join([*item, name]))}."
            )


def _codes(column: Column) -> NDArray[Any]:
    if column.dtype == "category":
        return column.cat.codes.to_numpy().astype(np.int32, copy=False)
    return pd.factorize(column)[0]
