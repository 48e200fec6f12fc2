"""Warns of labels that may be no answers: an input, or a whole record."""

import numpy as np
import pandas as pd

from annotate.messages import counted
from annotate.readers.platforms.batch import parse_nested


def note_constant_labels(votes: pd.DataFrame, question: str, notes: list[str]) -> None:
    """Warn if workers met on several items and never differed."""
    item, label = (votes[name].cat.codes.to_numpy() for name in ("item", "label"))
    one_each = np.zeros(len(votes["item"].cat.categories), dtype=label.dtype)
    one_each[item] = label
    if (one_each[item] == label).all() and (items := int((np.bincount(item) > 1).sum())) > 1:
        notes.append(
            f"Warning: {question!r} is constant on each of the {counted(items, 'item')} with "
            "several votes. Check that it holds the workers' answers, and not something that came "
            "with the items."
        )


def note_nested_labels(votes: pd.DataFrame, question: str, notes: list[str]) -> None:
    labels = votes["label"].cat.categories
    if 2 * sum(isinstance(parse_nested(label), dict) for label in labels) > len(labels):
        notes.append(
            f"Warning: {question!r} holds nested objects, and each was compared whole, as one "
            "label. If they hold several answers, save the one that you want in its own column."
        )
