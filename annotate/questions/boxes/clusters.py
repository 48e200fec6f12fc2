"""Finds which boxes of different workers stand for one object."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median
from typing import TypeAlias

from annotate.questions.boxes.shape import Box, Boxes, one_to_one, overlaps

Cluster: TypeAlias = dict[int, Box]
"""At most one box of each vote, by the vote's position."""

NEAR = 0.3
"""The intersection over union at which a box joins a cluster."""
# A box goes to a cluster of its own label, unless another fits much better.
_OTHER_LABEL = 0.6
_ROUNDS = 3


def find_clusters(answers: Sequence[Boxes]) -> list[Cluster]:
    """Match each answer's boxes, one to one, to the clusters' median boxes, and repeat."""
    clusters: list[Cluster] = []
    for _ in range(_ROUNDS):
        centres = [median_box(c.values()) for c in clusters if len(c) > 1]
        clusters = [{} for _ in centres]
        for vote, boxes in enumerate(answers):
            matched = one_to_one(
                (iou if boxes[n].label == centres[m].label else iou * _OTHER_LABEL, n, m)
                for iou, n, m in overlaps(boxes, centres)
                if iou >= NEAR
            )
            for n, box in enumerate(boxes):
                if n in matched:
                    clusters[matched[n]][vote] = box
                else:
                    clusters.append({vote: box})
                    centres.append(box)
    return [cluster for cluster in clusters if cluster]


def median_box(boxes: Iterable[Box]) -> Box:
    """Return the median of each edge, with the commonest label. A tie goes to the earlier box."""
    *edges, labels = zip(*boxes, strict=True)
    left, top, right, bottom = (m if (m := median(e)) in e else round(m, 10) for e in edges)
    return Box(left, top, right, bottom, Counter(labels).most_common(1)[0][0])
