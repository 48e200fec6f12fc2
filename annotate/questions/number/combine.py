"""Combines each item's numbers into one."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from annotate.errors import InputError
from annotate.questions.number.shape import read_number
from annotate.stats.ballots import Ballots, read_ballots
from annotate.stats.votes import Floats, Integers

METHODS = {
    "weighted": "Each item's label is the mean of its answers, less each worker's offset and "
    "weighted by the inverse of each worker's variance, and kept within the range of those "
    "answers. Offsets and variances were estimated from the answers alone, by empirical Bayes.",
    "mean": "Each item's label is the mean of its answers.",
    "median": "Each item's label is the median of its answers.",
}
_ROUNDS = 50
_ONE_SIDED_5_PERCENT = 1.645


def combine_numbers(votes: pd.DataFrame, *, method: str = "weighted") -> pd.DataFrame:
    """Return, indexed by item, `label`, `sd` (of the answers; NaN for one vote) and `votes`.

    `votes` has the columns item, worker and answer. The method is "mean", "median", or
    "weighted", which corrects for workers who answer high or low and trusts steady ones more.
    Where the answers do not bear out its model it gives the mean, and `attrs["method"]` says so.

    >>> ratings = pd.DataFrame(
    ...     {"item": ["a", "a", "b", "b"], "worker": ["Ana", "Ben"] * 2, "answer": [6, 7, 2, 2]}
    ... )
    >>> annotate.combine_numbers(ratings)["label"].tolist()
    [6.5, 2.0]
    """
    return combine_ballots(read_ballots(votes, read_number), method)


def combine_ballots(ballots: Ballots[float], method: str) -> pd.DataFrame:
    if method not in METHODS:
        raise InputError(f"Numbers cannot be combined by {method!r}. Use {' or '.join(METHODS)}.")
    answers = pd.Series(ballots.answers, dtype=float).groupby(ballots.item)
    labels = np.array(answers.median() if method == "median" else answers.mean(), float)
    if method == "weighted":
        if (shifts := _corrections(ballots, labels)) is None:
            method = "mean"
        else:
            labels = labels + shifts
    # The mean of 0.1 and 0.2 should read 0.15.
    tidy = np.array([float(f"{label:.15g}") for label in labels.tolist()])
    table = ballots.frame(label=np.clip(tidy, answers.min(), answers.max()), sd=answers.std())
    table.attrs["method"] = method
    return table


def _corrections(ballots: Ballots[float], means: Floats) -> Floats | None:
    """Return what the model of workers adds to each item's mean, or None if it does not fit."""
    shared = ballots.sizes > 1
    kept = shared[ballots.item]
    item = np.unique(ballots.item[kept], return_inverse=True)[1]
    workers, worker = np.unique(ballots.worker[kept], return_inverse=True)
    gaps = (np.array(ballots.answers) - means[ballots.item])[kept]
    if len(gaps) == len(workers) or not (unit := gaps.std()):
        return None
    offsets, weights = _fit_workers(item, worker, gaps / unit)
    gaps -= unit * offsets[worker]
    even, weighted = _means(item, gaps), _means(item, gaps, weights[worker])
    if _is_flattened(means[shared] + weighted, even - weighted):
        return None
    shifts = np.zeros(len(means))
    shifts[shared] = weighted
    return shifts


def _fit_workers(item: Integers, worker: Integers, answers: Floats) -> tuple[Floats, Floats]:
    """Fit answer = item's value + worker's offset + worker's noise, by variational EM.

    Return each worker's offset and weight. Items have no prior, so a worker who happened to get
    the high items does not look generous.
    """
    counts = np.bincount(worker)
    offsets, variances, offset_variance = np.zeros(len(counts)), np.ones(len(counts)), 1.0
    for _ in range(_ROUNDS):
        precisions = 1 / variances[worker]
        gaps = answers - _means(item, answers - offsets[worker], precisions)[item]
        value_doubt = 1 / np.bincount(item, precisions)
        offset_doubt = 1 / (counts / variances + 1 / offset_variance)
        offsets = offset_doubt * np.bincount(worker, gaps) / variances
        offset_variance = float(np.mean(offsets**2 + offset_doubt))
        squares = (gaps - offsets[worker]) ** 2 + value_doubt[item] + offset_doubt[worker]
        variances = _shrunk_variances(worker, counts, squares)
    return offsets, variances.min() / variances


def _shrunk_variances(worker: Integers, counts: Integers, squares: Floats) -> Floats:
    """Pull each worker's mean square towards everyone's: fully, unless they differ past chance."""
    own, pooled = _means(worker, squares), squares.mean()
    by_chance = ((squares - own[worker]) ** 2).sum() / (len(squares) - len(counts))
    # Only what is past chance at the 5% level: where answers are skewed, a few items are wild.
    excess = counts @ (own - pooled) ** 2 - chdtri(len(counts) - 1, 0.05) * by_chance
    spread = max(excess, 0) / len(squares) / pooled**2
    # An inverse-gamma prior with this squared relative spread is worth 4 + 2 / spread answers.
    shrunk: Floats = pooled + (own - pooled) * counts * spread / ((counts + 4) * spread + 2)
    return shrunk


def _is_flattened(labels: Floats, removed: Floats) -> bool:
    """Test whether the weights took signal out of the labels, in the manner of Hausman's test.

    What right weights remove is noise, unrelated to the label. But where most answers are 0, a
    worker who always says little looks steady, and weights pull every label towards the middle.
    """
    products = (labels - labels.mean()) * (removed - removed.mean())
    return bool(products.sum() > _ONE_SIDED_5_PERCENT * np.sqrt(products @ products))


def _means(group: Integers, values: Floats, weights: Floats | None = None) -> Floats:
    totals = np.bincount(group, values if weights is None else values * weights)
    return totals / np.bincount(group, weights)
