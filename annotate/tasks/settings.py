"""The tables of task.toml. Published tasks are read with them for ever, so they only ever loosen.

A new rule belongs in checks.py, or in a kind's `check`.
"""

import math
import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator

from annotate.messages import phrase
from annotate.questions.question import Answer, Question, Shown, as_text
from annotate.questions.tables import Field, Line, Name, Prose, Text
from annotate.tasks.candidates import letters_of
from annotate.toml_files import duration

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def _at_most(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) > limit:
            raise ValueError(f"it has {len(text)} characters. Shorten it to {limit}.")
        return text

    return AfterValidator(check)


def _of_its_kind(table: object) -> object:
    kind = Question.variant(table) if isinstance(table, dict) else None
    return kind.model_validate(table) if kind else table


class Example(BaseModel):
    """A worked example: an item's fields, the right answer to each question named, and why."""

    item: dict[str, Text]
    answers: dict[str, list[Any] | dict[str, Any] | Text]
    why: Prose = ""


class Exercise(BaseModel):
    """An item to answer. Only the questions in `answers` are asked."""

    item: dict[str, Text]
    answers: dict[str, list[Any] | dict[str, Any] | Text]
    """An array holds the accepted answers, unless it is itself an answer, as a list of tags is."""


class Practice(Exercise):
    why: Prose


class Guide(NamedTuple):
    """What teaches a task, ready for a page: its media are at addresses, not in files."""

    instructions: str
    examples: tuple[Example, ...]
    practice: tuple[Practice, ...]
    tested: tuple[Exercise, ...] = ()
    """The entry test's items, only for a page that shows them."""


class EntryTest(BaseModel):
    pass_mark: float = pydantic.Field(default=0.75, gt=0, le=1, strict=True)
    time_allowed: Annotated[int, duration("30s")] = 30 * 60
    retry_after: Annotated[int, duration("0s")] | None = None
    items: list[Exercise] = pydantic.Field(min_length=1, max_length=100)

    @property
    def questions(self) -> int:
        return sum(len(exercise.answers) for exercise in self.items)

    @property
    def needed(self) -> int:
        """Right answers that pass. In floats, 0.28 of 25 would come to more than 7."""
        return math.ceil(Fraction(str(self.pass_mark)) * self.questions)

    @property
    def terms(self) -> str:
        """What a worker should know before starting."""
        once, again = phrase("You have one try."), phrase("You can try again if need be.")
        return phrase(
            "Questions: {total}. Right answers needed: {needed}. The test is not paid. {tries}",
            total=self.questions,
            needed=self.needed,
            tries=once if self.retry_after is None else again,
        )


class TaskSettings(BaseModel, frozen=True):
    name: Name
    # The MTurk protocol sets these three limits.
    title: Annotated[Line, _at_most(128)]
    description: Annotated[Line, _at_most(2000)]
    keywords: Annotated[str, _at_most(1000)] = ""
    instructions: Prose = ""
    instructions_format: Literal["text", "markdown"] = "text"
    fields: tuple[Field, ...]
    syntax: Literal["jinja", "mturk"] = "jinja"
    questions: tuple[Annotated[Question, BeforeValidator(_of_its_kind)], ...] = ()
    examples: tuple[Example, ...] = ()
    item_text: str = ""
    """How practice and the entry test word an item, with `{field}` for each value."""
    practice: tuple[Practice, ...] = ()
    entry_test: EntryTest | None = None
    both_orders: bool = False
    """Each item is a pair, and is also shown with its two fields swapped."""

    @property
    def is_batch(self) -> bool:
        """The template is from MTurk's website: `${name}` placeholders, and its own questions."""
        return self.syntax == "mturk"

    @property
    def may_show_media(self) -> bool:
        return self.instructions_format != "text" or any(f.kind != "text" for f in self.fields)

    @property
    def paragraphs(self) -> list[str]:
        return [part for part in re.split(r"\n\s*\n", self.instructions) if part]

    @property
    def letters(self) -> dict[str, str]:
        return letters_of(self.questions)

    def about(self, question: Question, text: str) -> str:
        """Put before a text the letter of the candidate that the question is about, if any."""
        return f"{self.letters[question.about]}: {text}" if question.about else text

    def on_widgets(self, asked: Sequence[Question]) -> list[str | None]:
        """List the fields that a page leaves to the widgets of the questions that it asks."""
        return [asked[0].drawn_field, *letters_of(asked)]

    def item_line(self, item: Shown) -> str:
        """Fill in `item_text`. What a value holds is never read as a placeholder."""
        return PLACEHOLDER.sub(lambda placeholder: item[placeholder[1]], self.item_text)

    def example_answers(self, example: Example) -> dict[Question, Answer]:
        asked = {question.name: question for question in self.questions}
        given = ((asked[name], text) for name, text in example.answers.items())
        return {q: q.describe(q.read_answer(as_text(a), example.item)) for q, a in given}

    def exercise_keys(self, exercise: Exercise) -> dict[Question, list[str]]:
        """Return the questions that an exercise asks, in the task's order, each with its key."""
        keys = {}
        for question in (q for q in self.questions if q.name in exercise.answers):
            written = exercise.answers[question.name]
            if question.is_compound or not isinstance(written, list):
                written = [written]
            answers = (question.read_answer(as_text(each), exercise.item) for each in written)
            keys[question] = list(dict.fromkeys(answers))
        return keys

    def is_asked(self, question: Question, answers: Mapping[str, str | None]) -> bool:
        """Return whether a worker who gave these answers on an item is shown the question."""
        earlier = {each.name: each for each in self.questions}
        return all(
            (answer := answers.get(name)) is not None
            and not set(labels).isdisjoint(earlier[name].picks(answer))
            for name, labels in question.show_if
        )
