"""QuestionForm: MTurk's own language for questions, used by HITs and by qualification tests."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import quote
from xml.etree.ElementTree import Element

import regex

from annotate.errors import InputError
from annotate.messages import phrase
from annotate.mturk import elements
from annotate.mturk.elements import UnsupportedQuestionError, child, integer, name_of, text_of

# The pages around a form use these names for themselves.
_RESERVED_FIELDS = {"assignmentId", "hitId", "csrf"}
_EMBEDDED = re.compile(r"<(iframe|script|object|embed|applet)[\s/>]", re.IGNORECASE)
_PATTERN_SECONDS = 0.25
_COUNTED_REPEAT = re.compile(r"\{0*([1-9][0-9]{0,9})")
_MAX_REPEATS = 100_000


@dataclass(frozen=True)
class Block:
    """Title, Text, List, FormattedContent (not yet made safe), image, audio or video."""

    kind: str
    text: str = ""
    entries: tuple[str, ...] = ()
    url: str = ""


@dataclass(frozen=True)
class FreeText:
    default: str
    lines: int
    numeric: bool
    least: Decimal | None
    most: Decimal | None
    shortest: int
    longest: int | None
    patterns: tuple[tuple[regex.Pattern[str], str], ...]


@dataclass(frozen=True)
class Choice:
    options: Mapping[str, tuple[Block, ...]]
    fewest: int
    most: int
    style: str
    other: FreeText | None


@dataclass(frozen=True)
class Question:
    identifier: str
    number: int
    required: bool
    content: tuple[Block, ...]
    answer: FreeText | Choice

    @property
    def field(self) -> str:
        """Its name in an HTML form: the identifier, wherever that can be one."""
        if self.identifier in _RESERVED_FIELDS or not self.identifier.isprintable():
            return f"question:{quote(self.identifier)}"
        return self.identifier

    @property
    def other_field(self) -> str:
        """Where the text of an OtherSelection goes, in a form and among the answers."""
        return f"other:{self.field}"


@dataclass(frozen=True)
class Form:
    """Overviews and questions, in the order that they are shown."""

    parts: tuple[Question | tuple[Block, ...], ...]
    page: str = ""
    """Our extension for tests: an HTMLContent, which asks the questions in place of `parts`."""

    @property
    def questions(self) -> list[Question]:
        return [part for part in self.parts if isinstance(part, Question)]


def parse_form(xml: str) -> Form:
    parts: list[Question | tuple[Block, ...]] = []
    count, page = 0, ""
    for element in elements.parse(xml, "QuestionForm"):
        if name_of(element) == "Overview":
            parts.append(_content(element))
        elif name_of(element) == "Question":
            count += 1
            parts.append(_question(element, count))
        elif name_of(element) == "HTMLContent":
            page = element.text or ""
        else:
            raise InputError(f"A QuestionForm cannot hold <{name_of(element)}>.")
    form = Form(tuple(parts), page)
    if not count:
        raise InputError("The QuestionForm has no Question.")
    names = Counter(name for each in form.questions for name in (each.field, each.other_field))
    if repeated := [name for name, uses in names.items() if uses > 1]:
        raise InputError(f"Two questions have the QuestionIdentifier {repeated[0]!r}.")
    return form


def read_answers(form: Form, fields: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    """Return the answered questions' values by identifier. An error is worded for the worker."""
    posted: dict[str, list[str]] = {}
    for name, value in fields:
        if value.strip():
            posted.setdefault(name, []).append(value.replace("\r\n", "\n"))
    answers: dict[str, list[str]] = {}
    deadline = time.monotonic() + _PATTERN_SECONDS
    for question in form.questions:
        values = list(dict.fromkeys(posted.get(question.field, [])))
        has_other = isinstance(question.answer, Choice) and question.answer.other
        other = posted.get(question.other_field, [])[:1] if has_other else []
        if fault := _fault(question, values, other, deadline):
            raise InputError(
                phrase("Question {number}: {fault}", number=question.number, fault=fault)
            )
        answers |= {question.identifier: values, question.other_field: other}
    return {name: values for name, values in answers.items() if values}


def form_answers_xml(form: Form, answers: Mapping[str, list[str]]) -> str:
    """QuestionFormAnswers for the questions that were answered."""
    written = []
    for question in form.questions:
        tag = "SelectionIdentifier" if isinstance(question.answer, Choice) else "FreeText"
        parts = [(tag, value) for value in answers.get(question.identifier, [])]
        parts += [("OtherSelectionText", text) for text in answers.get(question.other_field, [])]
        if parts:
            written.append((question.identifier, parts))
    return elements.answers_document(written)


def _fault(question: Question, values: list[str], other: list[str], deadline: float) -> str | None:
    answer = question.answer
    if not values and not other:
        may_be_empty = isinstance(answer, Choice) and not answer.fewest
        return phrase("Please answer it.") if question.required and not may_be_empty else None
    if isinstance(answer, FreeText):
        return (
            phrase("Give one answer.")
            if len(values) > 1
            else _text_fault(answer, values[0], deadline)
        )
    if not set(values) <= answer.options.keys():
        return phrase("Choose from the options shown.")
    if len(values) + len(other) < answer.fewest:
        return phrase("Choose at least {number}.", number=answer.fewest)
    if len(values) > answer.most:
        return phrase("Choose at most {number}.", number=answer.most)
    return _text_fault(answer.other, other[0], deadline) if answer.other and other else None


