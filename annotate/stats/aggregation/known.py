"""Right answers that the worker models learn from: items' known labels, and controls."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.errors import InputError
from annotate.messages import named
from annotate.stats.votes import EncodedVotes, Floats, Integers, spelling

KnownLabels: TypeAlias = "Mapping[Any, Any] | pd.Series[Any]"
_COLUMNS = ("worker", "label", "truth")


@dataclass(frozen=True, eq=False)
class Known:
    """The rows of a model's table whose label is known. Controls have the rows after the items."""

    items: int
    rows: Integers
    allowed: NDArray[np.bool_]  # those rows by labels; a control may accept several
    start: Floats  # the same, as probabilities
    weights: Floats  # of each answer to a control

    def applied_to(self, shares: Floats) -> Floats:
        """Return a new table of the items and the controls, with the known rows filled in."""
        table = np.empty((self.items + int((self.rows >= self.items).sum()), shares.shape[1]))
        table[: self.items] = shares
        table[self.rows] = self.start
        return table

    def of_items(self, table: Floats) -> Floats:
        """Return a fitted table without its controls, and with the known labels exact."""
        is_item = self.rows < self.items
        table[self.rows[is_item]] = self.start[is_item]
        return table[: self.items]


def with_known(
    votes: EncodedVotes, known: "KnownLabels | None", controls: pd.DataFrame | None
) -> tuple[EncodedVotes, Known]:
    """Return the votes with a row for each answer to a control, and what is known of the rows.

    Each answer has a row of its own: as one item, a control that everybody met would have so many
    votes that EBCC would give it a subtype to itself, and learn nothing about the other items.
    """
    items, width = len(votes.items), len(votes.labels)
    rows, labels = _known_items(votes, {} if known is None else known)
    allowed = labels[:, None] == np.arange(width)
    start = allowed.astype(float)
    if controls is None:
        return votes, Known(items, rows, allowed, start, np.empty(0))

    worker, given, accepted = _control_answers(votes, controls)
    added = items + np.arange(len(worker))
    is_right = accepted[np.arange(len(given)), given]
    likely = np.where(is_right[:, None], given[:, None] == np.arange(width), accepted)
    likely = likely / likely.sum(axis=1, keepdims=True)
    weights = np.where(is_right, _worth_of_right_answers(votes, likely, is_right)[given], 1)
    extended = replace(
        votes,
        item=np.append(votes.item, added),
        worker=np.append(votes.worker, worker),
        label=np.append(votes.label, given),
        items=pd.RangeIndex(items + len(added)),
    )
    allowed, start = np.vstack([allowed, accepted]), np.vstack([start, likely])
    return extended, Known(items, np.append(rows, added), allowed, start, weights)


def _worth_of_right_answers(
    votes: EncodedVotes, truth: Floats, is_right: NDArray[np.bool_]
) -> Floats:
    """Discount each label's right answers, until its controls look no easier than its items.

    Controls are chosen for being clear. At full weight they would teach a model that workers never
    miss the controls' labels, and it would then give doubtful items the other labels.
    """
    item, label, count = votes.tally
    share = count / votes.votes_per_item[item]
    agreeing = np.bincount(label, weights=count * share)
    differing = np.bincount(label, weights=count * (1 - share))
    # One more wrong answer than was seen, so that a few right ones still count.
    right, wrong = truth[is_right].sum(axis=0), truth[~is_right].sum(axis=0) + 1
    worth: Floats = wrong * agreeing / np.maximum(right * differing, wrong * agreeing)
    return worth


def _known_items(votes: EncodedVotes, known: KnownLabels) -> tuple[Integers, Integers]:
    if not isinstance(known, Mapping | pd.Series):
        raise InputError(
            f"known is a {type(known).__name__}. Pass a dict or a Series of labels by item."
        )
    wanted = [(spelling(i), spelling(label)) for i, label in known.items()]
    items, labels = _codes(votes.items if wanted else votes.items[:0]), _codes(votes.labels)
    by_row: dict[int, int] = {}
    for item, label in wanted:
        if item not in items:
            continue
        if label not in labels:
            raise InputError(
                f"known gives the item {item!r} the label {label!r}, which nobody chose. "
                f"Leave the item out, or spell its label as the votes do: {named(list(labels))}."
            )
        if by_row.setdefault(items[item], labels[label]) != labels[label]:
            raise InputError(f"known gives the item {item!r} two labels. Keep one.")
    rows, codes = np.array(sorted(by_row.items()), dtype=np.intp).reshape(-1, 2).T
    return rows, codes


def _control_answers(
    votes: EncodedVotes, controls: pd.DataFrame
) -> tuple[Integers, Integers, NDArray[np.bool_]]:
    """Return the worker, the label and the accepted labels of each answer that a model can use."""
    if not isinstance(controls, pd.DataFrame) or not set(_COLUMNS) <= set(controls.columns):
        raise InputError(
            "controls must be a DataFrame with a row for each answer to a control, and the "
            "columns worker, label and truth."
        )
    workers, labels = _codes(votes.workers), _codes(votes.labels)
    answers = []
    for worker, label, truth in zip(*(controls[name].tolist() for name in _COLUMNS), strict=True):
        right = map(spelling, truth if pd.api.types.is_list_like(truth) else [truth])
        accepted = sorted({labels[name] for name in right if name in labels})
        if accepted and spelling(worker) in workers and spelling(label) in labels:
            answers.append((workers[spelling(worker)], labels[spelling(label)], accepted))
    answers.sort()  # so that even rounding is free of the rows' order
    table = np.zeros((len(answers), len(labels)), dtype=bool)
    for row, (_, _, accepted) in enumerate(answers):
        table[row, accepted] = True
    who, given = np.array([answer[:2] for answer in answers], dtype=np.intp).reshape(-1, 2).T
    return who, given, table


def _codes(values: "pd.Index[Any]") -> dict[str, int]:
    return {spelling(value): code for code, value in enumerate(values.tolist())}
