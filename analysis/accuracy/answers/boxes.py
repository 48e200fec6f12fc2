"""How well boxes are combined, beside ensemble-boxes; whom controls reject; time and memory.

Needs `pip install ensemble-boxes`. F1 pools all boxes, matched one to one at IoU 0.5.
"""

from collections.abc import Mapping
from itertools import product
from random import Random

import pandas as pd
from ensemble_boxes import weighted_boxes_fusion  # type: ignore

from analysis.accuracy.answers.boxes_crowds import CROWDS, SIDE, anywhere, simulate
from analysis.accuracy.answers.common import (
    data_folder,
    print_replay,
    print_scaling,
    read_crowd,
    subsample,
)
from annotate.questions.boxes.analysis import BoxesAnalysis
from annotate.questions.boxes.combine import METHODS, combine_boxes
from annotate.questions.boxes.shape import (
    PASS_MARK,
    Box,
    Boxes,
    agreeing,
    dump_boxes,
    read_boxes,
    similarity,
)
from annotate.stats.ballots import read_ballots

Labels = Mapping[str, Boxes]

PEER_OVERLAPS = (0.3, 0.4, 0.55)
PEER_SUPPORTS = (0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6)


def f1(labels: Labels, truth: Labels) -> float:
    matched = sum(len(agreeing(boxes, truth[item])) for item, boxes in labels.items())
    return 200 * matched / sum(len(boxes) + len(truth[item]) for item, boxes in labels.items())


def central(answers: list[Boxes]) -> Boxes:
    return max(answers, key=lambda one: sum(similarity(one, other) for other in answers))


def fused(answers: list[Boxes], overlap: float) -> list[tuple[Box, float]]:
    """Return the peer's boxes, each with the share of the workers who drew it."""
    names = sorted({box.label for answer in answers for box in answer})
    edges, shares, classes = weighted_boxes_fusion(
        [[[edge / SIDE for edge in box[:4]] for box in answer] for answer in answers],
        [[1] * len(answer) for answer in answers],
        [[names.index(box.label) for box in answer] for answer in answers],
        iou_thr=overlap,
    )
    found = zip((edges * SIDE).tolist(), shares, classes, strict=True)
    return [(Box._make([*box, names[int(n)]]), share + 1e-6) for box, share, n in found]


def print_row(name: str, votes: pd.DataFrame, truth: Labels) -> None:
    ballots = read_ballots(votes, read_boxes)
    answers = {i: ballots.answers[p] for i, p in zip(ballots.items, ballots.by_item(), strict=True)}
    ours = (combine_boxes(votes, method=method)["label"].items() for method in METHODS)
    figures = [f1({str(item): read_boxes(label) for item, label in own}, truth) for own in ours]
    figures.append(f1({item: central(own) for item, own in answers.items()}, truth))
    peer = {}
    for overlap in PEER_OVERLAPS:
        found = {item: fused(own, overlap) for item, own in answers.items()}
        for least in PEER_SUPPORTS:
            kept = {i: tuple(box for box, s in own if s >= least) for i, own in found.items()}
            peer[overlap, least] = f1(kept, truth)
    figures += [peer[0.55, 0.5], max(peer.values())]
    print(f"  {name:32}" + "".join(f"{figure:12.1f}" for figure in figures))


def print_controls(votes: pd.DataFrame, truth: Labels, mark: float) -> None:
    def score(item: str, answer: str) -> float:
        return similarity(read_boxes(answer), truth[item])

    def at_random(item: str, chance: Random) -> str:
        return dump_boxes(anywhere(chance, [""]) for _ in range(chance.randint(1, 8)))

    grid = dump_boxes(Box(x, y, x + 128, y + 128) for x, y in product(range(0, 897, 64), repeat=2))
    careless = {
        "empty": lambda item, chance: "[]",
        "random": at_random,
        "whole image": lambda item, chance: dump_boxes([Box(0, 0, SIDE, SIDE)]),
        "boxes everywhere": lambda item, chance: grid,
    }
    print(f"Controls that pass at F1 {mark}{' (the default)' if mark == PASS_MARK else ''}")
    print_replay(votes, truth, passes=lambda *v: score(*v) >= mark, score=score, careless=careless)


def main() -> None:
    votes, references = read_crowd(data_folder(__doc__) / "answers" / "boxes")
    truth = {item: read_boxes(cell) for item, cell in references.items()}
    print("F1. The peer: at its own overlap with half the workers, and tuned on each row's truth.")
    print(" " * 34 + "".join(f"{n:>12}" for n in (*METHODS, "central", "peer", "peer, tuned")))
    print_row("real", votes, truth)
    for size in (2, 3, 5):
        print_row(f"real, {size} votes", subsample(votes, size, seed=0), truth)
    for (name, habits), size in product(CROWDS.items(), (2, 3, 5, 9)):
        print_row(f"simulated: {name}, {size}", *simulate(habits, size, Random(size)))
    for mark in sorted({0.3, 0.4, 0.5, PASS_MARK}):
        print_controls(votes, truth, mark)

    def agreement(some: pd.DataFrame) -> object:
        return BoxesAnalysis("", "", some.rename(columns={"answer": "label"})).agreement()

    print("Time and memory")
    print_scaling(votes, {"combine": combine_boxes, "agreement": agreement})


if __name__ == "__main__":
    main()
