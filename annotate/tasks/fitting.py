"""Fits a new task to its items: the kind of each field, and how many items make a page."""

import re
from collections import Counter
from collections.abc import Sequence
from math import ceil
from pathlib import PurePosixPath

from annotate.questions.question import Shown
from annotate.questions.tables import Field
from annotate.tasks.conversations import turns
from annotate.tasks.model import Task

MEDIA_COLUMNS = ("image", "audio", "video")

# Formats that browsers cannot play are here too, so that they are refused and not shown as text.
_ENDINGS = {
    "image": ".png .jpg .jpeg .gif .webp",
    "audio": ".mp3 .wav .flac .ogg .oga .opus .m4a .aac .aiff .wma",
    "video": ".mp4 .m4v .webm .mov .mkv .avi .wmv",
}
_KIND_OF_ENDING = {end: kind for kind, endings in _ENDINGS.items() for end in endings.split()}
# A code fence, a heading or a table's rule, after another line.
_MARKDOWN = re.compile(r"\n(```|#{1,6} \w|\|? ?:?-{3,}:? ?\|)")

# Rough heights on a laptop, in pixels.
_PAGE, _QUESTION, _LINE = 8000, 120, 26
_MEDIA = {"image": 500, "audio": 70, "video": 450}
_LINE_LENGTH = 85


def guess_field(name: str, cells: Sequence[str]) -> Field:
    """Tell a column's kind from its name, or else from what its cells hold."""
    paths = (PurePosixPath(cell.strip().lower().partition("?")[0]) for cell in cells)
    files = Counter(_KIND_OF_ENDING.get(path.suffix) for path in paths)
    kind = name.lower().removesuffix("_url")
    if kind not in (*MEDIA_COLUMNS, "markdown"):
        if 2 * files[None] < len(cells):
            kind = max(MEDIA_COLUMNS, key=files.__getitem__)
        elif 5 * sum(bool(_MARKDOWN.search(cell) or turns(cell)) for cell in cells) >= len(cells):
            kind = "markdown"
        else:
            kind = "text"
    return Field.model_validate({"name": name, "kind": kind})


def items_per_page(task: Task, rows: Sequence[Shown], most: int) -> int:
    """Return how many items of average length make a page of about ten screens."""
    fields = sum(_height(field, row[field.name]) for row in rows for field in task.fields)
    item = fields / len(rows) + _QUESTION * len(task.questions)
    return max(1, min(most, int(_PAGE / item)))


def _height(field: Field, cell: str) -> int:
    if field.is_media:
        return _MEDIA[field.kind]
    return _LINE * sum(ceil(len(line) / _LINE_LENGTH) or 1 for line in cell.splitlines())
