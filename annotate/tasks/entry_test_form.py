"""An entry test as two MTurk documents: the form that workers get, and the key that marks it."""

from collections.abc import Iterator
from html import escape

from annotate.mturk.elements import NOT_XML, SCHEMAS
from annotate.questions.question import Key, Question, Shown
from annotate.tasks.model import Task, answer_field
from annotate.tasks.settings import EntryTest

PASSED, FAILED = 1, 0


def question_form(task: Task, test: EntryTest) -> str:
    overviews = [_text("Title", task.title) + _lines(*task.paragraphs, test.terms)]
    for number, example in enumerate(task.examples, 1):
        answers = "; ".join(answer.text for answer in task.example_answers(example))
        shown = _item(task, example.item) + _lines(f"Answer: {answers}. {example.why}")
        if number == 1:
            overviews.append(_text("Title", "Examples"))
        overviews[-1] += shown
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
        _tag("QuestionContent", _lines(question.prompt), _item(task, item)),
        _tag("AnswerSpecification", _tag("SelectionAnswer", choice)),
    )


def _selection(number: int) -> str:
    """Identify an answer by its position, since its key may be any text."""
    return _text("SelectionIdentifier", f"option{number}")


def _item(task: Task, item: Shown) -> str:
    parts = [_bold(task.item_line(item))] if task.item_text else []
    for field in task.fields:
        if field.kind == "image" and item[field.name].startswith("data:"):
            parts.append(_lines("(This image is shown in the HIT's instructions.)"))
        elif field.kind == "image":
            kind = _tag("MimeType", _text("Type", "image"))
            address = _text("DataURL", item[field.name])
            parts.append(_tag("Binary", kind, address, _text("AltText", "The image to label")))
        elif not task.item_text:
            caption = f"{field.name.replace('_', ' ')}: " if len(task.fields) > 1 else ""
            parts.append(_bold(item[field.name], caption))
    return "".join(parts)


def _bold(text: str, caption: str = "") -> str:
    lines = _escaped(text).replace("\n", "<br/>")
    markup = f"<p>{_escaped(caption)}<b>{lines}</b></p>"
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
