"""A question's labels and scales, over the versions of the task that its votes answered."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.messages import named
from annotate.questions.choice.question import Choice
from annotate.questions.choice.source import Step, Votes
from annotate.stats.scale import as_number


def with_versions(source: Votes, answered: Sequence[Choice], current: Sequence[Choice]) -> Votes:
    """Add what these versions say of the options. `answered` has the newest first."""

    def as_scale(version: Choice) -> Choice | None:
        """Find a version with the same options that is a scale, this one first."""
        scales = (other for other in (version, *current, *answered) if other.ordered)
        return next((s for s in scales if set(s.labels) == set(version.labels)), None)

    ordered = any(map(as_scale, answered))
    places: dict[str, int] = {}
    for version in answered:
        for place, option in enumerate((as_scale(version) or version).options):
            places.setdefault(option.name, place)
    # On a scale, the names that one step has had stand together.
    labels = sorted(places, key=places.__getitem__) if ordered else list(places)

    # Marking an option later also takes its earlier votes out of the means.
    marked = {option.name for version in current for option in version.options if option.abstain}
    abstentions = frozenset(labels) - ({s for version in answered for s in version.steps} - marked)

    def steps(version: Choice) -> tuple[Step, ...]:
        if scale := as_scale(version):
            return tuple(Step(o.name, o.key, o.text) for o in scale.options if not o.abstain)
        options = [option for option in version.options if option.name not in abstentions]
        numbered = all(as_number(option.name) is not None for option in options)
        return tuple(Step(o.name, o.key, o.text) for o in options) if numbered else ()

    options = [option for version in (*answered, *current) for option in version.options]
    return replace(
        source,
        versions=answered,
        labels=labels,
        # Names too: after a merge, the export finds the labels of a pair's rule by them.
        keys={word: o.name for o in reversed(options) for word in (o.name, o.key)},
        abstentions=abstentions,
        ordered=ordered,
        scales=list(dict.fromkeys(map(steps, answered))),
        notes=[*source.notes, *_notes(labels, answered, current)],
    )


def _notes(labels: list[str], answered: Sequence[Choice], current: Sequence[Choice]) -> list[str]:
    notes = []
    if partly := [name for name in labels if not all(name in v.labels for v in answered)]:
        notes.append(
            f"Only some versions of the task offered {named(partly)}. If an option was "
            "renamed, --merge joins its names."
        )
    seen = [(version.options, version.ordered) for version in answered]
    if any((version.options, version.ordered) not in seen for version in current):
        notes.append(
            "The options in task.toml have changed since these votes. Each vote keeps the "
            "name, and the place on a scale, that its worker saw."
        )
    return notes
