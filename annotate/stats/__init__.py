"""Statistics as pure functions of a frame of votes, with the columns item, worker and label."""

from annotate.stats.aggregation.blend import blend
from annotate.stats.aggregation.dawid_skene import dawid_skene
from annotate.stats.aggregation.majority import majority_vote
from annotate.stats.aggregation.mean import mean_rating
from annotate.stats.alpha import krippendorff_alpha
from annotate.stats.kappa import Kappa, fleiss_kappa

__all__ = [
    "Kappa",
    "blend",
    "dawid_skene",
    "fleiss_kappa",
    "krippendorff_alpha",
    "majority_vote",
    "mean_rating",
]
