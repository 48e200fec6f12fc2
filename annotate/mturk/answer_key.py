"""AnswerKey: how a qualification test is scored without the requester.

Our extension: a Question may hold a Marking in place of AnswerOptions. It scores 1 or 0.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from xml.etree.ElementTree import Element

from annotate.errors import InputError
from annotate.messages import located, phrase
from annotate.mturk import elements
from annotate.mturk.elements import integer, required_text
from annotate.mturk.question_form import Choice, Form, Question

_LARGEST_VALUE = 2**31 - 1

Marker = Callable[[str], bool | None]
"""Says whether an answer is right, or None if it is no answer."""


@dataclass(frozen=True)
class _Marks:
    by_selections: Mapping[frozenset[str], int]
    otherwise: int

    def score(self, values: list[str]) -> int:
        return self.by_selections.get(frozenset(values), self.otherwise)


@dataclass(frozen=True)
class _Marked:
    question: Question
    marker: Marker

    def score(self, values: list[str]) -> int:
        is_right = self.marker(values[0]) if values else False
        if is_right is None:
            fault, number = phrase("Please answer it."), self.question.number
            raise InputError(phrase("Question {number}: {fault}", number=number, fault=fault))
        return int(is_right)


@dataclass(frozen=True)
class AnswerKey:
    marks: Mapping[str, _Marks | _Marked]
    value_of: Callable[[int], Fraction | int]

    def score(self, answers: Mapping[str, list[str]]) -> int:
        """Return the qualification's value. Only an exact match of selections scores.

        Halves round up. An InputError is worded for the worker, and says nothing of the key.
        """
        total = sum(marks.score(answers.get(name, [])) for name, marks in self.marks.items())
        value = math.floor(self.value_of(total) + Fraction(1, 2))
        return max(-_LARGEST_VALUE, min(value, _LARGEST_VALUE))


def parse_answer_key(
    xml: str, form: Form, read_marking: Callable[[str], Marker] | None = None
) -> AnswerKey:
    """Read a key, which may name only the questions and selections of `form`."""
    root = elements.parse(xml, "AnswerKey")
    questions = {question.identifier: question for question in form.questions}
    marks: dict[str, _Marks | _Marked] = {}
    for element in root.iterfind("{*}Question"):
        identifier = required_text(element, "QuestionIdentifier")
        asked, marking = questions.get(identifier), elements.text_of(element, "Marking")
        if identifier in marks:
            raise InputError(f"The AnswerKey scores {identifier!r} twice.")
        if asked and marking and read_marking:
            with located(f"The Marking of {identifier!r} is not valid"):
                marks[identifier] = _Marked(asked, read_marking(marking))
        elif asked and isinstance(asked.answer, Choice):
            marks[identifier] = _marks(element, identifier, asked.answer)
        else:
            raise InputError(
                f"The AnswerKey scores {identifier!r}, but the test has no such SelectionAnswer."
            )
    if not marks:
        raise InputError("The AnswerKey has no Question.")
    return AnswerKey(marks, _mapping(root.find("{*}QualificationValueMapping")))


def _marks(question: Element, identifier: str, choice: Choice) -> _Marks:
    scores = {}
    for option in question.iterfind("{*}AnswerOption"):
        chosen = frozenset(
            (selection.text or "").strip()
            for selection in option.iterfind("{*}SelectionIdentifier")
        )
        if unknown := chosen - choice.options.keys():
            raise InputError(
                f"The AnswerKey names {min(unknown)!r}, which {identifier!r} does not offer."
            )
        scores[chosen] = integer(option, "AnswerScore")
    return _Marks(scores, integer(question, "DefaultScore", 0))


def _mapping(parent: Element | None) -> Callable[[int], Fraction | int]:
    if parent is None:
        return int
    if (percentage := parent.find("{*}PercentageMapping")) is not None:
        maximum = integer(percentage, "MaximumSummedScore")
        if maximum <= 0:
            raise InputError("MaximumSummedScore must be above 0.")
        return lambda total: Fraction(100 * total, maximum)
    if (scale := parent.find("{*}ScaleMapping")) is not None:
        name = "SummedScoreMultiplier"
        multiplier = Fraction(elements.number(required_text(scale, name), name))
        return lambda total: total * multiplier
    mapping = elements.child(parent, "RangeMapping")
    outside = integer(mapping, "OutOfRangeQualificationValue")
    names = ("InclusiveLowerBound", "InclusiveUpperBound", "QualificationValue")
    ranges = [
        [integer(each, name) for name in names] for each in mapping.iterfind("{*}SummedScoreRange")
    ]
    return lambda total: next((to for low, high, to in ranges if low <= total <= high), outside)
