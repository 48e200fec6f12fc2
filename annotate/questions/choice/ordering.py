"""Puts a result file's labels on the scale that the user names."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.errors import InputError
from annotate.messages import named
from annotate.questions.choice.labels import means_cannot_tell
from annotate.questions.choice.source import Votes
from annotate.stats.scale import as_number
from annotate.tables.grid import text_key


def in_order(source: Votes, order: Sequence[str]) -> Votes:
    """Make `order` the steps, lowest first. A step may have no votes, or be in another case."""
    keys = [text_key(str(step)) for step in order]
    if isinstance(order, str) or not all(keys) or not 2 <= len(set(keys)) == len(keys):
        raise InputError(
            "--order lists two or more labels, each once and the lowest first, with commas "
            "between them. In Python, give a list."
        )
    voted = {text_key(str(label)): str(label) for label in source.votes["label"].unique()}
    steps = [voted.pop(key, str(step).strip()) for key, step in zip(keys, order, strict=True)]
    if strays := [label for label in voted.values() if not means_cannot_tell(label)]:
        raise InputError(
            f"{source.name} has votes for {named(strays)}, which --order does not list. Add each "
            "in its place, or leave its votes out with --missing."
        )
    numbers = [number for step in steps if (number := as_number(step)) is not None]
    if len(numbers) == len(steps) and numbers != sorted(numbers):
        raise InputError("Numbers keep their values on a scale. In --order, list them rising.")
    unsure = sorted(voted.values())
    return replace(source, labels=[*steps, *unsure], abstentions=frozenset(unsure), ordered=True)
