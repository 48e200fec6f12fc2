"""What a random sample of people's labels proves about a model's labels on all the items."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotate.stats.votes import Floats

RISK = 0.05
"""How often an interval or a guarantee may fail."""


class Mean(NamedTuple):
    value: float
    variance: float

    @property
    def interval(self) -> tuple[float, float]:
        from scipy.special import ndtri

        margin = float(ndtri(1 - RISK / 2)) * math.sqrt(self.variance)
        return self.value - margin, self.value + margin


def plain_mean(values: Floats) -> Mean:
    return Mean(float(values.mean()), float(values.var() / len(values)))


def ppi_mean(people: Floats, model: Floats, model_elsewhere: Floats) -> Mean:
    """Estimate people's mean by PPI++ (Angelopoulos, Duchi and Zrnic, 2023)."""
    everywhere = np.concatenate([model, model_elsewhere])
    if not len(model_elsewhere) or np.ptp(everywhere) == 0:
        return plain_mean(people)
    scale = (1 + len(model) / len(model_elsewhere)) * everywhere.var(ddof=1)
    weight = np.clip(np.cov(people, model, ddof=0)[0, 1] / scale, 0, 1)
    error, guess = plain_mean(people - weight * model), plain_mean(weight * model_elsewhere)
    return Mean(error.value + guess.value, error.variance + guess.variance)


def chance_of_drawing(values: Floats, is_drawn: NDArray[np.bool_]) -> float:
    """Return how often a random sample would have so many, or so few, of the high values."""
    from scipy.stats import hypergeom

    middle = np.median(values)
    is_high = values > middle if (values > middle).any() else values >= middle
    draws = hypergeom(len(values), is_high.sum(), is_drawn.sum())
    high = (is_high & is_drawn).sum()
    return float(2 * min(draws.cdf(high), draws.sf(high - 1)))


def fewest_to_guarantee(rate: float) -> int:
    """Return the smallest sample in which no error shows that errors are below the rate."""
    return math.ceil(math.log(RISK) / math.log1p(-rate))


def confidence_threshold(mistakes: Floats, sample: int, rate: float) -> float | None:
    """Return the confidence above which a model errs on at most `rate` of all the items.

    `mistakes` are its confidences on those of the sample that it got wrong. None trusts it
    everywhere. Errors only fall as the threshold rises, so one exact binomial bound covers all
    the thresholds that are tried.
    """
    from scipy.special import bdtr

    allowed = int((bdtr(np.arange(sample), sample, rate) <= RISK).sum()) - 1
    if allowed < 0:
        return math.inf
    return float(np.sort(mistakes)[::-1][allowed]) if len(mistakes) > allowed else None
