"""Multinomial logistic regression with an L2 penalty: scikit-learn's model at C = 1.

An evaluation needs up to 130 fits. A few dense columns beside thousands of rare words make the
problem ill-conditioned, so it is solved here in coordinates where the curvature is about even.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import softmax
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

WEIGHTINGS = {"balanced": 1.0, "sqrt": 0.5, "none": 0.0}
"""A class's weight is its size to minus this power."""

_COMMON = 200  # So many columns are decorrelated; the rest are only rescaled.
_CURVATURE = 0.08  # A typical p(1 - p). It changes the path to the optimum, never the optimum.
_TOLERANCE = 1e-5
_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Fit:
    """Weights for the columns as they were given, and a last row for the intercept."""

    classes: Integers
    weights: Floats

    def predict(self, x: csr_array) -> Integers:
        best = np.argmax(x @ self.weights[:-1] + self.weights[-1], axis=1)
        return np.asarray(self.classes[best])


def fit(
    x: csr_array, y: Integers, least_pairs: Integers, weighting: str, start: Fit | None = None
) -> Fit:
    """Fit on these rows alone, the choice of columns and their scales included.

    A column that is not 0 in its `least_pairs` rows gets no weight. `start`, a fit on the same
    rows, only saves time.
    """
    classes, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    shares = np.asarray(sizes ** -WEIGHTINGS[weighting], dtype=np.float64)[codes]
    shares /= shares.mean()
    kept = np.flatnonzero(np.bincount(x.indices, minlength=x.shape[1]) >= least_pairs)
    x = x[:, kept]
    rows = np.append(kept, -1)
    weights = np.zeros((len(least_pairs) + 1, len(classes)))
    # NumPy's and SciPy's BLAS threads spin while they wait, and slow each other several times.
    with _THREADS.limit(limits=1):
        weights[rows] = _solve(
            hstack([x, csr_array(np.ones((len(y), 1)))], format="csr"),
            codes,
            shares,
            np.append(_variances(x), 0),
            (start.weights if start else weights)[rows],
        )
    return Fit(classes, weights)


def _variances(x: csr_array) -> Floats:
    """Return each column's penalty, which acts like standardising the numbers but no flag.

    A number's spread counts as at least a tenth of its largest value, or one that is seldom
    there would go almost unpenalised.
    """
    largest = np.zeros(x.shape[1])
    np.maximum.at(largest, x.indices, np.abs(x.data))
    is_number = np.bincount(x.indices[x.data != 1], minlength=x.shape[1]) > 0
    variance = x.power(2).mean(axis=0) - x.mean(axis=0) ** 2
    return np.where(is_number, np.maximum(variance, (largest / 10) ** 2), 1.0)


def _solve(x: csr_array, y: Integers, shares: Floats, penalty: Floats, start: Floats) -> Floats:
    common = np.argsort(-np.bincount(x.indices, minlength=x.shape[1]), kind="stable")[:_COMMON]
    block = x[:, common]
    curvature = _CURVATURE * (block.T @ block.multiply(shares[:, None])).toarray()
    root = np.linalg.cholesky(curvature + np.diag(penalty[common])).T
    mixing = np.linalg.inv(root)
    steps = ((_CURVATURE * (x.power(2).T @ shares) + penalty) ** -0.5)[:, None]
    rows = np.arange(len(y))

    def transform(values: Floats, by: Floats) -> Floats:
        scaled: Floats = values * steps
        scaled[common] = by @ values[common]
        return scaled

    def loss(point: Floats) -> tuple[float, Floats]:
        weights = transform(point.reshape(start.shape), mixing)
        # A row for each class, since NumPy is slow to sum short rows.
        errors = softmax(np.ascontiguousarray((x @ weights).T), axis=0)
        pull = penalty[:, None] * weights
        value = np.vdot(pull, weights) / 2 - shares @ np.log(errors[y, rows] + 1e-300)
        errors[y, rows] -= 1
        return float(value), transform(x.T @ (errors * shares).T + pull, mixing.T).ravel()

    first = start / steps
    first[common] = root @ start[common]
    options = {"ftol": _TOLERANCE, "maxcor": 5, "maxiter": 1000}
    optimum = minimize(loss, first.ravel(), jac=True, method="L-BFGS-B", options=options)
    return transform(optimum.x.reshape(start.shape), mixing)
