"""All that marks one answer, as JSON. A study writes it for a market's entry test."""

import json
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError
from pydantic import Field as Setting

from annotate.errors import InputError
from annotate.questions.question import Key, Question, Shown
from annotate.questions.tables import Field

_OF_THE_PAGE = {"show_if", "for_each", "about"}


class _Document(BaseModel):
    question: dict[str, object]
    fields: list[Field]
    item: dict[str, str]
    key: list[str] = Setting(min_length=1)


@dataclass(frozen=True)
class Marking:
    question: Question
    fields: tuple[Field, ...]
    item: Shown
    key: Key

    def __call__(self, posted: str) -> bool | None:
        """Return whether what a page posted is right, or None if it is no answer."""
        answer = self.question.parse(posted, self.item)
        return None if answer is None else self.question.is_right(answer, self.key)

    def check(self) -> None:
        """Raise InputError unless the question can be marked with the key."""
        if set(self.item) != {field.name for field in self.fields}:
            raise InputError("its item does not have exactly its fields.")
        self.question.check(self.fields)
        if not self.question.offers(self.key, self.item):
            raise InputError(f"its key is not an answer. Use {self.question.expected}.")

    def dumps(self) -> str:
        settings = self.question.model_dump(
            mode="json", by_alias=True, exclude=_OF_THE_PAGE, exclude_none=True
        )
        fields = [field.model_dump() for field in self.fields]
        return json.dumps(
            {"question": settings, "fields": fields, "item": dict(self.item), "key": self.key}
        )

    @staticmethod
    def loads(text: str) -> "Marking":
        """Raise InputError for an unknown setting: to ignore it could fail a right answer."""
        try:
            read = _Document.model_validate_json(text)
            if (kind := Question.variant(read.question)) is None:
                raise InputError(f"no kind of question is named {read.question['kind']!r}.")
            question = kind.model_validate(read.question)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"])) or "JSON"
            raise InputError(f"{place}: {fault['msg']}.") from None
        if unknown := read.question.keys() - question.model_dump(by_alias=True).keys():
            raise InputError(f"its kind has no setting {min(unknown)!r}.")
        return Marking(question, tuple(read.fields), read.item, read.key)
