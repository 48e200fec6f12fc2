"""A study of a template from MTurk's requester website: one row of the input for each HIT."""

import re
from pathlib import Path

from annotate.errors import InputError
from annotate.mturk.layout import placeholders
from annotate.tables.read import Table
from annotate.tasks.model import BATCH_ID, Task, parse_task
from annotate.toml_files import read_source, toml_value


def batch_task(path: Path, table: Table) -> tuple[Task, list[str]]:
    """Return the task for this template and input, and notes on placeholders that stay unfilled."""
    template = read_source(path)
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
    if not set(named) & set(columns) and len(table.rows) > 1:
        notes.append(f"{path} uses no column of {table.path}, so every HIT will look the same.")
    title = toml_value(re.sub(r"[\W_]+", " ", path.stem).strip()[:128] or "Task")
    source = f"""\
format = 1
name = "batch"
# task.html is a template from MTurk's requester website: each ${{name}} in it is replaced by that
# column, unescaped, so the items are trusted as much as the template is.
syntax = "mturk"

# How the work is listed for workers.
title = {title}
description = "Answer the questions on the page."
keywords = ""

fields = [{", ".join(map(toml_value, columns))}]
"""
    return parse_task(source, template), notes
