"""What every kind of question does, short of analysing votes. It must not import pandas."""

import inspect
import json
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, field_validator
from pydantic_core import PydanticKnownError

from annotate.errors import InputError
from annotate.questions import DEFAULT_KIND, KINDS
from annotate.questions.tables import Field, Name, Prose, Text

Shown = Mapping[str, str]
"""What workers see of an item, by field."""
Key = Sequence[str]
"""A control's right answers, any of which passes."""
Schema = dict[str, Any]
"""A JSON schema, within what OpenAI's strict mode takes."""
Truth = str | float
"""What a rehearsal should find for an item: an answer, or a mean such as 3.6."""

# Pavlick et al. (2015) report this accuracy on controls.
CAREFUL_ACCURACY = 0.82


class Answer(NamedTuple):
    """An answer as pages post it (`key`), results name it (`name`) and workers read it (`text`)."""

    key: str
    name: str
    text: str
    abstain: bool = False


def _conditions(table: object) -> object:
    """Turn { toxic = "yes" } into pairs, so that a question can be hashed."""
    if not isinstance(table, dict):
        raise ValueError('it is not a table. Write it as { question = "answer" }.')
    return [(name, given if isinstance(given, list) else [given]) for name, given in table.items()]


class Question(BaseModel, frozen=True):
    """A [[questions]] table of task.toml. A kind subclasses this, and adds its own settings.

    An answer is one form field. Everywhere past `parse` it is canonical text, JSON if compound.
    """

    analysis: ClassVar[str]
    """The kind's subclass of `Source`, as "module:Class". It is imported when first needed."""
    is_compound: ClassVar[bool] = False
    """An answer is a JSON array or table, which task.toml may write as a TOML one."""
    has_offsets: ClassVar[bool] = False
    """Answers count an item's characters, so its line ends are kept as they were written."""
    has_kappa: ClassVar[bool] = False
    """Answers are categories, so `watch` can follow their κ."""
    is_selection: ClassVar[bool] = False
    """`test_answers` lists every answer, so an entry test needs no widget."""
    detail_names: ClassVar[tuple[str, ...]] = ()
    """What `details` can give. Each is a column of a study's votes."""

    name: Name
    kind: str = DEFAULT_KIND
    prompt: Prose
    required: bool = True
    show_if: Annotated[tuple[tuple[str, tuple[Text, ...]], ...], BeforeValidator(_conditions)] = ()
    """Earlier questions, each with the labels of which it must have been given one."""
    for_each: bool = False
    """Ask it of each candidate of the task's comparison, as NAME_1, NAME_2 and so on."""
    about: Text = ""
    """The field of the one candidate that it is about."""

    @staticmethod
    def variant(table: Mapping[str, object]) -> "type[Question] | None":
        """Import the class that reads this table, or return None for an unknown kind."""
        entry = KINDS.get(str(table.get("kind", DEFAULT_KIND)))
        return resolve_name(entry) if entry else None

    @field_validator("kind")
    @classmethod
    def _registered(cls, kind: str) -> str:
        if kind not in KINDS:
            raise PydanticKnownError("literal_error", {"expected": " or ".join(map(repr, KINDS))})
        return kind

    @classmethod
    def assets(cls, name: str) -> list[str]:
        """Read widget.html, widget.css or widget.js from a kind's bases and from itself."""
        kinds = (kind for kind in reversed(cls.__mro__) if issubclass(kind, Question))
        paths = dict.fromkeys(Path(inspect.getfile(kind)).with_name(name) for kind in kinds)
        return [path.read_text(encoding="utf-8") for path in paths if path.exists()]

    def bound(self, fields: Sequence[Field]) -> Self:
        """Return this question with the settings filled in that follow from the task's fields."""
        return self

    def check(self, fields: Sequence[Field]) -> None:
        """Raise InputError if the settings cannot work. A published task is not checked again."""

    def in_both_orders(self) -> "Question":
        """Return this question as asked of a pair that is also shown reversed."""
        raise InputError("both_orders cannot combine this kind of answer. Remove both_orders.")

    @property
    def labels(self) -> Mapping[str, str]:
        """The names that answers are made of, if any, each with the text that workers read."""
        return {}

    @property
    def drawn_field(self) -> str | None:
        """The field that the widget itself shows, since workers answer on it."""
        return None

    @property
    def is_drawn(self) -> bool:
        """Whether an example shows its answer in the widget, and not in words."""
        return bool(self.drawn_field)

    @property
    def candidate_fields(self) -> Sequence[str]:
        """The fields that the widget shows in an order of its own, and nothing else may show."""
        return ()

    @property
    def branches(self) -> Mapping[str, str]:
        """The labels that a follow-up can depend on, each with the key that a page knows it by."""
        return {}

    def picks(self, answer: str) -> Collection[str]:
        """Return which of `branches` a canonical answer holds."""
        return [answer]

    @property
    def is_always_answered(self) -> bool:
        """Only such a question can leave an item short of votes."""
        return self.required and not self.show_if

    @property
    def why_no_early_stop(self) -> str | None:
        """Why items need all their votes, or None if counting equal answers can settle them."""
        return "is not settled by counting equal answers"

    # Answers

    @property
    @abstractmethod
    def expected(self) -> str:
        """What an answer looks like, for messages: "a number from 1 to 5"."""

    def parse(self, posted: str, item: Shown) -> str | None:
        """Return the canonical text of an answer, or None if it is not valid.

        A kind writes this, or `read_answer` if it can say what is wrong, or both.
        """
        try:
            return self.read_answer(posted, item)
        except InputError:
            return None

    def read_answer(self, text: str, item: Shown) -> str:
        """Parse an answer that a requester wrote, or raise InputError."""
        if (answer := self.parse(text, item)) is None:
            raise InputError(f"{text[:80]!r} is not an answer. Use {self.expected}.")
        return answer

    def details(self, posted: str) -> Mapping[str, str]:
        """Return what a page posted beside the answer, such as the order that it showed."""
        return {}

    def describe(self, answer: str) -> Answer:
        """Return how a canonical answer is posted and read."""
        return Answer(answer, answer, answer)

    # Controls

    def read_key(self, cell: str, item: Shown) -> list[str]:
        """Parse a gold file's cell, or raise InputError."""
        return [self.read_answer(cell, item)]

    def write_key(self, key: Key) -> str:
        """Return the gold file's cell that `read_key` reads as this key."""
        return key[0] if key else ""

    def key_kind(self, key: Key) -> str:
        """Name the group of a control that has none. Pages rotate over the groups."""
        return ""

    def offers(self, key: Key, item: Shown) -> bool:
        """Return whether this version of the question can be marked with the key."""
        try:
            return set(self.read_key(self.write_key(key), item)) == set(key)
        except InputError:
            return False

    def is_right(self, answer: str, key: Key) -> bool:
        return answer in key

    @property
    def close_enough(self) -> str:
        """For a paper: what `is_right` asks of an answer, unless that is to equal the key."""
        return ""

    @abstractmethod
    def guess_rate(self, key: Key) -> float:
        """Return the chance, above 0, that a worker who guesses is right."""

    @property
    @abstractmethod
    def constant_answers(self) -> Sequence[str]:
        """What a lazy worker might give to every item: one answer or more."""

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        """List what an entry test offers on an endpoint that can only mark a selection."""
        return sorted({*key, *(self.guess(item, Random(seed)) for seed in range(4))})

    def agreed_key(self, answers: Collection[str], item: Shown) -> list[str] | None:
        """Return a key that all these distinct answers bear out, to promote their item."""
        for answer in sorted(answers):
            offered = self.parse(answer, item) == answer and not self.describe(answer).abstain
            if offered and all(self.is_right(other, [answer]) for other in answers):
                return [answer]
        return None

    # Language models

    @property
    def reply_schema(self) -> Schema:
        return {"type": "string"}

    @property
    def reply_hint(self) -> str:
        """What a model is to answer with, as in "a number from 1 to 5"."""
        return self.expected

    def read_reply(self, value: Any, item: Shown) -> str:
        """Return the canonical text of what fits `reply_schema`, or raise InputError."""
        if (answer := self.parse(as_text(value), item)) is None:
            raise InputError(f"A model must answer with {self.reply_hint}.")
        return answer

    def as_reply(self, answer: str, item: Shown) -> Any:
        """Return an example's answer as a model would give it."""
        return answer

    def orders(self, chance: Random) -> "Sequence[Question]":
        """Return this question in each order of candidates that a model is asked it in."""
        return [self]

    def reconciled(self, answers: Sequence[str]) -> str | None:
        """Return one answer for those to a model's several prompts, or None if there is none."""
        return answers[0]

    # Rehearsal

    @abstractmethod
    def guess(self, item: Shown, chance: Random) -> str:
        """Return a valid answer at random."""

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        """Return a careful worker's answer. Some bundled tasks have error rates of their own."""
        return key[0] if chance.random() < CAREFUL_ACCURACY else self.guess(item, chance)

    def read_truth(self, cell: str, item: Shown) -> Truth | None:
        return self.parse(cell, item)

    def invent_truth(self, item: Shown, chance: Random) -> Truth:
        return self.guess(item, chance)

    def aim(self, truth: Truth, chance: Random, *, is_reversed: bool) -> str:
        """Return the answer that a careful worker means to give."""
        return str(truth)

    def matches(self, label: object, truth: Truth) -> bool:
        """Return whether an exported label is close enough to the truth."""
        return self.is_right(as_text(label), [str(truth)])


def record_schema(**properties: Schema) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


def enum_schema(names: Collection[str]) -> Schema:
    return {"type": "string", "enum": list(names)}


def as_text(label: object) -> str:
    """Write an answer in its own shape as a cell: a list or a table becomes JSON."""
    if isinstance(label, list | tuple | dict):
        return json.dumps(label, ensure_ascii=False, separators=(",", ":"))
    return str(label)
