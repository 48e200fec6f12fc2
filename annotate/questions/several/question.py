"""A question on which workers tick any number of options: its settings, answers and keys."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from math import comb
from random import Random
from reprlib import repr as brief
from statistics import fmean

from pydantic import Field as Setting

from annotate.errors import InputError
from annotate.messages import counted, phrase, suggestion
from annotate.questions.choice.question import Choice
from annotate.questions.question import (
    Answer,
    Key,
    Question,
    Schema,
    Shown,
    Truth,
    as_text,
    enum_schema,
)
from annotate.questions.several.shape import PASS_MARK, Tags, dump_tags, read_tags
from annotate.questions.tables import Field, Option

_TOLERATED = "?"
# Invented for rehearsals: how many options apply, and how often a careful worker slips.
_USUAL_SIZES = (0, 1, 1, 1, 1, 2, 2, 2, 3)
_MISSES, _STRAYS = 0.12, 0.1


class Several(Question, frozen=True):
    """A key is the least right answer, and also the greatest if it tolerates other options."""

    analysis = "annotate.questions.several.analysis:SeveralAnalysis"
    is_compound = True

    options: tuple[Option, ...]
    min: int = Setting(default=0, ge=0)
    """At 0, workers are offered "None of these"."""
    max: int | None = Setting(default=None, ge=1)
    pass_mark: float = Setting(default=PASS_MARK, gt=0, le=1)

    @cached_property
    def _single(self) -> Choice:
        """The same options one at a time, which knows their names and keys."""
        return Choice(name=self.name, prompt=self.prompt, options=self.options)

    @cached_property
    def sizes(self) -> range:
        """How many options an answer may have."""
        return range(self.min, min(self.max or len(self.options), len(self.options)) + 1)

    def check(self, fields: Sequence[Field]) -> None:
        self._single.check(fields)
        if self.min >= len(self.options):
            raise InputError(
                f"min is {self.min}, which leaves no choice among {len(self.options)} options. "
                "Lower it."
            )
        if not self.sizes:
            raise InputError(f"min is {self.min}, which is above max. Lower it, or raise max.")
        for option in self.options:
            if option.abstain:
                raise InputError(
                    f"{option.name!r} cannot abstain beside other ticks. Remove abstain; with "
                    'min = 0, workers can answer "None of these".'
                )
            if self._single.parse(option.name + _TOLERATED, {}):
                raise InputError(
                    f"in a gold file, {option.name + _TOLERATED!r} means that {option.name!r} is "
                    "tolerated, so it cannot be an option too. Rename it."
                )

    @property
    def labels(self) -> Mapping[str, str]:
        return self._single.labels

    @property
    def branches(self) -> Mapping[str, str]:
        return self._single.branches

    def picks(self, answer: str) -> Collection[str]:
        return read_tags(answer)

    # Answers

    @property
    def expected(self) -> str:
        return f'a list such as ["a", "b"] or a|b, from {", ".join(self.labels)}'

    def read_answer(self, text: str, item: Shown) -> str:
        return dump_tags(self._within_bounds(frozenset(map(self._name, self._words(text)))))

    def _words(self, text: str) -> Collection[str]:
        # One option's name may look like a list, or hold a |.
        is_name = text != "[]" and self._single.parse(text, {})
        return [text] if is_name else sorted(read_tags(text))

    def _name(self, word: str) -> str:
        if (name := self._single.parse(word, {})) is None:
            raise InputError(
                f"{brief(word)} is not an option. {suggestion(word, list(self.labels))} "
                "Join several with |, and write [] for none."
            )
        return name

    def _within_bounds(self, tags: Tags) -> Tags:
        if len(tags) not in self.sizes:
            raise InputError(
                f"{brief(sorted(tags))} has {counted(len(tags), 'option')}, and an answer needs "
                f"{self.min} to {self.sizes[-1]}. Change it, or the question's min and max."
            )
        return tags

    def describe(self, answer: str) -> Answer:
        tags = read_tags(answer)
        ticked = [option for option in self.options if option.name in tags]
        text = " + ".join(option.text for option in ticked) or phrase("None of these")
        return Answer(as_text([option.key for option in ticked]), answer, text)

    # Language models

    @property
    def reply_schema(self) -> Schema:
        return {"type": "array", "items": enum_schema(self.labels)}

    @property
    def reply_hint(self) -> str:
        return f"a list of the names of the {self.min} to {self.sizes[-1]} options that apply"

    def as_reply(self, answer: str, item: Shown) -> list[str]:
        return sorted(read_tags(answer))

    # Controls

    def read_key(self, cell: str, item: Shown) -> list[str]:
        """Read an answer in which an option followed by ? may be ticked or not."""
        words = self._words(cell)
        marked = {w for w in words if w.endswith(_TOLERATED) and not self._single.parse(w, {})}
        needed = frozenset(self._name(word) for word in words if word not in marked)
        allowed = needed | {self._name(word[:-1].strip()) for word in sorted(marked)}
        return list(dict.fromkeys(map(dump_tags, (self._within_bounds(needed), allowed))))

    def write_key(self, key: Key) -> str:
        needed, tolerated = _key_parts(key)
        return dump_tags(needed | {name + _TOLERATED for name in tolerated})

    def key_kind(self, key: Key) -> str:
        return min(_key_parts(key)[0], default="none")

    def is_right(self, answer: str, key: Key) -> bool:
        tags, (needed, tolerated) = read_tags(answer), _key_parts(key)
        strays = len(tags - needed - tolerated)
        return self._passes(len(tags), len(tags & needed), strays, len(needed))

    def _passes(self, size: int, hits: int, strays: int, needed: int) -> bool:
        """Apply the mark to the Jaccard index, without the tolerated options."""
        # Where options are few, ticking them all would often reach the mark.
        if strays and size >= len(self.options):
            return False
        return not needed + strays or hits / (needed + strays) >= self.pass_mark

    @property
    def close_enough(self) -> str:
        return (
            f"its Jaccard index with the key was at least {self.pass_mark:g}, ignoring options "
            "that the key tolerated, and it did not wrongly tick everything"
        )

    def guess_rate(self, key: Key) -> float:
        """Take the luckiest number of ticks. All and none count among the constant answers."""
        needed, tolerated = map(len, _key_parts(key))
        total = len(self.options)
        wrong = max(total - needed - tolerated, 0)

        def rate(size: int) -> float:
            ways = (
                comb(needed, hits) * comb(tolerated, spare) * comb(wrong, size - hits - spare)
                for hits in range(min(needed, size) + 1)
                for spare in range(min(tolerated, size - hits) + 1)
                if self._passes(size, hits, size - hits - spare, needed)
            )
            return sum(ways) / comb(total, size)

        usual = fmean(rate(self._allowed_size(size)) for size in _USUAL_SIZES)
        return max(usual, *(rate(size) for size in self.sizes if 0 < size < total))

    @property
    def constant_answers(self) -> Sequence[str]:
        """Each option with as few others as are allowed, the most options, and none."""
        ring, fewest = list(self.labels) * 2, self._allowed_size(1)
        answers = [ring[n : n + fewest] for n in range(len(self.options))]
        answers += [ring[: self.sizes[-1]], ring[: self.min]]
        return list(dict.fromkeys(map(dump_tags, answers)))

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        wrong = [answer for answer in self.constant_answers if not self.is_right(answer, key)]
        return sorted([key[0], *Random(key[0]).sample(wrong, min(len(wrong), 4))])

    # Rehearsal

    def _allowed_size(self, size: int) -> int:
        return min(max(size, self.min), self.sizes[-1])

    def guess(self, item: Shown, chance: Random) -> str:
        size = self._allowed_size(chance.choice(_USUAL_SIZES))
        return dump_tags(chance.sample(list(self.labels), size))

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        needed = _key_parts(key)[0]
        tags = {name for name in sorted(needed) if chance.random() >= _MISSES}
        if chance.random() < _STRAYS or len(tags) < self.min:
            tags.add(chance.choice(self.options).name)
        return dump_tags(tags if len(tags) in self.sizes else needed)

    def matches(self, label: object, truth: Truth) -> bool:
        return read_tags(label) == read_tags(truth)


class SeveralInFile(Several, frozen=True):
    """The question behind a result file, whose gold may name options that nobody ticked."""

    def _name(self, word: str) -> str:
        return self._single.parse(word, {}) or word

    def _within_bounds(self, tags: Tags) -> Tags:
        return tags


def _key_parts(key: Key) -> tuple[Tags, Tags]:
    """Return the options that a key needs, and those that it tolerates."""
    answers = [read_tags(answer) for answer in key] or [frozenset()]
    needed = frozenset.intersection(*answers)
    return needed, frozenset.union(*answers) - needed
