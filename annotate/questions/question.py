"""What every kind of question can do, short of analysing votes."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from annotate.questions.tables import Field, Name, Prose

Shown = Mapping[str, str]
"""What workers see of an item, by field."""
Key = Sequence[str]
"""A control's right answers, any of which passes."""


class Answer(NamedTuple):
    """An answer as pages post it (`key`), results name it (`name`) and workers read it (`text`)."""

    key: str
    name: str
    text: str
    abstain: bool = False


class Question(BaseModel, frozen=True):
    """A [[questions]] table of task.toml. A kind subclasses this, and adds its own settings.

    An answer is one form field. Everywhere past `parse` it is canonical text, JSON if compound.
    """

    name: Name
    prompt: Prose

    def check(self, fields: Sequence[Field]) -> None:
        """Raise InputError if the settings cannot work. A published task is not checked again."""

    @property
    def labels(self) -> Mapping[str, str]:
        """The names that answers are made of, if any, each with the text that workers read."""
        return {}

    @property
    def why_no_early_stop(self) -> str | None:
        """Why items need all their votes, or None if counting equal answers can settle them."""
        return "is not settled by counting equal answers"

    @abstractmethod
    def parse(self, posted: str, item: Shown) -> str | None:
        """Return the canonical text of an answer from a page or a file, or None if it is none."""

    def describe(self, answer: str) -> Answer:
        """Return how a canonical answer is posted and read."""
        return Answer(answer, answer, answer)

    def is_right(self, answer: str, key: Key) -> bool:
        return answer in key
