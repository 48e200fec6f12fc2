"""Renders a task.html with made-up items, to learn what it shows and what it asks."""

from collections.abc import Iterable
from functools import lru_cache

from annotate.errors import StudyError
from annotate.messages import named, suggestion
from annotate.questions.question import Question
from annotate.questions.tables import Field
from annotate.tasks.model import TASK_FILE, TEMPLATE_FILE, Task, answer_field
from annotate.tasks.outline import Outline, outline
from annotate.tasks.render import (
    answer_fields,
    letter_mark,
    render_body,
    render_widget,
    sample_rows,
)


@lru_cache(maxsize=16)
def check_template(task: Task, *, items_per_hit: int = 12) -> None:
    """Raise a StudyError unless a page shows every field and offers every answer, for each item.

    It judges what sample pages hold, so comments and unreached branches count for nothing.
    """
    # A study's last HIT may be shorter than the others.
    for size in sorted({1, items_per_hit}):
        rows = sample_rows(task, size)
        body = render_body(task, rows)
        page = outline(body)
        if page.fault:
            raise StudyError(f"{TEMPLATE_FILE}: {page.fault}")
        for field in task.fields:
            _check_shown(task, field, rows, page)
        for name, (question, position) in answer_fields(task, size).items():
            own = outline(render_widget(task, question, name, rows[position - 1]))
            _check_offered(question, position, own.choices[name], page.choices.get(name))
            if question.about and letter_mark(task, question, name) not in body:
                raise StudyError(
                    f"{TEMPLATE_FILE} does not say which candidate {question.name!r} is about. "
                    "Write {{ widget(item, question) }}, which shows its letter."
                )


def stray_notes(tasks: Iterable[Task]) -> list[str]:
    names = list(dict.fromkeys(name for task in tasks for name in _stray_inputs(task)))
    note = (
        f"{TEMPLATE_FILE} has inputs that belong to no question: {named(names)}. Their answers are "
        "only in `annotate export --format mturk`. To have them in the results, add a question "
        f'to {TASK_FILE}, such as one with kind = "text".'
    )
    return [note] if names else []


@lru_cache(maxsize=16)
def _stray_inputs(task: Task) -> list[str]:
    """Name the template's inputs that belong to no question, as on a page of one item."""
    if task.is_batch:
        return []
    page = outline(render_body(task, sample_rows(task, 1)))
    return [name for name in page.choices if name and name not in answer_fields(task, 1)]


def page_text(task: Task) -> str:
    """Return the words on a sample page, with single spaces between them. Markdown is left raw."""
    plain = task.model_copy(update={"instructions_format": "text"})
    return " ".join(outline(render_body(plain, sample_rows(task, 1))).text.split())


def _check_shown(task: Task, field: Field, rows: list[dict[str, str]], page: Outline) -> None:
    def shown(page: Outline) -> str:
        return page.links if field.is_media else page.text + page.links

    seen = shown(page).lower()
    doubtful = [index for index, row in enumerate(rows) if row[field.name] not in seen]
    # A filter may have changed the value; then another value would change the page.
    # Each trial renders a page, so in a long HIT only both ends are tried.
    for index in sorted({*doubtful[:6], *doubtful[-6:]}):
        row = rows[index]
        value = row[field.name]
        other = {**row, field.name: value.replace("a", "b")}
        changed = render_body(task, [*rows[:index], other, *rows[index + 1 :]])
        if shown(outline(changed)) != shown(page):
            continue
        reference = f"item.{field.name}" if field.name.isidentifier() else f"item[{field.name!r}]"
        markup = f"{{{{ {reference} }}}}"
        if field.kind == "image":
            markup = f'<img src="{markup}">'
        elif field.is_media:
            markup = f'<{field.kind} controls src="{markup}"></{field.kind}>'
        which = f" for item {index + 1} of {len(rows)}" if len(rows) > 1 else ""
        raise StudyError(
            f"{TEMPLATE_FILE} never shows the field {field.name!r}{which}. Put {markup} inside "
            f"{{% for item in items %}}, or remove the field from {TASK_FILE}."
        )


def _check_offered(
    question: Question, position: int, keys: list[str], offered: list[str] | None
) -> None:
    """Compare what a page's input offers with the `keys` that the kind's own widget does."""
    name = answer_field(question.name, position)
    if offered is None and not keys:
        raise StudyError(
            f"{TEMPLATE_FILE} has no input for question {question.name!r} on item {position}. "
            "Write {{ widget(item, question) }}, and once on the page {{ widget_assets }}."
        )
    offered = offered or []
    if unknown := sorted(set(offered).difference(keys)):
        raise StudyError(
            f"{TEMPLATE_FILE}: the input {name} offers {unknown[0]!r}, which is not the key of an "
            f"option in {TASK_FILE}. {suggestion(unknown[0], keys)}"
        )
    if missing := [key for key in keys if key not in offered]:
        what = f"option {missing[0]!r} of " if offered else ""
        raise StudyError(
            f"{TEMPLATE_FILE} has no input for {what}question {question.name!r} on item "
            f'{position}: expected <input type="radio" name="{name}" value="{missing[0]}">. '
            'For each option, write name="{{ input_name(item, question) }}" '
            'value="{{ option.key }}".'
        )
