"""Estimates, from the votes alone, which clusters of boxes are objects and which are false alarms.

Worker j draws an object of difficulty d with the chance exp(−d × miss[j]), where d is exponential
with mean 1, and draws a lookalike with the chance alarm[j]. An image holds a Poisson number of
each. EM fits all this, and counts in the objects and lookalikes that nobody drew.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from annotate.questions.boxes.clusters import Cluster
from annotate.stats.ballots import Ballots
from annotate.stats.votes import Floats

_DIFFICULTIES = -np.log((np.arange(8) + 0.5) / 8)
_ROUNDS = 60
# How many observations the crowd's own rates are worth, for one worker and for one image.
_WORKER_PRIOR, _IMAGE_PRIOR = 3, 4
# What workers draw more often than this is no lookalike. It keeps the two classes apart.
_MOST_ALARM = 0.25


def object_chances(ballots: Ballots[Any], clusters: Sequence[Sequence[Cluster]]) -> Floats:
    """Return, for the clusters of each item in turn, the chance that it is an object."""
    items, workers = len(ballots.items), len(ballots.workers)
    drawers = [
        ballots.worker[part][list(cluster)]
        for part, own in zip(ballots.by_item(), clusters, strict=True)
        for cluster in own
    ]
    if not drawers:
        return np.zeros(0)
    item = np.repeat(np.arange(items), [len(own) for own in clusters])
    starts = np.cumsum([0, *map(len, drawers)])
    drew = csr_array((np.ones(starts[-1]), np.concatenate(drawers), starts), (len(item), workers))
    saw = csr_array((np.ones(len(ballots.item)), (ballots.item, ballots.worker)), (items, workers))

    # Arrays have a column for each difficulty, and a last one for lookalikes.
    levels = len(_DIFFICULTIES)
    miss, alarm = np.full(workers, 0.3), np.full(workers, 0.1)
    objects = lookalikes = np.full(items, len(item) / items / 2)
    for _ in range(_ROUNDS):
        draws = np.column_stack([np.exp(-np.outer(miss, _DIFFICULTIES)), alarm])
        draws = draws.clip(1e-6, 1 - 1e-6)
        expected = np.column_stack([*[objects / levels] * levels, lookalikes]) + 1e-12
        undrawn = np.log(expected) + saw @ np.log1p(-draws)
        shares = softmax(undrawn[item] + drew @ np.log(draws / (1 - draws)), axis=1)

        present = np.exp(undrawn)
        np.add.at(present, item, shares)
        met, drawn = saw.T @ present, drew.T @ shares
        missed = (met - drawn)[:, :-1].sum(axis=1)
        exposure = (met * (1 - draws))[:, :-1].sum(axis=1) / miss
        miss = _shrunk(missed, exposure, (missed.sum() + 1) / (exposure.sum() + 3), _WORKER_PRIOR)
        usual = min((drawn[:, -1].sum() + 0.1) / (met[:, -1].sum() + 1), _MOST_ALARM)
        alarm = _shrunk(drawn[:, -1], met[:, -1], usual, _WORKER_PRIOR)
        found = present[:, :-1].sum(axis=1)
        objects = _shrunk(found, np.ones(items), found.mean() + 1e-12, _IMAGE_PRIOR)
        lookalikes = np.full(items, present[:, -1].mean())
    chances: Floats = 1 - shares[:, -1]
    return chances


def _shrunk(events: Floats, exposure: Floats, usual: float, weight: int) -> Floats:
    """Return each rate, as if `weight` more events had come at the usual rate."""
    return (events + weight) / (exposure + weight / usual)
