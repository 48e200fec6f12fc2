"""The right answers that simulated workers aim at, and how near their labels came."""

from collections.abc import Mapping

import pandas as pd

from annotate.errors import InputError
from annotate.messages import raise_problems
from annotate.questions.question import Question, Truth
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import ITEMS_FILE


def right_answers(inputs: Inputs, question: Question, column: str | None) -> dict[str, Truth]:
    """Read each item's right answer, where its cell in `column` is not blank."""
    columns, path = list(inputs.items[0].cells), inputs.folder / ITEMS_FILE
    if column is None and "truth" not in columns:
        return {}
    column = column or "truth"
    if column not in columns:
        raise InputError(f"{path} has no column {column!r}. Its columns are {', '.join(columns)}.")
    given = [item for item in inputs.items if item.cells[column].strip()]
    truths = {item.id: question.read_truth(item.cells[column], item.shown) for item in given}
    raise_problems(
        path,
        [
            f"id {item.id!r}: {column} is {item.cells[column]!r}. Use {question.expected}, or "
            "leave it blank."
            for item in given
            if truths[item.id] is None
        ],
    )
    return {item: truth for item, truth in truths.items() if truth is not None}


def accuracy(question: Question, labels: pd.DataFrame, right: Mapping[str, Truth]) -> float | None:
    pairs = zip(labels["item"], labels["label"], strict=True)
    marks = [question.matches(label, right[item]) for item, label in pairs if item in right]
    return sum(marks) / len(marks) if marks else None
