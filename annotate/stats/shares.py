"""A share of votes, with an interval that allows for votes that go together."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from annotate.stats.votes import Floats, Integers


class Share(NamedTuple):
    """`low` and `high` bound a 95% interval."""

    share: float
    low: float
    high: float
    choices: int


def clustered_share(hits: Floats, groupings: Iterable[Integers]) -> Share | None:
    """Return the mean of 0s and 1s, with the widest interval that any of the groupings gives.

    Each is Wilson's, for as many independent choices as the groups are worth (Korn and
    Graubard, 1998). A grouping with one group says nothing, and is passed over.
    """
    from scipy.special import ndtri, stdtrit

    if not len(hits):
        return None
    share, worth = float(hits.mean()), float(len(hits))
    z = float(ndtri(0.975))
    for codes in groupings:
        sizes = np.bincount(codes)
        if (groups := np.count_nonzero(sizes)) < 2:
            continue
        # Where all choices are alike, nothing shows that a group is worth more than one.
        effective = len(hits) ** 2 / (sizes**2).sum()
        if 0 < share < 1:
            variance = (np.bincount(codes, hits - share) ** 2).sum() * groups / (groups - 1)
            effective = len(hits) ** 2 * share * (1 - share) / max(variance, 1e-9)
            effective *= (z / stdtrit(groups - 1, 0.975)) ** 2
        worth = min(worth, float(effective))
    centre = (share * worth + z**2 / 2) / (worth + z**2)
    margin = z * (share * (1 - share) * worth + z**2 / 4) ** 0.5 / (worth + z**2)
    return Share(share, max(centre - margin, 0.0), min(centre + margin, 1.0), len(hits))
