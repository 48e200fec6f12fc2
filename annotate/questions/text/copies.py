"""Finds workers whose texts are nearly the same as their own others, or as someone else's."""

from collections import Counter
from itertools import combinations

import pandas as pd
from rapidfuzz import fuzz, process, utils

# Shorter texts coincide by chance.
_FEWEST_CHARACTERS = 30
_NEARLY_SAME = 90
_FEWEST_COPIES = 3
_MOST_OWN, _MOST_ON_AN_ITEM = 100, 20


def copied_texts(votes: pd.DataFrame, *, should_differ: bool) -> dict[str, str]:
    """Unless texts `should_differ`, sharing one counts only where the others seldom do."""
    votes = votes[votes["label"].str.len() >= _FEWEST_CHARACTERS]
    votes = votes.assign(label=votes["label"].map(utils.default_process))
    evidence = _shared(votes, should_differ)
    for worker, own in votes.groupby("worker")["label"]:
        texts = own.tail(_MOST_OWN).tolist()
        alike = process.cdist(texts, texts, scorer=fuzz.ratio, score_cutoff=_NEARLY_SAME) > 0
        if (repeats := int((alike.sum(axis=1) > 1).sum())) >= max(_FEWEST_COPIES, len(texts) / 2):
            evidence[str(worker)] = (
                f"{repeats} of {len(texts)} texts nearly repeat their own on another item."
            )
    return evidence


def _shared(votes: pd.DataFrame, should_differ: bool) -> dict[str, str]:
    by_item: dict[str, list[tuple[str, str]]] = {}
    for item, worker, text in votes[["item", "worker", "label"]].to_numpy().tolist():
        by_item.setdefault(item, []).append((worker, text))
    met, same = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for cast in by_item.values():
        for (one, ours), (other, theirs) in combinations(sorted(cast)[:_MOST_ON_AN_ITEM], 2):
            met[one, other] += 1
            same[one, other] += fuzz.ratio(ours, theirs, score_cutoff=_NEARLY_SAME) > 0
    all_met, all_same, evidence = met.total(), same.total(), dict[str, str]()
    for pair, copies in reversed(same.most_common()):
        # Careful transcripts are all alike.
        is_unusual = should_differ or (all_same - copies + 1) / (all_met - met[pair] + 2) < 0.1
        if is_unusual and copies >= max(_FEWEST_COPIES, met[pair] / 2):
            said = f"{copies:,} of {met[pair]:,} texts nearly match one other worker's."
            evidence |= dict.fromkeys(pair, said)
    return evidence
