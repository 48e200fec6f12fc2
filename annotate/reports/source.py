"""One question's votes and all that is known about them, from a study or from result files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from annotate.errors import AnnotateError
from annotate.stats.stopping import Stopping


@dataclass(frozen=True)
class Screening:
    """How workers were checked against gold controls."""

    answers: pd.DataFrame
    """worker, kind, correct: each worker's first answer to each distinct control."""
    verdicts: Mapping[str, str]
    """By worker: pass, wait (below the mark on too few controls), fail, kept or dropped."""
    min_accuracy: float
    min_controls: int
    controls_per_hit: int | None = None
    """None unless every HIT had the same number."""
    on_the_items: bool = False
    """The known answers are those of the items themselves, not of separate controls."""
    honest_accuracy: Mapping[str, float] | None = None
    """By kind of control, where the sequential test judged workers in place of `min_accuracy`."""
    promoted: bool = False
    """Some controls' answers come from earlier votes."""


@dataclass(frozen=True)
class Payment:
    assignments: pd.DataFrame
    """worker, reward (cents), seconds and, where known, size (its items and controls): one row
    for each assignment or shift that was not rejected."""
    currency: str
    fees: int | None = None
    """Cents on top of the rewards and bonuses, where known."""
    bonuses: Mapping[str, int] = field(default_factory=dict)
    """Cents by worker."""
    shifts: int = 0
    """How many of the rows are shifts."""
    undecided: int = 0
    """How many are not yet approved, where known."""
    by_panel: int = 0
    """Further assignments, which a panel paid for at rates that are not known here."""


@dataclass(frozen=True)
class EarlyStop:
    """How votes were bought, where their number depended on the answers."""

    stopping: Stopping
    first_votes: int
    """What every item got regardless. The source's votes are in the order submitted."""
    in_doubt: frozenset[str]
    """The items for which the rule wants more votes."""
    changed: bool = False
    """Some items were ordered under other settings."""


@dataclass(frozen=True)
class Wording:
    """A question as one version of the task put it. What is not known is empty."""

    title: str
    prompt: str = ""
    instructions: str = ""
    options: tuple[tuple[str, str], ...] = ()
    """Each one's name, and the text that workers read."""
    questions: int = 1


@dataclass(frozen=True)
class Entry:
    """The test that workers had to pass first."""

    everywhere: bool
    """All HITs required it."""
    mark: tuple[int, int] | None
    """The right answers needed, and out of how many; None if that has changed."""
    retries: bool


@dataclass(frozen=True)
class Extent:
    """How far a study has got, in rows of its file of items."""

    unit: str
    total: int
    unpublished: int
    voted: int
    waiting_hits: int
    """Not closed, and with places unfilled."""


@dataclass(frozen=True)
class Conduct:
    """How a study was run. Result files tell none of it."""

    wordings: Sequence[Wording] = ()
    """One for each version that has votes, the first answered first."""
    entry: Entry | None = None
    extent: Extent | None = None
    absent: Mapping[str, str] = field(default_factory=dict)
    """Why a worker has no votes, where no verdict says: withdrawn, unpaid, rejected, no votes."""
    failed_and_withdrew: int = 0
    """Workers whom the rule had excluded before their answers were erased."""
    rejected: int = 0
    """Rejected assignments of workers who are not left out for another reason."""
    void_controls: int = 0
    """Shown to workers, and then retired or deleted."""


class Step(NamedTuple):
    """An option on a scale. Its key and text show whether a later version has moved it."""

    label: str
    key: str = ""
    text: str = ""


@dataclass(frozen=True)
class Source:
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
    both_orders: bool = False
    """The items are pairs, and each pair's other order is the item whose id ends in REVERSED."""
    merges: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The labels that were joined into each of these."""
    votes_wanted: int | None = None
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

    @property
    def default_method(self) -> str:
        """Labels come from the method that decided when to stop. Rated pairs get their mean."""
        if self.both_orders and self.ordered:
            return "mean"
        return self.early_stop.stopping.method if self.early_stop else "majority"
