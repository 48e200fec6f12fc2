"""Votes whose answers are values of any shape, such as lists of spans, grouped by item."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.stats.votes import Integers, encode, vote_columns

A = TypeVar("A")


@dataclass(frozen=True, eq=False)
class Ballots(Generic[A]):
    """One entry per counted vote, ordered by item and then by worker, whatever the rows' order."""

    item: Integers
    worker: Integers
    answers: list[A]
    items: "pd.Index[Any]"
    workers: "pd.Index[Any]"

    @cached_property
    def sizes(self) -> Integers:
        return np.bincount(self.item, minlength=len(self.items))

    def by_item(self) -> Iterator[slice]:
        """Yield where each item's votes are, in the order of `items`."""
        ends = pairwise([0, *np.cumsum(self.sizes).tolist()])
        return (slice(start, stop) for start, stop in ends)

    def frame(self, **columns: Any) -> pd.DataFrame:
        """Return a table of what was worked out for each item, indexed by item."""
        table = pd.DataFrame({name: pd.Series(cells) for name, cells in columns.items()})
        return table.assign(votes=self.sizes).set_axis(self.items.rename("item"))


def read_ballots(votes: pd.DataFrame, read: Callable[[Any], A]) -> Ballots[A]:
    """Read each worker's first answer on each item, from the column `label` or `answer`.

    `read` gets a cell as it is, text or not, and raises InputError. A blank cell is no vote.
    """
    if isinstance(votes, pd.DataFrame) and "label" not in votes:
        votes = votes.rename(columns={"answer": "label"})
    item, worker, label = vote_columns(votes)
    cells = label.tolist()
    blank = label.isna() | np.array([isinstance(c, str) and not c.strip() for c in cells], bool)
    places = np.where(blank, np.nan, np.arange(len(cells)))
    encoded = encode(pd.DataFrame({"item": item, "worker": worker, "label": places}))
    order = np.lexsort((encoded.worker, encoded.item))
    answers = []
    for place in encoded.labels.to_numpy(int)[encoded.label[order]].tolist():
        try:
            answers.append(read(cells[place]))
        except InputError as error:
            raise InputError(f"The vote at index {votes.index[place]}: {error}") from None
    item_codes, worker_codes = encoded.item[order], encoded.worker[order]
    return Ballots(item_codes, worker_codes, answers, encoded.items, encoded.workers)
