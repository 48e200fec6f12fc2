"""SWL: the overlap of lemmas, without stop words."""

from annotate.models.pairs.methods.word_overlap import overlap
from annotate.models.pairs.text import Pair


def lemma_overlap(pair: Pair) -> float:
    return overlap(set(pair[0].content), set(pair[1].content))
