"""The page that teaches a task before any work: instructions, examples and practice."""

from pathlib import Path

from annotate.languages.language import Language
from annotate.tasks.media import ImageAddress, hosted_guide
from annotate.tasks.model import Task
from annotate.tasks.render import render_guide


def render_introduction(
    task: Task, folder: Path, address: ImageAddress, language: Language | None = None
) -> str:
    """Return a whole HTML document, which has no items and posts nothing.

    It sends `{annotate: "introduced"}` to the page around it when the worker has finished the
    practice, or at once if there is none.
    """
    return render_guide(task, hosted_guide(task, folder, address), language)
