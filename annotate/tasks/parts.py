"""The parts of a task: the fields that workers see, and the questions that they answer."""

import unicodedata
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Option:
    """Pages post the `key`, outputs use the `name`, and workers read the `text`."""

    key: str
    name: str
    text: str
    abstain: bool = False


@dataclass(frozen=True)
class Question:
    name: str
    prompt: str
    options: tuple[Option, ...]
    ordered: bool = False

    def find(self, key_or_name: str) -> Option | None:
        """Match exactly, or else ignoring case and outer spaces where only one option fits."""
        for option in self.options:
            if key_or_name in (option.key, option.name):
                return option
        for spelling in (_tidy, _folded):
            wanted = spelling(key_or_name)
            fits = [o for o in self.options if wanted in (spelling(o.key), spelling(o.name))]
            if len(fits) == 1:
                return fits[0]
        return None


@dataclass(frozen=True)
class Field:
    """A column of the items that workers see."""

    name: str
    kind: Literal["text", "image"] = "text"


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _folded(text: str) -> str:
    return _tidy(text).casefold()
