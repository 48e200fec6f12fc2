"""Tasks that compare, for tests."""

import re

from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task

HTML = new_task("classify").html_source
HEAD = 'name = "t"\ntitle = "Compare"\ndescription = "Compare them."\n'
PAIR = 'kind = "pairwise", compare = ["x", "y"]'
EACH = 'for_each = true, options = ["good", "bad"]'


def task_of(*questions, fields='["prompt", "x", "y"]', more=""):
    """The questions are named q, r, s and t."""
    tables = (
        f'{{ name = "{name}", prompt = "Question {name}?", {settings} }}'
        for name, settings in zip("qrst", questions, strict=False)
    )
    return parse_task(f"{HEAD}fields = {fields}\nquestions = [{', '.join(tables)}]\n{more}", HTML)


def uncommented(name):
    """A bundled task with its rating of each candidate, example, practice and entry test."""
    start, block, rest = new_task(name).toml_source.partition("# [[questions]]")
    return parse_task(start + re.sub(r"(?m)^# (?=\[|\w+ = )", "", block + rest), HTML)
