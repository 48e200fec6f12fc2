"""A question's labels and scales, over the versions of the task that its votes answered."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotate.messages import named
from annotate.questions.choice.question import Choice
from annotate.questions.choice.source import Step
from annotate.stats.scale import as_number


@dataclass(frozen=True)
class Versions:
    answered: Sequence[Choice]
    """The newest first."""
    current: Sequence[Choice]
    """As the task's file now has it, if it does."""

    @property
    def ordered(self) -> bool:
        return any(self._as_scale(version) for version in self.answered)

    @property
    def labels(self) -> list[str]:
        """On a scale, the names that one step has had stand together."""
        places: dict[str, int] = {}
        for version in self.answered:
            for place, option in enumerate((self._as_scale(version) or version).options):
                places.setdefault(option.name, place)
        return sorted(places, key=places.__getitem__) if self.ordered else list(places)

    @property
    def keys(self) -> dict[str, str]:
        """Names too: after a merge, the export finds the labels of a pair's rule by them."""
        options = [o for version in (*self.answered, *self.current) for o in version.options]
        return {word: o.name for o in reversed(options) for word in (o.name, o.key)}

    @property
    def abstentions(self) -> frozenset[str]:
        """Marking an option later also takes its earlier votes out of the means."""
        options = [option for version in self.answered for option in version.options]
        marked = {o.name for version in self.current for o in version.options if o.abstain}
        return frozenset(self.labels) - ({o.name for o in options if not o.abstain} - marked)

    @property
    def scales(self) -> list[tuple[Step, ...]]:
        return list(dict.fromkeys(map(self._steps, self.answered)))

    @property
    def notes(self) -> list[str]:
        offered = [set(version.labels) for version in self.answered]
        notes = []
        if partly := [name for name in self.labels if not all(name in own for own in offered)]:
            notes.append(
                f"Only some versions of the task offered {named(partly)}. If an option was "
                "renamed, --merge joins its names."
            )
        seen = [(version.options, version.ordered) for version in self.answered]
        if any((version.options, version.ordered) not in seen for version in self.current):
            notes.append(
                "The options in task.toml have changed since these votes. Each vote keeps the "
                "name, and the place on a scale, that its worker saw."
            )
        return notes

    def _as_scale(self, version: Choice) -> Choice | None:
        """Find a version with the same options that is a scale, this one first."""
        names = set(version.labels)
        scales = (other for other in (version, *self.current, *self.answered) if other.ordered)
        return next((s for s in scales if set(s.labels) == names), None)

    def _steps(self, version: Choice) -> tuple[Step, ...]:
        if scale := self._as_scale(version):
            return tuple(Step(o.name, o.key, o.text) for o in scale.options if not o.abstain)
        options = [option for option in version.options if option.name not in self.abstentions]
        numbered = all(as_number(option.name) is not None for option in options)
        return tuple(Step(o.name, o.key, o.text) for o in options) if numbered else ()
