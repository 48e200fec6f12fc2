"""A ranking of candidates, and what is known about how sure it is."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Ranking:
    table: pd.DataFrame
    """Best first: candidate, score, low, high, rank, comparisons and win_rate.

    `low` and `high` bound a 95% interval, and are NaN where there are too few votes for one.
    """
    inseparable: list[tuple[str, str]]
    """Neighbours in the table, the higher first, whose difference may be chance."""
    split_half: float
    """The mean Spearman correlation of scores from random halves of the votes, or NaN."""
    method: str
    """How the scores were made, in sentences for a paper."""
    intervals: str
    """How the intervals were made, in sentences for a paper."""
    meetings: pd.DataFrame = field(repr=False)

    def win_rates(self) -> pd.DataFrame:
        """Return candidate, opponent, win_rate and comparisons for pairs that met, both ways."""
        return self.meetings
