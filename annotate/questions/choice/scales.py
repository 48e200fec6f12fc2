"""Gives each vote on a scale the value that it had in its worker's version of the task."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from annotate.errors import InputError
from annotate.messages import named
from annotate.questions.choice.labels import abstentions, without_labels
from annotate.questions.choice.source import ChoiceVotes, Step
from annotate.stats.scale import as_number
from annotate.stats.votes import EncodedVotes, spelling


def ratings(votes: EncodedVotes, source: ChoiceVotes) -> EncodedVotes:
    """Drop the votes for "I cannot tell", and turn each step of a scale into its number."""
    if why := scale_conflict(source):
        raise InputError(
            f"{source.name} has no mean and no ordinal or interval α, as {why}. Use --method "
            "majority and --level nominal, or --merge labels until the versions have equal steps."
        )
    rated = without_labels(votes, abstentions(source, map(spelling, votes.labels)))
    if not (values := scale(source)):
        return rated
    labels = [spelling(label) for label in rated.labels]
    if unknown := [label for label in labels if label not in values]:
        raise InputError(f"{named(unknown)} has no place on the scale. Merge it with a step.")
    return replace(rated, labels=pd.Index([values[label] for label in labels]))


def scale(source: ChoiceVotes) -> dict[str, float]:
    """Return each step's value, lowest first. Empty where the labels must be numbers."""
    values = {k: v for steps in _versions(source) for k, v in _values(steps, source).items()}
    return dict(sorted(values.items(), key=lambda step: step[1])) if source.ordered else {}


def scale_conflict(source: ChoiceVotes) -> str | None:
    """Say why the task's versions share no scale. They do if no end or step moved."""
    versions = _versions(source)
    if len(versions) < 2:
        return None
    ends, places = set(), defaultdict(set)
    for steps in versions:
        if not (values := _values(steps, source)):
            return "some votes answered a version of the question that was not a scale"
        ends.add((min(values.values()), max(values.values())))
        for step in (step for step in steps if step.label in values):
            for kind, word in enumerate(step):
                places[kind, word or step.label].add((values[step.label], step.label))
    if len(ends) > 1:
        spans = " and ".join(f"from {low:g} to {high:g}" for low, high in sorted(ends))
        return f"the scale ran {spans} in different versions of the task"
    for held in places.values():
        (low, label), (high, _) = min(held), max(held)
        if low != high:
            return f"“{label}” stood at {low:g} in one version of the task, and {high:g} in another"
    return None


def _versions(source: ChoiceVotes) -> Sequence[Sequence[Step]]:
    if source.scales or source.labels is None:
        return source.scales
    off_scale = abstentions(source, source.labels)
    return [[Step(label) for label in source.labels if label not in off_scale]]


def _values(steps: Sequence[Step], source: ChoiceVotes) -> dict[str, float]:
    """Return the labels as numbers, or else their places from 1."""
    places = {label: n for n, label in enumerate(dict.fromkeys(s.label for s in steps), 1)}
    # A step that was marked as an abstention later leaves a gap, so that no other moves.
    for label in abstentions(source, list(places)):
        del places[label]
    numbers = {label: n for label in places if (n := as_number(label)) is not None}
    return numbers if len(numbers) == len(places) else dict(places)
