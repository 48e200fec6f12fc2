"""Warns of a template's inputs whose answers no question would read."""

from collections.abc import Iterable

from annotate.messages import named
from annotate.tasks.model import TASK_FILE, TEMPLATE_FILE, Task
from annotate.tasks.render import stray_inputs


def stray_notes(tasks: Iterable[Task]) -> list[str]:
    names = list(dict.fromkeys(name for task in tasks for name in stray_inputs(task)))
    note = (
        f"{TEMPLATE_FILE} has inputs that belong to no question: {named(names)}. Their answers are "
        "only in `annotate export --format mturk`. To have them in the results, add a question "
        f'to {TASK_FILE}, such as one with kind = "text".'
    )
    return [note] if names else []
