import pandas as pd


def pair_needs(votes: pd.DataFrame) -> pd.DataFrame:
    """Return left, right and need (above 0), the most needed pair first.

    `votes` has left, right and outcome, or order, or shown, best and worst. With many
    candidates, only those near each other in the ranking are paired.
    """
    raise NotImplementedError
