"""A text question's settings, answers, keys and simulated workers."""

import math
import re
from collections.abc import Collection, Sequence
from random import Random
from typing import Literal

from pydantic import StrictInt

from annotate.errors import InputError
from annotate.questions.question import Key, Question, Shown, Truth
from annotate.questions.tables import Field
from annotate.questions.text.shape import (
    MAX_LENGTH,
    PASS_MARK,
    pieces,
    read_text_answer,
    similarity,
    words,
)

# Generous: the chance that a guesser hits one given word, and the least chance to pass at all.
_LUCKY_WORD, _LUCKY_TEXT = 0.3, 0.02
# Invented: how often a careful worker slips on a word, and how near a rehearsal's label must be.
_SLIP, _NEAR = 0.1, 0.8


class FreeText(Question, frozen=True):
    analysis = "annotate.questions.text.analysis:TextAnalysis"

    combine: Literal["words", "central", "none"] = "words"
    min_length: StrictInt = 1
    max_length: StrictInt = 5000
    pass_mark: float = PASS_MARK

    def check(self, fields: Sequence[Field]) -> None:
        if self.min_length < 1:
            raise InputError("min_length is under 1. To allow no answer, write required = false.")
        if not self.min_length <= self.max_length <= MAX_LENGTH:
            raise InputError(
                f"max_length is {self.max_length}. Give a number of characters from min_length "
                f"({self.min_length}) to {MAX_LENGTH}."
            )
        if not 0 < self.pass_mark <= 1:
            raise InputError(
                f"pass_mark is {self.pass_mark:g}. Give a share above 0 and at most 1, such as 0.5."
            )

    @property
    def expected(self) -> str:
        return f"a text of {self.min_length:,} to {self.max_length:,} characters"

    def read_answer(self, text: str, item: Shown) -> str:
        answer = read_text_answer(text)
        if not self.min_length <= len(answer) <= self.max_length:
            raise InputError(
                f"{answer[:80]!r} has a length of {len(answer):,}. Use {self.expected}, or change "
                "min_length or max_length."
            )
        return answer

    def read_key(self, cell: str, item: Shown) -> list[str]:
        r"""Read texts joined with |. A bar that belongs to a text is written \|."""
        texts = [part.replace(r"\|", "|") for part in re.split(r"(?<!\\)\|", cell) if part.strip()]
        return list(dict.fromkeys(self.read_answer(text, item) for text in texts or [""]))

    def write_key(self, key: Key) -> str:
        return " | ".join(text.replace("|", r"\|") for text in key)

    def is_right(self, answer: str, key: Key) -> bool:
        return any(similarity(answer, text) >= self.pass_mark for text in key)

    @property
    def close_enough(self) -> str:
        return f"its word error rate against the key was at most {1 - self.pass_mark:g}"

    def guess_rate(self, key: Key) -> float:
        needed = (math.ceil(round(self.pass_mark * len(words(text)), 9)) for text in key)
        return max(1 - math.prod(1 - _LUCKY_WORD**count for count in needed), _LUCKY_TEXT)

    @property
    def constant_answers(self) -> Sequence[str]:
        return [self._fitted(text) for text in (".", "none", "I do not know")]

    def agreed_key(self, answers: Collection[str], item: Shown) -> list[str] | None:
        """Promote only texts that agree word for word: one that merely passes may be half wrong."""
        if self.combine == "none" or len(set(map(words, answers))) > 1:
            return None
        return super().agreed_key(answers, item)

    def guess(self, item: Shown, chance: Random) -> str:
        count = chance.randint(5, 12) + self.min_length // 5
        return self._fitted(" ".join(_invented_word(chance) for _ in range(count)))

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        """Now and then leave a word out, or write another."""
        parts = pieces(key[0])
        for place in range(1, len(parts), 2):
            if chance.random() < _SLIP:
                parts[place] = chance.choice(["", _invented_word(chance)])
        return self.parse("".join(parts).replace("  ", " "), item) or key[0]

    def matches(self, label: object, truth: Truth) -> bool:
        texts = label if isinstance(label, list) else [str(label)]
        return any(similarity(text, str(truth)) >= _NEAR for text in texts)

    def _fitted(self, text: str) -> str:
        return text[: self.max_length].strip().ljust(self.min_length, ".")


def _invented_word(chance: Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(2))
