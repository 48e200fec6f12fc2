"""Labels, agreement and disputed items of a number."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.questions.compared.analysis import Compared
from annotate.questions.compared.measures import Measure, Measures
from annotate.questions.number.combine import METHODS, combine_ballots
from annotate.questions.number.measures import interval_alpha, reliability_of_mean
from annotate.questions.number.question import Number
from annotate.questions.number.shape import default_tolerance, dump_number, exact, read_number
from annotate.questions.source import Description, minus_rmse
from annotate.stats.scale import histogram


@dataclass(frozen=True)
class NumberAnalysis(Compared[float]):
    methods: ClassVar[Mapping[str, str]] = METHODS
    distance_name = "the interval distance"
    meanings: ClassVar[Mapping[str, str]] = {
        "label": "the item's answers, combined into one number",
        "sd": "the standard deviation of the item's answers",
    }

    def read(self, answer: Any) -> float:
        return read_number(answer)

    def canonical(self, cell: str, item: str) -> str:
        return dump_number(read_number(cell))

    @property
    def default_method(self) -> str:
        return super().default_method if self.workers_known else "mean"

    def combine(self, method: str) -> pd.DataFrame:
        return combine_ballots(self.ballots, method)

    def aggregate(self, method: str, notes: list[str]) -> pd.DataFrame:
        if self._used(method) != method:
            notes.append(
                f"The labels of {self.question} are plain means: its answers do not bear out "
                "weights for workers."
            )
        return super().aggregate(method, notes)

    def decided_cells(self, answer: str, method: str) -> dict[str, Any]:
        return {"label": read_number(answer)}

    def label_counts(self, labels: Iterable[Any]) -> Mapping[str, int]:
        return histogram(labels)

    def closeness(self, answer: str, others: Counter[str]) -> float:
        return minus_rmse(self.read(answer), map(self.read, others.elements()))

    def quantities(self, label: Any) -> Mapping[str, float]:
        return {"mean": label}

    def similarity(self, one: float, other: float) -> float:
        return max(1 - abs(one - other) / self._width, 0)

    def distance(self, one: float, other: float) -> float:
        return ((one - other) / self._width) ** 2

    def measures(self) -> Sequence[Measure]:
        note = "ICC(1,k): the reliability of the plain mean of an item's answers."
        return [Measure("icc_1k", "ICC(1,k)", reliability_of_mean(self.ballots), note=note)]

    def agreement(self, level: str | None = None) -> Measures:
        if level not in (None, "interval"):
            raise InputError(f"{self.question} is a number, so its α is interval. Drop --level.")
        ballots, alpha = self.ballots, interval_alpha(self.ballots)
        return Measures(
            self.question,
            len(ballots.answers),
            len(ballots.items),
            len(ballots.workers) if self.workers_known else None,
            alpha.value,
            alpha.interval,
            self.distance_name,
            self.measures(),
            self.simulated,
        )

    def describe(self, agreement: Measures, method: str) -> Description:
        return super().describe(agreement, self._used(method))

    def answer_sentences(self) -> Sequence[str]:
        ways = dict.fromkeys(
            f"{q.expected}{f' ({q.unit})' if q.unit else ''}, "
            + ("typed or set on a slider that had no starting value" if q.slider else "typed")
            for q in self._asked
        )
        return [f"Each answer was {', or in an earlier version '.join(ways)}."] if ways else []

    def words(self, answer: float) -> str:
        """Cut a label's long decimals, but keep a vote as it was given."""
        if answer not in self._given:
            answer = round(answer, 3 - min(int(np.log10(self._width)), 1))
        return dump_number(answer)

    def implied_question(self) -> Number:
        """Take the scale from the votes, but for the outer 1% at each end, which may be slips."""
        answers = self.ballots.answers or [0.0]
        low, high = np.quantile(answers, [0.01, 0.99], method="nearest")
        step = exact(all(answer.is_integer() for answer in answers))
        tolerance = float(default_tolerance(exact(high) - exact(low), step))
        return Number(name="number", kind="number", prompt="", tolerance=tolerance)

    def _used(self, method: str) -> str:
        return str(self._combined(method).attrs["method"])

    @property
    def _asked(self) -> list[Number]:
        return [question for question in self.versions if isinstance(question, Number)]

    @cached_property
    def _given(self) -> set[float]:
        return set(self.ballots.answers)

    @cached_property
    def _width(self) -> float:
        """How far apart two answers can be: the bounds of every version, or else the votes'."""
        bounds = (end for q in self._asked for end in (q.min, q.max) if end is not None)
        values = [*self._given, *bounds] or [0.0]
        return max(values) - min(values) or 1.0
