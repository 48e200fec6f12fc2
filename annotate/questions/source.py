"""One question's votes, from a study or from result files, and what each kind makes of them."""

import json
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pkgutil import resolve_name
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import pandas as pd
from markupsafe import Markup

from annotate.errors import AnnotateError, InputError
from annotate.provenance import Conduct, Decision, EarlyStop, Mix, Payment, Predicted, Screening
from annotate.questions.leaderboard import Leaderboard
from annotate.questions.question import Question, as_text
from annotate.stats.votes import spelling
from annotate.stats.workers import worker_statistics


class AgreementTable(Protocol):
    """A kind's measures of agreement. `kappa` is None for a kind that has none."""

    @property
    def votes(self) -> int: ...
    @property
    def items(self) -> int: ...
    @property
    def workers(self) -> int | None: ...
    @property
    def kappa(self) -> float | None: ...
    @property
    def alpha(self) -> float | None: ...
    def render(self, format: str = "text") -> str: ...


class Files(NamedTuple):
    """An export in a trainer's format."""

    contents: Iterable[tuple[str, bytes]]
    """Each file's path inside the export's folder, with `/` between its parts, and its bytes."""
    notes: Sequence[str] = ()
    rows: Mapping[str, int] | None = None
    """How many each split holds, unless that is one for each item."""


Layout = Callable[[Any, Mapping[str, pd.DataFrame]], Files]
"""Takes the kind's `Source`, and the rows of the training set by split: "train" alone if none."""


class Dispute(NamedTuple):
    item: str
    votes: list[tuple[str, int]]
    """Answer and count, the commonest first."""
    label: str
    picture: Markup | None = None
    """The item with its votes and label drawn on it. It holds no script."""


class Description(NamedTuple):
    """What a kind tells a methods paragraph and a dataset card."""

    analysis: Sequence[str]
    """Sentences on how the votes were combined, and how far they agreed."""
    rule: str
    """For the card, in Markdown: what an item's label is."""
    columns: Mapping[str, str]
    """The meaning of each column that `aggregate` gives, from `label` on."""
    design: Sequence[str] = ()
    answers: Sequence[str] = ()
    """Sentences on what a vote can be."""
    caveat: str = ""
    """For the card: where the agreement table is not about the exported labels."""


