"""Reads one question's votes from the result files of any crowd platform."""

import logging
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from annotate.errors import InputError
from annotate.files import potato_files
from annotate.messages import counted, printable
from annotate.readers.platforms.batch import Batch
from annotate.readers.platforms.combine import combine_batches, drop_left_out
from annotate.readers.platforms.doubts import note_constant_labels, note_nested_labels
from annotate.readers.platforms.extract import extract_votes, item_table, note_repeated_inputs
from annotate.readers.platforms.files import (
    distinct_files,
    files_as_workers,
    refuse_raters_as_files,
)
from annotate.readers.platforms.flags import Flags, flag_text
from annotate.readers.platforms.hints import UnknownLayoutError
from annotate.readers.platforms.layouts.comparisons import with_repeats_apart
from annotate.readers.platforms.layouts.toloka import UNPAID
from annotate.readers.platforms.questions import choose_question
from annotate.readers.platforms.recognise import read_batch
from annotate.readers.platforms.tools.label_studio import settle_starred
from annotate.readers.platforms.tools.nested_question import with_one_question
from annotate.readers.platforms.tools.stated import with_stated_kind
from annotate.tables.frames import AnyTable, table_paths
from annotate.tables.grid import quoted


@dataclass(frozen=True)
class Archive:
    name: str
    votes: pd.DataFrame
    """item, worker and label as categories of text, and `seconds` per vote where known."""
    items: pd.DataFrame | None
    """The items' own columns as text, by item id. It has no columns if the files hold none."""
    assignments: pd.DataFrame | None
    """worker, reward (US cents), seconds: those not rejected, where the files give rewards."""
    question: str
    notes: list[str]
    """What was read, and what was left out and why."""
    workers_known: bool
    simulated: bool
    places: pd.DataFrame | None = None
    """Each vote's `file` and `row`, where its answer is yet to be checked."""
    kind: str | None = None
    """The kind of question, where the files' shape tells it."""


def read_votes(
    paths: "AnyTable | Sequence[AnyTable]",
    *,
    item: str | None = None,
    worker: str | None = None,
    label: str | None = None,
    raters: Sequence[str] | None = None,
    missing: Sequence[str] | None = None,
    starred: bool | None = None,
) -> pd.DataFrame:
    """Return one row per vote, with the text columns item, worker and label.

    The platform is recognised from the content. Where that does not settle the columns, `item`,
    `worker` and `label` name them, or `raters` names one column per rater; each takes a name or
    a glob. Answers listed in `missing`, such as "NA", are no vote. `starred` says whether Label
    Studio's ground-truth annotations are votes.

    What was read and left out is logged to "annotate" and kept in `.attrs["notes"]`.

    >>> annotate.read_votes("votes.csv").iloc[0].tolist()
    ['a', 'Ana', 'cat']
    """
    flags = Flags(item, worker, label, raters, missing, starred=starred)
    archive = read_archive(table_paths(paths, "paths"), flags, with_items=False)
    for note in archive.notes:
        logging.getLogger("annotate").warning("%s", note)
    votes = archive.votes[["item", "worker", "label"]].apply(_as_text)
    votes.attrs["notes"] = archive.notes
    return votes


def _as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    # `astype` would make a Python string for every row.
    texts = column.cat.categories.astype("str").take(column.cat.codes.to_numpy())
    return pd.Series(texts, column.index)


def read_archive(paths: Sequence[Path], flags: Flags, *, with_items: bool = True) -> Archive:
    """Read the votes as `read_votes` does, with all else that the files say about them."""
    try:
        return _read_archive(paths, flags, with_items)
    except UnknownLayoutError as error:
        raise error.with_hints(lambda guess: _read_archive(paths, guess, False).votes) from None


