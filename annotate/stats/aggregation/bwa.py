"""The Bayesian weighted average of Li, Rubinstein and Cohn (WWW 2019)."""

from typing import Any

import numpy as np

from annotate.stats.aggregation.probabilities import Answers
from annotate.stats.votes import Floats

_PRIOR_VOTES = 15
_ROUNDS = 500
_TOLERANCE = 1e-3  # relative


def fit_bwa(answers: Answers, shares: Floats) -> Floats:
    """Return probabilities, items by labels: each label against the rest, then normalised."""
    width = shares.shape[1]
    voted = (answers.by_item @ answers.by_worker.T).tocsr()  # items by workers
    by_answer = answers.by_item.tocsc()
    sizes, cast = voted.sum(axis=1), voted.sum(axis=0)
    table = np.empty_like(shares)
    for label in range(width):
        given = np.flatnonzero(answers.label == label)
        chose = by_answer[:, given] @ answers.by_worker[:, given].T
        share = shares[:, label].copy()
        error_rate = 4 * (1 - 1 / width) * (sizes * share * (1 - share)).sum() / sizes.sum()
        table[:, label] = _weighted_share(voted, chose, cast, share, error_rate)
    table /= table.sum(axis=1, keepdims=True)
    return table


def _weighted_share(
    voted: Any, chose: Any, cast: Floats, share: Floats, error_rate: float
) -> Floats:
    """Alternate between weighing workers by their squared error and averaging their votes."""
    choices = chose.sum(axis=0)
    for _ in range(_ROUNDS):
        errors = np.maximum(voted.T @ share**2 - 2 * (chose.T @ share) + choices, 0)
        weight = (_PRIOR_VOTES + cast) / (_PRIOR_VOTES * error_rate + 1e-9 + errors)
        previous, share = share, (share.mean() + chose @ weight) / (1 + voted @ weight)
        if np.allclose(previous, share, rtol=_TOLERANCE):
            break
    return share
