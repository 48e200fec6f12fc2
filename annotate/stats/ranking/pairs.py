"""Ranks candidates from votes on pairs."""

import numpy as np
import pandas as pd
from scipy.special import expit

from annotate.errors import InputError
from annotate.stats.ranking.contests import Contests, check_connected, read_pairs
from annotate.stats.ranking.intervals import Fit, independent_units
from annotate.stats.ranking.leaderboard import Ranking, leaderboard
from annotate.stats.ranking.likelihood import PRIOR, Curvature, laplacian
from annotate.stats.ranking.reliability import Weighed, weigh_workers
from annotate.stats.ranking.tally import PairTally
from annotate.stats.votes import Floats, Integers


def bradley_terry(votes: pd.DataFrame, *, prior: float = PRIOR) -> "pd.Series[float]":
    """Return each candidate's Bradley–Terry score, best first, with every vote counting the same.

    `votes` is as for `rank_pairs`. `prior` is the variance of a normal prior on the scores.

    >>> votes = pd.DataFrame({"left": ["a", "b"], "right": ["b", "c"], "outcome": [1, 1]})
    >>> annotate.bradley_terry(votes).index.tolist()
    ['a', 'b', 'c']
    """
    if not 0 < prior < np.inf:
        raise InputError(f"The prior is a variance, and cannot be {prior}. Give a number above 0.")
    contests = read_pairs(votes, context=False)
    tally = PairTally(contests)
    check_connected(contests.names, np.c_[tally.left, tally.right])
    scores = pd.Series(tally.scores(prior=prior), contests.names.rename("candidate"), name="score")
    return scores.sort_values(ascending=False, kind="stable")


def rank_pairs(votes: pd.DataFrame, *, sides_known: bool = True, seed: int = 0) -> Ranking:
    """Rank candidates by Bradley–Terry scores, trusting careless workers less.

    `votes` has the columns left, right and outcome (1 if the left won, 0 if the right won, 0.5
    for a tie), and may have worker, prompt and item. Pass `sides_known=False` if left and right
    are not where the worker saw them.

    >>> votes = pd.DataFrame({"left": ["a", "b"], "right": ["b", "c"], "outcome": [1, 1]})
    >>> annotate.rank_pairs(votes).inseparable
    [('a', 'b'), ('b', 'c')]
    """
    contests = read_pairs(votes)
    check_connected(contests.names, contests.shown)
    tally = PairTally(contests)
    left, right = contests.shown.T
    plain, outcome = tally.scores(), contests.merit[:, 0]
    # A file that nearly always has the winner on one side was sorted after the vote.
    sided = sides_known and 0.1 < outcome.mean() < 0.9
    worker = _workers_to_judge(contests)
    weighed = None if worker is None else weigh_workers(tally, worker, plain, sided)
    method = _method(outcome, worker is not None, weighed is not None, sided)
    if weighed is None:
        chance = expit(plain[left] - plain[right])
        weighed = Weighed(plain, outcome - chance, chance * (1 - chance))
    curvature = Curvature(laplacian(left, right, weighed.information, tally.size))
    pulls = np.outer(weighed.pulls, [1, -1])
    fit = Fit(weighed.scores, pulls, curvature.shifts, curvature.covariance)
    return leaderboard(contests, fit, independent_units(contests), tally.scores, method, seed)


def _workers_to_judge(contests: Contests) -> Integers | None:
    """Return the workers, unless too few see several prompts to tell them from their prompts."""
    if contests.worker is None or not contests.worker.any():
        return None
    units = independent_units(contests)
    visits = len(pd.unique(contests.worker * units.size + units.of_vote))
    return contests.worker if visits >= 2 * (contests.worker.max() + 1) else None


def _method(outcome: Floats, tested: bool, weighed: bool, sided: bool) -> str:
    text = f"Scores are Bradley–Terry log-strengths under a normal prior of variance {PRIOR:g}."
    if (outcome == 0.5).any():
        text += " A tie counted as half a win for each side."
    if weighed:
        guess = "guess or pick one side" if sided else "guess"
        text += (
            " Workers' reliability was estimated with the scores, by a latent class model in which "
            f"a worker may follow the scores, reverse them, or {guess} half or all of the time."
        )
    elif tested:
        text += " Workers did not differ detectably in reliability, so all votes counted the same."
    return text
