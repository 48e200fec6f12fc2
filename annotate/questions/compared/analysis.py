"""Labels, agreement and disputed items of any kind that can say how alike two answers are."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd
from markupsafe import Markup

from annotate.errors import InputError
from annotate.messages import signed
from annotate.questions.compared.measures import Measure, Measures
from annotate.questions.question import as_text
from annotate.questions.source import Description, Dispute, Source, spelled
from annotate.stats.ballots import Ballots, read_ballots
from annotate.stats.distance_alpha import compared_pairs, distance_alpha

A = TypeVar("A", bound=Hashable)

# A worker's vote is compared with at most this many others on its item.
_PEERS = 20


class Compared(Source, Generic[A]):
    methods: ClassVar[Mapping[str, str]]
    """Each way to combine answers, the default first, with its sentence for a paper."""
    distance_name: ClassVar[str]
    """As in "the MASI distance"."""
    meanings: ClassVar[Mapping[str, str]]
    """For the dataset card: what `label` holds, and the columns that `combine` adds."""

    @abstractmethod
    def read(self, answer: Any) -> A:
        """Read an answer's text, or a label in its own shape. Raise InputError if it is neither."""

    @abstractmethod
    def combine(self, method: str) -> pd.DataFrame:
        """Return `label`, `votes` and any other columns, indexed as `ballots.items`."""

    @abstractmethod
    def similarity(self, one: A, other: A) -> float:
        """Return how alike two answers are, from 0 to 1."""

    def distance(self, one: A, other: A) -> float:
        return 1 - self.similarity(one, other)

    @abstractmethod
    def measures(self) -> Sequence[Measure]: ...

    def answer_sentences(self) -> Sequence[str]:
        """Say, for a paper, what a vote was."""
        return ()

    def method_used(self, method: str) -> str:
        """Say, for a paper, how the votes were combined."""
        return self.methods[method]

    def words(self, answer: A) -> str:
        """Put an answer briefly, for the report."""
        return as_text(answer)

    def parts(self, answer: A) -> Iterable[str]:
        """Name what an answer holds, for a count over all labels."""
        return [self.words(answer)]

    def in_words(self, answer: str) -> str:
        return self.words(self.read(answer))

    def likeness(self, one: str, other: str) -> float:
        return self.similarity(self.read(one), self.read(other))

    def label_counts(self, labels: Iterable[Any]) -> Mapping[str, int]:
        return dict(
            Counter(p for label in labels for p in self.parts(self.read(label))).most_common()
        )

    def picture(self, item: str, answers: Sequence[A], label: A | None) -> Markup | None:
        """Draw a disputed item with its votes and its label, in place of words."""
        return None

    @cached_property
    def ballots(self) -> Ballots[A]:
        return read_ballots(self.votes, self.read)

    def exchangeable(self) -> Ballots[A]:
        """Return the ballots as α compares them, on one item and across items."""
        return self.ballots

    @property
    def default_method(self) -> str:
        return next(iter(self.methods))

    def aggregate(self, method: str, notes: list[str]) -> pd.DataFrame:
        table, ballots = self._combined(method), self.ballots
        if "agreement" not in table:
            pairs = zip(map(self.read, table["label"]), ballots.by_item(), strict=True)
            closeness = [
                fmean(self.similarity(answer, label) for answer in ballots.answers[part])
                for label, part in pairs
            ]
            table = table.assign(agreement=closeness)
        first = ["item", "label", "votes", "agreement"]
        table = table.assign(item=spelled(table.index)).reset_index(drop=True)
        return table[[*first, *(name for name in table if name not in first)]]

    def agreement(self, level: str | None = None) -> Measures:
        if level:
            raise InputError(
                f"--level is for a choice, which {self.question} is not. Leave it out."
            )
        ballots = self.ballots
        alpha = distance_alpha(self.exchangeable(), self.distance)
        return Measures(
            self.question,
            votes=len(ballots.answers),
            items=len(ballots.items),
            workers=len(ballots.workers) if self.workers_known else None,
            alpha=alpha.value,
            interval=alpha.interval,
            distance=self.distance_name,
            own=self.measures(),
            simulated=self.simulated,
        )

    def worker_statistics(self, votes: pd.DataFrame) -> pd.DataFrame:
        counted = self.ballots
        places = dict(zip(counted.items, counted.by_item(), strict=True))
        voters = counted.workers.take(counted.worker).tolist()
        own = counted if votes is self.votes else read_ballots(votes, self.read)
        alike, compared = np.zeros((2, len(own.workers)))
        items, workers = own.items.tolist(), own.workers.tolist()
        for item, worker, answer in zip(own.item, own.worker, own.answers, strict=True):
            part = places.get(items[item], slice(0, 0))
            peers = range(part.start, part.stop, 1 + (part.stop - part.start) // _PEERS)
            others = [counted.answers[n] for n in peers if voters[n] != workers[worker]]
            alike[worker] += sum(self.similarity(answer, other) for other in others)
            compared[worker] += len(others)
        agreement = pd.Series(alike / np.where(compared, compared, np.nan), own.workers)
        table = super().worker_statistics(votes)
        is_repeated = table["commonest_share"] * table["votes"] > 1.5
        habits = {name: table[name].where(is_repeated) for name in ("commonest", "commonest_share")}
        return table.assign(agreement=agreement, **habits)

    def dispute_order(self) -> list[str]:
        return spelled(self.ballots.items.take(self._most_apart)).tolist()

    def disputed(self, method: str, limit: int) -> list[Dispute]:
        parts, items = list(self.ballots.by_item()), spelled(self.ballots.items)
        groups = {n: self.ballots.answers[parts[n]] for n in self._most_apart[:limit]}
        return [
            Dispute(
                items[n],
                Counter(map(self.words, answers)).most_common(),
                "" if (label := self._label(method, n)) is None else self.words(label),
                self.picture(items[n], answers, label),
            )
            for n, answers in groups.items()
        ]

    @cached_property
    def _most_apart(self) -> list[int]:
        """Rank items by the mean distance between two of their votes, if there is any."""
        groups = [self.ballots.answers[part] for part in self.ballots.by_item()]
        apart = [
            fmean([self.distance(g[a], g[b]) for a, b in compared_pairs(len(g))] or [0])
            for g in groups
        ]
        order = np.lexsort((-self.ballots.sizes, -np.round(apart, 12)))
        return [n for n in order.tolist() if apart[n] > 0]

    def describe(self, agreement: Measures, method: str) -> Description:
        figures = [
            f"{m.title} was {signed(m.overall)}" for m in agreement.own if m.overall is not None
        ]
        if agreement.alpha is not None:
            ends = " to ".join(map(signed, agreement.interval or ()))
            figures.insert(
                0,
                f"Krippendorff's α, with {self.distance_name}, was {signed(agreement.alpha)}"
                + (f" (95% CI {ends})" if ends else ""),
            )
        rule = self.method_used(method)
        sentences = [rule, *([f"{'; '.join(figures)}."] if figures else [])]
        columns = {
            **self.meanings,
            "votes": "how many votes count",
            "agreement": "how like the label the votes are on average, from 0 to 1",
        }
        return Description(sentences, rule, columns, answers=self.answer_sentences())

    @cached_property
    def _by_method(self) -> dict[str, pd.DataFrame]:
        return {}

    def _combined(self, method: str) -> pd.DataFrame:
        if method not in self.methods:
            raise InputError(
                f"The answers to {self.question} cannot be combined by {method!r}. "
                f"Use {' or '.join(self.methods)}."
            )
        if method not in self._by_method:
            self._by_method[method] = self.combine(method)
        return self._by_method[method]

    def _label(self, method: str, position: int) -> A | None:
        table = self._combined(method)
        is_one_answer = "agreement" not in table or pd.notna(table["agreement"].iloc[position])
        return self.read(table["label"].iloc[position]) if is_one_answer else None
