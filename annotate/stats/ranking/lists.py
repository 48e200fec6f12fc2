"""Ranks candidates from workers' ordered lists."""

import numpy as np
import pandas as pd

from annotate.stats.ranking.contests import Contests, check_connected, read_lists
from annotate.stats.ranking.intervals import Fit, independent_units
from annotate.stats.ranking.leaderboard import Ranking, leaderboard
from annotate.stats.ranking.likelihood import PRIOR, Curvature, laplacian, maximise
from annotate.stats.votes import Floats, Integers

_METHOD = f"Scores are Plackett–Luce log-strengths under a normal prior of variance {PRIOR:g}."


def rank_lists(votes: pd.DataFrame, *, seed: int = 0) -> Ranking:
    """Rank candidates by Plackett–Luce scores. Lists may differ in candidates and in length.

    `votes` has the column order, a list with the best first, and may have prompt and item.

    >>> votes = pd.DataFrame({"order": [["a", "b", "c"], ["b", "c"]]})
    >>> annotate.rank_lists(votes).table["candidate"].tolist()
    ['a', 'b', 'c']
    """
    contests = read_lists(votes)
    shown = contests.shown
    check_connected(contests.names, shown)
    scores = _scores(contests, np.ones(len(shown)))
    strength, remaining, pulls = _choices(shown, scores)

    early, late = np.triu_indices(shown.shape[1], 1)
    # Two candidates compete in every choice until the earlier of them is taken.
    rivalry = (strength * np.cumsum(remaining**-2, axis=1))[:, early] * strength[:, late]
    met = shown[:, late] >= 0
    curvature = Curvature(
        laplacian(shown[:, early][met], shown[:, late][met], rivalry[met], len(scores))
    )
    fit = Fit(scores, pulls, curvature.shifts, curvature.covariance)
    units = independent_units(contests)
    return leaderboard(contests, fit, units, lambda half: _scores(contests, half), _METHOD, seed)


def _scores(contests: Contests, weights: Floats) -> Floats:
    used = Contests(contests.names, contests.shown[weights > 0], contests.merit[weights > 0])
    counts = used.totals(1)

    def likelihood(scores: Floats) -> tuple[float, Floats]:
        _, remaining, pulls = _choices(used.shown, scores)
        return counts @ scores - np.log(remaining).sum(), used.totals(pulls)

    scores = maximise(likelihood, np.zeros(len(counts)), counts, PRIOR)
    return np.asarray(scores - scores.mean())


def _choices(shown: Integers, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """For each place: its strength, that of all from there on, and the gradient in its score."""
    strength = np.append(np.exp(scores), 0)[shown]
    remaining = np.where(shown < 0, 1, np.cumsum(strength[:, ::-1], axis=1)[:, ::-1])
    return strength, remaining, 1 - strength * np.cumsum(1 / remaining, axis=1)
