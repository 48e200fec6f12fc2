"""How far two workers on one image agree: on what is there, and on where its edges are."""

from collections import Counter, defaultdict

from annotate.questions.boxes.shape import SAME_OBJECT, Boxes, agreeing
from annotate.questions.compared.measures import Measure
from annotate.stats.ballots import Ballots
from annotate.stats.distance_alpha import compared_pairs


def box_measures(ballots: Ballots[Boxes]) -> list[Measure]:
    """Pool the boxes of all pairs of votes on an item."""
    drawn: Counter[str] = Counter()
    matched: Counter[str] = Counter()
    overlap: dict[str, float] = defaultdict(float)
    for part in ballots.by_item():
        answers = ballots.answers[part]
        for one, other in compared_pairs(len(answers)):
            drawn.update(box.label for box in answers[one] + answers[other])
            for box, iou in agreeing(answers[one], answers[other]):
                matched[box.label] += 1
                overlap[box.label] += iou
    labels = sorted(filter(None, drawn))
    return [
        Measure(
            "pairwise_f1",
            "pairwise F1",
            _share(2 * matched.total(), drawn.total()),
            {label: _share(2 * matched[label], drawn[label]) for label in labels},
            "Pairwise F1: the share of boxes that another vote on the image matches, one to one, "
            f"with the same label and an intersection over union (IoU) of at least {SAME_OBJECT}.",
        ),
        Measure(
            "matched_iou",
            "IoU of matched boxes",
            _share(sum(overlap.values()), matched.total()),
            {label: _share(overlap[label], matched[label]) for label in labels},
        ),
    ]


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
