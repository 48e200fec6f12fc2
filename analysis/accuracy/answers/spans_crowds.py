"""Simulated crowds that mark spans, unlike the real one: long passages, few or careful workers."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from annotate.questions.spans.shape import Span, Spans

_WORD = "word "


class Crowd(NamedTuple):
    votes: pd.DataFrame
    texts: dict[str, str]
    truth: dict[str, Spans]


class Habits(NamedTuple):
    length: float
    """The median words in a true span."""
    labels: int
    workers: int
    """On each item."""
    miss: float
    slip: float
    """The chance that an edge is misplaced."""
    split: float
    lure: float
    """The chance of marking a passage that only looks right, as other workers may too."""


HABITS = {
    "long passages": Habits(10, 1, 6, miss=0.35, slip=0.45, split=0.15, lure=0.15),
    "long, three workers": Habits(10, 1, 3, miss=0.35, slip=0.45, split=0.15, lure=0.15),
    "long, careful workers": Habits(17, 2, 5, miss=0.1, slip=0.25, split=0.05, lure=0.1),
    "long, loose edges": Habits(25, 3, 5, miss=0.25, slip=0.7, split=0.3, lure=0.2),
    "long, much missed": Habits(8, 1, 6, miss=0.55, slip=0.4, split=0.15, lure=0.05),
    "short, careful workers": Habits(1.5, 4, 3, miss=0.05, slip=0.05, split=0.02, lure=0.1),
    "short, eager workers": Habits(2, 2, 5, miss=0.15, slip=0.15, split=0.05, lure=0.3),
}


def simulate(habits: Habits, items: int = 300, words: int = 200, seed: int = 0) -> Crowd:
    rng = np.random.default_rng(seed)
    # Each worker has their own proneness to each fault, and some do far more of the work.
    rates = np.array([habits.miss, habits.slip, habits.split, habits.lure, 0.1])
    faults = rng.beta(4 * rates, 4 * (1 - rates), (40, len(rates)))
    shares = rng.dirichlet(np.ones(len(faults)))
    rows, truth = [], {}
    for item in map(str, range(items)):
        passages, end = [], 0
        while True:
            start = end + int(rng.geometric(1 / (8 + habits.length)))
            end = start + max(1, round(habits.length * rng.lognormal(0, 0.6)))
            if end > words:
                break
            passages.append((start, end, int(rng.integers(habits.labels)), rng.random() < 0.5))
        truth[item] = tuple(_span(a, b, label) for a, b, label, real in passages if real)
        for worker in rng.choice(len(faults), habits.workers, replace=False, p=shares):
            miss, slip, split, lure, confuse = faults[worker]
            answer, last = [], 0
            for start, end, label, real in passages:
                if rng.random() > (1 - miss if real else lure):
                    continue
                moves = rng.geometric(1 / (1 + (end - start) / 4), 2) * rng.choice([-1, 1], 2)
                a, b = (np.array([start, end]) + moves * (rng.random(2) < slip)).tolist()
                a, b = max(a, last), min(b, words)
                given = int(rng.integers(habits.labels)) if rng.random() < confuse else label
                if b - a > 3 and rng.random() < split:
                    cut = int(rng.integers(a + 1, b - 1))
                    answer.append(_span(a, cut, given))
                    a = int(rng.integers(cut + 1, min(b, cut + 4)))
                if a < b:
                    answer.append(_span(a, b, given))
                    last = b
            rows.append((item, f"w{worker}", answer))
    votes = pd.DataFrame(rows, columns=["item", "worker", "answer"])
    return Crowd(votes, dict.fromkeys(truth, _WORD * words), truth)


def _span(first: int, after: int, label: int) -> Span:
    return Span(first * len(_WORD), after * len(_WORD) - 1, "ABCD"[label])
