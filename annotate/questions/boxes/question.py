"""The settings, answers, keys and simulated workers of a question that asks for boxes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, Self

from pydantic import Field as Setting

from annotate.errors import InputError
from annotate.messages import suggestion
from annotate.questions.boxes.shape import (
    PASS_MARK,
    SAME_OBJECT,
    Box,
    dump_boxes,
    read_boxes,
    similarity,
)
from annotate.questions.question import (
    Answer,
    Key,
    Question,
    Schema,
    Shown,
    as_text,
    enum_schema,
    record_schema,
)
from annotate.questions.tables import Field, Option, Text, check_labels

# Invented, for simulated workers: how often they miss an object or add a stray box, how far an
# edge strays as a share of its box, and the size of an image, which a rehearsal does not open.
_MISSES, _STRAYS, _SLIP = 0.15, 0.1, 0.05
_WIDTH, _HEIGHT = 640, 480


class BoxesQuestion(Question, frozen=True):
    analysis = "annotate.questions.boxes.analysis:BoxesAnalysis"
    is_compound = True

    options: tuple[Option, ...]
    """Empty only for a result file, where any label will do."""
    field: Text = ""
    pass_mark: float = Setting(default=PASS_MARK, gt=0, le=1)

    def bound(self, fields: Sequence[Field]) -> Self:
        first = next((field.name for field in fields if field.kind == "image"), "")
        return self.model_copy(update={"field": self.field or first})

    def check(self, fields: Sequence[Field]) -> None:
        images = [field.name for field in fields if field.kind == "image"]
        if not images:
            raise InputError('boxes are drawn on an image. Give a field kind = "image".')
        if self.field not in images:
            raise InputError(f"{self.field!r} is no image field. {suggestion(self.field, images)}")
        if not self.options:
            raise InputError('a box needs a label. Give one or more, as in options = ["dog"].')
        check_labels(self.options)

    @cached_property
    def labels(self) -> Mapping[str, str]:
        return {option.name: option.text for option in self.options}

    @cached_property
    def _options(self) -> dict[str, Option]:
        """By key and by name. Where there is only one, a box need not name it."""
        named = {word: option for option in self.options for word in (option.key, option.name)}
        return named | ({"": self.options[0]} if len(self.options) == 1 else {})

    @property
    def drawn_field(self) -> str:
        return self.field

    @property
    def expected(self) -> str:
        return "a list of boxes, each [x1, y1, x2, y2, label]"

    def read_answer(self, text: str, item: Shown) -> str:
        boxes = read_boxes(text)
        return dump_boxes(map(self._checked, boxes) if self.options else boxes)

    def _checked(self, box: Box) -> Box:
        if box.label not in self._options:
            problem = f"{box.label[:80]!r} is not an option" if box.label else "A box has no label"
            raise InputError(f"{problem}. {suggestion(box.label[:80], [*self.labels])}")
        if min(box.left, box.top) < 0:
            raise InputError("A box starts outside the image. Count pixels from 0 at the top left.")
        return box._replace(label=self._options[box.label].name)

    def describe(self, answer: str) -> Answer:
        boxes = read_boxes(answer)
        options = [self._options.get(box.label) for box in boxes]
        posted = (b._replace(label=o.key) if o else b for b, o in zip(boxes, options, strict=True))
        counts = Counter(option.text if option else "□" for option in options)
        text = ", ".join(f"{count} × {label}" for label, count in counts.items())
        return Answer(dump_boxes(posted), answer, text or "∅")

    def key_kind(self, key: Key) -> str:
        """Single boxes are two groups, or "nothing" might be right on every second control."""
        boxes = read_boxes(key[0])
        if len(boxes) == 1:
            return "one wide box" if boxes[0].width > boxes[0].height else "one tall box"
        return "several boxes" if boxes else "no box"

    def is_right(self, answer: str, key: Key) -> bool:
        boxes = read_boxes(answer)
        return any(similarity(boxes, read_boxes(each)) >= self.pass_mark for each in key)

    @property
    def close_enough(self) -> str:
        return (
            f"its F1 with the key, of boxes matched at IoU {SAME_OBJECT}, was at least "
            f"{self.pass_mark:g}"
        )

    def guess_rate(self, key: Key) -> float:
        """Generous, since "nothing" is an easy guess, and a blind box can hit a large object."""
        return 0.5 if "[]" in key else 0.25

    @property
    def constant_answers(self) -> Sequence[str]:
        return ["[]", dump_boxes([Box(0, 0, _WIDTH, _HEIGHT, next(iter(self.labels), ""))])]

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        """Offer answers that read differently, since a selection shows only how many boxes."""
        guesses = [self.guess(item, Random(seed)) for seed in range(5)]
        return sorted({self.describe(each).text: each for each in [*guesses, *key]}.values())

    @property
    def reply_schema(self) -> Schema:
        edges: dict[str, Schema] = {edge: {"type": "integer"} for edge in Box._fields[:4]}
        return {"type": "array", "items": record_schema(**edges, label=enum_schema(self.labels))}

    @property
    def reply_hint(self) -> str:
        return (
            "a list of tight boxes, each with its left, top, right and bottom in pixels from the "
            "image's top left corner, and an option's name as its label"
        )

    def read_reply(self, value: Any, item: Shown) -> str:
        return self.read_answer(as_text([[box[n] for n in Box._fields] for box in value]), item)

    def as_reply(self, answer: str, item: Shown) -> list[dict[str, object]]:
        return [box._asdict() for box in read_boxes(answer)]

    def guess(self, item: Shown, chance: Random) -> str:
        count = chance.choices(range(5), [1, 4, 4, 3, 2])[0]
        return dump_boxes(self._anywhere(chance) for _ in range(count))

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        boxes = [_slipped(box, chance) for box in read_boxes(key[0]) if chance.random() > _MISSES]
        return dump_boxes([*boxes, self._anywhere(chance)] if chance.random() < _STRAYS else boxes)

    def _anywhere(self, chance: Random) -> Box:
        width, height = chance.randint(30, _WIDTH // 3), chance.randint(30, _HEIGHT // 3)
        left, top = chance.randint(0, _WIDTH - width), chance.randint(0, _HEIGHT - height)
        return Box(left, top, left + width, top + height, chance.choice([*self.labels] or [""]))


def _slipped(box: Box, chance: Random) -> Box:
    edges = zip(box[:4], [box.width, box.height] * 2, strict=True)
    left, top, right, bottom = (max(0, round(chance.gauss(e, _SLIP * side))) for e, side in edges)
    return Box(left, top, max(right, left + 1), max(bottom, top + 1), box.label)
