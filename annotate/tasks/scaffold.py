"""Makes a study's own copy of a bundled task."""

import json
import re
from collections.abc import Iterable, Sequence

from annotate.errors import InputError
from annotate.files import bundled_path
from annotate.messages import suggestion
from annotate.questions.tables import Field
from annotate.tasks.model import Task, bundled_tasks, load_task, parse_task
from annotate.toml_files import read_source

# Copied into each study, so that an upgrade never changes the page under its workers.
_SHARED_PART = """
{{# Below are the shared look and keyboard handling. A <style> above overrides this one. #}}
{{% raw %}}
<style>
{css}</style>
<script>
{script}</script>
{{% endraw %}}
"""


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
    bundled = load_task(bundled_path("templates", name))
    if bundled.examples:
        _refuse_changes(bundled, fields, options)

    values = {}
    if title is not None:
        values["title"] = quoted(title)
    if prompt is not None:
        values["prompt"] = quoted(prompt)
    if fields is not None:
        values["fields"] = _array(
            f"{{ name = {quoted(field.name)}, kind = {quoted(field.kind)} }}" for field in fields
        )
    if options is not None:
        values["options"] = _array(quoted(option.strip()) for option in options)
    toml_source = re.sub(
        r'^(\w+) = (\[\n.*?^\]|"[^\n]*")$',
        lambda setting: f"{setting[1]} = {values.get(setting[1], setting[2])}",
        bundled.toml_source,
        flags=re.MULTILINE | re.DOTALL,
    )
    shared = bundled_path("templates", "shared")
    shared_part = _SHARED_PART.format(
        css=read_source(shared / "page.css"), script=read_source(shared / "page.js")
    )
    return parse_task(toml_source, bundled.html_source + shared_part)


def _refuse_changes(
    task: Task, fields: Sequence[Field] | None, options: Sequence[str] | None
) -> None:
    if options is not None:
        raise InputError(
            f"The {task.name} task has its own options. Use the classify task to give yours."
        )
    if fields is not None and tuple(fields) != task.fields:
        own = " and ".join(field.name for field in task.fields)
        raise InputError(
            f"The {task.name} task shows {own}. Use the classify task to show other fields."
        )


def quoted(text: str) -> str:
    # JSON's escapes are all TOML's too, but TOML also forbids a bare DEL.
    escaped = json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
    if re.search("[\ud800-\udfff]", escaped):
        raise InputError(f"{text!r} is not valid Unicode. Set your terminal's encoding to UTF-8.")
    return escaped


def _array(entries: Iterable[str]) -> str:
    return "[\n" + "".join(f"    {entry},\n" for entry in entries) + "]"
