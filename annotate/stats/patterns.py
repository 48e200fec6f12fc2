"""Fleiss's kappa from how many items got each set of votes, which a running count can keep."""

from collections import Counter
from collections.abc import Mapping


def kappa_of_patterns(items: Mapping[tuple[str, ...], int]) -> float | None:
    """Return `fleiss_kappa(votes).overall`, given the number of items for each tuple of labels."""
    labels, disagreement, freedom = Counter[str](), 0.0, 0
    for votes, number in items.items():
        if len(votes) > 1:
            for label in votes:
                labels[label] += number
            disagreement += number * (len(votes) - sum(map(votes.count, votes)) / len(votes))
            freedom += number * (len(votes) - 1)
    if len(labels) < 2:
        return None
    by_chance = 1 - sum((count / labels.total()) ** 2 for count in labels.values())
    return 1 - disagreement / (freedom * by_chance)
