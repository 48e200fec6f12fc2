"""Turns a task and some items into the page that a worker answers."""

import re
import traceback
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, Template, TemplateSyntaxError, UndefinedError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from annotate.errors import StudyError
from annotate.languages import catalogs
from annotate.languages.direction import direction, isolated
from annotate.languages.language import Language
from annotate.markdown import render_markdown
from annotate.messages import phrase, suggestion
from annotate.questions.question import Answer, Question, Shown
from annotate.tasks.conversations import turns
from annotate.tasks.model import TASK_FILE, TEMPLATE_FILE, Task, answer_field
from annotate.tasks.settings import EntryTest, Example, Guide

_FOLDERS = [Path(__file__).with_name("pages"), catalogs.FOLDER.with_name("static")]
_LAYOUT = re.compile(r"""include\s+["']layout-1\.html""")
_STYLE = re.compile("<style>.*?</style>", re.DOTALL)
_INDENT_OR_COMMENT = re.compile(r"^ *(//.*\n|/\*.*\*/\n)?", re.MULTILINE)
_SPARE = {".css": r"(?<=[:;,]) | (?=[{}])|(?<=})\n", ".js": r"(?<=;)\n"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

TYPING_FIELD = "annotate_typing"
TYPING_NOTICE = phrase(
    "This study counts your keystrokes, pastes and time away from the page. It never records "
    "which keys you press."
)


def render_page(
    task: Task,
    rows: Sequence[Shown],
    *,
    preview: bool = False,
    guide: Guide | None = None,
    language: Language | None = None,
) -> str:
    """Return a whole HTML document that asks the task's questions about each row.

    The template sees the task's fields and nothing else in a row. A `preview` is for a file
    opened from disk: it can be answered, sends nothing, and alone shows the entry test.
    A task whose own texts name local files needs its `hosted_guide`.
    """
    guide, fields = guide or _own_guide(task), answer_fields(task, len(rows))
    return render_document(
        "form.html",
        task,
        language,
        practice=_practice(task, guide, test=task.entry_test if preview else None),
        body=Markup(render_body(task, rows, guide)),
        preview=preview,
        required=[name for name, (question, _) in fields.items() if question.required],
        optional=[name for name, (question, _) in fields.items() if not question.required],
        follow_ups={
            n: _conditions(task, q, place) for n, (q, place) in fields.items() if q.show_if
        },
    )


def with_typing_counts(page: str) -> str:
    """Return a page of `render_page` that also posts counts of the typing on it, and says so."""
    before, end, after = page.rpartition("</form>")
    return before + _SANDBOX.get_template("typing.html").render(field=TYPING_FIELD) + end + after


def render_guide(task: Task, guide: Guide, language: Language | None) -> str:
    """Return a whole HTML document with only the guide. Examples look as in the task's layout."""
    if task.is_batch:  # Its instructions are somewhere in its own HTML.
        return render_document("introduction.html", task, language, instructions=task.paragraphs)
    practice = _practice(task, guide, is_introduction=True)
    variables = _guide_variables(task, guide)
    return render_document("introduction.html", task, language, practice=practice, **variables)


def render_guidelines(task: Task, guide: Guide) -> str:
    """Return the HTML of the instructions and the examples, as inside a page."""
    return render_document("guidelines.html", task, None, **_guide_variables(task, guide))


def _guide_variables(task: Task, guide: Guide) -> dict[str, Any]:
    variables = _variables(task, guide)
    if _LAYOUT.search(task.html_source):
        items = _items(task, sample_rows(task, 1))
        own = _prepared(task)[0].make_module({**variables, "items": items})
        macros = (name for name in ("show", "show_example") if hasattr(own, name))
        variables |= {name: getattr(own, name) for name in macros}
        variables["own_styles"] = Markup("".join(_STYLE.findall(str(own))))
    return variables


def render_test(task: Task, guide: Guide) -> str:
    """Return a whole HTML document that asks `guide.tested`, and holds none of its answers."""
    asked = [[q for q in task.questions if q.name in each.answers] for each in guide.tested]
    items = _items(task, [exercise.item for exercise in guide.tested])
    body = _SANDBOX.get_template("entry-test.html").render(
        _variables(task, guide), task=task, items=items, asked=lambda item: asked[item.position - 1]
    )
    fields = [answer_field(q.name, n) for n, some in enumerate(asked, 1) for q in some]
    rules = {"preview": False, "required": fields, "optional": [], "follow_ups": {}}
    return render_document("form.html", task, None, practice="", body=Markup(body), **rules)


def render_document(
    name: str, task: Task, language: Language | None, /, **variables: object
) -> str:
    page = _SANDBOX.get_template(name).render(variables, task=task, language=language)
    return _NOT_IN_XML.sub(_stand_in, page)


class _Record(dict[str, Any]):
    """Values for a template, where `record.items` is the entry of that name, never a method."""

    def __init__(self, kind: str, values: Mapping[str, Any], position: int = 0) -> None:
        super().__init__(values)
        self.kind = kind
        self.position = position


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) is _Record:
            return self.getitem(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj) is not _Record:
            return super().getitem(obj, argument)
        if argument in obj:
            return obj[argument]
        hint = f"{obj.kind} has no field {argument!r}. {suggestion(str(argument), list(obj))}"
        if obj.kind == "item":
            hint += f" To show another column, add it to the fields in {TASK_FILE}."
        return self.undefined(hint)


