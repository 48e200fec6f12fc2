"""A study of a template from MTurk's requester website: one row of the input for each HIT."""

import re
from pathlib import Path

from annotate.errors import InputError
from annotate.files import bundled_path
from annotate.mturk.elements import UnsupportedQuestionError
from annotate.mturk.layout import placeholders
from annotate.mturk.markup import check_crowd_elements
from annotate.tables.read import Table
from annotate.tables.text import read_text
from annotate.tasks.model import BATCH_ID, Task, parse_task
from annotate.toml_files import edited

_LACKING = {
    r"""(?i)<input\b[^<>]*\btype\s*=\s*["']?file""": "asks for a file. Only its name is sent.",
    r"(?i)<applet\b|\.swf\b": "uses Java or Flash, which browsers no longer run.",
    r"\{[{%][^{}]*\btask\.input\b": (
        "uses SageMaker's {{ task.input.name }}, which is not filled in. Write ${name}."
    ),
}


def batch_task(path: Path, table: Table) -> tuple[Task, list[str]]:
    """Return the task for this template and input, and notes on what will not work."""
    template = read_text(path)
    if not template.strip():
        raise InputError(f"{path} is empty. Save the template's source, from the design layout.")
    columns = [column for column in table.columns if column != BATCH_ID]
    named = placeholders(template)
    unknown = ", ".join(f"${{{name}}}" for name in named if name not in columns)
    # In a script, ${...} may be JavaScript's own. Anywhere else a worker would see it.
    visible = placeholders(re.sub(r"(?is)<script\b.*?</script|<!--.*?-->", "", template))
    if missing := [name for name in visible if name not in columns]:
        raise InputError(
            f"{path} uses ${{{missing[0]}}}, and {table.path} has no such column; its columns are "
            f"{', '.join(columns[:20])}. Names must match exactly."
        )
    notes = [f"Left as they are, since no column has their name: {unknown}."] if unknown else []
    _check_elements(str(path), template)
    for row, cells in table.records():
        for name in set(named) & set(columns):
            _check_elements(f"{table.path}, row {row}", cells[name])
    notes += [f"{path} {note}" for sign, note in _LACKING.items() if re.search(sign, template)]
    if not set(named) & set(columns) and len(table.rows) > 1:
        notes.append(f"{path} uses no column of {table.path}, so every HIT will look the same.")
    title = re.sub(r"[\W_]+", " ", path.stem).strip()[:128] or None
    source = read_text(bundled_path("templates", "shared", "mturk.toml"))
    return parse_task(edited(source, {("title",): title, ("fields",): columns}), template), notes


def _check_elements(place: str, html: str) -> None:
    try:
        check_crowd_elements(html)
    except UnsupportedQuestionError as error:
        raise InputError(f"{place}: {error}") from error
