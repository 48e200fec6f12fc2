"""ADD: the cosine of the two sentences' summed word vectors."""

from annotate.models.pairs.space import Space, unit
from annotate.models.pairs.text import Pair


def additive(pair: Pair, space: Space) -> float:
    first, second = (unit(space.vectors(side.content).sum(axis=0)) for side in pair)
    return float(first @ second)
