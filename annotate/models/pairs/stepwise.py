"""Stepwise regression and stepwise linear discriminant analysis.

Both select by Wilks' Λ = det(within) / det(total). For a regression, "within" is what the target
leaves unexplained of the predictors; then Λ = 1 − R², and its F is the usual partial F.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dger
from scipy.special import fdtrc

from annotate.models.pairs.splits import Floats, Rows

_TOLERANCE = 1e-7  # The share of a predictor's variance that must be its own.
_RIDGE = 1e-10  # A perfect predictor would otherwise make "within" singular.


@dataclass(frozen=True, eq=False)
class Stepwise:
    """The sums of squares and products from which any subset of the predictors is fitted."""

    size: int
    centre: Floats
    total: Floats
    within: Floats
    effects: Floats
    """Each class's mean, centred; or, in one row, the predictors' products with the target."""
    values: Floats
    """The classes, or the target's mean."""
    priors: Floats | None

    @classmethod
    def of(cls, predictors: Floats, labels: Floats, *, numeric: bool) -> "Stepwise":
        centre = predictors.mean(axis=0)
        centred = predictors - centre
        total = centred.T @ centred
        if numeric:
            values, priors = labels.mean(keepdims=True), None
            target = labels - values
            effects = (target @ centred)[None, :]
            between = effects.T @ effects / (target @ target or 1)
        else:
            values, sizes = np.unique(labels, return_counts=True)
            priors = sizes / len(labels)
            effects = np.array([centred[labels == value].mean(axis=0) for value in values])
            between = effects.T * sizes @ effects
        within = total - between + _RIDGE * np.diag(total.diagonal())
        return cls(len(labels), centre, total, within, effects, values, priors)

    def select(self, p: float, candidates: int | None = None) -> Rows:
        """Choose among the first predictors, starting from none.

        Each step drops the weakest if its p-value is above `p`, or else adds the strongest if
        its p-value is below.
        """
        groups = 2 if self.priors is None else len(self.values)
        total = np.array(self.total[:candidates, :candidates], order="F")
        within = np.array(self.within[:candidates, :candidates], order="F")
        floor = np.maximum(_TOLERANCE * total.diagonal(), 1e-12)
        chosen = np.zeros(len(total), dtype=bool)

        def p_value(ratio: float, others: int) -> float:
            freedom = self.size - groups - others
            if freedom < 1 or groups < 2 or ratio <= 1:
                return 1.0
            return float(fdtrc(groups - 1, freedom, (ratio - 1) * freedom / (groups - 1)))

        for _ in range(10 * len(total)):  # Rounding could otherwise add and drop one for ever.
            t, w, count = total.diagonal(), within.diagonal(), int(chosen.sum())
            # Λ without a predictor over Λ with it; sweeping has inverted the chosen ones' cells.
            drop = np.divide(w, t, out=np.full(len(t), np.inf), where=chosen)
            add = np.divide(t, w, out=np.zeros(len(t)), where=(t > floor) & (w > 0) & ~chosen)
            at = drop.argmin()
            if not count or p_value(drop[at], count - 1) <= p:
                at = add.argmax()
                if p_value(add[at], count) >= p:
                    break
            total, within = _sweep(total, int(at)), _sweep(within, int(at))
            chosen[at] = not chosen[at]
        return np.flatnonzero(chosen)

    def predict(self, predictors: Floats, chosen: Rows) -> Floats:
        """Predict by least squares, or the likeliest class with the classes' sizes as priors."""
        centred = predictors[:, chosen] - self.centre[chosen]
        effects, block = self.effects[:, chosen], np.ix_(chosen, chosen)
        if self.priors is None:
            return np.asarray(self.values + centred @ np.linalg.solve(self.total[block], *effects))
        weights = np.linalg.solve(self.within[block], effects.T) * (self.size - len(self.values))
        scores = centred @ weights - (effects.T * weights).sum(axis=0) / 2 + np.log(self.priors)
        return np.asarray(self.values[scores.argmax(axis=1)])


def _sweep(matrix: Floats, at: int) -> Floats:
    """Apply the sweep operator, in the symmetric form; sweeping a second time undoes it."""
    column, pivot = matrix[:, at].copy(), matrix[at, at]
    matrix = dger(-1 / pivot, column, column, a=matrix, overwrite_a=True)
    matrix[at, :] = matrix[:, at] = column / abs(pivot)
    matrix[at, at] = -1 / pivot
    return matrix
