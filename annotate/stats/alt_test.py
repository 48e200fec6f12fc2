"""The alternative annotator test (Calderon, Reichart and Dror, 2025)."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

FEWEST_ITEMS = 30
FALSE_DISCOVERIES = 0.05


class AltTest(NamedTuple):
    annotators: int
    """Those with enough items to be tested. Without any, there are no figures."""
    winning_rate: float | None
    advantage: float | None
    hopeful_rate: float | None
    """The winning rate that the same results on many more items would give."""
    most_items: int
    """Of any one annotator."""


def alt_test(
    items: Iterable[tuple[str, Mapping[str, str]]],
    closeness: Callable[[str, Counter[str]], float],
    epsilon: float,
) -> AltTest:
    """Each item is the model's answer, and two or more people's by annotator."""
    from statsmodels.stats.multitest import multipletests

    # For each annotator and item: 1 if they were closer to the others, -1 if the model was.
    leads = defaultdict(list)
    for predicted, votes in items:
        everyone, lead = Counter(votes.values()), {}
        for own in everyone:
            others = everyone - Counter([own])
            lead[own] = np.sign(round(closeness(own, others) - closeness(predicted, others), 12))
        for annotator, own in votes.items():
            leads[annotator].append(lead[own])
    tested = [np.array(each) for each in leads.values() if len(each) >= FEWEST_ITEMS]
    most = max(map(len, leads.values()), default=0)
    if not tested:
        return AltTest(0, None, None, None, most)
    p_values = [_p_below(each.mean() - epsilon, each.std(ddof=1), len(each)) for each in tested]
    beaten = multipletests(p_values, FALSE_DISCOVERIES, "fdr_by")[0]
    advantage = np.mean([(each <= 0).mean() for each in tested])
    hopeful = np.mean([each.mean() < epsilon for each in tested])
    return AltTest(len(tested), float(beaten.mean()), float(advantage), float(hopeful), most)


def _p_below(mean: float, spread: float, size: int) -> float:
    """Return the p-value of a one-sided t-test that the mean is below 0."""
    from scipy.special import stdtr

    return float(stdtr(size - 1, mean * math.sqrt(size) / spread) if spread else mean >= 0)
