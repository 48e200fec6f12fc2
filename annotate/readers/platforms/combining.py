"""Joins the batches of several files, and leaves out the rows that do not count."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.platforms.batch import Batch, Column, joined
from annotate.readers.platforms.items import item_columns

_CONTENT = re.compile(
    r"(?:^|[\W_])(?:text|sentence|url|image|audio|video|question|premise|hypothesis|title|tweet"
    r"|review|content|word|phrase|passage|prompt|utterance|document)\d*$",
    re.IGNORECASE,
)


def combined(batches: Mapping[str, Batch], notes: list[str]) -> Batch:
    """Return one batch, whose rows also say which `file` and `row` they come from."""
    names, (first, *others) = list(batches), batches.values()
    for name, batch in batches.items():
        if batch.platform != first.platform:
            raise InputError(
                f"{names[0]} and {name} are of different kinds ({first.platform} and "
                f"{batch.platform}), so their ids do not match. Export each with --votes, "
                "and read those files together."
            )
    parts = [
        batch.rows.assign(
            row=batch.rows.index.to_numpy(np.int32),
            file=pd.Categorical.from_codes(np.full(len(batch.rows), at, np.int16), pd.Index(names)),
        )
        for at, batch in enumerate(batches.values())
    ]
    if others and not all("worker" in part for part in parts):
        parts = [part.drop(columns="worker", errors="ignore") for part in parts]
    every = list(batches.values())
    batch = replace(
        first,
        rows=_stacked(parts),
        cells=_stacked([each.cells for each in every]),
        answers=list(dict.fromkeys(name for each in every for name in each.answers)),
        inputs=list(dict.fromkeys(name for each in every for name in each.inputs)),
        local_ids=any(each.local_ids for each in every),
        workers_known=all(each.workers_known for each in every),
        simulated=any(each.simulated for each in every),
    )
    if others and (batch.local_ids or batch.platform == "table"):
        batch = _with_items_aligned(batch, every, notes)
    if "response" in batch.rows:
        batch = _without_copies(batch, notes)
        if others and batch.local_ids and "worker" in batch.rows:
            batch = _with_workers_apart(batch, notes)
    return batch


def without_left_out(batch: Batch, notes: list[str]) -> Batch:
    if "reason" not in batch.rows:
        return batch
    out = batch.rows["reason"] != ""
    for reason, rows in batch.rows[out].groupby("reason"):
        notes.append(f"Left out as {reason}: {which_rows(rows)}.")
    return _only(batch, ~out)


def which_rows(rows: pd.DataFrame) -> str:
    """Count the rows and name the first few, with their file where there are several."""
    if len(rows) < 100_000:  # a row with several answers is there once for each
        rows = rows[["file", "row"]].drop_duplicates()
    file = rows["file"].iloc[0]
    shown = rows["row"][rows["file"] == file].iloc[:5].tolist()
    where = f"{file}: " if len(rows["file"].cat.categories) > 1 else ""
    more = ", …" if len(rows) > len(shown) else ""
    numbers = f"{'row' if len(shown) == 1 else 'rows'} {', '.join(map(str, shown))}"
    return f"{counted(len(rows), 'row')} ({where}{numbers}{more})"


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) == 1:
        return frames[0].reset_index(drop=True)
    coded = [
        name
        for name in frames[0].columns
        if all(name in frame for frame in frames)
        and any(frame[name].dtype == "category" for frame in frames)
    ]
    whole = pd.concat([frame.drop(columns=coded) for frame in frames], ignore_index=True)
    for name in whole.select_dtypes(exclude="number").columns:
        whole[name] = whole[name].astype("str").fillna("")
    for name in coded:
        whole[name] = union_categoricals([frame[name].astype("category") for frame in frames])
    return whole


def _only(batch: Batch, kept: Column) -> Batch:
    return replace(batch, rows=batch.rows[kept], cells=batch.cells[kept])


def _in_file(rows: pd.DataFrame, name: str) -> Column:
    ids = rows[name].astype("str")
    return (rows["file"].astype("str") + ":" + ids).where(ids != "", "")


def _content(batch: Batch, parts: Sequence[Batch]) -> "Column | None":
    """Return what each file says each of its units is about, at the unit's first row."""
    names = [name for name in batch.cells.columns if all(name in part.cells for part in parts)]
    if not batch.local_ids:
        # Ids that the user chose yield only to the text itself, not to a rater's remarks.
        names = [name for name in names if _CONTENT.search(name)]
    for part in parts if names else ():
        own = item_columns(part)
        names = [name for name in names if name in own]
    if not names:
        return None
    firsts = batch.rows[["file", "unit"]].drop_duplicates()
    cells = batch.cells.loc[firsts.index, names].astype("str")
    if not batch.mixed and batch.platform != "table":
        return joined(cells, "\0")
    # Only a column that tells items apart is evidence: not a batch's name, nor one rater's labels.
    variety = cells.groupby(firsts["file"]).nunique().sum() / len(cells)
    length = {name: cells[name].str.len().mean() for name in names if variety[name] > 0.5}
    texts = [name for name in length if _CONTENT.search(name)]
    texts = texts or sorted(length, key=lambda name: (variety[name], length[name]))[-1:]
    return joined(cells[texts], "\0") if texts else None


