"""How simulated workers answer."""

import random
from dataclasses import dataclass
from typing import Literal

from annotate.questions.question import Key, Question, Shown

Kind = Literal["honest", "guesser", "constant"]
KINDS: tuple[Kind, ...] = ("honest", "guesser", "constant")

_HONEST_SECONDS, _CARELESS_SECONDS = 6, 1.5


@dataclass(frozen=True)
class Habit:
    kind: Kind
    chance: random.Random
    pace: float
    favourite: int
    """A constant answerer always gives the answer at this index, counted round."""

    def seconds(self, items: int) -> float:
        """Invent a working time, so that tables and plots of speed have something to show."""
        usual = _HONEST_SECONDS if self.kind == "honest" else _CARELESS_SECONDS
        return round(items * usual * self.pace * self.chance.lognormvariate(0, 0.2))

    def answer(self, task_name: str, question: Question, key: Key, item: Shown) -> str:
        if self.kind == "guesser":
            return question.guess(item, self.chance)
        if self.kind == "constant":
            committed = [a for a in question.constant_answers if not question.describe(a).abstain]
            return committed[self.favourite % len(committed)]
        return question.simulate(key, item, self.chance, task_name)


def habit_of(number: int, careless: float, seed: int) -> Habit:
    """Make the `number`th worker, from 1. Careless ones come evenly, their kinds in turn."""
    chance = random.Random(f"{seed} worker {number}")
    pace = chance.lognormvariate(0, 0.3)
    nth = int(number * careless + 1e-9)
    if nth == int((number - 1) * careless + 1e-9):
        return Habit("honest", chance, pace, 0)
    # The first and the last option: in the relations task, "same" and "not related".
    return Habit("guesser" if nth % 2 else "constant", chance, pace, -(nth // 2 % 2))