def _text_fault(rules: FreeText, text: str, deadline: float) -> str | None:
    if len(text) < rules.shortest:
        return phrase("Write at least {number} characters.", number=rules.shortest)
    if rules.longest is not None and len(text) > rules.longest:
        return phrase("Write at most {number} characters.", number=rules.longest)
    if rules.numeric:
        value = elements.decimal(text)
        if value is None:
            return phrase("Give a number, such as 12 or 3.5.")
        if rules.least is not None and value < rules.least:
            return phrase("Give a number of at least {number}.", number=rules.least)
        if rules.most is not None and value > rules.most:
            return phrase("Give a number of at most {number}.", number=rules.most)
    for pattern, complaint in rules.patterns:
        try:
            if not pattern.search(text, timeout=max(deadline - time.monotonic(), 0.001)):
                return complaint
        except TimeoutError:
            # A pattern that is too slow is the requester's fault, and must not cost the worker.
            break
    return None


def _question(element: Element, number: int) -> Question:
    identifier = elements.required_text(element, "QuestionIdentifier")
    specification = child(element, "AnswerSpecification")
    answer: FreeText | Choice
    if specification.find("{*}FileUploadAnswer") is not None:
        raise UnsupportedQuestionError(f"FileUploadAnswer ({identifier!r}) is not supported.")
    if (selection := specification.find("{*}SelectionAnswer")) is not None:
        answer = _choice(selection, identifier)
    else:
        answer = _free_text(child(specification, "FreeTextAnswer"))
    required = text_of(element, "IsRequired").lower() in ("true", "1")
    content = _content(child(element, "QuestionContent"))
    return Question(identifier, number, required, content, answer)


def _choice(element: Element, question: str) -> Choice:
    selections = child(element, "Selections")
    options = {}
    for selection in selections.iterfind("{*}Selection"):
        identifier = elements.required_text(selection, "SelectionIdentifier")
        if identifier in options:
            raise InputError(f"Question {question!r} has the selection {identifier!r} twice.")
        options[identifier] = _content(selection) or (Block("Text", identifier),)
    other = selections.find("{*}OtherSelection")
    style = text_of(element, "StyleSuggestion").lower()
    fewest = integer(element, "MinSelectionCount", 1)
    most = integer(element, "MaxSelectionCount", max(1, fewest))
    if not options or not 0 <= fewest <= min(most, len(options) + (other is not None)) or most < 1:
        raise InputError(
            f"Question {question!r} asks for {fewest} to {most} of {len(options)} selections."
        )
    return Choice(options, fewest, most, style, None if other is None else _free_text(other))


def _free_text(element: Element) -> FreeText:
    def limit(constraint: str, name: str) -> Decimal | None:
        rule = element.find("{*}Constraints/{*}" + constraint)
        text = None if rule is None else rule.get(name)
        return None if text is None else elements.number(text, name)

    least, most = limit("IsNumeric", "minValue"), limit("IsNumeric", "maxValue")
    shortest, longest = limit("Length", "minLength"), limit("Length", "maxLength")
    for low, high in ((least, most), (shortest, longest)):
        if low is not None and high is not None and low > high:
            raise InputError(f"No answer can be at least {low} and at most {high}.")
    numeric = element.find("{*}Constraints/{*}IsNumeric") is not None
    return FreeText(
        default=element.findtext("{*}DefaultText", ""),
        lines=integer(element, "NumberOfLinesSuggestion", 1),
        numeric=numeric,
        least=least,
        most=most,
        shortest=int(shortest or 0),
        longest=None if longest is None else int(longest),
        patterns=tuple(map(_pattern, element.iterfind("{*}Constraints/{*}AnswerFormatRegex"))),
    )


def _pattern(element: Element) -> tuple[regex.Pattern[str], str]:
    source = element.get("regex", "")
    # Compiling unrolls counted repeats, so nested ones could fill the memory.
    size, group = 0, 1
    for repeat in _COUNTED_REPEAT.finditer(source):
        if source[: repeat.start()].rstrip().endswith(")"):
            group *= int(repeat[1])
        else:
            size += int(repeat[1])
    if len(source) > 2000 or max(size, 1) * group > _MAX_REPEATS:
        raise InputError(f"The AnswerFormatRegex {source[:40]!r} is too large. Use Length.")
    try:
        pattern = regex.compile(source, regex.IGNORECASE if "i" in element.get("flags", "") else 0)
    except (regex.error, RecursionError) as error:
        raise InputError(f"The AnswerFormatRegex {source!r} is not valid: {error}.") from error
    return pattern, element.get("errorText") or phrase("The answer is not in the expected format.")


def _content(parent: Element) -> tuple[Block, ...]:
    return tuple(_blocks(parent))


def _blocks(parent: Element) -> Iterator[Block]:
    for element in parent:
        kind, text = name_of(element), "".join(element.itertext()).strip()
        if kind == "FormattedContent" and (embedded := _EMBEDDED.search(text)):
            raise UnsupportedQuestionError(
                f"<{embedded[1]}> in FormattedContent is not supported. Send an HTMLQuestion."
            )
        if kind in ("Title", "Text", "FormattedContent"):
            yield Block(kind, text)
        elif kind == "List":
            yield Block(kind, entries=tuple(entry.text or "" for entry in element))
        elif kind == "Binary":
            yield _binary(element)
        elif kind in ("Application", "EmbeddedBinary"):
            raise UnsupportedQuestionError(f"{kind} content is not supported.")
        elif kind != "SelectionIdentifier":
            raise InputError(f"A {name_of(parent)} cannot hold <{kind}>.")


def _binary(element: Element) -> Block:
    kind = text_of(child(element, "MimeType"), "Type").lower()
    url = elements.required_text(element, "DataURL")
    if kind not in ("image", "audio", "video"):
        raise InputError(f"A Binary must be an image, audio or video, but is {kind!r}.")
    if not url.lower().startswith(("https://", "http://")):
        raise InputError(f"A DataURL must start with https:// or http://, but is {url[:40]!r}.")
    return Block(kind, text_of(element, "AltText"), url=url)
