"""What the votes alone say about each worker."""

from typing import Any

import numpy as np
import pandas as pd

from annotate.stats.votes import EncodedVotes, Integers, encode, spelling


def worker_statistics(
    votes: pd.DataFrame | EncodedVotes, *, peers: pd.DataFrame | EncodedVotes | None = None
) -> pd.DataFrame:
    """Return, indexed by worker, `votes`, `agreement`, `commonest` (label) and `commonest_share`.

    Agreement is the share of the other workers' votes, on the worker's items, that match the
    worker's own; NaN if there are none. `peers` holds the votes to compare with, by default the
    same ones. A worker is never compared with themselves. Of equally common labels, the first in
    sorted order is named.
    """
    own = encode(votes)
    matching, others = _comparisons(own, own if peers is None else encode(peers))
    cast = np.bincount(own.worker)
    compared = np.bincount(own.worker, weights=others)
    matched = np.bincount(own.worker, weights=matching)

    cells, counts = np.unique(own.worker * len(own.labels) + own.label, return_counts=True)
    worker, label = np.divmod(cells, max(len(own.labels), 1))
    commonest = np.lexsort((-counts, worker))[np.searchsorted(worker, np.arange(len(cast)))]
    return pd.DataFrame(
        {
            "votes": cast,
            "agreement": matched / np.where(compared > 0, compared, np.nan),
            "commonest": own.labels.take(label[commonest]),
            "commonest_share": counts[commonest] / cast,
        },
        index=own.workers.rename("worker"),
    )


def _comparisons(own: EncodedVotes, peers: EncodedVotes) -> tuple[Integers, Integers]:
    """Count, for each vote, other workers' votes on its item: those that match, and all."""
    tally, width = peers.tally, len(peers.labels)
    cells = tally.item * width + tally.label
    if peers is own:
        matching = _look_up(cells, tally.votes, own.item * width + own.label, missing=0)
        return matching - 1, own.votes_per_item[own.item] - 1

    item = _positions(own.items, peers.items)[own.item]
    label = _positions(own.labels, peers.labels)[own.label]
    worker = _positions(own.workers, peers.workers)[own.worker]
    matching = _look_up(cells, tally.votes, _keys(item, label, width), missing=0)
    everyone = np.append(peers.votes_per_item, 0)[item]
    crowd = len(peers.workers)
    ballots = peers.item * crowd + peers.worker
    as_peer = _look_up(ballots, peers.label, _keys(item, worker, crowd), missing=-1)
    return matching - ((as_peer >= 0) & (as_peer == label)), everyone - (as_peer >= 0)


def _positions(values: "pd.Index[Any]", among: "pd.Index[Any]") -> Integers:
    if values.dtype != among.dtype or values.dtype == object:
        values, among = values.map(spelling), among.map(spelling)
    return among.get_indexer(values)


def _keys(row: Integers, column: Integers, width: int) -> Integers:
    return np.where((row < 0) | (column < 0), -1, row * width + column)


def _look_up(keys: Integers, values: Integers, wanted: Integers, *, missing: int) -> Integers:
    return np.append(values, missing)[pd.Index(keys).get_indexer(pd.Index(wanted))]
