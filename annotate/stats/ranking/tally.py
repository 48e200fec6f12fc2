"""Bradley–Terry on the distinct votes, of which there are often far fewer than votes."""

import numpy as np
import pandas as pd

from annotate.stats.ranking.contests import Contests
from annotate.stats.ranking.likelihood import PRIOR, maximise
from annotate.stats.votes import Floats


class PairTally:
    """`left`, `right` and `outcome` have an entry for each distinct vote: a cell."""

    def __init__(self, contests: Contests) -> None:
        self.size = len(contests.names)
        left, right = contests.shown.T.astype(np.int64, copy=False)
        halves = (2 * contests.merit[:, 0]).astype(np.int64)
        self.cell_of_vote, cells = pd.factorize((left * self.size + right) * 3 + halves)
        self.left, self.right = np.divmod(cells // 3, self.size)
        self.outcome = cells % 3 / 2

    def gaps(self, scores: Floats) -> Floats:
        return np.asarray(scores[self.left] - scores[self.right])

    def totals(self, to_left: Floats, to_right: Floats) -> Floats:
        left = np.bincount(self.left, to_left, self.size)
        return np.asarray(left + np.bincount(self.right, to_right, self.size), float)

    def scores(self, weights: Floats | None = None, prior: float = PRIOR) -> Floats:
        counts = np.bincount(self.cell_of_vote, weights).astype(float)

        def likelihood(scores: Floats) -> tuple[float, Floats]:
            gaps = self.gaps(scores)
            surprise = np.maximum(gaps, 0) + np.log1p(np.exp(-np.abs(gaps)))
            pulls = counts * (self.outcome - np.exp(gaps - surprise))
            return counts @ (self.outcome * gaps - surprise), self.totals(pulls, -pulls)

        scores = maximise(likelihood, np.zeros(self.size), self.totals(counts, counts), prior)
        return np.asarray(scores - scores.mean())
