"""A worker model's E-step: each item's probabilities, from the chances of its answers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotate.stats.aggregation.probabilities import Answers
from annotate.stats.votes import Floats, Integers

_BLOCK_CELLS = 65_536  # fit the cache


def posterior(
    answers: Answers, logs: NDArray[Any], log_prior: Floats, labels: Integers | slice = slice(None)
) -> NDArray[Any]:
    """Return items by classes, from each answer's log chance under each class.

    `labels` gives each class's label, where a label has several.
    """
    known, places, limits = answers.known, answers.by_place, np.finfo(logs.dtype)
    if places is not None and 2 * len(places) * logs.min() > np.log(limits.tiny / limits.eps):
        table = _by_products(places, logs, log_prior)
    else:
        table = _softmax_rows(answers.by_item @ logs, log_prior)
    if len(known.rows):  # Anew, as only these rows have weights, which the products ignore.
        sums = answers.of_known @ logs
        sums[~known.allowed[:, labels]] = -np.inf
        table[known.rows] = _softmax_rows(sums, log_prior)
    return table


def is_settled(previous: NDArray[Any], table: NDArray[Any], tolerance: float) -> bool:
    """Return whether no probability has moved by `tolerance`. The first rows mostly tell."""
    blocks = (slice(start, start + 4096) for start in range(0, len(table), 4096))
    return all(np.abs(table[block] - previous[block]).max() < tolerance for block in blocks)


def _by_products(places: NDArray[Any], logs: NDArray[Any], log_prior: Floats) -> NDArray[Any]:
    """Multiply the chances, which spares an `exp` in every cell. No product may underflow."""
    chances = np.vstack([np.exp(logs), np.ones_like(logs[0])])
    least = np.log(np.finfo(logs.dtype).tiny) - len(places) * logs.min()
    with_prior = chances * np.exp(np.maximum(log_prior - log_prior.max(), least), dtype=logs.dtype)
    table = np.empty((places.shape[1], logs.shape[1]), logs.dtype)
    step = max(2 * _BLOCK_CELLS // table.shape[1], 1)
    for start in range(0, len(table), step):
        block, (first, *others) = table[start : start + step], places[:, start : start + step]
        with_prior.take(first, axis=0, out=block, mode="clip")  # "clip" skips a check and a copy
        for answer in others:
            block *= chances.take(answer, axis=0, mode="clip")
        block *= 1 / np.einsum("ik->i", block)[:, None]
    return table


def _softmax_rows(table: NDArray[Any], log_prior: Floats) -> NDArray[Any]:
    """Turn rows of log likelihoods into posterior probabilities, in place."""
    # Arithmetic on numbers too small for a normal float is many times slower.
    floor = 0.8 * float(np.log(np.finfo(table.dtype).tiny))
    least = np.exp(0.6 * floor)
    step = max(_BLOCK_CELLS // table.shape[1], 1)
    priors = np.tile(log_prior.astype(table.dtype), (min(step, len(table)), 1))
    for start in range(0, len(table), step):
        block = table[start : start + step]
        block += priors[: len(block)]
        weights = np.exp(block if block.min() > floor else np.maximum(block, floor))
        totals = np.einsum("ik->i", weights)
        # Finding a row's maximum is slow, so only rows near the floor are shifted by theirs.
        if totals.min() < least:
            faint = totals < least
            shifted = block[faint] - block[faint].max(axis=1, keepdims=True)
            weights[faint] = np.exp(np.maximum(shifted, floor))
            totals[faint] = weights[faint].sum(axis=1)
        np.einsum("ik,i->ik", weights, 1 / totals, out=block)
    return table
