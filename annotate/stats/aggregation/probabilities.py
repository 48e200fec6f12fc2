"""What the worker models share: the vote shares, the votes as a sparse matrix, and the result."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.errors import InputError
from annotate.stats.aggregation.known import Known, KnownLabels, with_known
from annotate.stats.aggregation.majority import draw_leaders
from annotate.stats.votes import EncodedVotes, Floats, Integers, spelling
from annotate.tables.limits import MORE_MEMORY, scaled

MAX_CELLS = scaled(25_000_000)  # 200 MB a table, and a model holds about four
_MANY_ITEMS = 10_000
_TIE = 1e-6  # closer probabilities differ only by rounding


def check_size(votes: EncodedVotes, rows: int, *, limit: int = MAX_CELLS) -> None:
    """Refuse a table of `rows` by labels that is too large, before anything is allocated."""
    if (cells := rows * len(votes.labels)) > limit:
        raise InputError(
            f"With {len(votes.labels):,} different labels, {len(votes.items):,} items and "
            f"{len(votes.workers):,} workers, this method needs {cells:,} probabilities; its limit "
            f"is {limit:,}. Check that the label column is not free text, merge labels, or take "
            f"the mean of ratings. {MORE_MEMORY}"
        )


def vote_shares(votes: EncodedVotes) -> Floats:
    check_size(votes, len(votes.items))
    tally = votes.tally
    shares = np.zeros((len(votes.items), len(votes.labels)))
    shares[tally.item, tally.label] = tally.votes / votes.votes_per_item[tally.item]
    return shares


def labelled_frame(votes: EncodedVotes, table: Floats, random_state: int) -> pd.DataFrame:
    """Return `label`, `confidence`, `tied` and each `p_<label>`, indexed by item."""
    best = table.max(axis=1, initial=0, keepdims=True)
    item, leader = np.nonzero(table >= best - _TIE)
    label, tied = draw_leaders(votes, item, leader, random_state)
    index = votes.items.rename("item")
    confidence = table[np.arange(len(table)), label]
    head = {"label": votes.labels.take(label), "confidence": confidence, "tied": tied}
    names = [f"p_{spelling(name)}" for name in votes.labels.tolist()]
    soft = pd.DataFrame(table, index=index, columns=names, copy=False)
    return pd.concat([pd.DataFrame(head, index=index), soft], axis=1)


@dataclass(frozen=True, eq=False)
class Answers:
    """An answer is a pair of a worker and a label that the worker gave at least once."""

    worker: Integers
    label: Integers
    by_item: Any  # scipy.sparse.csr_array of weights, items and then controls by answers
    by_worker: Any  # of ones, workers by answers
    by_label: Any  # labels by answers
    known: Known

    def in_single_precision(self) -> "Answers":
        by_item, by_worker = self.by_item.astype(np.float32), self.by_worker.astype(np.float32)
        return replace(self, by_item=by_item, by_worker=by_worker)

    @cached_property
    def of_known(self) -> Any:
        return self.by_item[self.known.rows]

    @cached_property
    def by_place(self) -> NDArray[Any] | None:
        """Every item's first answer, then its second and so on, for many items of like size.

        A place that an item lacks holds the number of answers.
        """
        lengths = np.diff(self.by_item.indptr)
        if len(lengths) < _MANY_ITEMS or lengths.max() > 1.5 * lengths.mean():
            return None
        places = np.full((lengths.max(), len(lengths)), len(self.label))
        places.T[np.arange(len(places)) < lengths[:, None]] = self.by_item.indices
        return places


def answer_matrix(
    votes: EncodedVotes,
    known: "KnownLabels | None" = None,
    controls: pd.DataFrame | None = None,
    *,
    limit: int = MAX_CELLS,
) -> Answers:
    """Arrange the votes in sorted order, so that even rounding is free of the rows' order."""
    width = len(votes.labels)
    control_answers = len(controls) if isinstance(controls, pd.DataFrame) else 0
    check_size(votes, len(votes.items) + control_answers + len(votes.workers) + width, limit=limit)
    votes, known_rows = with_known(votes, known, controls)
    keys = votes.worker * width + votes.label
    given = np.zeros(len(votes.workers) * width, dtype=bool)
    given[keys] = True
    answers = np.flatnonzero(given)
    check_size(votes, len(votes.items) + len(answers) + width, limit=limit)

    cells = votes.item * len(answers)
    cells += (np.cumsum(given, dtype=np.int32) - 1)[keys]
    cells.sort()
    worker, label = np.divmod(answers, width)
    by_item = _ones(cells % len(answers), votes.votes_per_item, len(answers))
    by_item.data[len(cells) - len(known_rows.weights) :] = known_rows.weights
    return Answers(
        worker,
        label,
        by_item=by_item,
        by_worker=_ones(np.arange(len(answers)), np.bincount(worker), len(answers)),
        by_label=_ones(np.argsort(label, kind="stable"), np.bincount(label), len(answers)),
        known=known_rows,
    )


def _ones(columns: Integers, row_lengths: Integers, width: int) -> Any:
    from scipy.sparse import csr_array

    starts = np.append(0, np.cumsum(row_lengths))
    if len(columns) < 2**31:
        columns, starts = columns.astype(np.int32), starts.astype(np.int32)
    return csr_array((np.ones(len(columns)), columns, starts), shape=(len(row_lengths), width))
