"""Votes as a table of which options each one ticked."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotate.errors import InputError
from annotate.questions.several.shape import Tags
from annotate.stats.aggregation.probabilities import MAX_CELLS
from annotate.stats.ballots import Ballots
from annotate.stats.votes import Floats


class Ticks(NamedTuple):
    options: list[str]
    ticked: NDArray[np.bool_]
    """Options by votes."""
    counts: Floats
    """Options by items."""


def tabulate(ballots: Ballots[Tags]) -> Ticks:
    """Give a row to each option that anyone ticked, in sorted order."""
    names = sorted(set[str]().union(*ballots.answers))
    if len(names) * len(ballots.answers) > MAX_CELLS:
        raise InputError(
            f"{len(ballots.answers):,} votes on {len(names):,} different options are too many: "
            f"their product may be {MAX_CELLS:,}. Check that the answers are not free text."
        )
    rows = {name: row for row, name in enumerate(names)}
    row = np.array([rows[name] for answer in ballots.answers for name in answer], int)
    vote = np.repeat(np.arange(len(ballots.answers)), [len(a) for a in ballots.answers])
    ticked = np.zeros((len(names), len(ballots.answers)), bool)
    ticked[row, vote] = True
    counts = np.zeros((len(names), len(ballots.items)))
    np.add.at(counts, (row, ballots.item[vote]), 1)
    return Ticks(names, ticked, counts)
