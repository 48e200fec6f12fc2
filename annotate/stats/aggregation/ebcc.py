"""Enhanced Bayesian classifier combination, by Li, Rubinstein and Cohn (ICML 2019).

Each label has hidden subtypes, so that workers who err together on one kind of item are not taken
for independent witnesses. The fit is mean-field variational inference.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotate.stats.aggregation.posterior import is_settled, posterior
from annotate.stats.aggregation.probabilities import Answers
from annotate.stats.votes import Floats, Integers

_SUBTYPES = 10
_SUBTYPE_PRIOR = 0.01
_RIGHT_PRIOR, _WRONG_PRIOR = 4, 1
_EMPTY = 0.01  # items; the prior then makes a subtype less likely by a factor of about e^50
_FEW_LABELS = 50
_ONE_THREAD = 2**18  # multiplications; for more, BLAS wakes threads that then spin between rounds
_ROUNDS = 100
_TOLERANCE = 1e-3


def fit_ebcc(answers: Answers, shares: Floats, random: np.random.Generator) -> Floats:
    """Return the probabilities, items by labels, starting from the vote shares.

    `joint` has a column for each subtype that still has items. Most soon lose theirs, and dropping
    those makes the later rounds several times as quick.
    """
    from scipy.special import digamma

    known, (items, width) = answers.known, shares.shape
    # Single precision halves the time and the memory of the largest tables.
    answers = answers.in_single_precision()
    row_prior = _RIGHT_PRIOR + _WRONG_PRIOR * (width - 1)
    start = known.applied_to(shares)
    label_prior, table = start[:items].sum(axis=0), start.astype(np.float32)
    del start

    # An item's labels share one draw, so that the start favours none of them.
    split = random.dirichlet(np.ones(_SUBTYPES), size=len(table)).astype(np.float32)
    joint = np.einsum("ik,is->iks", table, split).reshape(len(table), -1)
    label = np.repeat(np.arange(width), _SUBTYPES)  # of each column
    for _ in range(_ROUNDS):
        sizes = np.einsum("ik->k", joint[:items]).astype(float)
        totals = np.bincount(label, weights=sizes)
        # A label keeps its largest subtypes however small, as they share its prior.
        kept = sizes >= _EMPTY * np.minimum(totals, 1)[label]
        counts = (answers.by_item.T @ joint).compress(kept, axis=1)
        del joint
        sizes, label = sizes[kept], label[kept]
        log_prior = digamma(np.maximum(label_prior + totals, 1e-6)) - digamma(2 * items)
        log_prior -= digamma(totals + _SUBTYPES * _SUBTYPE_PRIOR)

        log_totals = _digamma(answers.by_worker @ counts + row_prior)
        counts += _WRONG_PRIOR
        counts += np.float32(_RIGHT_PRIOR - _WRONG_PRIOR) * (answers.label[:, None] == label)
        logs = _digamma(counts) - log_totals[answers.worker]
        log_prior = log_prior[label] + digamma(sizes + _SUBTYPE_PRIOR)
        joint = posterior(answers, logs, log_prior, label)

        previous, table = table, _by_label(joint, label, width)
        if is_settled(previous, table, _TOLERANCE):
            break
    return known.of_items(table / table.sum(axis=1, keepdims=True, dtype=float))


def _digamma(counts: NDArray[Any]) -> NDArray[Any]:
    """Overwrite numbers from 1 up with their digamma, to single precision. scipy's is slower."""
    step = max(32_768 // counts.shape[1], 1)  # a block that fits the cache
    for start in range(0, len(counts), step):
        block = counts[start : start + step]
        # The asymptotic series of digamma(x + ½), and two steps back by the recurrence.
        x = block + 1.5
        y = 1 / (x * x)
        series = np.log(x) + y * (1 / 24 - y * (7 / 960 - y * (31 / 8064)))
        block[:] = series - 1 / block - 1 / (block + 1)
    return counts


def _by_label(joint: NDArray[Any], label: Integers, width: int) -> NDArray[Any]:
    """Sum each label's columns. A product is far quicker, until its zeros are too many."""
    if len(label) == width:
        return joint
    if width > _FEW_LABELS:
        return np.add.reduceat(joint, np.searchsorted(label, np.arange(width)), axis=1)
    ones = np.eye(width, dtype=joint.dtype)[label]
    summed = np.empty((len(joint), width), joint.dtype)
    step = max(_ONE_THREAD // ones.size, 1)
    for start in range(0, len(joint), step):
        np.matmul(joint[start : start + step], ones, out=summed[start : start + step])
    return summed
