"""Intervals for scores and for their gaps, by a jackknife over prompts, items or votes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.special import ndtri, stdtrit

from annotate.stats.ranking.contests import Contests
from annotate.stats.ranking.likelihood import variance_of_gaps
from annotate.stats.votes import Floats, Integers

_UPPER = 0.975
_MOST_CELLS = 1_000_000
_FEWEST_GROUPS = 200


class Units(NamedTuple):
    """What is taken to be drawn independently."""

    name: str
    of_vote: Integers

    @property
    def size(self) -> int:
        return int(self.of_vote.max()) + 1


@dataclass(frozen=True, eq=False)
class Fit:
    scores: Floats
    pulls: Floats
    """How hard each vote pulls on each of its candidates, laid out as `Contests.shown` is."""
    shifts: Callable[[Floats], Floats]
    """Turns columns of pulls, with a row for each candidate, into changes of the scores."""
    covariance: Any
    """Of the scores, were all votes independent."""
    limit: float = np.inf
    """No score can be further from 0."""


class Margins(NamedTuple):
    below: Floats
    above: Floats
    gaps: Floats
    sentences: str


def independent_units(contests: Contests) -> Units:
    if contests.prompt is not None and contests.prompt.max() > 0:
        return Units("prompt", contests.prompt)
    # Many items with the same candidates must differ in something else, as prompts do.
    if contests.item is not None and contests.item.max() + 1 > 2 * (contests.sets.max() + 1):
        return Units("item", contests.item)
    return Units("vote", np.arange(len(contests.shown)))


def margins(contests: Contests, fit: Fit, units: Units, order: Integers, seed: int) -> Margins:
    """Return how far the 95% interval reaches from each score, and from each gap along `order`.

    That is NaN for a candidate that was seen on one prompt only.
    """
    size, seen = len(contests.names), contests.shown >= 0
    groups = min(units.size, max(_FEWEST_GROUPS, _MOST_CELLS // size))
    group = np.random.default_rng(seed).permutation(units.size)[units.of_vote] % groups
    cells = contests.shown[seen], np.broadcast_to(group[:, None], seen.shape)[seen]
    shifts = fit.shifts(coo_array((fit.pulls[seen], cells), (size, groups)).toarray())

    # A candidate whose votes are mostly on a few prompts has, in effect, only those.
    counts = coo_array((np.ones(len(cells[0])), cells), (size, groups)).toarray()
    effective = counts.sum(axis=1) ** 2 / (counts**2).sum(axis=1)

    def margin(moves: Floats, count: Floats, independent: Floats) -> Floats:
        squares = (moves**2).sum(axis=1)
        if units.name == "vote":
            return np.asarray(ndtri(_UPPER) * np.sqrt(np.maximum(squares, independent)))
        freedom = np.where(count > 1, np.maximum(count - 1, 1), np.nan)
        jackknife = stdtrit(freedom, _UPPER) * np.sqrt(squares * (freedom + 1) / freedom)
        return np.asarray(np.maximum(jackknife, ndtri(_UPPER) * np.sqrt(independent)))

    above, below = order[:-1], order[1:]
    own = margin(shifts, effective, fit.covariance.diagonal())
    # Together the votes pull a score as far out as the prior draws it in.
    shrinkage = shifts.sum(axis=1)
    return Margins(
        own - np.minimum(shrinkage, 0),
        own + np.maximum(shrinkage, 0),
        margin(
            shifts[above] - shifts[below],
            np.minimum(effective[above], effective[below]),
            variance_of_gaps(fit.covariance, above, below),
        ),
        _sentences(units, groups),
    )


def _sentences(units: Units, groups: int) -> str:
    if units.size == 1:
        return "There is only one vote, so the 95% intervals rest on the model alone."
    left_out = f"one {units.name}" if groups == units.size else f"one of {groups:,} random groups"
    text = (
        f"The 95% intervals come from resampling the {units.size:,} {units.name}s by a linearised "
        f"jackknife, which leaves out {left_out} at a time."
    )
    if units.name != "vote":
        text += " They use Student's t, and are never narrower than if all votes were independent."
    return f"{text} They are not adjusted for multiple comparisons."
