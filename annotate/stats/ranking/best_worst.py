"""Ranks candidates from choices of the best and the worst of a few."""

import numpy as np
import pandas as pd
from scipy.sparse import diags_array

from annotate.stats.ranking.contests import Contests, check_connected, read_best_worst
from annotate.stats.ranking.intervals import Fit, Units, independent_units
from annotate.stats.ranking.leaderboard import Ranking, leaderboard
from annotate.stats.votes import Floats

_METHOD = (
    "A candidate's score is the number of times that it was chosen as best, less the number of "
    "times as worst, over the number of times that it was shown."
)
_FEWEST_TUPLES = 5


def rank_best_worst(votes: pd.DataFrame, *, seed: int = 0) -> Ranking:
    """Rank candidates by (times best − times worst) / times shown.

    `votes` has the columns shown (a list), best and worst, and may have prompt and item.

    >>> votes = pd.DataFrame({"shown": [["a", "b", "c"]], "best": ["b"], "worst": ["a"]})
    >>> annotate.rank_best_worst(votes).table["score"].tolist()
    [1.0, 0.0, -1.0]
    """
    contests = read_best_worst(votes)
    check_connected(contests.names, contests.shown)

    def count(weights: Floats) -> Floats:
        times_shown = np.maximum(contests.totals(weights[:, None]), 1)
        return contests.totals(weights[:, None] * contests.merit) / times_shown

    scores, times = count(np.ones(len(contests.shown))), contests.totals(1)
    pulls = contests.merit - scores[contests.shown]
    # As if it had also been best once and worst once: a few equal votes are no certainty.
    variance = (contests.totals(pulls**2) + 2) / (times * (times + 1))
    fit = Fit(scores, pulls, lambda sums: sums / times[:, None], diags_array(variance).tocsr(), 1)
    return leaderboard(contests, fit, _units(contests), count, _METHOD, seed)


def _units(contests: Contests) -> Units:
    """Counting makes no allowance for strong opponents, so the draw of the tuples is noise too."""
    units = independent_units(contests)
    tuples = contests.shown[np.unique(contests.sets, return_index=True)[1]]
    if units.name == "vote" and np.median(np.bincount(tuples[tuples >= 0])) >= _FEWEST_TUPLES:
        return Units("tuple", contests.sets)
    return units
