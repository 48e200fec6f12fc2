"""Joins the batches of several files, and leaves out the rows that do not count."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.platforms.batch import Batch, Column, join_cells
from annotate.readers.platforms.items import item_columns
from annotate.readers.platforms.uploads import without_upload_prefixes

_CONTENT = re.compile(
    r"(?:^|[\W_])(?:text|sentence|url|image|audio|video|question|premise|hypothesis|title|tweet"
    r"|review|content|word|phrase|passage|prompt|utterance|document)\d*$",
    re.IGNORECASE,
)


def combine_batches(batches: Mapping[str, Batch], notes: list[str]) -> Batch:
    """Return one batch, whose rows also say which `file` and `row` they come from."""
    names, parts = list(batches), list(batches.values())
    first, several = parts[0], len(parts) > 1
    for name, batch in batches.items():
        if batch.kind and first.kind and batch.kind != first.kind:
            raise InputError(
                f"{names[0]} holds {first.kind} answers, and {name} {batch.kind} ones. "
                "Read each by itself."
            )
        if batch.platform != first.platform:
            raise InputError(
                f"{names[0]} and {name} are of different kinds ({first.platform} and "
                f"{batch.platform}), so their ids do not match. Export each with --votes, "
                "and read those files together."
            )
    rows = [
        part.rows.assign(
            row=part.rows.index.to_numpy(np.int32),
            file=pd.Categorical.from_codes(np.full(len(part.rows), at, np.int16), pd.Index(names)),
        )
        for at, part in enumerate(parts)
    ]
    if not all("worker" in each for each in rows):
        rows = [each.drop(columns="worker", errors="ignore") for each in rows]
    batch = replace(
        first,
        rows=_stack(rows),
        cells=_stack([part.cells for part in parts]),
        answers=list(dict.fromkeys(name for part in parts for name in part.answers)),
        inputs=list(dict.fromkeys(name for part in parts for name in part.inputs)),
        local_ids=any(part.local_ids for part in parts),
        workers_known=all(part.workers_known for part in parts),
        simulated=any(part.simulated for part in parts),
        notes=notes,
    )
    if several and (batch.local_ids or batch.platform == "table"):
        batch.rows["unit"] = _aligned_units(batch, parts)
    if "response" in batch.rows:
        batch = _drop_copies(batch)
        if several and batch.local_ids and "worker" in batch.rows:
            batch.rows["worker"] = _separated_workers(batch)
    return batch


def drop_left_out(batch: Batch) -> Batch:
    if "reason" not in batch.rows:
        return batch
    out = batch.rows["reason"] != ""
    for reason, rows in batch.rows[out].groupby("reason"):
        batch.notes.append(f"Left out as {reason}: {describe_rows(rows)}.")
    return _only(batch, ~out)


def describe_rows(rows: pd.DataFrame) -> str:
    """Count the rows and name the first few, with their file where there are several."""
    if len(rows) < 100_000:  # a row with several answers is there once for each
        rows = rows[["file", "row"]].drop_duplicates()
    file = rows["file"].iloc[0]
    shown = rows["row"][rows["file"] == file].iloc[:5].tolist()
    where = f"{file}: " if len(rows["file"].cat.categories) > 1 else ""
    more = ", …" if len(rows) > len(shown) else ""
    numbers = f"{'row' if len(shown) == 1 else 'rows'} {', '.join(map(str, shown))}"
    return f"{counted(len(rows), 'row')} ({where}{numbers}{more})"


def _stack(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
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
    if batch.platform == "Label Studio":
        cells = without_upload_prefixes(cells, firsts["file"], batch.notes)
    if not batch.mixed and batch.platform != "table":
        return join_cells(cells, "\0")
    # Only a column that tells items apart is evidence: not a batch's name, nor one rater's labels.
    variety = cells.groupby(firsts["file"]).nunique().sum() / len(cells)
    length = {name: cells[name].str.len().mean() for name in names if variety[name] > 0.5}
    texts = [name for name in length if _CONTENT.search(name)]
    texts = texts or sorted(length, key=lambda name: (variety[name], length[name]))[-1:]
    return join_cells(cells[texts], "\0") if texts else None


def _aligned_units(batch: Batch, parts: Sequence[Batch]) -> Column:
    """Let the items' content decide, where ids may hold only within a file."""
    rows, notes = batch.rows, batch.notes
    if (content := _content(batch, parts)) is None:
        if batch.local_ids and "response" not in rows:
            notes.append("The items have no ids or text to match, so each file's are its own.")
            return _in_file(rows, "unit")
        notes.append("Items with the same id in different files count as one item.")
        return rows["unit"]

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
        return rows[["file", "unit"]].merge(firsts.assign(new=matched), how="left")["new"]
    return rows["unit"]


def _drop_copies(batch: Batch) -> Batch:
    """Drop copies of an assignment that was downloaded twice, keeping the later verdict."""
    rows = batch.rows
    ranked = rows[rows["response"] != ""]
    if "settled" in rows:
        ranked = ranked.sort_values("settled", ascending=False, kind="stable")
    key = [name for name in ("response", "unit", "worker") if name in rows]
    # Within one file, a table that someone reshaped has many rows for one assignment.
    copy = ranked.groupby(["file", *key]).cumcount()
    is_copy = ranked[key].assign(copy=copy).duplicated().reindex(rows.index, fill_value=False)
    if not is_copy.any():
        return batch
    batch.notes.append(
        f"Left out as copies from an overlapping download: {describe_rows(rows[is_copy])}. "
        "Where the copies differ in status, the later verdict counts."
    )
    return _only(batch, ~is_copy)


def _separated_workers(batch: Batch) -> Column:
    """Keep apart the raters of separate installations, each of which numbers them from 1."""
    rows = batch.rows[batch.rows["worker"].str.isdigit()]
    if not (rows.groupby(["unit", "worker"])["file"].nunique() > 1).any():
        return batch.rows["worker"]
    batch.notes.append(
        "The same rater number answers the same items in different files, as happens with "
        "separate installations, so each file's raters count as different people."
    )
    return _in_file(batch.rows, "worker")
