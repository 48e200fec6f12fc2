"""Labels, agreement and disputed items of a choice."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from annotate.messages import signed
from annotate.questions.choice import scales
from annotate.questions.choice.agreement import Agreement
from annotate.questions.choice.description import description
from annotate.questions.choice.kappa_table import agreement_table
from annotate.questions.choice.labels import abstentions, label_order
from annotate.questions.choice.merging import merged
from annotate.questions.choice.observed import ObservedChoice
from annotate.questions.choice.ordering import in_order
from annotate.questions.choice.question import Choice
from annotate.questions.choice.source import ChoiceVotes
from annotate.questions.choice.table import label_table
from annotate.questions.choice.versions import with_versions
from annotate.questions.question import Question
from annotate.questions.source import Description, Dispute, minus_rmse, spelled
from annotate.stats.aggregation.methods import aggregate
from annotate.stats.scale import histogram
from annotate.stats.votes import encode, spelling


class ChoiceAnalysis(ChoiceVotes):
    methods = "majority", "dawid-skene", "blend", "mean"
    aggregate = label_table
    agreement = agreement_table
    merged = merged
    in_order = in_order

    def declared(self, answered: Sequence[Question], current: Sequence[Question]) -> Self:
        return with_versions(self, cast("list[Choice]", answered), cast("list[Choice]", current))

    def implied_question(self) -> Question:
        return ObservedChoice.of(map(str, self.votes["label"].unique()))

    @property
    def default_method(self) -> str:
        """Labels come from the method that decided when to stop."""
        return self.early_stop.stopping.method if self.early_stop else "majority"

    @property
    def classes(self) -> list[str]:
        return list(label_order(self))

    @property
    def unsure(self) -> list[str]:
        return abstentions(self, self.classes)

    @property
    def scale_conflict(self) -> str | None:
        return scales.scale_conflict(self) if self.ordered else None

    def decided_cells(self, answer: str, method: str) -> dict[str, Any]:
        is_unsure = bool(abstentions(self, [answer]))
        if method != "mean":
            return {"label": answer, "cannot_tell": is_unsure}
        vote = encode(pd.DataFrame({"item": [0], "worker": 0, "label": answer}))
        rating = math.nan if is_unsure else float(scales.ratings(vote, self).labels[0])
        return {"label": rating, "cannot_tell": is_unsure}

    def label_counts(self, labels: Iterable[Any]) -> Mapping[str, int]:
        if self.default_method == "mean":
            return histogram(labels)
        return dict.fromkeys(self.classes, 0) | dict(super().label_counts(labels))

    def closeness(self, answer: str, others: Counter[str]) -> float:
        if not (values := self._values):
            return super().closeness(answer, others)
        # "I cannot tell" is as far from any rating as the scale's ends are from each other.
        width = max(values.values()) - min(values.values())
        gaps = (
            values[answer] - values[other]
            if {answer, other} <= values.keys()
            else width * (answer != other)
            for other in others.elements()
        )
        return minus_rmse(0, gaps)

    @cached_property
    def _values(self) -> dict[str, float]:
        return {} if self.scale_conflict else scales.scale(self)

    def quantities(self, label: Any) -> Mapping[str, float]:
        return {"mean": label} if self.default_method == "mean" else {label: 1}

    def dispute_order(self) -> list[str]:
        return spelled(self.encoded.items.take(self._least_alike)).tolist()

    @cached_property
    def _least_alike(self) -> list[int]:
        """Rank items by how seldom two of their votes agree. Unanimous items are never listed."""
        tally, sizes = self.encoded.tally, self.encoded.votes_per_item
        # Pairs are drawn with replacement, or every item with two different votes would come first.
        alike = np.bincount(tally.item, weights=tally.votes**2) / sizes**2
        order = np.lexsort((-sizes, alike))
        return list(order[alike[order] < 1].tolist())

    def disputed(self, method: str, limit: int) -> list[Dispute]:
        votes, chosen, tally = self.encoded, self._chosen(method), self.encoded.tally
        disputes = []
        for position in self._least_alike[:limit]:
            start, stop = np.searchsorted(tally.item, [position, position + 1])
            labels = map(spelling, votes.labels.take(tally.label[start:stop]))
            counts = zip(labels, tally.votes[start:stop].tolist(), strict=True)
            ranked = sorted(counts, key=lambda count: -count[1])
            label = chosen["label"].get(votes.items[position])
            tie = " (tie)" if "tied" in chosen and chosen["tied"].iloc[position] else ""
            outcome = signed(label) if method == "mean" else spelling(label) + tie
            disputes.append(Dispute(spelling(votes.items[position]), ranked, outcome))
        return disputes

    def describe(self, agreement: Agreement, method: str) -> Description:
        return description(self, agreement, method, self._ties(method))

    def report_values(self, agreement: Agreement, method: str) -> Mapping[str, Any]:
        from annotate.questions.choice.report import sections

        labels = self._chosen(method)["label"]
        won = None if method == "mean" else labels.map(spelling).value_counts().to_dict()
        return sections(agreement, won) | {"ties": self._ties(method)}

    @cached_property
    def _means(self) -> pd.DataFrame:
        return aggregate(scales.ratings(self.encoded, self), "mean")

    def _chosen(self, method: str) -> pd.DataFrame:
        return self._means if method == "mean" else self.chosen(method)

    def _ties(self, method: str) -> int:
        return 0 if method == "mean" else int(self._chosen(method)["tied"].sum())
