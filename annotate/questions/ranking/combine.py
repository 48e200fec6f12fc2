"""Combines each item's lists into one."""

import json
from itertools import chain

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.stats.ballots import Ballots, read_ballots
from annotate.stats.votes import Floats, Integers, hash_ids

METHODS = {
    "weighted": "Each item's list is ordered by the candidates' mean places (Borda count), with "
    "each worker weighted by the inverse of their mean squared distance from the combined lists.",
    "borda": "Each item's list is ordered by the candidates' mean places (Borda count).",
}
_ROUNDS = 3  # With more, the lists and the weights feed on each other.
_PRIOR_PLACES = 5  # Each worker starts with this many places at the usual distance.


def combine_rankings(votes: pd.DataFrame, *, method: str = "weighted") -> pd.DataFrame:
    """Return, indexed by item, `label` (a list, best first) and `votes`.

    `votes` has the columns item, worker and answer: a list, or its JSON. The method is "borda",
    which orders by mean place, or "weighted", which trusts workers near the consensus more.

    >>> lists = [["a", "b", "c"], ["b", "a", "c"], ["a", "c", "b"]]
    >>> votes = pd.DataFrame({"item": "x", "worker": ["Ana", "Ben", "Cy"], "answer": lists})
    >>> annotate.combine_rankings(votes)["label"].tolist()
    [['a', 'b', 'c']]
    """
    return combine_ballots(read_ballots(votes, _read_order), method)


def combine_ballots(ballots: Ballots[tuple[str, ...]], method: str) -> pd.DataFrame:
    if method not in METHODS:
        raise InputError(f"Rankings cannot be combined by {method!r}. Use {' or '.join(METHODS)}.")
    vote = np.repeat(np.arange(len(ballots.answers)), [len(each) for each in ballots.answers])
    # An entry is one candidate on one item.
    cells = zip(ballots.item[vote].tolist(), chain.from_iterable(ballots.answers), strict=True)
    entries: dict[tuple[int, str], int] = {}
    entry = np.array([entries.setdefault(cell, len(entries)) for cell in cells], int)
    item, ids = np.array([at for at, _ in entries], int), ballots.items.tolist()
    # Equal candidates go by lot, or the first name would win every tie.
    lots = hash_ids((f"{ids[at]}:{name}" for at, name in entries), salt="ranking")
    worker, places = ballots.worker[vote], _places(vote)

    weights, consensus = np.ones(len(vote)), np.empty(len(entries))
    for _ in range(_ROUNDS if method == "weighted" else 1):
        order = np.lexsort((lots, _means(entry, places, weights).round(12), item))
        consensus[order] = _places(item[order])
        weights = _weights(worker, item[entry], (places - consensus[entry]) ** 2, ballots.sizes)

    labels: list[list[str]] = [[] for _ in ids]
    listed = list(entries)
    for at, name in (listed[each] for each in order):
        labels[at].append(name)
    table = ballots.frame(label=labels)
    table.attrs["method"] = method
    return table


def _weights(worker: Integers, item: Integers, squares: Floats, sizes: Integers) -> Floats:
    """Distances count against the item's usual one, so that hard items cost a worker nothing."""
    usual = _means(item, squares, np.ones(len(item)))[item]
    telling = (usual > 0) & (sizes[item] > 1)
    distances = np.divide(squares, usual, out=np.zeros(len(item)), where=telling)
    counts, sums = np.bincount(worker, telling), np.bincount(worker, distances)
    return np.asarray((counts + _PRIOR_PLACES) / (sums + _PRIOR_PLACES))[worker]


def _places(lists: Integers) -> Floats:
    """Spread the members of each run of equal codes evenly between 0 and 1."""
    within = np.arange(len(lists)) - np.searchsorted(lists, lists)
    return np.asarray((within + 0.5) / np.bincount(lists)[lists])


def _means(group: Integers, values: Floats, weights: Floats) -> Floats:
    return np.asarray(np.bincount(group, values * weights) / np.bincount(group, weights))


def _read_order(cell: object) -> tuple[str, ...]:
    try:
        order = json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        order = None
    names = tuple(map(str, order)) if isinstance(order, list | tuple | np.ndarray) else ()
    if not 2 <= len(names) == len(set(names)):
        raise InputError(
            f"The answer {cell!r:.80} is no ranking. "
            'List two or more candidates once each, the best first, as in ["b", "a", "c"].'
        )
    return names
