"""Enhanced Bayesian classifier combination, by Li, Rubinstein and Cohn (ICML 2019).

Each label has hidden subtypes, so that workers who err together on one kind of item are not taken
for independent witnesses. The fit is mean-field variational inference.
"""

import numpy as np

from annotate.stats.aggregation.probabilities import Answers, softmax_rows
from annotate.stats.votes import Floats

_SUBTYPES = 10
_SUBTYPE_PRIOR = 0.01
_RIGHT_PRIOR, _WRONG_PRIOR = 4, 1
_ROUNDS = 100
_TOLERANCE = 1e-3


def fit_ebcc(answers: Answers, shares: Floats, random: np.random.Generator) -> Floats:
    """Return the probabilities, items by labels, starting from the vote shares."""
    from scipy.special import digamma

    items, width = shares.shape
    # Single precision halves the time and the memory of the largest tables.
    by_item, by_worker = answers.by_item.astype(np.float32), answers.by_worker.astype(np.float32)
    right = np.arange(len(answers.label)), answers.label
    row_prior = _RIGHT_PRIOR + _WRONG_PRIOR * (width - 1)
    label_prior = shares.sum(axis=0)

    # An item's labels share one draw, so that the start favours none of them.
    split = random.dirichlet(np.ones(_SUBTYPES), size=items).astype(np.float32)
    table = shares.astype(np.float32)
    joint = (table[:, :, None] * split[:, None, :]).reshape(items, -1)
    for _ in range(_ROUNDS):
        subtypes = np.einsum("ik->k", joint).astype(float).reshape(width, _SUBTYPES)
        log_prior = digamma(label_prior + subtypes.sum(axis=1))[:, None] - digamma(2 * items)
        subtypes += _SUBTYPE_PRIOR
        log_prior = log_prior + digamma(subtypes) - digamma(subtypes.sum(axis=1, keepdims=True))

        counts = by_item.T @ joint
        del joint
        log_totals = digamma(by_worker @ counts + row_prior)
        counts += _WRONG_PRIOR
        counts.reshape(-1, width, _SUBTYPES)[right] += _RIGHT_PRIOR - _WRONG_PRIOR
        joint = by_item @ (digamma(counts, out=counts) - log_totals[answers.worker])
        softmax_rows(joint, log_prior.ravel())

        previous, table = table, np.einsum("ikm->ik", joint.reshape(items, width, _SUBTYPES))
        if np.abs(table - previous).max() < _TOLERANCE:
            break
    result: Floats = table / table.sum(axis=1, keepdims=True, dtype=float)
    return result
