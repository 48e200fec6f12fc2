"""Simulated crowds that draw boxes, each with other faults than the real one."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import pandas as pd

from annotate.questions.boxes.shape import Box, Boxes, dump_boxes

SIDE = 1024


class Habits(NamedTuple):
    """The crowd's typical rates. Each worker's own lie around them."""

    recall: float
    strays: float = 0.3
    """Boxes on nothing, for each image."""
    lookalike: float = 0
    """The chance of drawing each of an image's two lookalikes."""
    slip: float = 0.07
    """How far an edge strays, as a share of its box."""
    hard_objects: bool = False
    spammers: float = 0
    labels: Sequence[str] = ("",)


CROWDS = {
    "careful": Habits(0.95),
    "lookalikes": Habits(0.93, lookalike=0.2),
    "many strays": Habits(0.9, strays=1.5),
    "many misses": Habits(0.55, hard_objects=True),
    "misses, strays": Habits(0.65, strays=1, lookalike=0.05),
    "loose edges": Habits(0.9, slip=0.14, hard_objects=True),
    "spam, 3 labels": Habits(0.85, spammers=0.3, labels="abc"),
}


def anywhere(chance: Random, labels: Sequence[str]) -> Box:
    width, height = chance.uniform(30, 200), chance.uniform(30, 200)
    left, top = chance.uniform(100, SIDE - 100 - width), chance.uniform(100, SIDE - 100 - height)
    return Box(left, top, left + width, top + height, chance.choice(labels))


def simulate(crowd: Habits, size: int, chance: Random) -> tuple[pd.DataFrame, dict[str, Boxes]]:
    """Return the votes of `size` out of 40 workers on each of 200 images, and the truth."""
    workers = [
        Habits(0, strays=4)
        if number < crowd.spammers * 40
        else crowd._replace(
            recall=crowd.recall ** chance.uniform(0.3, 1.7),
            strays=crowd.strays * chance.uniform(0, 2),
            slip=crowd.slip * chance.uniform(0.5, 1.5),
        )
        for number in range(40)
    ]

    def drawn(box: Box, slip: float) -> Box:
        sides = zip(box[:4], [box.width, box.height] * 2, strict=True)
        edges = (e + side * max(-0.45, min(chance.gauss(0, slip), 0.45)) for e, side in sides)
        label = box.label if chance.random() < 0.9 else chance.choice(crowd.labels)
        return Box._make([*edges, label])

    rows, truth = [], {}
    for item in map(str, range(200)):
        objects = [anywhere(chance, crowd.labels) for _ in range(chance.randint(0, 8))]
        hardness = {box: chance.expovariate(1) if crowd.hard_objects else 1 for box in objects}
        lookalikes = [anywhere(chance, crowd.labels) for _ in range(2)]
        truth[item] = tuple(objects)
        for number in chance.sample(range(40), size):
            own = workers[number]
            seen = [box for box in objects if chance.random() < own.recall ** hardness[box]]
            seen += [box for box in lookalikes if chance.random() < own.lookalike]
            strays = sum(chance.random() < own.strays / 8 for _ in range(8))
            boxes = [drawn(box, own.slip) for box in seen]
            boxes += [anywhere(chance, crowd.labels) for _ in range(strays)]
            rows.append((item, str(number), dump_boxes(boxes)))
    return pd.DataFrame(rows, columns=["item", "worker", "answer"]), truth
