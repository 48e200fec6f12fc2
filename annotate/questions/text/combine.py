"""Makes one text of each item's answers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from annotate.errors import InputError
from annotate.questions.text.shape import read_text_answer, words
from annotate.questions.text.splice import Words, voted, written
from annotate.stats.ballots import Ballots, read_ballots
from annotate.stats.votes import Floats

A = TypeVar("A")

METHODS = {
    "words": (
        "Each item's texts were aligned and combined by a vote on each word, ignoring case and "
        "punctuation. Workers were weighted by how closely they matched the combined texts, "
        "estimated from the votes alone."
    ),
    "central": (
        "Each item's label is the text with the least weighted edit distance in words to the "
        "item's other texts, ignoring case and punctuation. Workers were weighted by how closely "
        "they matched the labels, estimated from the votes alone."
    ),
}
# How often the workers are weighed, and at most how often an item's words are voted on after that.
_ROUNDS, _PASSES = 2, 4
# A worker's error rate starts from this many answers at the crowd's mean.
_PRIOR_ANSWERS = 2
# Only so many of an item's answers, the heaviest, are tried as its centre, to keep time linear.
_CANDIDATES = 25


def combine_texts(votes: pd.DataFrame, *, method: str = "words") -> pd.DataFrame:
    """Return each item's text as `label`, and its number of `votes`, indexed by item.

    `votes` has the columns item, worker and answer. "words" votes on each word, which suits
    transcripts. "central" picks the answer nearest to the rest, which suits translations, where
    spliced words may be no sentence. Both give more weight to workers who agree with the others.

    >>> heard = ["The cat sat down.", "The cat sad town.", "The bat sat town."]
    >>> votes = pd.DataFrame({"item": "clip", "worker": ["a", "b", "c"], "answer": heard})
    >>> annotate.combine_texts(votes).loc["clip", "label"]
    'The cat sat town.'
    """
    return combine_ballots(read_ballots(votes, read_text_answer), method)


def combine_ballots(ballots: Ballots[str], method: str) -> pd.DataFrame:
    if method not in METHODS:
        raise InputError(f"Texts cannot be combined by {method!r}. Use {' or '.join(METHODS)}.")
    texts, parts = ballots.answers, list(ballots.by_item())
    split, weights = [words(text) for text in texts], [1.0] * len(texts)

    def consensus(passes: int) -> list[Words]:
        passes = passes if method == "words" else 0
        return [_consensus(split[part], weights[part], passes) for part in parts]

    for _ in range(_ROUNDS):
        weights = _weights(ballots, split, consensus(1)).tolist()
    chosen = consensus(_PASSES)
    write = written if method == "words" else _as_given
    labels = [write(label, texts[p], weights[p]) for label, p in zip(chosen, parts, strict=True)]
    return ballots.frame(label=labels)


def _consensus(answers: Sequence[Words], weights: Sequence[float], passes: int) -> Words:
    """Start from the central answer. Each vote's outcome is a better pivot for the next."""
    pivot = _centre(answers, weights)
    if passes > 1:
        # A show of hands brings in words that the centre lacks, for the others to align on.
        pivot = voted(pivot, answers, [1.0] * len(answers)) or pivot
    for _ in range(passes):
        earlier, pivot = pivot, voted(pivot, answers, weights) or pivot
        if pivot == earlier:
            break
    return pivot


def _centre(answers: Sequence[Words], weights: Sequence[float]) -> Words:
    def remoteness(own: Words) -> tuple[float, int]:
        edits = sum(w * Levenshtein.distance(own, a) for a, w in zip(answers, weights, strict=True))
        return round(edits, 9), -len(own)

    return min(_by_weight(answers, weights)[:_CANDIDATES], key=remoteness)


def _as_given(chosen: Words, texts: Sequence[str], weights: Sequence[float]) -> str:
    return next(text for text in _by_weight(texts, weights) if words(text) == chosen)


def _by_weight(answers: Sequence[A], weights: Sequence[float]) -> list[A]:
    """Return the distinct answers, the one with the most weight behind it first."""
    totals: dict[A, float] = defaultdict(float)
    for answer, weight in zip(answers, weights, strict=True):
        totals[answer] += weight
    return sorted(totals, key=totals.__getitem__, reverse=True)


def _weights(ballots: Ballots[str], split: Sequence[Words], chosen: Sequence[Words]) -> Floats:
    """Weigh each vote by its worker's word error rate on the items that others answered too."""
    pairs = zip(split, (chosen[item] for item in ballots.item.tolist()), strict=True)
    errors = np.array([min(Levenshtein.distance(a, label) / len(label), 1) for a, label in pairs])
    is_compared = ballots.sizes[ballots.item] > 1
    prior = _PRIOR_ANSWERS * errors.sum() / max(is_compared.sum(), 1)
    compared = np.bincount(ballots.worker, is_compared) + _PRIOR_ANSWERS
    rates = np.clip((np.bincount(ballots.worker, errors) + prior) / compared, 0.001, 0.999)
    # Log-odds alone would silence whoever errs half the time. But wrong words scatter, so even
    # they are evidence, and in a hard task they are all the evidence there is.
    weights: Floats = np.maximum(np.log((1 - rates) / rates), -np.log(rates) / 2)
    return weights[ballots.worker]
