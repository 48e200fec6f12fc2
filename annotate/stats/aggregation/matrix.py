"""Votes as a sparse matrix, in which a round of fitting a worker model is two products."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annotate.stats.aggregation.probabilities import MAX_CELLS, check_size
from annotate.stats.votes import EncodedVotes, Integers


@dataclass(frozen=True, eq=False)
class Answers:
    """An answer is a pair of a worker and a label that the worker gave at least once."""

    worker: Integers
    label: Integers
    by_item: Any  # scipy.sparse.csr_array of ones, items by answers
    by_worker: Any  # the same, workers by answers
    by_label: Any  # labels by answers


def answer_matrix(votes: EncodedVotes, *, limit: int = MAX_CELLS) -> Answers:
    """Arrange the votes in sorted order, so that even rounding is free of the rows' order."""
    width = len(votes.labels)
    check_size(votes, len(votes.items) + len(votes.workers) + width, limit=limit)
    keys = votes.worker * width + votes.label
    given = np.zeros(len(votes.workers) * width, dtype=bool)
    given[keys] = True
    answers = np.flatnonzero(given)
    check_size(votes, len(votes.items) + len(answers) + width, limit=limit)

    cells = votes.item * len(answers)
    cells += (np.cumsum(given, dtype=np.int32) - 1)[keys]
    cells.sort()
    worker, label = np.divmod(answers, width)
    return Answers(
        worker,
        label,
        by_item=_ones(cells % len(answers), votes.votes_per_item, len(answers)),
        by_worker=_ones(np.arange(len(answers)), np.bincount(worker), len(answers)),
        by_label=_ones(np.argsort(label, kind="stable"), np.bincount(label), len(answers)),
    )


def _ones(columns: Integers, row_lengths: Integers, width: int) -> Any:
    from scipy.sparse import csr_array

    starts = np.append(0, np.cumsum(row_lengths))
    if len(columns) < 2**31:
        columns, starts = columns.astype(np.int32), starts.astype(np.int32)
    return csr_array((np.ones(len(columns)), columns, starts), shape=(len(row_lengths), width))
