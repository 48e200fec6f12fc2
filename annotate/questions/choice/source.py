"""A choice's votes, with what the task says of its options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from annotate.questions.source import Source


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


Votes = TypeVar("Votes", bound=ChoiceVotes)
