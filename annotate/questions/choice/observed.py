"""The choice that a result file's votes imply, which no task declares."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal, InvalidOperation
from functools import cached_property

from annotate.errors import InputError
from annotate.questions.choice.question import Choice
from annotate.questions.question import Shown
from annotate.questions.tables import Option
from annotate.tables.grid import plain

_LARGEST_STEP = 1000  # larger numbers are codes, and make no scale


class ObservedChoice(Choice, frozen=True):
    """Its options are the labels that workers chose. Numbers match by value, and form a scale."""

    @classmethod
    def of(cls, labels: Iterable[str]) -> "ObservedChoice":
        return cls.model_construct(options=tuple(Option.model_construct(name=n) for n in labels))

    def parse(self, posted: str, item: Shown) -> str | None:
        return posted if posted in self.labels else None

    @cached_property
    def _by_value(self) -> dict[str | Decimal | None, list[str]]:
        by_value: dict[str | Decimal | None, list[str]] = {}
        for label in self.labels:
            by_value.setdefault(self._value(label), []).append(label)
        return by_value

    @cached_property
    def _ticked(self) -> bool:
        """Where workers could tick several boxes, "a|b" is one answer and not a choice of two."""
        return any("|" in label for label in self.labels)

    def _split(self, cell: str) -> list[str]:
        parts = [part.strip() for part in cell.split("|") if part.strip()]
        if cell in self.labels or self._ticked:
            return [cell if cell in self.labels else "|".join(sorted(parts))]
        listed = [part.strip() for part in re.split("[,;]", cell)]
        if len(listed) == 1 or not all(map(self._spellings, listed)):
            return parts
        if self._spellings(cell):
            raise InputError(
                f"{cell[:40]!r} may be one label or several. Write it as the result "
                "file does, and join several with |."
            )
        return listed

    def _spellings(self, part: str) -> Collection[str]:
        if part in self.labels:
            return [part]
        with_point = self._by_value.get(self._place(part.replace(",", ".")), [])
        return self._by_value.get(self._value(part), with_point)

    def _value(self, label: str) -> str | Decimal:
        return plain(label).casefold() if (number := self._place(label)) is None else number

    def _place(self, end: str) -> Decimal | None:
        try:
            return number if (number := Decimal(end)).is_finite() else None
        except InvalidOperation:
            return None

    @cached_property
    def _scale(self) -> dict[str, Decimal]:
        scale = {label: n for label in self.labels if (n := self._place(label)) is not None}
        return scale if all(-_LARGEST_STEP <= n <= _LARGEST_STEP for n in scale.values()) else {}

    def _unknown(self, part: str) -> list[str]:
        return [part]  # It may be an option that nobody chose.
