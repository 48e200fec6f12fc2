"""A choice's settings, answers and keys."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property

from annotate.errors import InputError
from annotate.questions.question import Answer, Question, Shown
from annotate.questions.tables import Field, Option, repeated


class Choice(Question, frozen=True):
    ordered: bool = False
    options: tuple[Option, ...]

    def check(self, fields: Sequence[Field]) -> None:
        if len(self.options) < 2:
            raise InputError("there is nothing to choose between. Give two or more options.")
        if twice := repeated(word for o in self.options for word in {_tidy(o.key), _tidy(o.name)}):
            raise InputError(
                f"{twice!r} is the key or name of two options, so an answer could mean "
                "either. Give each option its own."
            )
        if twice := repeated(option.text for option in self.options):
            raise InputError(f"two options read {twice!r}. Give each its own text.")
        if barred := next((option.key for option in self.options if "|" in option.key), None):
            raise InputError(
                f"the key {barred!r} holds '|', which separates answers in a gold file. "
                "Choose another key."
            )

    @cached_property
    def _answers(self) -> dict[str, Answer]:
        """Each option by its key and by its name."""
        answers = [Answer(o.key, o.name, o.text, o.abstain) for o in self.options]
        return {word: answer for answer in answers for word in (answer.key, answer.name)}

    @property
    def labels(self) -> Mapping[str, str]:
        return {option.name: option.text for option in self.options}

    @property
    def why_no_early_stop(self) -> str | None:
        return "is a scale, whose mean moves with every vote" if self.ordered else None

    def parse(self, posted: str, item: Shown) -> str | None:
        """Match a key or a name, ignoring case and outer spaces where only one option fits."""
        if answer := self._answers.get(posted):
            return answer.name
        for spelling in (_tidy, _folded):
            wanted = spelling(posted)
            fits = {a.name for word, a in self._answers.items() if spelling(word) == wanted}
            if len(fits) == 1:
                return fits.pop()
        return None

    def describe(self, answer: str) -> Answer:
        return self._answers[answer]

    def find(self, key_or_name: str) -> Option | None:
        name = self.parse(key_or_name, {})
        return next((option for option in self.options if option.name == name), None)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _folded(text: str) -> str:
    return _tidy(text).casefold()
