"""An answer of boxes: how it is read and written, and how near it is to another."""

import json
from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from reprlib import repr as brief
from typing import NamedTuple, TypeAlias

from annotate.errors import InputError

PASS_MARK = 0.4
"""The similarity at which a control passes, unless the task says otherwise."""
SAME_OBJECT = 0.5
"""The intersection over union at which two boxes agree."""
MOST_BOXES = 1000
_MOST_PIXELS = 1_000_000

_EXAMPLE = 'Write a list such as [[10, 20, 110, 90, "dog"]], or [] if there is nothing to mark.'


class Box(NamedTuple):
    """In pixels of the upright image, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float
    label: str = ""

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


Boxes: TypeAlias = tuple[Box, ...]
"""Sorted, and with no box twice."""


def read_boxes(cell: object) -> Boxes:
    """Read JSON text or a list. A box is its four edges, and perhaps a label."""
    if isinstance(cell, str):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            raise InputError(f"{brief(cell)} is not JSON. {_EXAMPLE}") from None
    entries = _listed(cell, "a list of boxes")
    if len(entries) > MOST_BOXES:
        raise InputError(f"There are more than {MOST_BOXES} boxes. Cut the image into parts.")
    return tuple(sorted(set(map(_read_box, entries))))


def as_lists(boxes: Iterable[Box]) -> list[list[float | str]]:
    """Return the answer in its own shape, with whole numbers as such."""
    return [
        [*(int(x) if x == int(x) else x for x in box[:4]), *([box.label] if box.label else [])]
        for box in sorted(set(boxes))
    ]


def dump_boxes(boxes: Iterable[Box]) -> str:
    return json.dumps(as_lists(boxes), ensure_ascii=False, separators=(",", ":"))


def overlaps(ours: Sequence[Box], theirs: Sequence[Box]) -> Iterator[tuple[float, int, int]]:
    """Yield the intersection over union of each pair that overlaps, with the two positions."""
    for n, (left, top, right, bottom, _) in enumerate(ours):
        for m, (x1, y1, x2, y2, _) in enumerate(theirs):
            if x1 < right and left < x2 and y1 < bottom and top < y2:
                shared = (min(right, x2) - max(left, x1)) * (min(bottom, y2) - max(top, y1))
                areas = (right - left) * (bottom - top) + (x2 - x1) * (y2 - y1)
                yield (shared / (areas - shared) if shared else 0), n, m


def one_to_one(pairs: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """Match positions by their scores, the highest first."""
    matched: dict[int, int] = {}
    taken = set()
    for _, n, m in sorted(pairs, reverse=True):
        if n not in matched and m not in taken:
            matched[n] = m
            taken.add(m)
    return matched


def agreeing(ours: Boxes, theirs: Boxes) -> list[tuple[Box, float]]:
    """Return each of our boxes that one of theirs bears out, with their intersection over union."""
    pairs = {
        (n, m): iou
        for iou, n, m in overlaps(ours, theirs)
        if iou >= SAME_OBJECT and ours[n].label == theirs[m].label
    }
    matched = one_to_one((iou, n, m) for (n, m), iou in pairs.items())
    return [(ours[n], pairs[n, m]) for n, m in matched.items()]


def similarity(answer: Boxes, key: Boxes) -> float:
    """Return the F1 of the boxes. Two empty answers agree."""
    return 2 * len(agreeing(answer, key)) / (len(answer) + len(key)) if answer or key else 1.0


def _listed(value: object, what: str) -> list[object]:
    # Parquet files give their lists as arrays.
    listed = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(listed, list | tuple):
        raise InputError(f"{brief(value)} is not {what}. {_EXAMPLE}")
    return list(listed)


def _read_box(entry: object) -> Box:
    parts = _listed(entry, "a box")
    if len(parts) not in (4, 5):
        raise InputError(f"The box {brief(parts)} is not x1, y1, x2, y2 and a label. {_EXAMPLE}")
    corners = [x for x in parts[:4] if isinstance(x, Real) and not isinstance(x, bool)]
    label = parts[4] if parts[4:] else ""
    if len(corners) < 4 or not all(x < _MOST_PIXELS and not x < -_MOST_PIXELS for x in corners):
        problem = "has a corner that is not a number of pixels. Write numbers without quotes."
    elif isinstance(label, bool) or not isinstance(label, str | int):
        problem = 'has no text as its label. Give one in quotes, such as "dog".'
    else:
        x1, y1, x2, y2 = map(float, corners)
        if x1 < x2 and y1 < y2:
            return Box(x1, y1, x2, y2, str(label).strip())
        problem = (
            "has no area. Give its left, top, right and bottom edges, not a width and a height."
        )
    raise InputError(f"The box {brief(parts)} {problem}")
