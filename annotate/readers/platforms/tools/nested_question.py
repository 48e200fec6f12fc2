"""Settles which of a nested export's questions to read, and of which kind it is."""

import json
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.platforms.batch import Batch, Column
from annotate.readers.platforms.combine import describe_rows
from annotate.readers.platforms.flags import Flags, flag_text, matching
from annotate.readers.platforms.labels import is_free_text, is_number
from annotate.readers.platforms.tools.nested import LIST, UNREAD, Answer
from annotate.tables.grid import as_text, quoted

# What else an answer of each kind may be read as.
_ALSO = {
    "choice": ("several", "number", "text", "pairwise"),
    "several": ("choice",),
    "number": ("choice", "text"),
    "text": ("choice", "number"),
}


@dataclass(frozen=True)
class _Question:
    name: str
    answers: list[Answer | None]
    """One for each of the batch's rows."""

    @cached_property
    def given(self) -> list[Answer]:
        return [a for a in self.answers if a and a.shape != UNREAD and a.value != ""]

    @cached_property
    def shapes(self) -> set[str]:
        return {answer.shape for answer in self.given if answer.value != []}

    @cached_property
    def kind(self) -> str | None:
        """None if no answer says anything, or they do not fit together."""
        shapes, values = self.shapes, [answer.value for answer in self.given]
        if shapes & {LIST, "several"} and shapes <= {LIST, "several", "choice"}:
            lists = [value if isinstance(value, list) else [value] for value in values]
            if max(map(len, lists)) == 1:
                return "several" if "several" in shapes and not all(lists) else "choice"
            same_options = len({frozenset(each) for each in lists if each}) == 1
            reordered = len({tuple(each) for each in lists if each}) > 1
            return "ranking" if shapes == {LIST} and same_options and reordered else "several"
        if shapes and shapes <= {"choice", "text", "number"}:
            if shapes != {"choice"}:
                return "number" if all(map(is_number, values)) else "text"
            return "text" if is_free_text(Counter(values)) else "choice"
        return next(iter(shapes)) if len(shapes) == 1 else None

    @property
    def unread(self) -> str:
        return " and ".join(sorted({a.value for a in self.answers if a and a.shape == UNREAD}))

    def fits(self, kind: str) -> bool:
        if kind == "number" and self.kind in _ALSO:
            return any(is_number(_cell(answer, kind)) for answer in self.given)
        if LIST in self.shapes and kind in ("several", "ranking"):
            return kind == "several" or self.kind != "choice"
        return kind == self.kind or kind in _ALSO.get(self.kind or "", ())

    def is_constant(self, units: Column) -> bool:
        """Tell whether there is one answer in all, or workers met and never differed."""
        cells = [as_text(a.value) if a and a.value != "" else None for a in self.answers]
        counts = pd.Series(cells, units.index).groupby(units).agg(["count", "nunique"])
        never_differ = counts["count"].max() > 1 and counts["nunique"].max() == 1
        return len(set(cells) - {None}) == 1 or bool(never_differ)


def with_one_question(batch: Batch, flags: Flags) -> tuple[Batch, Flags]:
    """Return the batch with one question's answers as its labels, and the flags of its kind."""
    questions = [
        _Question(
            name.removeprefix("Answer."),
            [Answer(*json.loads(cell)) if cell else None for cell in batch.cells[name]],
        )
        for name in batch.answers
    ]
    question = _choose(batch, questions, flags)
    if not question.kind:
        problem = question.unread or ("answers of several shapes" if question.shapes else "nothing")
        raise InputError(
            f"{batch.place}: {question.name!r} holds {problem}, so it cannot be read as votes. "
            "Name another question, or save a table with the columns item, worker and label."
        )
    if not question.fits(kind := flags.kind or question.kind):
        raise InputError(
            f"{batch.place}: {question.name!r} holds answers of the kind {question.kind}. "
            "Leave out --kind."
        )
    if not flags.kind and kind != "choice":
        batch.notes.append(f"The answers were read as --kind {kind}.")
    if others := [each.name for each in questions if each.kind and each is not question]:
        batch.notes.append(f"Not read: {quoted(others, 12)}. --question names another question.")
    if question.unread:
        unread = [bool(answer and answer.shape == UNREAD) for answer in question.answers]
        batch.notes.append(
            f"Taken as blank, since {question.unread} cannot be read: "
            f"{describe_rows(batch.rows[unread])}."
        )
    cells = batch.cells.filter(regex=r"^Input\.")
    cells = cells.drop(columns=f"Input.{question.name}", errors="ignore")
    if kind == "spans" and batch.platform == "Argilla":
        cells = _with_marked_text(cells, question, batch.notes)
    labels = pd.array([_cell(answer, kind) for answer in question.answers], dtype="str")
    settled = replace(
        batch,
        rows=_with_workers(batch.rows, batch.notes),
        cells=cells.assign(label=labels),
        answers=["label"],
        inputs=list(cells.columns),
        mixed=True,
        question=question.name,
    )
    flags = copy(flags)
    flags.kind, flags.verbatim = kind, kind != "choice"
    return settled, flags


