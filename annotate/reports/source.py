"""One question's votes and all that is known about them, from a study or from result files."""

from collections.abc import Mapping, Sequence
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
    on_the_items: bool = False
    """The known answers are those of the items themselves, not of separate controls."""
    honest_accuracy: Mapping[str, float] | None = None
    """By kind of control, where the sequential test judged workers in place of `min_accuracy`."""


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


@dataclass(frozen=True)
class EarlyStop:
    """How votes were bought, where their number depended on the answers."""

    stopping: Stopping
    first_votes: int
    """What every item got regardless. The source's votes are in the order submitted."""
    in_doubt: frozenset[str]
    """The items for which the rule wants more votes."""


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
    """The same columns, for the votes of workers who did not pass."""
    items: pd.DataFrame | None = None
    """The items' own columns as text, indexed by item id. May hold items without votes."""
    shown: Sequence[str] = ()
    """Those of the items' columns that workers saw, where known."""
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
