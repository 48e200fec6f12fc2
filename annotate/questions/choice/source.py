"""A choice's votes, with what the task says of its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import pandas as pd

from annotate.messages import located
from annotate.questions.source import Source, spelled
from annotate.stats.aggregation.methods import WORKER_MODELS, aggregate
from annotate.stats.votes import EncodedVotes, encode


class Step(NamedTuple):
    """An option on a scale. Its key and text show whether a later version has moved it."""

    label: str
    key: str = ""
    text: str = ""


@dataclass(frozen=True)
class ChoiceVotes(Source):
    labels: Sequence[str] | None = None
    """The task's options in order, also those that nobody chose."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """Labels by their short key, such as synonym by E."""
    abstentions: frozenset[str] | None = None
    """The labels that mean "I cannot tell", or None where no task says."""
    ordered: bool = False
    scales: Sequence[Sequence[Step]] = ()
    """From low to high, for each version of the task that has votes; empty for one that had no
    scale. Without any, `labels` are the steps."""

    @cached_property
    def encoded(self) -> EncodedVotes:
        return encode(self.votes)

    @cached_property
    def control_answers(self) -> pd.DataFrame | None:
        """What the workers whose votes count answered to controls, if anything."""
        if self.screening is None or (given := self.screening.given) is None:
            return None
        given = given[given["worker"].isin(spelled(self.encoded.workers))]
        return given if len(given) else None

    @cached_property
    def known(self) -> dict[str, str]:
        """The decisions that a model can learn from. One on a pair labels neither of its orders."""
        if self.both_orders or not self.decisions:
            return {}
        labels, items = set(spelled(self.encoded.labels)), set(spelled(self.encoded.items).tolist())
        return {i: d.answer for i, d in self.decisions.items() if i in items and d.answer in labels}

    def chosen(self, method: str) -> pd.DataFrame:
        """Return `aggregate`'s table. A worker model learns from the controls and the decisions.

        A decided item's own row comes from a fit without decisions, so that an export can show
        what the adjudicator changed.
        """
        if method not in self._by_method:
            fit = partial(aggregate, self.encoded, method, random_state=self.seed)
            is_model = method in WORKER_MODELS
            controls = self.control_answers if is_model else None
            with located(self.name):
                table = fit(controls=controls)
            if is_model and self.known:
                is_open = ~spelled(table.index).isin(list(self.known))
                table.loc[is_open] = fit(controls=controls, known=self.known)[is_open]
            self._by_method[method] = table
        return self._by_method[method]

    @cached_property
    def _by_method(self) -> dict[str, pd.DataFrame]:
        return {}


Votes = TypeVar("Votes", bound=ChoiceVotes)
