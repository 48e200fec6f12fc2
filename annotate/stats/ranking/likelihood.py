"""What Bradley–Terry and Plackett–Luce share: scores under a normal prior, and their errors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import coo_array, diags_array
from scipy.sparse.linalg import cg

from annotate.stats.votes import Floats, Integers

PRIOR = 1.0
"""The variance of the scores before any vote."""
_MOST_TO_INVERT = 2000

LogLikelihood = Callable[[Floats], tuple[float, Floats]]
"""Gives its value and its gradient."""


def maximise(
    likelihood: LogLikelihood, start: Floats, counts: Floats, prior: float, tolerance: float = 1e-14
) -> Floats:
    """Return the most probable parameters. `counts`, the votes on each, only speed the search."""
    scale = np.sqrt(counts / 4 + 1 / prior)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        point = scaled / scale
        value, slope = likelihood(point)
        return float(point @ point) / (2 * prior) - value, (point / prior - slope) / scale

    options = {"ftol": tolerance, "gtol": 1e-6, "maxiter": 500}
    best: Floats = minimize(loss, start * scale, jac=True, method="L-BFGS-B", options=options).x
    return best / scale


def laplacian(first: Integers, second: Integers, weights: Floats, size: int) -> Any:
    """Return the sparse matrix of the form Σ weight × (score of first − score of second)²."""
    links = coo_array((weights, (first, second)), (size, size)).tocsr()
    links = links + links.T
    return diags_array(links.sum(axis=1)) - links


def variance_of_gaps(covariance: Any, first: Integers, second: Integers) -> Floats:
    own = covariance.diagonal()
    return np.asarray(own[first] + own[second] - 2 * covariance[first, second])


@dataclass(frozen=True, eq=False)
class Curvature:
    """How firmly the votes and the prior hold the scores."""

    information: Any
    """The votes' part, a `laplacian`."""

    @cached_property
    def _precision(self) -> Any:
        return (self.information + diags_array(np.full(self._size, 1 / PRIOR))).tocsr()

    @property
    def _size(self) -> int:
        return int(self.information.shape[0])

    @cached_property
    def covariance(self) -> Any:
        """Of the centred scores, were votes independent. For very many, only a sparse diagonal."""
        if self._size <= _MOST_TO_INVERT:
            return np.linalg.inv(self._precision.toarray()) - PRIOR / self._size
        # A score is also as unsure as those that it was compared with.
        own = self._precision.diagonal()
        return diags_array(1 / (2 * own - self._precision.power(2) @ (1 / own))).tocsr()

    def shifts(self, pulls: Floats) -> Floats:
        """Return how far each column of gradients moves the scores, by one Newton step."""
        if self._size <= _MOST_TO_INVERT:
            return np.asarray(self.covariance @ pulls)
        guess = diags_array(1 / self._precision.diagonal())
        return np.array([cg(self._precision, p, rtol=1e-3, M=guess)[0] for p in pulls.T]).T
