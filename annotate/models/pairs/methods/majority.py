"""The baseline that reads neither sentence."""

import numpy as np

from annotate.models.pairs.splits import Floats, Split


def typical(labels: Floats, *, numeric: bool) -> float:
    """The mean, or the commonest class; of equally common classes, the first."""
    values, counts = np.unique(labels, return_counts=True)
    return float(labels.mean() if numeric else values[counts.argmax()])


def majority(split: Split) -> Floats:
    return np.full(len(split.test), typical(split.labels, numeric=split.numeric))
