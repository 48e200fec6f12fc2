"""The settings, answers, keys and simulated workers of a question that is answered with spans."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from reprlib import repr as brief
from typing import Any, Literal, Self

from pydantic import Field as Setting

from annotate.errors import InputError
from annotate.messages import suggestion
from annotate.questions.question import (
    Answer,
    Key,
    Question,
    Schema,
    Shown,
    Truth,
    as_text,
    enum_schema,
    record_schema,
)
from annotate.questions.spans import shape
from annotate.questions.spans.quotes import read_quoted
from annotate.questions.spans.shape import Span, dump_spans, first_overlap, read_spans, similarity
from annotate.questions.spans.tokens import Stretch, characters, fits, tokens, touched
from annotate.questions.tables import Field, Option, Text, check_labels

NOTHING = "[]"
# The similarity at which two answers are all but the same.
_CLOSE = 0.8
# Invented: how often a careful worker misses a span, takes a word too many, or mislabels it.
_MISS, _SLIP, _MISLABEL = 0.08, 0.08, 0.04


class Spans(Question, frozen=True):
    analysis = "annotate.questions.spans.analysis:SpansAnalysis"
    is_compound = True
    has_offsets = True

    options: tuple[Option, ...]
    field: Text = ""
    snap: Literal["tokens", "characters"] = "tokens"
    overlaps: bool = False
    pass_mark: float = Setting(default=shape.PASS_MARK, gt=0, le=1, strict=True)

    def bound(self, fields: Sequence[Field]) -> Self:
        first = next((field.name for field in fields if field.kind == "text"), "")
        return self.model_copy(update={"field": self.field or first})

    def check(self, fields: Sequence[Field]) -> None:
        texts = [field.name for field in fields if field.kind == "text"]
        if not texts:
            raise InputError('there is no text to mark. Add a field with kind = "text".')
        if self.field not in texts:
            fix = suggestion(self.field, texts)
            raise InputError(f'{self.field!r} is not a field with kind = "text". {fix}')
        if not self.options:
            raise InputError("there is no label to mark with. Give one option or more.")
        check_labels(self.options)

    @property
    def labels(self) -> Mapping[str, str]:
        return {option.name: option.text for option in self.options}

    @property
    def drawn_field(self) -> str:
        return self.field

    @cached_property
    def _options(self) -> dict[str, Option]:
        return {word: option for option in self.options for word in (option.key, option.name)}

    def units(self, item: Shown) -> list[Stretch]:
        """Return the stretches of the item's text that spans are made of."""
        return (tokens if self.snap == "tokens" else characters)(item[self.field])

    def pieces(self, item: Shown) -> list[str]:
        """Cut the text for the widget: a gap, a unit, a gap and so on, ending with a gap."""
        text, cuts = item[self.field], [cut for unit in self.units(item) for cut in unit]
        return [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]

    @property
    def expected(self) -> str:
        return f'a list such as [[0, 5, "{self.options[0].name}"]], or []'

    def parse(self, posted: str, item: Shown) -> str | None:
        try:
            return self._checked(read_spans(posted, item[self.field]), item)
        except InputError:
            return None

    def read_answer(self, text: str, item: Shown) -> str:
        return self._checked(read_quoted(text, item[self.field], overlaps=self.overlaps), item)

    def _checked(self, given: shape.Spans, item: Shown) -> str:
        text, units = item[self.field], self.units(item)
        for start, end, label in given:
            if label not in self._options:
                fix = suggestion(label, [*self.labels])
                raise InputError(f"{brief(label)} is not an option. {fix}")
            if not fits(units, start, end):
                raise InputError(
                    f"Workers cannot mark {brief(text[start:end])} ({start} to {end}), since spans "
                    f"snap to {self.snap}. Count in code points, or quote whole words."
                )
        spans = tuple(sorted({s._replace(label=self._options[s.label].name) for s in given}))
        if not self.overlaps and (pair := first_overlap(spans)):
            one, other = (f"{brief(text[a:b])} ({a} to {b})" for a, b, _ in pair)
            raise InputError(f"{one} overlaps {other}. Keep one, or set overlaps = true.")
        return dump_spans(spans)

    def describe(self, answer: str) -> Answer:
        spans, keys = read_spans(answer), {option.name: option.key for option in self.options}
        posted = dump_spans(span._replace(label=keys.get(span.label, span.label)) for span in spans)
        text = ", ".join(f"{self.labels.get(label, label)} {a}–{b}" for a, b, label in spans)
        return Answer(posted, answer, text or "—")

    def key_kind(self, key: Key) -> str:
        """Spread the keys with spans over several groups, so that always [] stays under half."""
        spans = read_spans(key[0])
        if spans and len(self.options) > 1:
            return spans[0].label
        return ("no span", "one span", "two spans", "more spans")[min(len(spans), 3)]

    def is_right(self, answer: str, key: Key) -> bool:
        return any(_is_near(answer, each, self.pass_mark) for each in key)

    @property
    def close_enough(self) -> str:
        return f"its F1 with the key, crediting overlapping spans, was at least {self.pass_mark:g}"

    def guess_rate(self, key: Key) -> float:
        # In a text of a few words, a guesser may well hit the place, and then needs only the label.
        return 0.5 if NOTHING in key else max(0.2, 0.5 / max(len(self.options), 1))

    @property
    def constant_answers(self) -> Sequence[str]:
        return [NOTHING]

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        units, label = self.units(item), self.options[0].name
        first = [dump_spans([Span(*unit, label)]) for unit in units[:1]]
        return sorted({NOTHING, *first, *super().test_answers(key, item)})

    def agreed_key(self, answers: Collection[str], item: Shown) -> list[str] | None:
        """Ask for more than a pass, or a key could be half wrong."""
        strict = self.model_copy(update={"pass_mark": max(self.pass_mark, _CLOSE)})
        return Question.agreed_key(strict, answers, item)

    @property
    def reply_schema(self) -> Schema:
        """Models copy words well, and count characters badly."""
        span = record_schema(quote={"type": "string"}, label=enum_schema(self.labels))
        return {"type": "array", "items": span}

    @property
    def reply_hint(self) -> str:
        return "a list of the spans to mark, each an exact quote with an option's name as its label"

    def read_reply(self, value: Any, item: Shown) -> str:
        return self.read_answer(as_text([[span["quote"], span["label"]] for span in value]), item)

    def as_reply(self, answer: str, item: Shown) -> list[dict[str, str]]:
        text = item[self.field]
        return [{"quote": text[a:b], "label": label} for a, b, label in read_spans(answer)]

    def guess(self, item: Shown, chance: Random) -> str:
        units = self.units(item)
        firsts = range(chance.randrange(3), len(units), 3)
        return dump_spans(
            Span(units[n][0], chance.choice(units[n : n + 2])[1], chance.choice(self.options).name)
            for n in chance.sample(firsts, min(chance.randrange(4), len(firsts)))
        )

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        slipped = dump_spans(self._slipped(read_spans(key[0]), self.units(item), chance))
        return self.parse(slipped, item) or key[0]

    def _slipped(self, spans: shape.Spans, units: list[Stretch], chance: Random) -> Iterator[Span]:
        for start, end, label in spans:
            if chance.random() < _SLIP:
                end = units[min(touched(units, start, end).stop, len(units) - 1)][1]
            if chance.random() < _MISLABEL:
                label = chance.choice(self.options).name
            if chance.random() >= _MISS:
                yield Span(start, end, label)

    def read_truth(self, cell: str, item: Shown) -> Truth | None:
        try:
            return self.read_answer(cell, item)
        except InputError:
            return None

    def matches(self, label: object, truth: Truth) -> bool:
        return _is_near(as_text(label), str(truth), _CLOSE)


class AnySpans(Spans, frozen=True):
    """Grades a result file, whose spans may have any label and lie anywhere."""

    def read_answer(self, text: str, item: Shown) -> str:
        return dump_spans(read_quoted(text, item.get(self.field), overlaps=self.overlaps))


def _is_near(answer: str, key: str, mark: float) -> bool:
    return similarity(read_spans(answer), read_spans(key)) >= mark - 1e-9
