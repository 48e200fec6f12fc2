"""Checks votes on comparisons, and encodes all three shapes of them in one way."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from annotate.errors import InputError
from annotate.stats.votes import Floats, Integers, factorize


class Duels(NamedTuple):
    """The comparisons of two different candidates that the votes imply."""

    first: Integers
    second: Integers
    outcome: Floats


@dataclass(frozen=True, eq=False)
class Contests:
    """One row for each vote. `worker`, `prompt` and `item` are codes, or None if all unknown."""

    names: "pd.Index[Any]"
    shown: Integers
    """Positions in `names`. A row with fewer candidates than the longest ends in −1."""
    merit: Floats
    """Within a row, more is better."""
    worker: Integers | None = None
    prompt: Integers | None = None
    item: Integers | None = None

    def totals(self, cells: Any) -> Floats:
        """Add up, for each candidate, values that are laid out as `shown` is."""
        values = np.broadcast_to(cells, self.shown.shape).ravel()
        return np.bincount(self.shown.ravel() + 1, values, len(self.names) + 1)[1:].astype(float)

    @cached_property
    def sets(self) -> Integers:
        """A code for each row's set of candidates."""
        codes = np.zeros(len(self.shown), np.intp)
        for column in np.sort(self.shown, axis=1).T:
            codes = pd.factorize(codes * (len(self.names) + 1) + column + 1)[0]
        return codes

    @cached_property
    def duels(self) -> Duels:
        early, late = np.triu_indices(self.shown.shape[1], 1)
        first, second = self.shown[:, early], self.shown[:, late]
        outcome = (1 + np.sign(self.merit[:, early] - self.merit[:, late])) / 2
        # Only a pair can tie: a best-worst answer says nothing of those in the middle.
        known = (second >= 0) & (first != second) & ((outcome != 0.5) | (len(early) == 1))
        return Duels(first[known], second[known], outcome[known])


def check_connected(names: "pd.Index[Any]", shown: Integers) -> None:
    size, seen = len(names), shown >= 0
    if size < 2:
        raise InputError(f"Every vote is on {names[0]!r} alone. Compare it with another.")
    leaders = np.broadcast_to(shown[:, :1], seen.shape)[seen]
    links = coo_array((np.ones(len(leaders)), (leaders, shown[seen])), (size, size))
    count, group = connected_components(links, directed=False)
    if count > 1:
        largest = np.argsort(-np.bincount(group), kind="stable")[:6]
        groups = [f"({_some(list(map(str, names[group == g])))})" for g in largest]
        raise InputError(
            f"The candidates fall into {count:,} groups that were never compared with each "
            f"other: {_some(groups, count)}. Add comparisons between the groups, or rank "
            "each group by itself."
        )


def read_pairs(votes: pd.DataFrame, *, context: bool = True) -> Contests:
    _require(votes, "left", "right", "outcome")
    outcome = pd.to_numeric(votes["outcome"], errors="coerce").to_numpy(float, na_value=np.nan)
    _refuse(
        votes,
        (outcome != 0) & (outcome != 1) & (outcome != 0.5),
        "has no valid outcome. Give 1 if the left won, 0 if the right won, or 0.5 for a tie.",
    )
    codes, names = factorize(pd.concat([votes["left"], votes["right"]]).rename("left or right"))
    shown, merit = codes.reshape(2, -1).T, np.array([outcome, 1 - outcome]).T
    _refuse(votes, (shown[:, 0] < 0) | (shown[:, 1] < 0), _NAMELESS)
    return _in_context(votes, names, shown, merit) if context else Contests(names, shown, merit)


def read_lists(votes: pd.DataFrame) -> Contests:
    _require(votes, "order")
    names, shown = _padded(votes, "order")
    return _in_context(votes, names, shown, np.zeros(shown.shape) - np.arange(shown.shape[1]))


def read_best_worst(votes: pd.DataFrame) -> Contests:
    """The merit is 1 for the best and −1 for the worst. A name may fill several places."""
    _require(votes, "shown", "best", "worst")
    names, shown = _padded(votes, "shown")
    merit = np.zeros(shown.shape)
    for column, sign in (("best", 1), ("worst", -1)):
        chosen = names.get_indexer(pd.Index(votes[column]))[:, None]
        free = (shown == chosen) & (shown >= 0) & (merit == 0)
        _refuse(votes, ~free.any(axis=1), "needs two of those shown as its best and its worst.")
        merit[np.arange(len(shown)), free.argmax(axis=1)] = sign
    return _in_context(votes, names, shown, merit)


_NAMELESS = "has a candidate with no name. Fill it in, or drop the row."


def _padded(votes: pd.DataFrame, column: str) -> "tuple[pd.Index[Any], Integers]":
    lists = votes[column].tolist()
    sizes = np.array([len(c) if isinstance(c, list | tuple | np.ndarray) else 0 for c in lists])
    _refuse(votes, sizes < 2, f"needs a list of two or more candidates as its {column!r}.")
    codes, names = factorize(pd.Series(list(chain.from_iterable(lists)), name=column))
    shown = np.full((len(sizes), sizes.max()), -1)
    shown[np.arange(sizes.max()) < sizes[:, None]] = codes
    _refuse(votes, (shown >= 0).sum(axis=1) < sizes, _NAMELESS)
    return names, shown


def _in_context(
    votes: pd.DataFrame, names: "pd.Index[Any]", shown: Integers, merit: Floats
) -> Contests:
    """Add who voted on what, and sort, so that no random draw depends on the order of the rows."""
    codes = {c: factorize(votes[c])[0] for c in ("worker", "prompt", "item") if c in votes}
    known = {column: code for column, code in codes.items() if code.max() >= 0}
    order = np.lexsort([*known.values(), *merit.T, *shown.T])
    context = {column: code[order].astype(np.intp) for column, code in known.items()}
    for code in context.values():
        # A vote with no worker, prompt or item has one of its own.
        code[code < 0] = code.max() + 1 + np.arange((code < 0).sum())
        code[:] = pd.factorize(code)[0]
    return Contests(names, shown[order].astype(np.intp), merit[order], **context)


def _require(votes: object, *columns: str) -> None:
    if not isinstance(votes, pd.DataFrame) or any(list(votes).count(c) != 1 for c in columns):
        raise InputError(f"Pass a pandas DataFrame of votes with the columns {', '.join(columns)}.")
    if votes.empty:
        raise InputError("There are no votes to rank the candidates by. Collect some first.")


def _refuse(votes: pd.DataFrame, wrong: Any, problem: str) -> None:
    if wrong.any():
        raise InputError(f"The vote at index {votes.index[int(wrong.argmax())]} {problem}")


def _some(texts: list[str], count: int = 0) -> str:
    more = max(count, len(texts)) - 6
    return ", ".join(texts[:6]) + (f" and {more:,} more" if more > 0 else "")
