"""Dawid and Skene's (1979) model: every worker has a confusion matrix, fitted by EM."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.stats.aggregation.posterior import is_settled, posterior
from annotate.stats.aggregation.probabilities import (
    Answers,
    answer_matrix,
    labelled_frame,
    vote_shares,
)
from annotate.stats.votes import EncodedVotes, Floats, encode

_ROUNDS = 30
_TOLERANCE = 1e-3
_PRIOR_VOTES = 5  # how many of a worker's own votes weigh as much as the crowd's pattern
_FLOOR = 1e-10  # keeps one unseen mistake from ruling a label out in the classic model


def dawid_skene(
    votes: pd.DataFrame | EncodedVotes,
    *,
    known: "Mapping[Any, Any] | pd.Series[Any] | None" = None,
    controls: pd.DataFrame | None = None,
    rounds: int = _ROUNDS,
    tolerance: float = _TOLERANCE,
    shrink: bool = True,
    random_state: int = 0,
) -> pd.DataFrame:
    """Return each item's most probable label, weighing workers by the mistakes that they make.

    Each worker's confusion matrix is shrunk towards the crowd's, which keeps the fit sane when
    workers have few votes; `shrink=False` fits the classic model. Fitting stops after `rounds`,
    or once no probability moves by `tolerance`. The result is indexed by item, with the columns
    `label`, `confidence`, `tied` and `p_<label>`. Ties are drawn as in `majority_vote`.

    `known` maps items to their right labels: they keep those, and show how reliable their workers
    are. `controls` has a row for each answer to a control: `worker`, `label`, and `truth`, which is
    the right label or a list of them. Controls get no row, and do not count towards how common
    each label is. Right answers count for less where the controls are easier than the items. An
    answer is ignored unless the votes have its worker, its label and its truth.

    >>> annotate.dawid_skene(votes)["label"].tolist()
    ['cat', 'dog', 'cat', 'dog']
    >>> annotate.dawid_skene(votes, known={"c": "dog"})["label"].tolist()
    ['cat', 'dog', 'dog', 'dog']
    """
    if not isinstance(rounds, Integral) or rounds < 1:
        raise InputError(f"rounds is {rounds!r}. Pass a whole number, 1 or more.")
    encoded = encode(votes)
    answers, table = answer_matrix(encoded, known, controls), vote_shares(encoded)
    if len(encoded.labels) > 1:
        table = fit_dawid_skene(answers, table, rounds, tolerance, shrink)
    return labelled_frame(encoded, table, random_state)


def fit_dawid_skene(
    answers: Answers,
    shares: Floats,
    rounds: int = _ROUNDS,
    tolerance: float = _TOLERANCE,
    shrink: bool = True,
) -> Floats:
    """Return the probabilities, items by labels, starting from the vote shares."""
    known = answers.known
    table = known.applied_to(shares)
    for _ in range(rounds):
        counts = answers.by_item.T @ table  # how often each answer was given to each true label
        prior, chances = (_shrunk if shrink else _classic)(
            answers, counts, np.einsum("ik->k", table[: known.items])
        )
        previous, table = table, posterior(answers, np.log(chances), np.log(prior))
        if is_settled(previous, table, tolerance):
            break
    return known.of_items(table)


def _classic(answers: Answers, counts: Floats, items: Floats) -> tuple[Floats, Floats]:
    """Return the labels' prior, and the chance of each answer under each true label."""
    counts = np.maximum(counts, _FLOOR)
    prior = np.maximum(items / items.sum(), _FLOOR)
    return prior, counts / (answers.by_worker @ counts)[answers.worker]


def _shrunk(answers: Answers, counts: Floats, items: Floats) -> tuple[Floats, Floats]:
    """Return the prior and the chances, shrunk to the crowd's at each worker's accuracy."""
    worker, label = answers.worker, answers.label
    right = np.arange(len(label)), label
    prior = (items + 1) / (items + 1).sum()

    crowd = np.eye(len(prior)) + 0.5  # given label by true label
    crowd += answers.by_label @ counts
    crowd /= crowd.sum(axis=0)
    typical = (prior * crowd.diagonal()).sum()

    met = answers.by_worker @ counts
    accuracy = answers.by_worker @ counts[right] + _PRIOR_VOTES * typical
    accuracy /= met.sum(axis=1) + _PRIOR_VOTES
    odds = accuracy / (1 - accuracy) * (1 - typical) / typical
    expected = crowd[label]
    expected[right] *= odds[worker]
    expected /= (1 + np.outer(odds - 1, crowd.diagonal()))[worker]
    return prior, (counts + _PRIOR_VOTES * expected) / (met + _PRIOR_VOTES)[worker]