def _compact(source: str, name: str) -> str:
    """Drop the indents and comment lines of our own files: Amazon limits a page's size."""
    source, spare = _INDENT_OR_COMMENT.sub("", source), _SPARE.get(Path(name).suffix)
    return re.sub(spare, "", source) if spare else source


def _page_part(name: str) -> str | None:
    paths = (path for folder in _FOLDERS for path in folder.iterdir() if path.name == name)
    return next((_compact(path.read_text(encoding="utf-8"), name) for path in paths), None)


_SANDBOX = _Sandbox(
    loader=FunctionLoader(_page_part),
    auto_reload=False,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_SANDBOX.filters.update(direction=direction, isolated=isolated)


@cache
def _widget_template(kind: type[Question]) -> Template:
    return _SANDBOX.from_string(kind.assets("widget.html")[-1])


def render_widget(
    task: Task, question: Question, field: str, item: Shown, value: str = ""
) -> Markup:
    kinds = {each.name: each.kind for each in task.fields}
    html = _widget_template(type(question)).render(
        question=question, field=field, item=item, value=value, kinds=kinds
    )
    return letter_mark(task, question, field) + Markup(html)


def letter_mark(task: Task, question: Question, field: str) -> Markup:
    """Mark a question about one candidate. The comparison's widget gives it the worker's letter."""
    if not question.about:
        return Markup()
    group = question.name.rpartition("_")[0] if question.for_each else question.name
    return Markup(
        '<b class="letter about" data-place="{}" data-question="{}" data-item="{}">{}</b>'
    ).format(question.about, group, field.rpartition("_")[2], task.letters[question.about])


def drawn_answer(task: Task, question: Question, item: Shown, answer: Answer | None) -> Markup:
    """Show an answer on its item, in a widget that cannot be changed and posts nothing."""
    return Markup('<fieldset class="drawn" disabled>{}</fieldset>').format(
        render_widget(task, question, "", item, answer.key if answer else "")
    )


def _conditions(task: Task, question: Question, position: int) -> dict[str, list[str]]:
    """Map each field that a follow-up depends on to the keys that show it."""
    branches = {each.name: each.branches for each in task.questions}
    return {
        answer_field(name, position): [branches[name][label] for label in labels]
        for name, labels in question.show_if
    }


def widget_files(task: Task, name: str) -> Markup:
    """Join the widget.css or the widget.js of each kind in the task."""
    own = _compact("".join(dict.fromkeys(a for q in task.questions for a in q.assets(name))), name)
    is_based = any("AnswerWidget" in js for q in task.questions for js in q.assets("widget.js"))
    return Markup((_page_part(name) or "") * is_based + own)


def _practice(
    task: Task, guide: Guide, *, test: EntryTest | None = None, is_introduction: bool = False
) -> Markup:
    if not (guide.practice or test):
        return Markup()
    page = _SANDBOX.get_template("practice.html").render(
        task=task,
        instructions=_instructions(task, guide),
        practice=guide.practice,
        test=test,
        tested=guide.tested,
        is_introduction=is_introduction,
        ready=partial(ready_fields, task),
        widget=partial(render_widget, task),
        drawn=partial(drawn_answer, task),
        styles=widget_files(task, "widget.css"),
    )
    return Markup(page)


def _own_guide(task: Task) -> Guide:
    return Guide(task.instructions, task.examples, task.practice)


def _instructions(task: Task, guide: Guide) -> Sequence[str]:
    """Return the paragraphs of plain text, or all the Markdown as one piece of HTML."""
    if task.instructions_format == "markdown" and guide.instructions:
        return [_markdown(guide.instructions)]
    return task.paragraphs


@lru_cache(maxsize=16)
def _markdown(text: str) -> Markup:
    return Markup('<div class="markdown">{}</div>').format(render_markdown(text))


def _markdown_cell(cell: str) -> Markup:
    """Render each turn of a conversation by itself, so that an open code fence ends with it."""
    if not (said := turns(cell)):
        return _markdown(cell)
    return Markup(_SANDBOX.get_template("conversation.html").render(turns=said, markdown=_markdown))


def ready_fields(task: Task, row: Shown) -> dict[str, str]:
    """Return the fields of a row, with those in Markdown as HTML."""
    return {
        f.name: _markdown_cell(row[f.name]) if f.kind == "markdown" else row[f.name]
        for f in task.fields
    }


def _example(task: Task, example: Example, hosted: Example) -> dict[str, Any]:
    answers, item = task.example_answers(example), ready_fields(task, hosted.item)
    # A widget that stands for its fields is drawn even with no answer.
    comparison = [q for q in task.questions if q.candidate_fields][:1]
    drawn = (q for q in dict.fromkeys([task.questions[0], *comparison, *answers]) if q.is_drawn)
    worded = (a._replace(text=task.about(q, a.text)) for q, a in answers.items() if not q.is_drawn)
    return {
        "item": item,
        "answers": [answer._asdict() for answer in worded],
        "drawn": Markup().join(drawn_answer(task, q, item, answers.get(q)) for q in drawn),
        "why": example.why,
    }


def _variables(task: Task, guide: Guide) -> dict[str, Any]:
    examples = [_example(task, *pair) for pair in zip(task.examples, guide.examples, strict=True)]
    return _prepared(task)[1] | {
        "instructions": _instructions(task, guide),
        "examples": _records("example", examples),
    }


@lru_cache(maxsize=16)
def _prepared(task: Task) -> tuple[Template, dict[str, Any]]:
    """Return the compiled template, and the variables that are the same on every page."""
    try:
        code = _SANDBOX.compile(task.html_source, TEMPLATE_FILE, TEMPLATE_FILE)
    except TemplateSyntaxError as error:
        raise StudyError(
            f"{TEMPLATE_FILE}, line {error.lineno}: this is not valid Jinja: {error.message}"
        ) from error
    except (RecursionError, SyntaxError, ValueError) as error:  # Python's own limits
        raise StudyError(
            f"{TEMPLATE_FILE}: a number is too long, or brackets or blocks are too deeply nested. "
            "Simplify it."
        ) from error

    first, asked = task.questions[0].name, {q.name: q for q in task.questions}
    drawn = task.on_widgets(task.questions)

    def input_name(item: _Record, question: _Record | str = first) -> str:
        return answer_field(_name(question), item.position)

    def widget(item: _Record, question: _Record | str = first) -> Markup:
        return render_widget(task, asked[_name(question)], input_name(item, question), item)

    assets = Markup("<style>@layer shared {{\n{}}}</style>\n<script>\n{}</script>")
    return Template.from_code(_SANDBOX, code, _SANDBOX.make_globals(None)), {
        "title": task.title,
        "description": task.description,
        "fields": _records("field", [f.model_dump() for f in task.fields if f.name not in drawn]),
        "questions": _records("question", [question.model_dump() for question in task.questions]),
        "input_name": input_name,
        "widget": widget,
        "widget_assets": assets.format(
            widget_files(task, "widget.css"), widget_files(task, "widget.js")
        ),
    }


def _name(question: _Record | str) -> str:
    return question if isinstance(question, str) else str(question["name"])


def _records(kind: str, value: Any) -> Any:
    """Turn each table in `value` into a record, named after the key that holds it."""
    if isinstance(value, dict):
        return _Record(kind, {k: _records(k.removesuffix("s"), v) for k, v in value.items()})
    return [_records(kind, each) for each in value] if isinstance(value, list | tuple) else value


def _items(task: Task, rows: Sequence[Shown]) -> list[_Record]:
    try:
        return [
            _Record("item", ready_fields(task, row), place) for place, row in enumerate(rows, 1)
        ]
    except KeyError as error:
        raise StudyError(
            f"An item has no column {error.args[0]!r}. "
            f"Add the column, or remove it from the fields in {TASK_FILE}."
        ) from error


def render_body(task: Task, rows: Sequence[Shown], guide: Guide | None = None) -> str:
    template, items = _prepared(task)[0], _items(task, rows)
    variables = _variables(task, guide or _own_guide(task))
    try:
        return template.render(variables, items=items)
    except Exception as error:  # A template is the user's code, and can fail in any way.
        raise StudyError(_template_problem(task, error, [*variables, "items"])) from error


def _template_problem(task: Task, error: Exception, variables: Sequence[str]) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == TEMPLATE_FILE]
    place = f"{TEMPLATE_FILE}, line {lines[-1]}" if lines else TEMPLATE_FILE
    if not isinstance(error, UndefinedError):
        return f"{place}: {type(error).__name__}: {error}. Mend that line of the template."
    unknown = re.fullmatch(r"'(\w+)' is undefined", str(error))
    if not unknown:
        return f"{place}: {error}"
    if any(field.name == unknown[1] for field in task.fields):
        fix = f"Write item.{unknown[1]}, inside {{% for item in items %}}."
    else:
        fix = suggestion(unknown[1], variables)
    return f"{place}: {error}. {fix}"


def _stand_in(match: re.Match[str]) -> str:
    """Replace a character that XML cannot carry, even as a reference, by one that shows it."""
    if match[0] in "\v\f":
        return "\n"
    return chr(ord("␀") + ord(match[0])) if match[0] < " " else "\ufffd"


def answer_fields(task: Task, size: int) -> dict[str, tuple[Question, int]]:
    return {
        answer_field(question.name, position): (question, position)
        for position in range(1, size + 1)
        for question in task.questions
    }


def sample_rows(task: Task, size: int) -> list[dict[str, str]]:
    starts = {field.name: "/media/" if field.is_media else "" for field in task.fields}
    return [
        {name: f"{start}a{row}x{i}a" for i, (name, start) in enumerate(starts.items())}
        for row in range(size)
    ]
