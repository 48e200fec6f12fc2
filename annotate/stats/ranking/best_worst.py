import pandas as pd

from annotate.stats.ranking.leaderboard import Ranking


def rank_best_worst(votes: pd.DataFrame, *, seed: int = 0) -> Ranking:
    raise NotImplementedError
