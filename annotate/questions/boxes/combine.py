"""Combines several workers' boxes on an image into one set."""

from itertools import repeat

import pandas as pd

from annotate.errors import InputError
from annotate.questions.boxes.clusters import NEAR, find_clusters, median_box
from annotate.questions.boxes.shape import Boxes, as_lists, read_boxes
from annotate.questions.boxes.support import object_chances
from annotate.stats.ballots import Ballots, read_ballots

_GROUPED = (
    "Boxes on an image were grouped, at most one from each worker, around median boxes that they "
    f"overlapped with an intersection over union of at least {NEAR}. A group was kept if more than "
    "half of the image's workers drew it"
)
_MERGED = ", and was given the median of each edge and its commonest label."
METHODS = {
    "reliability": f"{_GROUPED}, or if it was more likely an object than a false alarm under a "
    f"model of each worker's misses and false alarms, fitted to the votes by EM{_MERGED}",
    "majority": _GROUPED + _MERGED,
}


def combine_boxes(votes: pd.DataFrame, *, method: str = "reliability") -> pd.DataFrame:
    """Return each item's `label`, a list of boxes, and its number of `votes`.

    `votes` has the columns item, worker and answer. An answer is a list of [x1, y1, x2, y2], each
    perhaps with a label as a fifth part, or that list as JSON. "majority" keeps the boxes that
    more than half of an item's workers drew. "reliability" also keeps those with less support,
    as far as the votes show that workers miss objects rather than invent them.

    >>> answers = ["[[10, 10, 50, 40]]", "[[12, 9, 52, 40]]", "[[11, 14, 49, 44]]"]
    >>> votes = pd.DataFrame({"item": "a", "worker": [1, 2, 3], "answer": answers})
    >>> annotate.combine_boxes(votes).loc["a", "label"]
    [[11, 10, 50, 40]]
    """
    return combine_ballots(read_ballots(votes, read_boxes), method)


def combine_ballots(ballots: Ballots[Boxes], method: str) -> pd.DataFrame:
    if method not in METHODS:
        raise InputError(f"Boxes cannot be combined by {method!r}. Use {' or '.join(METHODS)}.")
    clusters = [find_clusters(ballots.answers[part]) for part in ballots.by_item()]
    chances = repeat(0) if method == "majority" else iter(object_chances(ballots, clusters))
    labels = [
        as_lists(median_box(c.values()) for c in own if next(chances) > 0.5 or 2 * len(c) > size)
        for own, size in zip(clusters, ballots.sizes.tolist(), strict=True)
    ]
    return ballots.frame(label=labels)
