"""An entry test as two MTurk documents: the form that workers get, and the key that marks it.

MTurk can only mark a selection. On annotate's market, the form may hold a page with the task's
widgets, and the key a Marking for each question.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape

import nh3

from annotate.languages.direction import direction, marked
from annotate.markdown import render_markdown
from annotate.messages import phrase
from annotate.mturk.elements import NOT_XML, SCHEMAS
from annotate.questions.marking import Marking
from annotate.questions.question import Key, Question, Shown
from annotate.tasks.model import Task, answer_field
from annotate.tasks.settings import EntryTest

PASSED, FAILED = 1, 0
_ALT_TEXTS = {
    "image": phrase("The image to label"),
    "audio": phrase("The recording to label"),
    "video": phrase("The video to label"),
}


def description(task: Task, test: EntryTest) -> str:
    return phrase("The entry test for “{title}”. {terms}", title=task.title, terms=test.terms)


def needs_page(task: Task, test: EntryTest) -> bool:
    """Return whether selections would not do: for a widget, or for a file that has no URL."""
    questions = (question for _, _, question, _ in _asked(task, test))
    return bool(local_files(task, test)) or not all(each.is_selection for each in questions)


def local_files(task: Task, test: EntryTest) -> list[str]:
    cells = (
        each.item[field.name] for each in test.items for field in task.fields if field.is_media
    )
    return [cell for cell in cells if not re.match("https?://", cell)]


def page_form(task: Task, test: EntryTest, page: str) -> str:
    questions = (
        _tag(
            "Question",
            _text("QuestionIdentifier", identifier),
            _text("IsRequired", "true"),
            _tag("QuestionContent", _lines(question.prompt)),
            _tag("AnswerSpecification", _tag("FreeTextAnswer")),
        )
        for identifier, _, question, _ in _asked(task, test)
    )
    return _document("QuestionForm", _text("HTMLContent", page), *questions)


def page_key(task: Task, test: EntryTest) -> str:
    marks = (
        _tag(
            "Question",
            _text("QuestionIdentifier", identifier),
            _text("Marking", Marking(question, task.fields, item, key).dumps()),
        )
        for identifier, item, question, key in _asked(task, test)
    )
    return _key_document(test, marks)


def question_form(task: Task, test: EntryTest) -> str:
    is_markdown = task.instructions_format == "markdown"
    instructions = _markdown(task.instructions) if is_markdown else _lines(*task.paragraphs)
    overviews = [_text("Title", task.title) + instructions + _lines(test.terms)]
    for number, example in enumerate(task.examples, 1):
        answers = "; ".join(task.about(q, a.text) for q, a in task.example_answers(example).items())
        answer = phrase("Answer: {answers}", answers=answers)
        if number == 1:
            overviews.append(_text("Title", phrase("Examples")))
        overviews[-1] += _item(task, example.item) + _lines(answer, example.why)
    parts = [_tag("Overview", overview) for overview in overviews]
    parts += [_question(task, *asked) for asked in _asked(task, test)]
    return _document("QuestionForm", *parts)


def answer_key(task: Task, test: EntryTest) -> str:
    marks = [
        _tag(
            "Question",
            _text("QuestionIdentifier", identifier),
            # An AnswerOption scores on an exact match, so each accepted answer needs its own.
            *(
                _tag("AnswerOption", _selection(number), _text("AnswerScore", 1))
                for number, answer in enumerate(question.test_answers(key, item), 1)
                if question.is_right(answer, key)
            ),
        )
        for identifier, item, question, key in _asked(task, test)
    ]
    return _key_document(test, marks)


def _key_document(test: EntryTest, marks: Iterable[str]) -> str:
    passing = _tag(
        "SummedScoreRange",
        _text("InclusiveLowerBound", test.needed),
        _text("InclusiveUpperBound", test.questions),
        _text("QualificationValue", PASSED),
    )
    mapping = _tag("RangeMapping", passing, _text("OutOfRangeQualificationValue", FAILED))
    return _document("AnswerKey", *marks, _tag("QualificationValueMapping", mapping))


def _asked(task: Task, test: EntryTest) -> Iterator[tuple[str, Shown, Question, Key]]:
    for number, exercise in enumerate(test.items, 1):
        for question, key in task.exercise_keys(exercise).items():
            yield answer_field(question.name, number), exercise.item, question, key


def _question(task: Task, identifier: str, item: Shown, question: Question, key: Key) -> str:
    selections = (
        _tag("Selection", _selection(number), _text("Text", question.describe(answer).text))
        for number, answer in enumerate(question.test_answers(key, item), 1)
    )
    choice = _text("StyleSuggestion", "radiobutton") + _tag("Selections", *selections)
    return _tag(
        "Question",
        _text("QuestionIdentifier", identifier),
        _text("IsRequired", "true"),
        _tag("QuestionContent", _lines(task.about(question, question.prompt)), _item(task, item)),
        _tag("AnswerSpecification", _tag("SelectionAnswer", choice)),
    )


def _selection(number: int) -> str:
    """Identify an answer by its position, since its key may be any text."""
    return _text("SelectionIdentifier", f"option{number}")


def _item(task: Task, item: Shown) -> str:
    parts = [_bold(task.item_line(item))] if task.item_text else []
    for field in task.fields:
        value = item[field.name]
        if field.kind == "text":
            parts += [] if task.item_text else [_lines(field.caption), _bold(value)]
        elif field.kind == "markdown":
            parts += [_lines(field.caption), _markdown(value)]
        elif re.match("https?://", value):
            kind = _tag("MimeType", _text("Type", field.kind))
            about = _text("AltText", field.caption or _ALT_TEXTS[field.kind])
            parts += [_lines(field.caption), _tag("Binary", kind, _text("DataURL", value), about)]
        else:
            parts.append(_lines(phrase("(This file is in the instructions of the task.)")))
    return "".join(parts)


def _bold(text: str) -> str:
    lines = _escaped(marked(text)).replace("\n", "<br/>")
    way = ' dir="rtl"' if direction(text) == "rtl" else ""
    return _formatted(f"<p{way}><b>{lines}</b></p>")


def _markdown(text: str) -> str:
    """Render Markdown in the little XHTML that a form may hold. A local image is left out."""
    html = nh3.clean(
        render_markdown(NOT_XML.sub("\ufffd", text)),
        tags=nh3.ALLOWED_TAGS - {"thead", "tbody", "s"},
        attributes={"a": {"href"}, "img": {"src", "alt"}},
        # XHTML has no dir="auto".
        tag_attribute_values={tag: {"dir": {"rtl"}} for tag in nh3.ALLOWED_TAGS},
        link_rel=None,
        url_relative="deny",
    )
    closed = re.sub(r"""<((?:br|hr|img)(?: \w+="[^"]*")*)>""", r"<\1/>", html)
    xhtml = closed.replace("&nbsp;", "&#160;").replace("]]>", "]]&gt;")
    return _formatted(xhtml.encode("ascii", "xmlcharrefreplace").decode()) if xhtml else ""


def _formatted(markup: str) -> str:
    return _tag("FormattedContent", f"<![CDATA[{markup}]]>")


def _lines(*texts: str) -> str:
    return "".join(_text("Text", line) for text in texts for line in text.splitlines() if line)


def _escaped(text: str) -> str:
    """Escape to ASCII, since Amazon refuses four-byte characters."""
    safe = escape(NOT_XML.sub("\ufffd", text), quote=False)
    return safe.encode("ascii", "xmlcharrefreplace").decode()


def _text(name: str, value: str | int) -> str:
    return _tag(name, _escaped(str(value)))


def _tag(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def _document(name: str, *children: str) -> str:
    return f'<{name} xmlns="{SCHEMAS}2005-10-01/{name}.xsd">{"".join(children)}</{name}>'
