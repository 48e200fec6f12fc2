"""A yes-or-no Dawid–Skene model for each option, in which the options share what is known.

A worker who misses one option tends to miss others. So a worker's rate for an option is shrunk
towards the crowd's rate for it, shifted by how much more or less they tick over all options.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit

from annotate.questions.several.shape import Tags
from annotate.questions.several.ticks import Ticks
from annotate.stats.ballots import Ballots
from annotate.stats.votes import Floats

_ROUNDS = 30
_TOLERANCE = 1e-3
# How many votes of its own an estimate needs to weigh as much as what it is shrunk towards.
_PRIOR_VOTES = 20
# The same for a worker's shift, counted in ticks or gaps, whichever are rarer.
_PRIOR_EVENTS = 2.5


def fit_options(ballots: Ballots[Tags], ticks: Ticks) -> Floats:
    """Return the chance that each option applies to each item, by EM from the vote shares."""
    chances: Floats = ticks.counts / ballots.sizes
    for _ in range(_ROUNDS):
        previous, chances = chances, np.empty_like(chances)
        base_odds = logit((previous.sum(axis=1) + 1) / (len(ballots.items) + 2))
        hits = _tick_rates(ballots, ticks, previous, start=0.75)
        strays = _tick_rates(ballots, ticks, 1 - previous, start=0.25)
        for row, (ticked, hit, stray) in enumerate(zip(ticks.ticked, hits, strays, strict=True)):
            evidence = np.log(np.where(ticked, hit / stray, (1 - hit) / (1 - stray)))
            chances[row] = expit(base_odds[row] + np.bincount(ballots.item, evidence))
        if np.abs(chances - previous).max() < _TOLERANCE:
            break
    return chances


def _tick_rates(
    ballots: Ballots[Tags], ticks: Ticks, weights: Floats, start: float
) -> Iterator[Floats]:
    """Yield, option by option, how likely each vote's worker is to tick it.

    `weights`, options by items, says how far each item counts. `start` is the rate before any vote.
    """
    item, worker = ballots.item, ballots.worker

    def elsewhere(values: Floats) -> Floats:
        # Over the worker's other votes, or a worker with few votes would vouch for their own.
        return np.bincount(worker, values)[worker] - values

    given, met = (weights * ticks.counts).sum(axis=1), weights @ ballots.sizes
    pooled = (given.sum() + 2 * start) / (met.sum() + 2)
    crowd = (given + _PRIOR_VOTES * pooled) / (met + _PRIOR_VOTES)

    own = np.zeros(len(item))
    for weight, ticked in zip(weights, ticks.ticked, strict=True):
        own += weight[item] * ticked
    prior = _PRIOR_EVENTS / min(pooled, 1 - pooled)
    seen = elsewhere(weights.sum(axis=0)[item]) + prior
    actual, usual = ((elsewhere(t) + prior * pooled) / seen for t in (own, (crowd @ weights)[item]))
    shift = np.exp(logit(actual) - logit(usual))

    for weight, ticked, rate in zip(weights, ticks.ticked, crowd, strict=True):
        expected = shift * rate / (shift * rate + 1 - rate)
        counted = weight[item]
        total = elsewhere(counted) + _PRIOR_VOTES
        yield (elsewhere(counted * ticked) + _PRIOR_VOTES * expected) / total
