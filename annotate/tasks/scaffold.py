"""Makes a study's own copy of a bundled task."""

from collections.abc import Sequence

from annotate.errors import InputError
from annotate.files import bundled_path
from annotate.messages import suggestion
from annotate.questions.tables import Field
from annotate.tables.text import read_text
from annotate.tasks.model import TASK_FILE, TEMPLATE_FILE, Task, bundled_tasks, parse_task
from annotate.toml_files import edited


def new_task(
    name: str,
    *,
    fields: Sequence[Field] | None = None,
    options: Sequence[str] | None = None,
    prompt: str | None = None,
    title: str | None = None,
) -> Task:
    """Return a bundled task with these values written into its commented task.toml.

    A task that comes with worked examples keeps its own fields and options.
    """
    if name not in bundled_tasks():
        raise InputError(f"There is no task named {name!r}. {suggestion(name, bundled_tasks())}")
    task = parse_task(read_text(bundled_path("templates", name, TASK_FILE)), "")
    if options is not None and not task.questions[0].labels:
        raise InputError(f"The {name} task has no options. Leave them out.")
    if task.examples and options is not None:
        raise InputError(
            f"The {name} task has its own options. Use the classify task to give yours."
        )
    if task.examples and fields is not None and tuple(fields) != task.fields:
        own = " and ".join(field.name for field in task.fields)
        raise InputError(
            f"The {name} task shows {own}. Use the classify task to show other fields."
        )
    toml_source = edited(
        task.toml_source,
        {
            ("title",): title,
            ("fields",): fields and [_field_table(field) for field in fields],
            ("questions", 0, "prompt"): prompt,
            ("questions", 0, "options"): options and [option.strip() for option in options],
        },
    )
    template = bundled_path("templates", name, TEMPLATE_FILE)
    if not template.exists():
        template = bundled_path(
            "templates", "shared", "pair.html" if task.both_orders else "fields.html"
        )
    return parse_task(toml_source, read_text(template))


def _field_table(field: Field) -> dict[str, str]:
    return {key: value for key, value in field.model_dump().items() if value}
