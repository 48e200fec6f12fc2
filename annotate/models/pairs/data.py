"""Reads tables of sentence pairs, and decides whether their target is a number or a class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotate.errors import InputError
from annotate.messages import counted, named
from annotate.models.pairs.splits import Floats
from annotate.questions.tables import is_number
from annotate.tables.grid import plain
from annotate.tables.read import Table, read_table

MIN_TRAINING_PAIRS = 20
MIN_TEST_PAIRS = 5
MAX_CLASSES = 50
MAX_CHARACTERS = 5_000  # Every word of one sentence is compared with every word of the other.
MAX_NUMBER = 1e15

KINDS = ("regression", "classification")

_STEMS = ("sentence", "sent", "text", "question", "phrase", "s", "p", "")
_USUAL = [
    ("premise", "hypothesis"),
    *((f"{stem}_{a}", f"{stem}_{b}") for stem in _STEMS for a, b in ("ab", "12")),
    ("text", "hypothesis"),
    ("first", "second"),
]
_NO_NUMBER = {"na", "n/a", "#n/a", "nan", "null", "none", "-"}
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+,(\d{1,2}|\d{4,})|0,\d+)")  # 1,234 alone proves nothing.


class _Row(NamedTuple):
    path: Path
    number: int
    texts: tuple[str, str]
    label: str
    simulated: bool

    @property
    def place(self) -> str:
        return f"{self.path}, row {self.number}"


@dataclass(frozen=True)
class LabelledPairs:
    """The training pairs, and then the test pairs, if any."""

    target: str
    texts: list[tuple[str, str]]
    labels: Floats
    """Numbers, or places in `classes`; -1 for a test label that no training pair has."""
    classes: tuple[str, ...]
    """Empty for a regression."""
    training: int
    simulated: bool
    notes: tuple[str, ...]


def read_labelled(
    train: Sequence[Path],
    target: str,
    test: Path | None = None,
    *,
    columns: Sequence[str] | None = None,
    kind: str | None = None,
) -> LabelledPairs:
    if kind not in (None, *KINDS):
        raise InputError(f"There is no kind {kind!r}. Use {' or '.join(KINDS)}.")
    if columns is not None and len(columns) != 2:
        raise InputError("Name two sentence columns, as in --columns premise,hypothesis.")
    if not train:
        raise InputError("Name at least one file of training pairs.")
    notes: list[str] = []
    known = [row for path in train for row in _read(path, target, columns, notes)]
    held = _read(test, target, columns, notes) if test else []
    # The training labels alone decide the kind.
    numeric = kind == "regression" if kind else _looks_numeric(known)
    files = ", ".join(map(str, train))
    known = _drop_blanks(known, files, numeric, MIN_TRAINING_PAIRS, notes)
    held = _drop_blanks(held, str(test), numeric, MIN_TEST_PAIRS, notes) if test else []
    rows, classes = known + held, () if numeric else _classes(known, held, files, target, notes)
    codes = {name: code for code, name in enumerate(classes)}
    commas = {row.path for row in rows if _DECIMAL_COMMA.fullmatch(row.label)}
    labels = np.array(
        [_number(row, row.path in commas) if numeric else codes.get(row.label, -1) for row in rows],
        dtype=float,
    )

    values = np.unique(labels[: len(known)])
    if len(values) == 1:
        raise _constant_target_error(files, target, known[0])
    if numeric and held and np.ptp(labels[len(known) :]) == 0:
        raise _constant_target_error(str(test), target, held[0])
    if numeric and not kind and len(values) <= 10 and (values == values.round()).all():
        notes.append(
            f"{target} was taken as a scale. If its {len(values)} values are the codes of "
            "classes, pass --kind classification."
        )
    texts, simulated = [row.texts for row in rows], any(row.simulated for row in rows)
    return LabelledPairs(target, texts, labels, classes, len(known), simulated, tuple(notes))


def _read(path: Path, target: str, columns: Sequence[str] | None, notes: list[str]) -> list[_Row]:
    table = read_table(path, expect=[target, *(columns or ())])
    notes += [f"{path}: {note}" for note in table.notes]
    names = columns or _sentence_columns(table)
    first, second = (table.column(name, fix="Check --columns.") for name in names)
    label = table.column(target, fix="Name one with --target.")
    if len({first, second, label}) < 3:
        raise InputError(
            f"{path}: the sentences ({first}, {second}) and the target ({label}) must be three "
            "different columns. Check --target and --columns."
        )
    rows = []
    for number, cells in table.records():
        texts = cells[first].strip(), cells[second].strip()
        if max(map(len, texts)) > MAX_CHARACTERS:
            raise InputError(
                f"{path}, row {number}: a sentence passes the limit of {MAX_CHARACTERS:,} "
                "characters. Shorten it, or look for a quotation mark that is never closed."
            )
        simulated = cells.get("simulated", "").casefold() == "true"
        rows.append(_Row(path, number, texts, plain(cells[label]), simulated))
    return rows


def _sentence_columns(table: Table) -> tuple[str, str]:
    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    names = {bare(column): column for column in reversed(table.columns)}
    for first, second in _USUAL:
        if bare(first) in names and bare(second) in names:
            return names[bare(first)], names[bare(second)]
    raise InputError(
        f"{table.path}: cannot tell which columns hold the sentences. Name two with "
        f"--columns A,B, from: {named(table.columns, 20)}."
    )


def _looks_numeric(rows: list[_Row]) -> bool:
    """Return whether most labels are numbers, so that a typing slip makes no classes."""
    given = [row.label for row in rows if row.label and row.label.casefold() not in _NO_NUMBER]
    return 2 * sum(is_number(label.replace(",", ".")) for label in given) > len(given)


def _number(row: _Row, decimal_comma: bool) -> float:
    written = row.label.replace(",", ".") if decimal_comma else row.label
    if not is_number(written) or abs(float(written)) > MAX_NUMBER:
        raise InputError(
            f"{row.place}: the target {row.label[:40]!r} is not a plain number, such as 3.5, up "
            f"to {MAX_NUMBER:g}. Correct it, or pass --kind classification."
        )
    return float(written)


def _drop_blanks(
    rows: list[_Row], files: str, numeric: bool, least: int, notes: list[str]
) -> list[_Row]:
    kept: list[_Row] = []
    blank: list[_Row] = []
    for row in rows:
        labelled = row.label and not (numeric and row.label.casefold() in _NO_NUMBER)
        (kept if labelled and all(row.texts) else blank).append(row)
    left_out = ""
    if blank:
        left_out = (
            f"Left out, with a blank sentence or target: {counted(len(blank), 'pair')} "
            f"(first: {blank[0].place})."
        )
        notes.append(left_out)
    if len(kept) < least:
        raise InputError(
            f"{files}: {counted(len(kept), 'labelled pair')}, and the probe needs at least "
            f"{least}. Label more pairs. {left_out}".rstrip()
        )
    return kept


def _classes(
    known: list[_Row], held: list[_Row], files: str, target: str, notes: list[str]
) -> tuple[str, ...]:
    classes = tuple(sorted({row.label for row in known}))
    if len(classes) == 1:
        raise _constant_target_error(files, target, known[0])
    if len(classes) > (most := min(MAX_CLASSES, len(known) // 2)):
        raise InputError(
            f"{files}: {target} has {len(classes):,} different values, and {len(known):,} pairs "
            f"allow at most {most} classes. Check --target, or merge classes."
        )
    if len({name.casefold() for name in classes}) < len(classes):
        notes.append(f"Labels that differ only in case are separate classes: {named(classes)}.")
    if unseen := [row for row in held if row.label not in classes]:
        problem = (
            f"{unseen[0].place}: no training pair has the label {unseen[0].label[:40]!r} "
            f"(they have {named(classes)})."
        )
        if 2 * len(unseen) > len(held):
            raise InputError(f"{problem} Spell the labels alike in both files.")
        notes.append(f"{problem} Counted as wrong: {counted(len(unseen), 'such test pair')}.")
    return classes


def _constant_target_error(files: str, target: str, row: _Row) -> InputError:
    return InputError(
        f"{files}: {target} is {row.label[:40]!r} for every pair, so there is nothing to predict. "
        "Check --target, or add pairs with another value."
    )
