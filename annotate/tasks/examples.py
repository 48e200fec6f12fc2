"""The items of a task whose answers are known: worked examples, practice and the entry test."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import pydantic

from annotate.errors import StudyError
from annotate.messages import suggestion
from annotate.questions.choice.question import Choice as Question
from annotate.questions.tables import Field, Option, Text
from annotate.toml_files import duration

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Example:
    """A worked example: an item's fields, the right option for each question named, and why."""

    item: Mapping[str, str]
    answers: Mapping[str, "Option"]
    why: str


@dataclass(frozen=True)
class Exercise:
    """An item to answer. Only the questions in `accepts` are asked, in the task's order."""

    item: Mapping[str, str]
    accepts: Mapping[str, tuple["Option", ...]]
    why: str


@dataclass(frozen=True)
class EntryTest:
    items: tuple[Exercise, ...]
    pass_mark: float
    time_allowed: int
    retry_after: int | None

    @property
    def questions(self) -> int:
        return sum(len(exercise.accepts) for exercise in self.items)

    @property
    def needed(self) -> int:
        """Right answers that pass. In floats, 0.28 of 25 would come to more than 7."""
        return math.ceil(Fraction(str(self.pass_mark)) * self.questions)


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


class ExampleTable(pydantic.BaseModel):
    item: dict[str, Text]
    answers: dict[str, Text]
    why: str = ""


class _ExerciseTable(pydantic.BaseModel):
    item: dict[str, Text]
    answers: dict[str, Annotated[list[Text], pydantic.BeforeValidator(_as_list)]]


class PracticeTable(_ExerciseTable):
    why: str


class EntryTestTable(pydantic.BaseModel):
    pass_mark: float = pydantic.Field(default=0.75, gt=0, le=1, strict=True)
    time_allowed: Annotated[int, duration("30s")] = 30 * 60
    retry_after: Annotated[int, duration("0s")] | None = None
    items: list[_ExerciseTable] = pydantic.Field(min_length=1, max_length=100)


def item_line(pattern: str, item: Mapping[str, str]) -> str:
    """`item_text` with the item's values. What a value holds is never read as a placeholder."""
    return _PLACEHOLDER.sub(lambda found: item[found[1]], pattern)


@dataclass(frozen=True)
class ExampleReader:
    """Checks the tables of the file at `path` against the task's fields and questions."""

    path: str
    fields: Sequence["Field"]
    questions: Sequence["Question"]

    def item_text(self, pattern: str) -> str:
        names = [field.name for field in self.fields if field.kind == "text"]
        if pattern and set(_PLACEHOLDER.findall(pattern)) != set(names):
            wanted = " ".join(f"{{{name}}}" for name in names)
            raise StudyError(
                f"{self.path}: item_text must name every text field and nothing else, such as "
                f'"{wanted}". Mend it, or remove it.'
            )
        return pattern

    def examples(self, tables: Sequence[ExampleTable]) -> tuple[Example, ...]:
        examples = []
        for number, table in enumerate(tables, 1):
            place = f"{self.path}, example {number}"
            self._check_item(table.item, place)
            answers = {name: self._option(name, a, place) for name, a in table.answers.items()}
            examples.append(Example(table.item, answers, table.why.strip()))
        return tuple(examples)

    def practice(self, tables: Sequence[PracticeTable]) -> tuple[Exercise, ...]:
        exercises = []
        for number, table in enumerate(tables, 1):
            place = f"{self.path}, practice item {number}"
            if not table.why.strip():
                raise StudyError(f"{place}: why is empty. Say what makes the answer right.")
            exercises.append(self._exercise(table, table.why.strip(), place))
        return tuple(exercises)

    def entry_test(
        self, table: EntryTestTable, examples: Sequence[Example], practice: Sequence[Exercise]
    ) -> EntryTest:
        seen = {self._wording(e.item): f"example {n}" for n, e in enumerate(examples, 1)}
        seen |= {self._wording(e.item): f"practice item {n}" for n, e in enumerate(practice, 1)}
        exercises = []
        for number, entry in enumerate(table.items, 1):
            place = f"{self.path}, entry test item {number}"
            self._check_item(entry.item, place, inline_images=False)
            if twin := seen.get(self._wording(entry.item)):
                raise StudyError(f"{place}: workers also see it as {twin}. Use another item.")
            seen[self._wording(entry.item)] = f"entry test item {number}"
            exercises.append(self._exercise(entry, "", place))
        return EntryTest(tuple(exercises), table.pass_mark, table.time_allowed, table.retry_after)

    def _exercise(self, table: _ExerciseTable, why: str, place: str) -> Exercise:
        self._check_item(table.item, place)
        if not table.answers or not all(table.answers.values()):
            raise StudyError(f"{place}: an answer is missing. Give one, or a list of several.")
        given = {
            name: tuple(dict.fromkeys(self._option(name, answer, place) for answer in answers))
            for name, answers in table.answers.items()
        }
        asked = [question for question in self.questions if question.name in given]
        for question in asked:
            if len(given[question.name]) == len(question.options):
                raise StudyError(
                    f"{place}: every option of {question.name!r} is accepted. Accept fewer."
                )
        return Exercise(table.item, {q.name: given[q.name] for q in asked}, why)

    def _check_item(
        self, item: Mapping[str, str], place: str, *, inline_images: bool = True
    ) -> None:
        names = [field.name for field in self.fields]
        if set(item) != set(names):
            raise StudyError(
                f"{place}: its item has {', '.join(item) or 'no fields'}. "
                f"Give it exactly the task's fields: {', '.join(names)}."
            )
        for name in (field.name for field in self.fields if field.kind == "image"):
            if not inline_images and not re.match("https?://", item[name]):
                raise StudyError(
                    f"{place}: give the image {name!r} as an http(s) URL. A qualification test "
                    "cannot carry a file."
                )
            if not re.match("https?://|data:", item[name]):
                raise StudyError(f"{place}: give the image {name!r} as an http(s) or data: URL.")

    def _option(self, name: str, answer: str, place: str) -> "Option":
        by_name = {question.name: question for question in self.questions}
        if name not in by_name:
            raise StudyError(
                f"{place}: no question is named {name!r}. {suggestion(name, [*by_name])}"
            )
        option = by_name[name].find(answer)
        if option is None:
            choices = [option.name for option in by_name[name].options]
            raise StudyError(f"{place}: {answer!r} is not an option. {suggestion(answer, choices)}")
        return option

    def _wording(self, item: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(" ".join(item[field.name].split()) for field in self.fields)
