"""Bradley–Terry for a crowd in which not every worker always follows the model.

Each worker has one of a few habits. The habits' shares are estimated with the scores, and a
worker's own habit is summed out, so that a worker with few votes is taken to be like the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.special import chdtri, expit, log_softmax, logsumexp

from annotate.stats.ranking.likelihood import PRIOR, maximise
from annotate.stats.ranking.tally import PairTally
from annotate.stats.votes import Floats, Integers

# A worker picks the left with the chance base + slope × (the model's chance).
_HABITS = (
    (0.0, 1.0),  # careful
    (0.25, 0.5),  # guesses half the time
    (0.5, 0.0),  # always guesses
    (1.0, -1.0),  # answers the opposite question
)
_SIDED_HABITS = ((0.5, 0.5), (0.0, 0.5), (0.98, 0.0), (0.02, 0.0))
_SHARE_SPREAD = 4.0  # The prior's deviation for the log of a habit's share.
_SIGNIFICANCE = 0.01


class Weighed(NamedTuple):
    scores: Floats
    pulls: Floats
    """For each vote, the gradient of its likelihood in the left candidate's score."""
    information: Floats
    """For each vote, how much it says about the gap between its candidates."""


def weigh_workers(tally: PairTally, worker: Integers, plain: Floats, sided: bool) -> Weighed | None:
    """Fit the model, or return None if it explains the votes no better than the `plain` scores."""
    base, slope = np.array(_HABITS + _SIDED_HABITS if sided else _HABITS).T
    votes = coo_array((np.ones(len(worker)), (worker, tally.cell_of_vote))).tocsr()
    won, size = tally.outcome[:, None], tally.size

    def predict(scores: Floats) -> tuple[Floats, Floats, Floats]:
        """By cell and habit: the chance of the left, its slope in the gap, the log likelihood."""
        model = expit(tally.gaps(scores)).clip(1e-9, 1 - 1e-9)[:, None]
        left = base + slope * model
        return left, slope * model * (1 - model), won * np.log(left) + (1 - won) * np.log1p(-left)

    def judge(fits: Floats, point: Floats) -> tuple[float, Floats, Floats]:
        """The log likelihood, each worker's chance of each habit, and the habits' shares."""
        shares = log_softmax(_SHARE_SPREAD * point[size:])
        joint = votes @ fits + shares
        total = logsumexp(joint, axis=1, keepdims=True)
        return total.sum(), np.exp(joint - total), np.exp(shares)

    def likelihood(point: Floats) -> tuple[float, Floats]:
        left, rise, fits = predict(point[:size])
        value, habits, shares = judge(fits, point)
        pulls = np.einsum("ch,ch->c", votes.T @ habits, (won - left) * rise / (left * (1 - left)))
        to_shares = _SHARE_SPREAD * (habits - shares).sum(axis=0)
        return value, np.r_[tally.totals(pulls, -pulls), to_shares]

    counts = votes.sum(axis=0)
    start = np.r_[plain, 0.5, np.zeros(len(base) - 1)]
    sizes = np.r_[tally.totals(counts, counts), np.full(len(base), 4.0 * votes.shape[0])]
    best = maximise(likelihood, start, sizes, PRIOR, tolerance=1e-11)
    scores = best[:size] - best[:size].mean()

    left, rise, fits = predict(scores)
    value, habits, _ = judge(fits, best)
    gain = value - counts @ predict(plain)[2][:, 0] - (scores @ scores - plain @ plain) / 2 / PRIOR
    if 2 * gain < chdtri(len(base) - 1, _SIGNIFICANCE):
        return None
    leverage = rise / (left * (1 - left))
    pulls, information = (
        np.einsum("vh,vh->v", habits[worker], by_cell[tally.cell_of_vote])
        for by_cell in ((won - left) * leverage, rise * leverage)
    )
    return Weighed(scores, pulls, information)
