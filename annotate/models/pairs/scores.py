"""Scores a method by Pearson's r or accuracy, and measures how far test and training overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest, pearsonr

from annotate.models.pairs.splits import Floats, Split
from annotate.models.pairs.text import Pair


@dataclass(frozen=True)
class MethodScore:
    raw: float | None
    """Accuracy, or r with its sign; None where r is undefined, as one side is constant."""
    interval: tuple[float, float] | None
    pairs: int

    @property
    def value(self) -> float:
        """From 0 to 1. A negative or undefined r is 0: the method learnt nothing of use."""
        return max(0.0, self.raw or 0.0)


def raw_score(predicted: Floats, labels: Floats, *, numeric: bool) -> float | None:
    if not numeric:
        return float((predicted == labels).mean())
    if any(np.ptp(side) <= 1e-12 * abs(side).max() for side in (predicted, labels)):
        return None
    return float(np.corrcoef(predicted, labels)[0, 1])


def score(predicted: Floats, labels: Floats, *, numeric: bool) -> MethodScore:
    """Return r with Fisher's 95% interval, or accuracy with Wilson's. It needs four pairs."""
    raw, pairs = raw_score(predicted, labels, numeric=numeric), len(labels)
    if raw is None:
        return MethodScore(None, None, pairs)
    if numeric:
        low, high = pearsonr(predicted, labels).confidence_interval()
    else:
        low, high = binomtest(round(raw * pairs), pairs).proportion_ci(method="wilson")
    return MethodScore(raw, (float(low), float(high)), pairs)


@dataclass(frozen=True)
class Overlap:
    """Shares of the test pairs. Case, punctuation and the order within a pair do not count."""

    either_sentence: float
    both_sentences: float
    same_pair: float


def shared_sentences(pairs: Sequence[Pair], splits: Sequence[Split]) -> Overlap:
    keys = [frozenset(side.tokens or (side.text,) for side in pair) for pair in pairs]
    either = both = same = tested = 0
    for split in splits:
        known = {keys[row] for row in split.train}
        sentences = {sentence for key in known for sentence in key}
        for row in split.test:
            either += not keys[row].isdisjoint(sentences)
            both += keys[row] <= sentences
            same += keys[row] in known
            tested += 1
    return Overlap(either / tested, both / tested, same / tested)