@dataclass(frozen=True)
class Source(ABC):
    """Each kind subclasses this in its analysis.py. A report.html beside it extends the report."""

    methods: ClassVar[Collection[str]] = ()
    """The ways to combine its votes."""

    both_orders: ClassVar[bool] = False
    """The items are pairs, and each pair's other order is the item whose id ends in REVERSED."""

    has_offsets: ClassVar[bool] = False
    """Labels count the characters of an item's text."""

    layouts: ClassVar[Mapping[str, str]] = {}
    """The kind's own export formats: each names a `Layout`, as "module:function"."""

    ranks: ClassVar[bool] = False
    """The answers compare candidates, so there are `comparisons` and a `leaderboard`."""

    name: str
    question: str
    votes: pd.DataFrame
    """The votes that count: item, worker, label, and `seconds` per vote where known."""
    left_out: pd.DataFrame | None = None
    """The same columns, for the votes that do not."""
    items: pd.DataFrame | None = None
    """The items' own columns as text, indexed by item id. May hold items without votes."""
    shown: Sequence[str] = ()
    """Those of the items' columns that workers saw, where known."""
    images: Mapping[str, Callable[[str], bytes | None]] = field(default_factory=dict)
    """For each column of images: reads the one that a cell names, unless it is elsewhere."""
    sounds: Mapping[str, Callable[[str], bytes | None]] = field(default_factory=dict)
    """The same for each column of audio."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The items' column for each of a study's fields."""
    versions: Sequence[Question] = ()
    """The question as each version of a study's task asked it, the newest first."""
    merges: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The labels that were joined into each of these."""
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    """Adjudicators' answers, by the item's id in an export. They change only labels."""
    predicted: Callable[[], Predicted] = Predicted
    """Reads models' answers, which are never among the votes."""
    mix: Mix | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    """A team's names by worker id, which results show in place of pseudonyms."""
    votes_wanted: int | None = None
    single: frozenset[str] = frozenset()
    """The items that were to get one vote, whatever `votes_wanted` is."""
    early_stop: EarlyStop | None = None
    seed: int = 0
    simulated: bool = False
    workers_known: bool = True
    """False where the worker column holds only positions, as in SNLI."""
    screening: Screening | None = None
    payment: Payment | None = None
    conduct: Conduct = field(default_factory=Conduct)
    notes: Sequence[str] = ()
    """What was read and what was left out, to tell the user."""
    no_votes: AnnotateError | None = None
    """Where no vote counts: why, for whatever needs votes to raise."""

    @staticmethod
    def of_kind(kind: Question | type[Question]) -> "type[Source]":
        analysis: type[Source] = resolve_name(kind.analysis)
        return analysis

    def declared(self, answered: Sequence[Question], current: Sequence[Question]) -> Self:
        """Take in a study's versions: those that have votes, and the one in task.toml, if any."""
        return replace(self, versions=answered)

    def canonical(self, cell: str, item: str) -> str:
        """Return a result file's answer on an item as canonical text, or raise InputError."""
        return cell

    @abstractmethod
    def implied_question(self) -> Question:
        """Return a question that fits a result file's votes, to read and grade its gold."""

    @property
    @abstractmethod
    def default_method(self) -> str: ...

    @abstractmethod
    def aggregate(self, method: str, notes: list[str]) -> pd.DataFrame:
        """Return a row for each item: `item`, `label`, `votes`, `agreement` and any others."""

    @abstractmethod
    def agreement(self, level: str | None = None) -> AgreementTable: ...

    @abstractmethod
    def disputed(self, method: str, limit: int) -> list[Dispute]:
        """Return the items whose votes differ most, in that order."""

    def dispute_order(self) -> list[str]:
        """Return the ids of all the `disputed` items. A kind may have a quicker way."""
        return [dispute.item for dispute in self.disputed(self.default_method, len(self.votes))]

    @abstractmethod
    def describe(self, agreement: Any, method: str) -> Description: ...

    def report_values(self, agreement: Any, method: str) -> Mapping[str, Any]:
        """Return the variables of the kind's report.html."""
        return {}

    def worker_statistics(self, votes: pd.DataFrame) -> pd.DataFrame:
        """Compare each worker's `votes`, counted or not, with the others' that count."""
        return worker_statistics(votes, peers=None if votes is self.votes else self.votes)

    def labelled(self, method: str, notes: list[str]) -> pd.DataFrame:
        """Aggregate, and mark the rows that are `short` of votes or `simulated`."""
        table = self.aggregate(method, notes)
        if self.early_stop:
            table["short"] = table["item"].isin(self.early_stop.in_doubt)
        elif self.votes_wanted is not None:
            table["short"] = (table["votes"] < self.votes_wanted) & ~table["item"].isin(self.single)
        return table.assign(simulated=True) if self.simulated else table

    def in_words(self, answer: str) -> str:
        """Put a vote, or a label as text, briefly."""
        return answer

    def label_counts(self, labels: Iterable[Any]) -> Mapping[str, int]:
        """Count what the labels are made of, in the order for a plot."""
        return dict(Counter(map(as_text, labels)).most_common())

    def as_vote(self, answer: str, item: str) -> str:
        """Return a study's canonical answer as `votes` would hold it."""
        return answer

    def as_posted(self, cell: str, item: str) -> str:
        """Return an answer that is written as exports write it, as a study's page posts it."""
        return cell

    def decided_cells(self, answer: str, method: str) -> dict[str, Any]:
        """Return the cells of `labelled` that follow from an adjudicator's answer."""
        return {"label": json.loads(answer) if self.marking.is_compound else answer}

    @cached_property
    def marking(self) -> Question:
        """The question that says what an answer is, and when one is close enough."""
        return self.versions[0] if self.versions else self.implied_question()

    def read_vote(self, cell: str, item: str) -> str:
        """Read another table's answer as `votes` would hold it. It may be one that nobody gave."""
        if not self.marking.has_kappa:
            return self.canonical(cell, item)
        first, *others = self.marking.read_key(cell, {})
        if others:
            raise InputError(f"{cell[:80]!r} is several labels. Give one.")
        return first

    def labels_of(self, answers: "pd.Series[str]") -> "pd.Series[Any]":
        """Turn one annotator's answers, indexed by item, into labels as an export has them."""
        labels = {a: self.decided_cells(a, self.default_method)["label"] for a in set(answers)}
        return pd.Series([labels[answer] for answer in answers], answers.index).dropna()

    def likeness(self, one: str, other: str) -> float:
        """Return how alike two votes are, from 0 to 1."""
        return float(one == other)

    def closeness(self, answer: str, others: Counter[str]) -> float:
        """Score how well an answer stands for these votes. Higher is better."""
        return sum(n * self.likeness(answer, other) for other, n in others.items()) / others.total()

    def quantities(self, label: Any) -> Mapping[str, float]:
        """Return what a label adds to the figures that describe a data set."""
        return self.label_counts([label])

    def matched(self, label: Any, other: Any) -> Sequence[tuple[str, bool]]:
        """List a compound label's parts by name, each with whether the other label has it."""
        return ()

    def copies(self, votes: pd.DataFrame) -> Mapping[str, str]:
        """Return, by worker, the evidence that their answers are copied."""
        return {}

    def merged(self, merges: Mapping[str, Sequence[str]]) -> Self:
        raise InputError(f"The answers to {self.question} are not labels that can be merged.")

    def in_order(self, order: Sequence[str]) -> Self:
        raise InputError(f"--order is for a choice, which {self.question} is not. Leave it out.")

    def comparisons(self) -> pd.DataFrame:
        """Return the votes under the candidates' names, as `annotate.stats.ranking` takes them."""
        raise self._no_candidates()

    def leaderboard(self) -> Leaderboard:
        raise self._no_candidates()

    def _no_candidates(self) -> InputError:
        fix = "Name a question of the kind" if self.versions else "If they do, add --kind"
        return InputError(
            f"The answers to {self.question} compare no candidates. "
            f"{fix} pairwise, ranking or best-worst."
        )

    @property
    def details(self) -> Mapping[str, Sequence[Any]]:
        """More columns for an export of the single votes, with a cell for each row of `votes`."""
        return {}

    @property
    def prompts(self) -> Mapping[str, str]:
        """Each item's prompt, if items share them. No split parts the items of one."""
        return {}

    @property
    def classes(self) -> list[str]:
        """The labels that an item can get, if they are few. Splits are stratified by them."""
        return []

    @property
    def unsure(self) -> list[str]:
        """The classes that mean "I cannot tell". If one wins, the item is `cannot_tell`."""
        return []

    @property
    def scale_conflict(self) -> str | None:
        """Why the versions of an ordered question share no scale, if they do not."""
        return None


def minus_rmse(value: float, others: Iterable[float]) -> float:
    return -math.sqrt(fmean((value - other) ** 2 for other in others))


def spelled(ids: "pd.Index[Any]") -> "pd.Index[str]":
    if ids.dtype == "str" and not ids.hasnans:
        return ids.rename(None)
    return pd.Index([spelling(each) for each in ids.tolist()], dtype=str)
