"""The answers and keys of a question that asks for candidates in order."""

import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from random import Random

from pydantic import Field as Setting

from annotate.errors import InputError
from annotate.questions.comparison.question import Comparison, loaded
from annotate.questions.question import CAREFUL_ACCURACY, Answer, Key, Schema, Shown, as_text
from annotate.questions.tables import repeated

PASS_MARK = 0.65


class RankingQuestion(Comparison, frozen=True):
    analysis = "annotate.questions.ranking.analysis:RankingAnalysis"
    is_compound = True
    sizes = range(2, 27)

    pass_mark: float = Setting(default=PASS_MARK, gt=0.5, le=1)
    """The share of a control's pairs that must be in order."""

    @property
    def expected(self) -> str:
        return (
            f"a list of all the candidates, best first, such as {as_text(self.places or [*'ba'])}"
        )

    def canonical(self, text: str) -> str:
        words = loaded(text)
        if not isinstance(words, list):
            words = re.split(">" if ">" in text else ",", text)
        order = [self.read_place(word) for word in words]
        if twice := repeated(order):
            raise InputError(f"{twice[:80]!r} is ranked twice. Use {self.expected}.")
        if len(order) < max(len(self.places), 2):
            raise InputError(f"The ranking is too short. Use {self.expected}.")
        return as_text(order)

    def answer_for(self, order: Sequence[str]) -> str:
        return as_text(list(order))

    def describe(self, answer: str) -> Answer:
        return Answer(answer, answer, " > ".join(map(self.text_of, json.loads(answer))))

    def is_right(self, answer: str, key: Key) -> bool:
        order = json.loads(answer)
        return any(share_in_order(order, json.loads(each)) >= self.pass_mark for each in key)

    @property
    def close_enough(self) -> str:
        share = "all" if self.pass_mark == 1 else f"at least {self.pass_mark * 100:g}%"
        return f"{share} of its pairs of candidates were in the key's order"

    def guess_rate(self, key: Key) -> float:
        chances = _swap_chances(len(json.loads(key[0])))
        pairs = len(chances) - 1
        return sum(
            p for swaps, p in enumerate(chances) if (pairs - swaps) / pairs >= self.pass_mark
        )

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        backward = as_text(json.loads(key[0])[::-1])
        wrong = (a for a in super().test_answers(key, item) if not self.is_right(a, key))
        return sorted({*key, backward, *wrong})

    @property
    def reply_schema(self) -> Schema:
        size = dict.fromkeys(("minItems", "maxItems"), len(self.places))
        return {"type": "array", "items": self.candidate_schema, **size}

    @property
    def reply_hint(self) -> str:
        return "a list of all the candidates, each once, the best first"

    def simulate(self, key: Key, item: Shown, chance: Random, task_name: str) -> str:
        """Swap some neighbours."""
        order = json.loads(key[0])
        for place in range(len(order) - 1):
            if chance.random() > CAREFUL_ACCURACY:
                order[place], order[place + 1] = order[place + 1], order[place]
        return as_text(order)


def share_in_order(order: Sequence[str], truth: Sequence[str]) -> float:
    """Return the share of the truth's pairs that an order has the same way round."""
    pairs = set(combinations(truth, 2))
    return len(pairs.intersection(combinations(order, 2))) / len(pairs)


@cache
def _swap_chances(size: int) -> list[float]:
    """Return the chance that a random order has 0, 1, 2 and so on pairs the wrong way round."""
    if size < 2:
        return [1]
    fewer = _swap_chances(size - 1)
    return [sum(fewer[max(0, n - size + 1) : n + 1]) / size for n in range(len(fewer) + size - 1)]
