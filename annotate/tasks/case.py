"""One item with answers drawn on it, and perhaps a question for an adjudicator."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from annotate.questions.question import Answer, Question, Shown
from annotate.tasks.model import Task
from annotate.tasks.render import (
    drawn_answer,
    ready_fields,
    render_document,
    render_guidelines,
    render_widget,
    widget_files,
)
from annotate.tasks.settings import Guide


class Drawing(NamedTuple):
    caption: str
    answer: Answer


def render_case(
    task: Task,
    question: Question | None,
    row: Shown,
    drawings: Sequence[Drawing],
    start: str | None = None,
    guide: Guide | None = None,
) -> str:
    """Return a whole document for a sandboxed frame. It uses nothing of task.html.

    With `start`, what its widget first holds, it asks the question and tells the page around it
    the answer.
    """
    item = ready_fields(task, row)
    widget = question and start is not None and render_widget(task, question, "answer", item, start)
    drawn = [
        (d.caption, drawn_answer(task, question, item, d.answer)) for d in drawings if question
    ]
    on_widgets = task.on_widgets([question]) if question and (widget or drawn) else []
    return render_document(
        "case.html",
        task,
        None,
        item=item,
        fields=[field for field in task.fields if field.name not in on_widgets],
        question=question,
        widget=widget,
        drawn=drawn,
        guidelines=guide and Markup(render_guidelines(task, guide)),
        styles=widget_files(task, "widget.css"),
        scripts=widget_files(task, "widget.js"),
    )
