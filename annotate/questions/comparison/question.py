"""The settings of a question that compares candidates, and how its answers name them."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from string import ascii_uppercase
from typing import Any, ClassVar

from annotate.errors import InputError
from annotate.messages import suggestion
from annotate.questions.question import Question, Schema, Shown, as_text, enum_schema
from annotate.questions.tables import Field, Option, Text, repeated

ROUND, ADAPTIVE = "round", "adaptive"
"""The items' column, and its value, that mark a comparison of an adaptive round."""


class Comparison(Question, frozen=True):
    """Answers name places. A question with none, as a result file implies, takes any names.

    A page posts {"order": the places as shown, "answer": the answer}, or the answer alone.
    """

    detail_names = ("order",)
    sizes: ClassVar[range]
    """How many candidates it can compare."""

    compare: tuple[Text, ...] = ()
    """The item's fields that are the candidates."""
    options: tuple[Option, ...] = ()
    """Or else the candidates of every item."""
    named_by: tuple[Text, ...] = ()
    """For each field of `compare`, the hidden column with its candidate's name."""

    def check(self, fields: Sequence[Field]) -> None:
        names = [field.name for field in fields]
        if bool(self.compare) == bool(self.options):
            raise InputError(
                'give either the fields to compare, as in compare = ["output_1", "output_2"], '
                "or options."
            )
        if len(self.places) not in self.sizes:
            least, most = self.sizes[0], self.sizes[-1]
            raise InputError(
                f"{self.kind} takes {least if least == most else f'{least} to {most}'} candidates, "
                f"not {len(self.places)}. Change their number, or the kind."
            )
        if twice := repeated(self.places) or repeated(option.text for option in self.options):
            raise InputError(f"{twice!r} stands for two candidates. Give each its own.")
        if any(option.abstain for option in self.options):
            raise InputError("a candidate cannot abstain. Remove abstain.")
        for name in self.compare:
            if name not in names:
                raise InputError(f"{name!r} is not one of the fields. {suggestion(name, names)}")
        if self.named_by and len(self.named_by) != len(self.compare):
            raise InputError("named_by needs a column for each field of compare. Make them match.")
        if seen := next((name for name in self.named_by if name in names), None):
            raise InputError(f"workers would see the names in {seen!r}. Remove it from the fields.")
        if self.for_each:
            raise InputError("a comparison is about all the candidates. Remove for_each.")

    @cached_property
    def places(self) -> list[str]:
        return list(self.compare) or [option.name for option in self.options]

    @property
    def candidate_fields(self) -> Sequence[str]:
        return self.compare

    @property
    def is_drawn(self) -> bool:
        return True

    @cached_property
    def labels(self) -> Mapping[str, str]:
        return {option.name: option.text for option in self.options}

    @cached_property
    def _letters(self) -> dict[str, str]:
        return dict(zip(self.compare, ascii_uppercase, strict=False))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """A field may also go by its number or its letter."""
        numbers = {str(number): place for number, place in enumerate(self.compare, 1)}
        letters = {letter: place for place, letter in self._letters.items()}
        return numbers | letters | {place: place for place in self.places}

    def text_of(self, place: str) -> str:
        """Return what workers call a place where nothing is shuffled, as in an example."""
        return self.labels.get(place) or self._letters.get(place, place)

    def read_place(self, word: object) -> str:
        text = str(word).strip() if type(word) in (str, int) else ""
        if text and not self.places:
            return text
        if text not in self._spellings:
            raise InputError(f"{as_text(word)[:80]!r} is not a candidate. Use {self.expected}.")
        return self._spellings[text]

    def read_answer(self, text: str, item: Shown) -> str:
        posted = _table(text)
        return self.canonical(as_text(posted["answer"]) if "answer" in posted else text)

    def details(self, posted: str) -> Mapping[str, str]:
        order = _table(posted).get("order")
        is_whole = isinstance(order, list) and sorted(order, key=str) == sorted(self.places)
        return {"order": as_text(order)} if is_whole else {}

    @abstractmethod
    def canonical(self, text: str) -> str:
        """Return the canonical text of an answer without its order, or raise InputError."""

    @abstractmethod
    def answer_for(self, order: Sequence[str]) -> str:
        """Return the answer of someone who holds the places in this order, the best first."""

    @property
    def constant_answers(self) -> Sequence[str]:
        return [self.answer_for(self.places), self.answer_for(self.places[::-1])]

    def guess(self, item: Shown, chance: Random) -> str:
        return self.answer_for(chance.sample(self.places, len(self.places)))

    # Language models, which know a field only by its letter

    @cached_property
    def _called(self) -> dict[str, str]:
        return {place: self._letters.get(place, place) for place in self.places}

    @property
    def candidate_schema(self) -> Schema:
        return enum_schema(self._called.values())

    def read_reply(self, value: Any, item: Shown) -> str:
        places = {name: place for place, name in self._called.items()}
        return self.canonical(as_text(_renamed(value, places)))

    def as_reply(self, answer: str, item: Shown) -> Any:
        return _renamed(json.loads(answer) if self.is_compound else answer, self._called)

    def orders(self, chance: Random) -> Sequence[Question]:
        """Ask a pair both ways round, and more candidates once, shuffled."""
        name, size = "compare" if self.compare else "options", len(self.places)
        settings: dict[str, Any] = {
            field: getattr(self, field) for field in type(self).model_fields
        }
        orders = [(0, 1), (1, 0)] if size == 2 else [chance.sample(range(size), size)]
        return [
            self.model_construct(None, **settings | {name: tuple(settings[name][n] for n in order)})
            for order in orders
        ]

    def reconciled(self, answers: Sequence[str]) -> str | None:
        return answers[0] if len(set(answers)) == 1 else None


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: names.get(each, each) for key, each in value.items()}
    return [names.get(v, v) for v in value] if isinstance(value, list) else names.get(value, value)


def loaded(text: str) -> Any:
    """Return the JSON in a text, or None."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _table(text: str) -> dict[str, Any]:
    table = loaded(text) if text.startswith("{") else None
    return table if isinstance(table, dict) else {}
