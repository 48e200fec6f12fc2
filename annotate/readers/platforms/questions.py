"""Finds the question to read among a batch's answers, or says which flags would name one."""

import re
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Column
from annotate.readers.platforms.fields import (
    Fields,
    by_number,
    collapse_one_hots,
    families,
    merge_labels,
)
from annotate.readers.platforms.flags import flag_text, matching, pattern_for, require, unprefixed
from annotate.readers.platforms.items import is_text_of_units
from annotate.readers.platforms.labels import is_free_text, is_number, tally
from annotate.tables.grid import quoted

_ASIDE = re.compile(
    r"(?:^|[\W_])(?:skip|skipped|attention_?check|attn|qc|ctrl|consent)(?:$|[\W_\d])"
    r"|^(?:comments?|feedback|submit)[\W_\d]*$|^check[\W_]",
    re.IGNORECASE,
)
_BLANK, _UNANIMOUS, _NUMBERS = "mostly blank", "always unanimous", "numbers that rarely repeat"


@dataclass(frozen=True)
class Question:
    name: str
    slots: dict[str, Column]
    """The answers to each item of a response, by the item's number, or by "" if it has one."""
    fields: list[str]

    def answers(self) -> Column:
        return pd.concat(self.slots.values())


def choose_question(batch: Batch, label: str | None) -> Question:
    if batch.question:
        return Question(batch.question, {"": batch.cells["label"]}, ["label"])
    merged = merge_labels(batch.cells, batch.answers)
    fields = collapse_one_hots(merged)
    if label:
        return _named_question(batch, label, merged, fields)

    questions = _questions(batch, fields)
    flaws = {question.name: _flaw(question, batch) for question in questions}
    fitting = [question for question in questions if not flaws[question.name]]
    if not fitting:
        # Workers may all agree, or use a slider, if nothing else was asked of them.
        asked = [each for each in questions if flaws[each.name] != _BLANK]
        if batch.mixed:
            asked = [each for each in asked if f"{each.name}_gold" in batch.cells] or asked
        if len(asked) == 1 and flaws[asked[0].name] in (_UNANIMOUS, _NUMBERS):
            fitting = asked
    if len(fitting) > 1:
        raise _several(fitting, f"{batch.place}: several questions fit")
    names = [question.name for question in fitting]
    passed_over = [f"{name!r} ({flaw})" for name, flaw in flaws.items() if name not in names]
    others = ", ".join(passed_over[:12]) + (" and more" if len(passed_over) > 12 else "")
    if not fitting:
        fix = f"Found: {others}. To read one anyway, name it with --label."
        fix = fix if others else "It has no answer columns; download the results again."
        raise InputError(f"{batch.place}: no answer looks like a choice among labels. {fix}")
    if others:
        batch.notes.append(f"Not read as votes: {others}. --label names another question.")
    return fitting[0]


def has_choice(batch: Batch, names: list[str]) -> bool:
    """Tell whether any of these columns looks like votes among labels."""
    if batch.mixed:  # With one vote on each, an input has as many values as there are items.
        units = batch.rows["unit"]
        names = [n for n in names if batch.cells[n].groupby(units).first().duplicated().any()]
    fields = collapse_one_hots(merge_labels(batch.cells, names))
    return not all(_flaw(question, batch) for question in _questions(batch, fields))


def _questions(batch: Batch, fields: Fields) -> list[Question]:
    numbers = {frozenset(group) for group in by_number(batch.inputs).values() if len(group) > 1}
    one_item = bool(batch.inputs) and not numbers
    questions = []
    for family in families(fields, numbers):
        parts = [family]
        if one_item and _on_different_scales([fields[name] for name in family.values()]):
            parts = [{"": name} for name in family.values()]
        for part in parts:
            names = list(part.values())
            slots = {slot: fields[name] for slot, name in part.items()}
            questions.append(Question(pattern_for(names, fields), slots, names))
    return questions


def _named_question(batch: Batch, label: str, merged: Fields, fields: Fields) -> Question:
    place, chosen = batch.place, {name: fields[name] for name in matching(label, fields)}
    if not chosen:
        # The file's own names: `x.label`, the options of a one-hot group, or any other column.
        raw = matching(label, batch.answers)
        own = merge_labels(batch.cells, raw or require("label", label, batch.cells.columns, place))
        chosen = collapse_one_hots({name: merged.get(name, own[name]) for name in own})
    questions = _questions(batch, chosen)
    if len(chosen) == 1:
        [(name, column)] = chosen.items()
        family = next((each for each in families(fields) if name in each.values()), {"": name})
        slot = next(slot for slot, each in family.items() if each == name)
        return Question(name, {slot: column}, [name])
    if len(questions) == 1:
        return Question(label, questions[0].slots, questions[0].fields)
    pooled = [each.answers() for each in questions]
    if sum(len(each.slots) > 1 for each in questions) > 1 or _on_different_scales(pooled):
        raise _several(questions, f"{place}: {flag_text('label', label)} matches several questions")
    slots = {
        slot or unprefixed(each.name): column
        for each in questions
        for slot, column in each.slots.items()
    }
    return Question(label, slots, list(chosen))


def _on_different_scales(columns: list[Column]) -> bool:
    """Tell whether some column's labels, of which it has several, are in no other column."""
    if len(columns) < 2:
        return False
    scales = [{"0" if is_number(label) else label for label in tally(each)} for each in columns]
    uses = Counter(label for scale in scales for label in scale)
    return sum(map(bool, scales)) > 1 and any(
        len(scale) > 1 and all(uses[label] == 1 for label in scale) for scale in scales
    )


def _flaw(question: Question, batch: Batch) -> str | None:
    """Say why these answers are unlikely to be the votes."""
    answers = pd.DataFrame(question.slots)
    given = answers != ""
    if not (given.any(axis=1).groupby(batch.rows["file"]).mean() >= 0.5).any():
        return _BLANK
    counts = tally(question.answers())
    total = counts.total()
    if 2 * sum(n for label, n in counts.items() if label.startswith(("{", "["))) > total:
        return "JSON"
    if "worker" in batch.rows and not all(map(is_number, counts)):
        own = answers.eq(batch.rows["worker"], axis=0) & given
        if 2 * own.to_numpy().sum() > total:
            return "the worker's id"
    if _ASIDE.search(unprefixed(question.fields[0])):
        return "a check or a remark, by its name"
    if len(counts) == 1:
        return _UNANIMOUS
    if is_free_text(counts):
        return "free text"
    by_unit = answers.where(given).groupby(batch.rows["unit"])
    if by_unit.count().to_numpy().max() > 1 and by_unit.nunique().to_numpy().max() == 1:
        return _UNANIMOUS
    first = answers.iloc[:, 0]
    wordy = first.str.contains(" ", regex=False).mean() > 0.5
    if batch.mixed and wordy and is_text_of_units(first, batch.rows["unit"]):
        return "the items' own text"
    if len(counts) > max(total / 2, 10) and not any("|" in label for label in counts):
        return _NUMBERS if all(map(is_number, counts)) else "mostly unique"
    return None


def _several(questions: list[Question], problem: str) -> InputError:
    lines = []
    for question in questions:
        commonest = quoted((label for label, _ in tally(question.answers()).most_common()), 4)
        lines.append(f"\n  {flag_text('label', question.name)}    ({commonest})")
    return InputError(f"{problem}. Add one of:{''.join(lines)}")
