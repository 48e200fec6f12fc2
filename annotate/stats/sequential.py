"""A sequential likelihood-ratio test of whether a worker is careless.

The ratio sets the likelihood of a worker's rights and wrongs under a mixture of careless habits
against that under the honest accuracies. No habit is ever taken to beat the honest accuracy, so
for a worker who is at least that accurate on each control, whatever came before, the ratio is a
supermartingale that starts at 1. By Ville's inequality it ever reaches 100 with a chance of at
most 1%. Which wrong answer was given plays no part, so no liking for one can break the bound.
"""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

FAILS_AT = 100
DOUBTED_AT = 4
"""From here a worker is likelier careless than honest, in a crowd that is a fifth careless."""

# Even someone who always gives one answer now and then gives another.
_SLIP = 0.02
# Far past any verdict, and within what a float can hold.
_LARGEST_LOG = 700


@dataclass(frozen=True)
class Trial:
    """The chances of getting one control right."""

    honest: float
    guess: float
    constants: Mapping[Hashable, bool]
    """For each answer that a worker might always give, whether this control accepts it."""


def likelihood_ratios(record: Iterable[tuple[Trial, bool]]) -> Iterator[float]:
    """Yield the ratio after each control of a record of (trial, whether it was right).

    Guessing has half of the mixture's weight, and the first control's constant answers share the
    rest: the bound needs weights that are fixed before the evidence comes.
    """
    guessing = 0.0
    constants: dict[Hashable, float] = {}
    for number, (trial, right) in enumerate(record):
        if number == 0:
            constants = dict.fromkeys(trial.constants, 0.0)
        guessing += _log_ratio(trial.guess, trial.honest, right)
        refused = _log_ratio(_SLIP, trial.honest, right)
        for answer in constants:
            # Where the answer is accepted, the habit does as well as honesty and tells nothing.
            if not trial.constants.get(answer, True):
                constants[answer] += refused
        each = [math.exp(min(log, _LARGEST_LOG)) for log in (guessing, *constants.values())]
        yield (each[0] + sum(each[1:]) / len(constants)) / 2 if constants else each[0]


def _log_ratio(careless: float, honest: float, right: bool) -> float:
    careless = min(careless, honest)
    return math.log(careless / honest if right else (1 - careless) / (1 - honest))
