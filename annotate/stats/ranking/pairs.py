import pandas as pd

from annotate.stats.ranking.leaderboard import Ranking


def rank_pairs(votes: pd.DataFrame, *, sides_known: bool = True, seed: int = 0) -> Ranking:
    raise NotImplementedError


def bradley_terry(votes: pd.DataFrame, *, prior: float = 1.0) -> "pd.Series[float]":
    """Return the scores by candidate, best first."""
    raise NotImplementedError
