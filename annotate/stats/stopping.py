"""When an item has votes enough. A study and the replay of real crowds both ask here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Ballot = tuple[str, str, str]
"""An item, a worker and a label."""


@dataclass(frozen=True)
class Stopping:
    """`lossless` stops once the rest of `cap` votes could not change the majority.

    `confident` stops once the blend gives a label `confidence`, or names such a majority.
    """

    rule: Literal["fixed", "lossless", "confident"]
    cap: int
    confidence: float = 0.9

    @property
    def first_votes(self) -> int:
        """What every item gets, whatever the answers. Agreement needs two."""
        if self.rule == "confident":
            return min(self.cap, 2)
        return self.cap // 2 + 1 if self.rule == "lossless" else self.cap

    @property
    def method(self) -> Literal["majority", "blend"]:
        """The labels that the rule is sure of."""
        return "blend" if self.rule == "confident" else "majority"


def votes_needed(
    stopping: Stopping, items: Iterable[str], votes: Sequence[Ballot], *, random_state: int = 0
) -> dict[str, int]:
    """Return, for each item, the votes to buy before looking again; 0 if it is done.

    `votes` are all that count on one question, at most one for each worker and item. The blend
    learns from all of them, so a later vote can put an item that was done back in doubt.
    """
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for item, _, label in votes:
        tallies[item][label] += 1
    cap, first = stopping.cap, stopping.first_votes
    judged = stopping.rule == "confident" and any(
        first <= tally.total() < cap for tally in tallies.values()
    )
    likeliest = _likeliest(votes, random_state) if judged else {}

    def needed(item: str) -> int:
        tally = tallies[item]
        have = tally.total()
        if not first <= have < cap:
            return max(first - have, 0)
        to_settle = votes_to_settle(tally.values(), cap)
        if stopping.rule == "lossless":
            return to_settle
        label, confidence = likeliest[item]
        settled = not to_settle and label == tally.most_common(1)[0][0]
        return 0 if settled or confidence >= stopping.confidence else 1

    return {item: needed(item) for item in items}


def votes_to_settle(counts: Collection[int], cap: int) -> int:
    """Return the fewest further votes after which the leader's lead could exceed the votes left."""
    leader, second, *_ = sorted([*counts, 0, 0], reverse=True)
    left = max(cap - sum(counts), 0)
    return min(max((left - (leader - second)) // 2 + 1, 0), left)


def _likeliest(votes: Sequence[Ballot], random_state: int) -> dict[str, tuple[str, float]]:
    # Dawid–Skene alone is far too sure of itself at two votes an item.
    import pandas as pd

    from annotate.stats.aggregation.blend import blend

    frame = pd.DataFrame(list(votes), columns=["item", "worker", "label"])
    labels = blend(frame, random_state=random_state)
    return dict(
        zip(labels.index, zip(labels["label"], labels["confidence"], strict=True), strict=True)
    )
