"""The types from which task.toml's tables are built."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, computed_field, model_validator
from pydantic import Field as Setting

from annotate.errors import InputError


def _number_as_text(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Write something between the quotes.")
    if re.search("[\x00-\x1f\ufffe\uffff]", text.strip()):
        raise ValueError(f"{text!r} holds a line break or a control character. Remove it.")
    return text.strip()


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,49}", text):
        raise ValueError(
            f"{text!r} cannot be a name. Use up to 50 of a-z, 0-9, _ and -, starting with a letter."
        )
    return text


Text = Annotated[str, BeforeValidator(_number_as_text)]
Prose = Annotated[str, AfterValidator(str.strip)]
Line = Annotated[Text, AfterValidator(_one_line)]
Name = Annotated[str, AfterValidator(_identifier)]


class _Named(BaseModel, frozen=True):
    """A table that may be written as its name alone."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"name": value}


class Field(_Named, frozen=True):
    """A column of the items that workers see."""

    name: Text = Setting(min_length=1)
    kind: Literal["text", "markdown", "image", "audio", "video"] = "text"
    caption: Text = ""
    """What workers read above it."""

    @property
    def is_media(self) -> bool:
        """Whether a cell names a file or a URL."""
        return self.kind in ("image", "audio", "video")


class Option(_Named, frozen=True):
    """An answer that a question offers."""

    name: Line
    own_key: Line | None = Setting(None, alias="key", exclude=True)
    own_text: Text = Setting("", alias="text", exclude=True)
    abstain: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def key(self) -> str:
        """What a page posts. A name survives reordering; gold files join keys with "|"."""
        return self.own_key or self.name.replace("|", "¦")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        """What workers read."""
        return self.own_text.strip() or self.name


def repeated(words: Iterable[str]) -> str | None:
    """Return the first word that occurs twice."""
    return next((word for word, count in Counter(words).items() if count > 1), None)


def check_labels(options: Sequence[Option]) -> None:
    """Raise InputError unless these can be the labels of what workers mark."""
    words = (word for option in options for word in {option.key, option.name})
    if twice := repeated(words) or repeated(option.text for option in options):
        raise InputError(f"{twice!r} stands for two options. Give each its own.")
    if any(option.abstain for option in options):
        raise InputError("a label cannot abstain. Remove abstain.")


def is_number(label: str) -> bool:
    try:
        return math.isfinite(float(label))
    except ValueError:
        return False
