"""A choice's settings, answers, keys and simulated workers."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from random import Random

from annotate.errors import InputError
from annotate.messages import suggestion
from annotate.questions.choice.ranges import range_ends, refuse_date
from annotate.questions.question import (
    CAREFUL_ACCURACY,
    Answer,
    Key,
    Question,
    Schema,
    Shown,
    Truth,
    enum_schema,
)
from annotate.questions.tables import Field, Option, is_number, repeated

# The control accuracies that Pavlick et al. (2015) report. Relations that they had no controls
# for take the synonyms' figure.
_RELATION_ACCURACY = {"independent": 0.92, "antonym": 0.64}
_OTHER_RELATIONS = 0.70
# Invented: each further step from the right rating is this much less likely.
_PER_STEP = 0.15


class Choice(Question, frozen=True):
    analysis = "annotate.questions.choice.analysis:ChoiceAnalysis"
    has_kappa = True
    is_selection = True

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

    def in_both_orders(self) -> Question:
        return (PairRating if self.ordered else PairEntailment).model_construct(**dict(self))

    @cached_property
    def _answers(self) -> dict[str, Answer]:
        """Each option by its key and by its name."""
        answers = [Answer(o.key, o.name, o.text, o.abstain) for o in self.options]
        return {word: answer for answer in answers for word in (answer.key, answer.name)}

    @cached_property
    def steps(self) -> list[str]:
        """The names of the options other than "I cannot tell"."""
        return [option.name for option in self.options if not option.abstain]

    @cached_property
    def labels(self) -> Mapping[str, str]:
        return {option.name: option.text for option in self.options}

    @cached_property
    def branches(self) -> Mapping[str, str]:
        return {option.name: option.key for option in self.options}

    @property
    def why_no_early_stop(self) -> str | None:
        return "is a scale, whose mean moves with every vote" if self.ordered else None

    @property
    def expected(self) -> str:
        return f"one of {', '.join(self.labels)}"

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

    def read_answer(self, text: str, item: Shown) -> str:
        if (answer := self.parse(text, item)) is None:
            raise InputError(f"{text!r} is not an option. {suggestion(text, [*self.labels])}")
        return answer

    def describe(self, answer: str) -> Answer:
        return self._answers[answer]

    def read_key(self, cell: str, item: Shown) -> list[str]:
        """Read options joined with | or commas, and on a scale ranges such as 4-5."""
        named: set[str] = set()
        for part in [part.strip() for part in self._split(cell) if part.strip()] or [cell.strip()]:
            named.update(self._spellings(part) or self._range(part) or self._unknown(part))
        return [*(name for name in self.labels if name in named), *(named - self.labels.keys())]

    def write_key(self, key: Key) -> str:
        return "|".join(self.describe(answer).key for answer in key)

    def key_kind(self, key: Key) -> str:
        return "|".join(key)

    def offers(self, key: Key, item: Shown) -> bool:
        return all(answer in self.labels for answer in key)

    def _split(self, cell: str) -> list[str]:
        return [cell] if self._spellings(cell) else re.split(r"\|" if "|" in cell else "[,;]", cell)

    def _spellings(self, part: str) -> Collection[str]:
        return [name] if (name := self.parse(part, {})) else []

    def _place(self, end: str) -> Decimal | None:
        return self._scale.get(self.parse(end, {}) or "")

    @cached_property
    def _scale(self) -> dict[str, Decimal]:
        return {name: Decimal(place) for place, name in enumerate(self.steps) if self.ordered}

    def _range(self, part: str) -> list[str]:
        if len(set(self._scale.values())) < 2:
            return []
        if ends := range_ends(part, self._place):
            return [name for name, place in self._scale.items() if ends[0] <= place <= ends[1]]
        refuse_date(part, *sorted(self._scale, key=self._scale.__getitem__)[:2])
        return []

    def _unknown(self, part: str) -> list[str]:
        raise InputError(
            f"{part!r} is not an option of the task. Use {', '.join(self.labels)}, "
            "joined with | for several."
        )

    def guess_rate(self, key: Key) -> float:
        # The guesser has the wit not to abstain where that would be wrong.
        tried = [o.name in key for o in self.options if o.name in key or not o.abstain]
        return max(sum(tried), 1) / max(len(tried), 1)

    @property
    def constant_answers(self) -> Sequence[str]:
        return list(self.labels)

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        return list(self.labels)

    @property
    def reply_schema(self) -> Schema:
        return enum_schema(self.labels)

    @property
    def reply_hint(self) -> str:
        return "the name of one option"

    def guess(self, item: Shown, chance: Random) -> str:
        return chance.choice(self.options).name

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        """Spread errors evenly, which is kinder than real ambiguity. Only ratings stay near."""
        places = [place for place, name in enumerate(self.steps) if name in key]
        if task_name == "relatedness" and self.ordered and places:
            place = chance.choice(places)
            weights = [_PER_STEP ** abs(n - place) for n in range(len(self.steps))]
            return chance.choices(self.steps, weights)[0]
        accuracy = CAREFUL_ACCURACY
        if task_name == "relations":
            accuracy = _RELATION_ACCURACY.get(key[0], _OTHER_RELATIONS)
        is_right = chance.random() < accuracy
        return chance.choice([n for n in self.labels if (n in key) == is_right] or [*self.labels])

    def invent_truth(self, item: Shown, chance: Random) -> Truth:
        return chance.choice(self.steps)


class PairEntailment(Choice, frozen=True):
    """Whether one sentence follows from the other, asked in both orders."""

    analysis = "annotate.questions.choice.directions:PairAnalysis"

    def check(self, fields: Sequence[Field]) -> None:
        from annotate.stats.directions import ENTAILMENT_LABELS

        super().check(fields)
        if set(self.steps) != set(ENTAILMENT_LABELS):
            raise InputError(
                "both_orders can combine only a scale, or options named "
                f"{', '.join(ENTAILMENT_LABELS)}. Use those names (their text is free), or "
                "remove both_orders."
            )

    def aim(self, truth: Truth, chance: Random, *, is_reversed: bool) -> str:
        """Aim at neutral for a reversed entailment, of which the pair's label says nothing."""
        return "neutral" if is_reversed and truth == "entailment" else str(truth)


