"""Combines each item's lists into one."""

import pandas as pd

from annotate.stats.ballots import Ballots

METHODS = {"weighted": "", "borda": ""}


def combine_rankings(votes: pd.DataFrame, *, method: str = "weighted") -> pd.DataFrame:
    """Return, indexed by item, `label` (a list, best first) and `votes`."""
    raise NotImplementedError


def combine_ballots(ballots: Ballots[tuple[str, ...]], method: str) -> pd.DataFrame:
    raise NotImplementedError