def _with_items_aligned(batch: Batch, parts: Sequence[Batch], notes: list[str]) -> Batch:
    """Let the items' content decide, where ids may hold only within a file."""
    rows = batch.rows
    content = _content(batch, parts)
    if content is None:
        if batch.local_ids and "response" not in rows:
            notes.append("The items have no ids or text to match, so each file's are its own.")
            return replace(batch, rows=rows.assign(unit=_in_file(rows, "unit")))
        notes.append("Items with the same id in different files count as one item.")
        return batch

    firsts = rows.loc[content.index, ["file", "unit"]]
    variety = content.groupby(firsts["unit"]).agg(["size", "nunique"])
    reused = variety[variety["size"] > 1]["nunique"] > 1
    clash = reused.any() if batch.local_ids else 2 * reused.sum() > len(reused)
    ids = _in_file(firsts, "unit") if clash else firsts["unit"].astype("str")
    if clash:
        notes.append(
            "The files give the same ids to different items, so each id now starts with the name "
            "of its file."
        )
    elif reused.any():
        notes.append(
            f"The files differ in the text of {counted(int(reused.sum()), 'item')}, such as "
            f"{reused.idxmax()!r}. The id decided, and the first text was kept."
        )
    if batch.local_ids or clash:
        # The second copy of a text within one file matches the second copy in another.
        copy = content.groupby([firsts["file"], content]).cumcount()
        matched = ids.groupby([content, copy]).transform("first")
        if moved := int((matched != ids).sum()):
            notes.append(f"Matched across files by their content: {counted(moved, 'item')}.")
        unit = rows[["file", "unit"]].merge(firsts.assign(new=matched), how="left")["new"]
        return replace(batch, rows=rows.assign(unit=unit))
    return batch


def _without_copies(batch: Batch, notes: list[str]) -> Batch:
    """Of an assignment that was downloaded twice, keep the copy with the later verdict."""
    rows = batch.rows
    ranked = rows[rows["response"] != ""]
    if "settled" in rows:
        ranked = ranked.sort_values("settled", ascending=False, kind="stable")
    key = [name for name in ("response", "unit", "worker") if name in rows]
    # Within one file, a table that someone reshaped has many rows for one assignment.
    copy = ranked.groupby(["file", *key]).cumcount()
    copies = ranked.index[ranked[key].assign(copy=copy).duplicated()]
    if copies.empty:
        return batch
    notes.append(
        f"Left out as copies from an overlapping download: {which_rows(rows.loc[sorted(copies)])}. "
        "Where the copies differ in status, the later verdict counts."
    )
    return _only(batch, pd.Series(~rows.index.isin(copies), rows.index))


def _with_workers_apart(batch: Batch, notes: list[str]) -> Batch:
    """Separate installations each number their raters from 1."""
    rows = batch.rows[batch.rows["worker"].str.isdigit()]
    files = rows.groupby(["unit", "worker"])["file"].nunique()
    if not (files > 1).any():
        return batch
    notes.append(
        "The same rater number answers the same items in different files, as happens with "
        "separate installations, so each file's raters count as different people."
    )
    return replace(batch, rows=batch.rows.assign(worker=_in_file(batch.rows, "worker")))
