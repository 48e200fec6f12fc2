"""Fleiss's kappa from how many items got each set of votes, which a running count can keep."""

from collections import Counter
from collections.abc import Mapping


def kappa_of_patterns(items: Mapping[tuple[str, ...], int]) -> float | None:
    """Return `fleiss_kappa(votes).overall`, given the number of items for each tuple of labels."""
    labels, disagreement, freedom = Counter[str](), 0.0, 0
    for votes, number in items.items():
        if len(votes) > 1:
            counts = Counter(votes)
            labels.update({label: count * number for label, count in counts.items()})
            disagreement += number * (len(votes) - sum(n * n for n in counts.values()) / len(votes))
            freedom += number * (len(votes) - 1)
    if len(labels) < 2:
        return None
    by_chance = 1 - sum((count / labels.total()) ** 2 for count in labels.values())
    return 1 - disagreement / (freedom * by_chance)
