"""MeanMaxSim: the mean, over the words of both sentences, of the best match in the other."""

import numpy as np

from annotate.models.pairs.space import Space
from annotate.models.pairs.splits import Floats
from annotate.models.pairs.text import Pair


def best_matches(pair: Pair, space: Space) -> tuple[Floats, Floats]:
    """For each content lemma of each side, its highest cosine with one of the other side."""
    first, second = (side.content for side in pair)
    if not first or not second:
        return np.zeros(len(first)), np.zeros(len(second))
    cosines = space.cosines(first, second)
    return cosines.max(axis=1), cosines.max(axis=0)


def mean_max_sim(pair: Pair, space: Space) -> float:
    best = np.concatenate(best_matches(pair, space))
    return float(best.sum()) / max(len(best), 1)
