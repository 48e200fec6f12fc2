"""Agreement on numbers, in closed form. Items with one vote are left out."""

import numpy as np

from annotate.stats.ballots import Ballots
from annotate.stats.distance_alpha import Alpha, alpha_of_means
from annotate.stats.votes import Floats, Integers


def interval_alpha(ballots: Ballots[float]) -> Alpha:
    """Return Krippendorff's α with the squared difference, exactly however many values differ."""
    sizes, within, between = _squares(ballots)
    if not len(sizes):
        return Alpha(None, None, None)
    votes, total = sizes.sum(), within.sum() + between.sum()
    to_all = (votes * (within + between) / sizes + total) / (votes - 1)
    return alpha_of_means(sizes, 2 * within / (sizes - 1), to_all)


def reliability_of_mean(ballots: Ballots[float]) -> float | None:
    """Return ICC(1,k) (Shrout and Fleiss, 1979), or None unless two items' means differ."""
    sizes, within, between = _squares(ballots)
    if len(sizes) < 2 or between.sum() <= 1e-20 * within.sum():
        return None
    return float(1 - within.sum() / (sizes - 1).sum() / (between.sum() / (len(sizes) - 1)))


def _squares(ballots: Ballots[float]) -> tuple[Integers, Floats, Floats]:
    """Return each item's votes, and its sums of squares within and between items."""
    shared = ballots.sizes > 1
    sizes, values = ballots.sizes[shared], np.array(ballots.answers)[shared[ballots.item]]
    if not len(sizes):
        return sizes, values, values
    item = np.repeat(np.arange(len(sizes)), sizes)
    # Measured from each item's first answer, equal answers leave no rounding error.
    firsts = values[np.cumsum(sizes) - sizes]
    gaps = values - firsts[item]
    means = np.bincount(item, gaps) / sizes
    within = np.bincount(item, (gaps - means[item]) ** 2).astype(float)
    means += firsts - firsts[0]
    return sizes, within, sizes * (means - np.average(means, weights=sizes)) ** 2