class PairRating(Choice, frozen=True):
    """A scale that is asked in both orders. A pair's label is the mean of its ratings."""

    analysis = PairEntailment.analysis

    @cached_property
    def _values(self) -> dict[str, float]:
        """Each step's value in a mean: its own number, or else its place."""
        numeric = all(map(is_number, self.steps))
        return {name: float(name if numeric else n) for n, name in enumerate(self.steps, 1)}

    @property
    def expected(self) -> str:
        return f"{super().expected} or a number between them"

    def agreed_key(self, answers: Collection[str], item: Shown) -> list[str] | None:
        if len(self.steps) < 4:
            return super().agreed_key(answers, item)
        # Careful raters differ by a step, and a range in the middle would pass "always 3".
        return next(
            (end for end in (self.steps[:2], self.steps[-2:]) if {*answers} <= {*end}), None
        )

    def read_truth(self, cell: str, item: Shown) -> Truth | None:
        if (name := self.parse(cell, item)) in self._values:
            return self._values[name]
        values = self._values.values()
        fits = is_number(cell) and min(values) <= float(cell) <= max(values)
        return float(cell) if fits else None

    def aim(self, truth: Truth, chance: Random, *, is_reversed: bool) -> str:
        """Pick the step below or the step above, so often that their mean is the truth."""
        if isinstance(truth, str):
            return truth
        values = self._values
        below = max((name for name in values if values[name] <= truth), key=values.__getitem__)
        above = min((name for name in values if values[name] >= truth), key=values.__getitem__)
        return above if chance.uniform(values[below], values[above]) < truth else below

    def matches(self, label: object, truth: Truth) -> bool:
        return math.isclose(float(str(label)), float(truth), abs_tol=0.5 + 1e-9)


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def _folded(text: str) -> str:
    return _tidy(text).casefold()
