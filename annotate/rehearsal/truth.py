"""The right answers that simulated workers aim at, and how near their labels came."""

import math
import random
from collections.abc import Mapping

import pandas as pd

from annotate.errors import InputError
from annotate.messages import raise_problems
from annotate.questions.choice.question import Choice as Question
from annotate.reports.labels import is_number
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import ITEMS_FILE

Truth = str | float
"""A label, or for a rated pair a mean such as 3.6."""


def right_answers(inputs: Inputs, question: Question, column: str | None) -> dict[str, Truth]:
    """Each item's right answer, where its cell in `column` is not blank."""
    columns, path = list(inputs.items[0].cells), inputs.folder / ITEMS_FILE
    if column is None and "truth" not in columns:
        return {}
    column = column or "truth"
    if column not in columns:
        raise InputError(f"{path} has no column {column!r}. Its columns are {', '.join(columns)}.")
    cells = {item.id: item.cells[column] for item in inputs.items if item.cells[column].strip()}
    is_mean = inputs.task.both_orders and question.ordered
    found = {item: (_mean if is_mean else _label)(cell, question) for item, cell in cells.items()}
    wanted = f"one of {', '.join(option.name for option in question.options)}"
    wanted += " or a number between them" * is_mean
    raise_problems(
        path,
        [
            f"id {item!r}: {column} is {cells[item]!r}. Use {wanted}, or leave it blank."
            for item, right in found.items()
            if right is None
        ],
    )
    return {item: right for item, right in found.items() if right is not None}


def accuracy(labels: pd.DataFrame, right: Mapping[str, Truth]) -> float | None:
    pairs = zip(labels["item"], labels["label"], strict=True)
    marks = [_matches(label, right[item]) for item, label in pairs if item in right]
    return sum(marks) / len(marks) if marks else None


def rating_near(mean: float, question: Question, chance: random.Random) -> str:
    """The step below or the step above, so often that their mean is `mean`."""
    steps = _steps(question)
    below = max((name for name in steps if steps[name] <= mean), key=steps.__getitem__)
    above = min((name for name in steps if steps[name] >= mean), key=steps.__getitem__)
    return above if chance.uniform(steps[below], steps[above]) < mean else below


def backward_label(label: str) -> str:
    """A pair's label says nothing of its other order, unless it is a contradiction."""
    return "neutral" if label == "entailment" else label


def _matches(label: Truth, right: Truth) -> bool:
    if isinstance(right, str):
        return label == right
    return math.isclose(float(label), right, abs_tol=0.5 + 1e-9)


def _label(cell: str, question: Question) -> str | None:
    option = question.find(cell)
    return option.name if option else None


def _mean(cell: str, question: Question) -> float | None:
    steps = _steps(question)
    if (name := _label(cell, question)) in steps:
        return steps[name]
    fits = is_number(cell) and min(steps.values()) <= float(cell) <= max(steps.values())
    return float(cell) if fits else None


def _steps(question: Question) -> dict[str, float]:
    """Each option's value in a mean: its own number, or else its place."""
    names = [option.name for option in question.options if not option.abstain]
    numeric = all(map(is_number, names))
    return {name: float(name if numeric else place) for place, name in enumerate(names, 1)}
