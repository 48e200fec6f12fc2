"""A number's settings, answers, keys and simulated workers."""

import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from random import Random
from statistics import median
from typing import Annotated, Self

from pydantic import Field as Setting

from annotate.errors import InputError
from annotate.questions.number.shape import default_tolerance, dump_number, exact, read_number
from annotate.questions.question import Answer, Key, Question, Schema, Shown, Truth
from annotate.questions.tables import Field, Text

# A browser holds 15 digits exactly.
Finite = Annotated[float, Setting(ge=-1e15, le=1e15, allow_inf_nan=False)]

_THROUGH = re.compile(r"to|\.\.|[–—]|(?<=[\d\s])-")
# Invented: how a simulated careful worker errs, in tolerances, and how often they slip.
_NOISE, _SLIPS = 0.6, 0.05


class Number(Question, frozen=True):
    analysis = "annotate.questions.number.analysis:NumberAnalysis"

    min: Finite | None = None
    max: Finite | None = None
    step: Finite | None = None
    """Answers are `min`, or else 0, plus a multiple of this."""
    unit: Text = ""
    slider: bool = False
    min_text: Text = ""
    max_text: Text = ""
    """What workers read at the slider's ends."""
    tolerance: Annotated[float, Setting(ge=0, allow_inf_nan=False)] | None = None
    """How far from a control's number an answer may be."""

    def bound(self, fields: Sequence[Field]) -> Self:
        if self.slider and self.step is None and self._width:
            return self.model_copy(update={"step": float(self._grain)})
        return self

    def check(self, fields: Sequence[Field]) -> None:
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise InputError("min is not below max. Lower min, or raise max.")
        if self.step is not None and self.step < 1e-15:
            raise InputError("step is too small. Give one above 0, such as 1 for whole numbers.")
        if self.slider and not self._width:
            raise InputError("a slider needs both ends. Give min and max.")
        if self.step and self._width and self._width % exact(self.step):
            raise InputError(
                f"steps of {dump_number(self.step)} from min do not land on max. Change step."
            )

    # Answers

    @property
    def expected(self) -> str:
        words = "from", "up to" if self.min is None else "to", "in steps of"
        return "a number" + "".join(
            f" {w} {n}" for w, n in zip(words, self.limits, strict=True) if n
        )

    def parse(self, posted: str, item: Shown) -> str | None:
        value = self._in_bounds(posted)
        if value is None or (self.step and (value - exact(self.min or 0)) % exact(self.step)):
            return None
        return dump_number(value)

    def read_answer(self, text: str, item: Shown) -> str:
        """An example or an exercise may also give a range."""
        if _THROUGH.search(text.strip()):
            return self.read_key(text, item)[0]
        read_number(text)
        return super().read_answer(text, item)

    def describe(self, answer: str) -> Answer:
        """A range is posted as its middle."""
        posted = self._nearest(self._middle(answer)) if " to " in answer else answer
        return Answer(posted, answer, f"{answer.replace(' to ', ' – ')} {self.unit}".strip())

    # Controls

    def read_key(self, cell: str, item: Shown) -> list[str]:
        """Read a number or a range such as "4 to 6". Neither need be on a step."""
        ends = [self._in_bounds(part) for part in _THROUGH.split(cell.strip(), maxsplit=1)]
        numbers = sorted(end for end in ends if end is not None)
        if len(numbers) < len(ends):
            raise InputError(
                f"{cell[:80]!r} is not a key. Use {self.expected}, or a range as in '4 to 6'."
            )
        key = [" to ".join(map(dump_number, numbers))]
        if not self.is_right(self._nearest(self._middle(key[0])), key):
            raise InputError(
                f"No answer would pass {cell[:80]!r}, as each is {self.expected}. Give a range, "
                "or raise the question's tolerance."
            )
        return key

    def key_kind(self, key: Key) -> str:
        if not self._width:
            return ""
        third = 3 * (self._middle(key[0]) - self._scale[0]) / self._width
        return "low" if third < 1 else "high" if third > 2 else "middle"

    def is_right(self, answer: str, key: Key) -> bool:
        value = self._middle(answer)
        return any(low <= value <= high for low, high in map(self._passing, key))

    @property
    def close_enough(self) -> str:
        distance = "25%" if self._tolerance is None else f"{float(self._tolerance):g}"
        near = f"was within {distance} of" if self._tolerance != 0 else "equalled"
        return f"it {near} the key, or lay inside a key that was a range"

    def guess_rate(self, key: Key) -> float:
        (start, end), grain = self._scale, self._grain
        passing = sum(
            max((min(high, end) - start) // grain + (start - max(low, start)) // grain + 1, 1)
            for low, high in map(self._passing, key)
        )
        share = min(passing / ((end - start) // grain + 1), 1)
        # Without bounds, a guesser may still know what size of number to expect.
        return share if self._width else max(share, 1 / 3)

    @property
    def constant_answers(self) -> Sequence[str]:
        start, end = self._scale
        return list(dict.fromkeys(map(self._nearest, ((start + end) / 2, start, end))))

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        middle = self._middle(key[0])
        ends = self._scale if self._width else (*self._scale, 3 * middle)
        spaced = (self._nearest(min(ends) + (max(ends) - min(ends)) * n / 4) for n in range(5))
        wrong = {answer for answer in spaced if not self.is_right(answer, key)}
        return sorted({self._nearest(middle), *wrong}, key=float)

    def agreed_key(self, answers: Collection[str], item: Shown) -> list[str] | None:
        if not answers or any(self.parse(answer, item) is None for answer in answers):
            return None
        key = [dump_number(median(map(exact, answers)))]
        return key if all(self.is_right(answer, key) for answer in answers) else None

    # Language models

    @property
    def reply_schema(self) -> Schema:
        if not self.step or self.decimals:
            return {"type": "number"}
        ends = {"minimum": self.min, "maximum": self.max}
        return {"type": "integer"} | {k: int(end) for k, end in ends.items() if end is not None}

    @property
    def reply_hint(self) -> str:
        ends = zip(self.limits, (self.min_text, self.max_text), strict=False)
        meanings = [f"{end} means {text}" for end, text in ends if text]
        return "; ".join([f"{self.expected} {self.unit}".strip(), *meanings])

    def as_reply(self, answer: str, item: Shown) -> float:
        value = exact(self.describe(answer).key)
        return int(value) if value.denominator == 1 else float(value)

    # Rehearsal

    def guess(self, item: Shown, chance: Random) -> str:
        start, end = self._scale
        return self._nearest(start + self._grain * chance.randint(0, (end - start) // self._grain))

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        if chance.random() < _SLIPS:
            return self.guess(item, chance)
        low, high = self._passing(key[0])
        error = Fraction(chance.gauss(0, _NOISE)) * (high - low) / 2
        return self._nearest(self._middle(key[0]) + round(error / self._grain) * self._grain)

    def read_truth(self, cell: str, item: Shown) -> Truth | None:
        return None if (value := self._in_bounds(cell)) is None else dump_number(value)

    def matches(self, label: object, truth: Truth) -> bool:
        """A mean falls between steps, so even with no tolerance it may be half a step off."""
        is_near = abs(exact(str(label)) - exact(truth)) <= exact(self.step or 0) / 2
        return is_near or super().matches(label, truth)

    # The scale

    @property
    def limits(self) -> list[str]:
        """`min`, `max` and `step` as workers read them, or "" for none."""
        return ["" if n is None else dump_number(n) for n in (self.min, self.max, self.step)]

    @property
    def decimals(self) -> int:
        """The most decimal places of an answer that is on a step."""
        return max(len(dump_number(n or 0).partition(".")[2]) for n in (self.min, self.step))

    @property
    def _width(self) -> Fraction | None:
        return None if self.min is None or self.max is None else exact(self.max) - exact(self.min)

    @property
    def _scale(self) -> tuple[Fraction, Fraction]:
        """The bounds. A missing one is taken to be 100 steps from the other, for guessing."""
        width = self._width or 100 * exact(self.step or 1)
        if self.min is None and self.max is not None:
            return exact(self.max) - width, exact(self.max)
        return exact(self.min or 0), exact(self.min or 0) + width

    @property
    def _grain(self) -> Fraction:
        """The step, or else a power of ten that cuts the scale into 20 to 200 parts."""
        if self.step:
            return exact(self.step)
        return Fraction(10) ** math.floor(math.log10(max(float(self._width or 100) / 20, 1e-15)))

    def _in_bounds(self, text: str) -> Fraction | None:
        with suppress(InputError):
            value = read_number(text)
            if (self.min is None or value >= self.min) and (self.max is None or value <= self.max):
                return exact(value)
        return None

    def _nearest(self, value: Fraction) -> str:
        """Return the valid answer that is nearest to any number."""
        start, step = exact(self.min or 0), exact(self.step or 0)
        if step:
            value = start + round((value - start) / step) * step
        if self.max is not None and value > (end := exact(self.max)):
            value = end - (end - start) % step if step else end
        return dump_number(value if self.min is None else max(value, start))

    @staticmethod
    def _middle(entry: str) -> Fraction:
        return median(map(exact, entry.split(" to ")))

    @property
    def _tolerance(self) -> Fraction | None:
        """None where it depends on the key."""
        if self.tolerance is not None:
            return exact(self.tolerance)
        return default_tolerance(self._width, exact(self.step or 0)) if self._width else None

    def _passing(self, entry: str) -> tuple[Fraction, Fraction]:
        """Return the lowest and the highest answer that pass. A range has no tolerance."""
        number, *other_end = map(exact, entry.split(" to "))
        if other_end:
            return number, other_end[0]
        tolerance = abs(number) / 4 if self._tolerance is None else self._tolerance
        return number - tolerance, number + tolerance
