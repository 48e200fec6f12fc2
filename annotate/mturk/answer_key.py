"""AnswerKey: how a qualification test is scored without the requester."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from xml.etree.ElementTree import Element

from annotate.errors import InputError
from annotate.mturk import elements
from annotate.mturk.elements import integer, required_text
from annotate.mturk.question_form import Choice, Form

_LARGEST_VALUE = 2**31 - 1


@dataclass(frozen=True)
class _Marks:
    by_selections: Mapping[frozenset[str], int]
    otherwise: int


@dataclass(frozen=True)
class AnswerKey:
    marks: Mapping[str, _Marks]
    value_of: Callable[[int], Fraction | int]

    def score(self, answers: Mapping[str, list[str]]) -> int:
        """Return the qualification's value. Only an exact match scores; halves round up."""
        total = sum(
            marks.by_selections.get(frozenset(answers.get(question, ())), marks.otherwise)
            for question, marks in self.marks.items()
        )
        value = math.floor(self.value_of(total) + Fraction(1, 2))
        return max(-_LARGEST_VALUE, min(value, _LARGEST_VALUE))


def parse_answer_key(xml: str, form: Form) -> AnswerKey:
    """Read a key, which may name only the questions and selections of `form`."""
    root = elements.parse(xml, "AnswerKey")
    asked = {question.identifier: question.answer for question in form.questions}
    marks = {}
    for question in root.iterfind("{*}Question"):
        identifier = required_text(question, "QuestionIdentifier")
        choice = asked.get(identifier)
        if not isinstance(choice, Choice):
            raise InputError(
                f"The AnswerKey scores {identifier!r}, but the test has no such SelectionAnswer."
            )
        if identifier in marks:
            raise InputError(f"The AnswerKey scores {identifier!r} twice.")
        marks[identifier] = _marks(question, identifier, choice)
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