def _choose(batch: Batch, questions: list[_Question], flags: Flags) -> _Question:
    fitting = readable = [each for each in questions if each.kind]
    if flags.label:
        names = matching(flags.label, [each.name for each in questions])
        fitting = [each for each in questions if each.name in names]
    else:
        preferences: list[Callable[[_Question], bool]] = [
            lambda each: not flags.kind or each.fits(flags.kind),
            lambda each: flags.kind in (None, each.kind),
            lambda each: 2 * len(each.given) >= len(each.answers),
            lambda each: each.kind != "text" or each.name == "transcript",
        ]
        for is_preferred in preferences:
            fitting = [*filter(is_preferred, fitting)] or fitting
        varied = [each for each in fitting if not each.is_constant(batch.rows["unit"])]
        fitting = varied or fitting or [each for each in questions if each.unread][:1]
    if len(fitting) == 1:
        return fitting[0]
    if not readable:
        raise InputError(f"{batch.place} has no answers. Export it once items are labelled.")
    problem = (
        f"{counted(len(fitting), 'question')} fit"
        if fitting
        else f"no question is named {flags.label!r}"
    )
    lines = (f"\n  {flag_text('question', q.name)}    ({q.kind})" for q in fitting or readable)
    raise InputError(f"{batch.place}: {problem}. Add one of:{''.join(lines)}")


def _cell(answer: Answer | None, kind: str) -> str:
    if not answer or answer.shape == UNREAD or answer.value == "":
        return ""
    if not isinstance(answer.value, list):
        return as_text([answer.value] if kind == "several" else answer.value)
    if kind in ("several", "spans", "boxes") or (kind == "ranking" and answer.value):
        return as_text(answer.value)
    return "|".join(sorted(answer.value))


def _with_marked_text(cells: pd.DataFrame, question: _Question, notes: list[str]) -> pd.DataFrame:
    """Name `text` the input whose words the spans fit best, which Argilla does not say."""

    def fit(name: str) -> tuple[int, bool]:
        edges = sum(
            0 <= start < end <= len(text)
            and text[start:end] == text[start:end].strip()
            and not text[start - 1 : start].isalnum()
            and not text[end : end + 1].isalnum()
            for text, answer in zip(cells[name], question.answers, strict=True)
            if answer and answer.shape == "spans"
            for start, end, _ in answer.value
        )
        return edges, name == "Input.text"

    best = max(cells.columns, key=fit, default="Input.text")
    if best == "Input.text":
        return cells
    notes.append(f"The spans were taken to mark {best.removeprefix('Input.')!r}, now named 'text'.")
    return cells.rename(columns={"Input.text": "Input.input_text", best: "Input.text"})


def _with_workers(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Name nameless workers after their file or its folder, if each file can be one person's."""
    nameless = rows[rows["worker"] == ""]
    if nameless.empty:
        return rows
    is_merged = (
        nameless.duplicated(["file", "unit"]).groupby(nameless["file"].astype("str")).mean() > 0.1
    )
    if is_merged.any() and not is_merged.all():
        raise InputError(
            f"{is_merged.idxmax()} holds several people's answers and names nobody, so it may "
            f"repeat those of {is_merged.idxmin()}. Read it alone, or leave it out."
        )
    if is_merged.any():
        return rows.drop(columns="worker")
    files = [Path(name) for name in nameless["file"].unique()]
    ways = ([f.stem for f in files], [f.parent.name for f in files], [f.as_posix() for f in files])
    names = next(way for way in ways if all(way) and len(set(way)) == len(way))
    notes.append(f"Where no worker is named, each file is one worker: {quoted(names)}.")
    by_file = (
        rows["file"].astype("str").map(dict(zip(nameless["file"].unique(), names, strict=True)))
    )
    return rows.assign(worker=rows["worker"].mask(rows["worker"] == "", by_file))
