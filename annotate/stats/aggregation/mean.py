"""The mean of each item's ratings."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from annotate.stats.scale import scale_values
from annotate.stats.votes import EncodedVotes, encode


def mean_rating(
    votes: pd.DataFrame | EncodedVotes, *, order: Sequence[str] | None = None
) -> pd.DataFrame:
    """Return, indexed by item, `label` (the mean), `sd` (NaN for one vote) and `votes`.

    Labels must be numbers, or be listed in `order` from lowest to highest, to count as 1, 2, ...

    >>> annotate.mean_rating(votes, order=["cat", "dog"])["label"].round(2).tolist()
    [1.0, 2.0, 1.33, 2.0]
    """
    encoded = encode(votes)
    tally, sizes = encoded.tally, encoded.votes_per_item
    values = scale_values(encoded, order, purpose="A mean")[tally.label]
    mean = np.bincount(tally.item, weights=tally.votes * values) / sizes
    squares = np.bincount(tally.item, weights=tally.votes * (values - mean[tally.item]) ** 2)
    sd = np.sqrt(squares / np.where(sizes > 1, sizes - 1, np.nan))
    return pd.DataFrame(
        {"label": mean, "sd": sd, "votes": sizes}, index=encoded.items.rename("item")
    )
