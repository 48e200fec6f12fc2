"""How simulated workers answer."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from annotate.questions.choice.question import Choice as Question
from annotate.questions.tables import Option

Kind = Literal["honest", "guesser", "constant"]
KINDS: tuple[Kind, ...] = ("honest", "guesser", "constant")

# The control accuracies that Pavlick et al. (2015) report. Relations that they had no controls
# for take the synonyms' figure, and other tasks their overall one.
_RELATION_ACCURACY = {"independent": 0.92, "antonym": 0.64}
_OTHER_RELATIONS = 0.70
_OTHER_TASKS = 0.82
# Invented: each further step from the right rating is this much less likely.
_PER_STEP = 0.15
_HONEST_SECONDS, _CARELESS_SECONDS = 6, 1.5


@dataclass(frozen=True)
class Habit:
    kind: Kind
    chance: random.Random
    pace: float
    favourite: int
    """A constant answerer always picks the option at this index, counted round."""

    def seconds(self, items: int) -> float:
        """An invented working time, so that tables and plots of speed have something to show."""
        usual = _HONEST_SECONDS if self.kind == "honest" else _CARELESS_SECONDS
        return round(items * usual * self.pace * self.chance.lognormvariate(0, 0.2))

    def answer(self, task_name: str, question: Question, right: Sequence[str]) -> Option:
        """Errors are independent and spread evenly, which is kinder than real ambiguity.

        Only ratings of relatedness stay near the right one.
        """
        if self.kind == "guesser":
            return self.chance.choice(question.options)
        if self.kind == "constant":
            committed = [option for option in question.options if not option.abstain]
            return committed[self.favourite % len(committed)]
        steps = [option for option in question.options if not option.abstain]
        places = [n for n, option in enumerate(steps) if option.name in right]
        if task_name == "relatedness" and question.ordered and places:
            place = self.chance.choice(places)
            weights = [_PER_STEP ** abs(n - place) for n in range(len(steps))]
            return self.chance.choices(steps, weights)[0]
        accuracy = _OTHER_TASKS
        if task_name == "relations":
            accuracy = _RELATION_ACCURACY.get(right[0], _OTHER_RELATIONS)
        is_right = self.chance.random() < accuracy
        fitting = [option for option in question.options if (option.name in right) == is_right]
        return self.chance.choice(fitting or question.options)


def habit_of(number: int, careless: float, seed: int) -> Habit:
    """The `number`th worker to arrive, from 1. Careless ones come evenly, their kinds in turn."""
    chance = random.Random(f"{seed} worker {number}")
    pace = chance.lognormvariate(0, 0.3)
    nth = int(number * careless + 1e-9)
    if nth == int((number - 1) * careless + 1e-9):
        return Habit("honest", chance, pace, 0)
    # The first and the last option: in the relations task, "same" and "not related".
    return Habit("guesser" if nth % 2 else "constant", chance, pace, -(nth // 2 % 2))
