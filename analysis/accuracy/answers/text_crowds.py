"""Simulated transcribers, for crowds unlike the real one."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import pandas as pd


class Crowd(NamedTuple):
    votes: int
    workers: int
    error_rates: tuple[float, float]
    """The best and the worst worker's chance of a slip on each word."""
    sentences: int = 1
    """How many sentences make an item."""


CROWDS = {
    "long passages": Crowd(3, 30, (0.05, 0.3), sentences=10),
    "three workers in all": Crowd(3, 3, (0.1, 0.2)),
    "equal workers": Crowd(5, 40, (0.2, 0.2)),
    "careful workers": Crowd(3, 40, (0.01, 0.04)),
    "very noisy": Crowd(7, 60, (0.4, 0.7)),
    "one answer each": Crowd(5, 100_000, (0.05, 0.4)),
}


def simulated(
    crowd: Crowd, sentences: Sequence[str], seed: int = 0
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the votes and the truth. A slip drops a word, adds one, or mishears it."""
    chance = Random(seed)
    vocabulary = " ".join(sentences).split()
    rates = [chance.uniform(*crowd.error_rates) for _ in range(crowd.workers)]
    rows, truth = [], {}
    for item in map(str, range(400 // crowd.sentences)):
        truth[item] = " ".join(chance.sample(sentences, crowd.sentences))
        for worker in chance.sample(range(crowd.workers), crowd.votes):
            heard = []
            for word in truth[item].split():
                other = chance.choice(vocabulary)
                # Workers share one of the mishearings, so that wrong answers can agree.
                slips = ["", f"{word} {other}", other, f"{word}s"]
                heard.append(chance.choice(slips) if chance.random() < rates[worker] else word)
            rows.append((item, str(worker), " ".join(" ".join(heard).split()) or "?"))
    return pd.DataFrame(rows, columns=["item", "worker", "answer"]), truth