def _read_archive(paths: Sequence[Path], flags: Flags, with_items: bool) -> Archive:
    batch = _read_files(paths, flags, with_items)
    if batch.kind:
        batch, flags, with_items = with_repeats_apart(batch), copy(flags), True
        flags.verbatim = True
    notes, assignments = batch.notes, _assignments(batch.rows)
    batch = drop_left_out(settle_starred(batch, flags.starred))
    if batch.rows.empty:
        raise InputError(" ".join([f"{batch.place} has no rows of votes.", *notes]))

    batch, flags = (with_one_question if batch.nested else with_stated_kind)(batch, flags)
    with_items = with_items or flags.verbatim
    question = choose_question(batch, flags.label)
    votes = extract_votes(batch, question, flags)
    if votes.empty:
        raise InputError(" ".join([f"{batch.place} has no votes in {question.name!r}.", *notes]))
    note_constant_labels(votes, question.name, notes)
    if not flags.verbatim:
        note_nested_labels(votes, question.name, notes)
    if len(question.slots) > 1:
        notes.append(
            f"Each of {quoted(question.fields, 3)} is about a different item. If they are "
            f"different questions, name one, as in {flag_text('label', question.fields[0])}."
        )
    items = item_table(batch, question, votes) if with_items or not batch.question else None
    if items is not None and not batch.question and not flags.item:
        note_repeated_inputs(batch, question, items)
    files = batch.rows["file"]
    if len(files.cat.categories) > 1:
        silent = files.cat.categories.difference(files.iloc[votes["at"]].unique().astype("str"))
        if len(silent):
            notes.append(f"No vote on this question came from {quoted(silent)}.")

    known = batch.workers_known and "worker" in batch.rows
    extras = ["seconds"] if "seconds" in votes and votes["seconds"].notna().any() else []
    extras += ["order"] if "order" in votes and flags.verbatim else []
    notes.insert(0, _summary(votes, question.name, batch, known))
    places = batch.rows[["file", "row"]].iloc[votes["at"]] if flags.verbatim else None
    votes, notes = votes[["item", "worker", "label", *extras]], list(map(printable, notes))
    name = paths[0].name + (f" and {counted(len(paths) - 1, 'more file')}" if paths[1:] else "")
    items = items if with_items else None
    return Archive(
        name,
        votes,
        items,
        assignments,
        question.name,
        notes,
        known,
        batch.simulated,
        places,
        batch.kind or flags.kind,
    )


def _read_files(paths: Sequence[Path], flags: Flags, with_items: bool) -> Batch:
    if not paths:
        raise InputError("No result file was given. Name at least one.")
    refuse_raters_as_files(paths, flags.raters)
    notes: list[str] = []
    paths = [file for path in paths for file in potato_files(path) or [path]]
    files, batches = distinct_files(paths, notes), {}
    alone, distinct = len(files) == 1, len({path.name for path in files}) == len(files)
    for path in files:
        name = path.name if distinct else path.as_posix()
        batches[name] = read_batch(path, flags, with_inputs=with_items or not alone, alone=alone)
        notes += [note if alone else f"{name}: {note}" for note in batches[name].notes]
    batch = combine_batches(files_as_workers(batches, notes), notes)
    if {"seconds", "response", "worker"} <= set((rows := batch.rows).columns):
        # Where an assignment spans several rows, each gets a share of its time.
        size = rows.groupby(["worker", "response"])["seconds"].transform("size")
        rows["seconds"] /= size.where(rows["response"] != "", 1)
    return replace(batch, place=str(paths[0]) + ("" if alone else f" and {len(files) - 1} more"))


def _assignments(rows: pd.DataFrame) -> pd.DataFrame | None:
    if "reward" not in rows or "worker" not in rows:
        return None
    # Control tasks are paid work too.
    rows = rows[~rows["reason"].isin(UNPAID) & (rows["worker"] != "")]
    if rows.empty or rows["reward"].isna().any():
        return None
    own = pd.Series(rows.index, rows.index).astype("str")
    response = rows["response"].where(rows["response"] != "", own) if "response" in rows else own
    groups = rows.reindex(columns=["reward", "seconds"]).groupby(
        [rows["worker"].str.strip(), response.rename("response")], sort=False
    )
    paid = groups["reward"].first().astype(int).to_frame()
    paid["seconds"] = groups["seconds"].sum(min_count=1)
    return paid.reset_index()[["worker", "reward", "seconds"]]


def _summary(votes: pd.DataFrame, question: str, batch: Batch, workers_known: bool) -> str:
    workers = counted(len(votes["worker"].cat.categories), "worker")
    files = counted(len(batch.rows["file"].cat.categories), f"{batch.platform} file")
    return (
        f"Read the question {question!r} from {files}: {counted(len(votes), 'vote')} on "
        f"{counted(len(votes['item'].cat.categories), 'item')} by "
        f"{workers if workers_known else 'unknown workers'}."
    )
