"""Labels, agreement and disputed images of a question that asks for boxes."""

import ast
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd
from markupsafe import Markup

from annotate.errors import InputError
from annotate.messages import listed
from annotate.questions.boxes.combine import METHODS, combine_ballots
from annotate.questions.boxes.images import Size, shown_size
from annotate.questions.boxes.measures import box_measures
from annotate.questions.boxes.picture import draw_votes
from annotate.questions.boxes.question import BoxesQuestion
from annotate.questions.boxes.shape import (
    SAME_OBJECT,
    Boxes,
    agreeing,
    dump_boxes,
    read_boxes,
    similarity,
)
from annotate.questions.compared.analysis import Compared
from annotate.questions.compared.measures import Measure
from annotate.questions.tables import is_number


@dataclass(frozen=True)
class BoxesAnalysis(Compared[Boxes]):
    methods = METHODS
    distance_name = f"one minus the F1 of boxes matched at IoU {SAME_OBJECT} as the distance"
    meanings: ClassVar[Mapping[str, str]] = {
        "label": "the boxes, each as its left, top, right and bottom edges in pixels of the "
        "upright image, then its label if it has one"
    }
    layouts: ClassVar[Mapping[str, str]] = {
        "coco": "annotate.questions.boxes.formats:coco",
        "yolo": "annotate.questions.boxes.formats:yolo",
    }

    def read(self, answer: Any) -> Boxes:
        return read_boxes(answer)

    def canonical(self, cell: str, item: str) -> str:
        boxes = read_boxes(_as_pandas_wrote(cell))
        size = self.size(item)
        # Other tools let an edge stray over the border. A box that is all outside is a mistake.
        if size and any(box.left >= size.width or box.top >= size.height for box in boxes):
            raise InputError(
                f"A box lies outside the image, which is {size.width} × {size.height} when "
                "upright. Check that it is the right image, at the size that workers saw."
            )
        return dump_boxes(boxes)

    def implied_question(self) -> BoxesQuestion:
        return BoxesQuestion(name="label", kind="boxes", prompt="", options=())

    def combine(self, method: str) -> pd.DataFrame:
        return combine_ballots(self.ballots, method)

    def similarity(self, one: Boxes, other: Boxes) -> float:
        return similarity(one, other)

    def measures(self) -> Sequence[Measure]:
        return box_measures(self.ballots)

    def answer_sentences(self) -> Sequence[str]:
        names = self.box_labels
        which = listed(names, "or") if 0 < len(names) <= 12 else f"with one of {len(names)} labels"
        labelled = f", each labelled {which}," if any(names) else ""
        return [f"A vote was a set of boxes{labelled} and could be empty."]

    def parts(self, answer: Boxes) -> Iterable[str]:
        return [box.label or "box" for box in answer] or ["no box"]

    def matched(self, label: Any, other: Any) -> Sequence[tuple[str, bool]]:
        found = {box for box, _ in agreeing(self.read(label), self.read(other))}
        return [(box.label or "box", box in found) for box in self.read(label)]

    def words(self, answer: Boxes) -> str:
        counts = Counter(box.label or "box" for box in answer)
        return ", ".join(f"{n} × {label}" for label, n in counts.items()) or "no box"

    def picture(self, item: str, answers: Sequence[Boxes], label: Boxes | None) -> Markup:
        return draw_votes(self.image(item), self.size(item), answers, label or (), self.box_labels)

    @cached_property
    def box_labels(self) -> list[str]:
        """The study's options in their order, then the other labels that votes hold."""
        drawn = sorted({box.label for answer in self.ballots.answers for box in answer})
        return list(dict.fromkeys([*(self.versions[0].labels if self.versions else ()), *drawn]))

    @cached_property
    def _image_column(self) -> str:
        if field := self.versions[0].drawn_field if self.versions else None:
            return self.columns.get(field, field)
        columns = () if self.items is None else self.items.columns
        named = (name for name in columns if name.lower() in ("image", "image_url", "filename"))
        return next(iter(self.images), "") or next(named, "")

    def image_name(self, item: str) -> str:
        """Return the item's file name or URL, if known."""
        return self._cell(item, self._image_column)

    def image(self, item: str) -> bytes | None:
        read, name = self.images.get(self._image_column), self.image_name(item)
        return read(name) if read and name else None

    def size(self, item: str) -> Size | None:
        """Return the upright size, from the image or else from the columns width and height."""
        if item not in self._sizes:
            sides = [self._cell(item, side) for side in Size._fields]
            stated = [round(float(side)) for side in sides if is_number(side) and float(side) >= 1]
            measured = shown_size(self.image(item) or b"")
            self._sizes[item] = measured or (Size(*stated) if len(stated) == 2 else None)
        return self._sizes[item]

    @cached_property
    def _sizes(self) -> dict[str, Size | None]:
        return {}

    def _cell(self, item: str, column: str) -> str:
        if self.items is None or column not in self.items or item not in self.items.index:
            return ""
        cell = self.items.at[item, column]
        return "" if pd.isna(cell) else str(cell).strip()


def _as_pandas_wrote(cell: str) -> object:
    """Read Python's spelling of a list, with single quotes or tuples. Leave any other cell."""
    if '"' in cell or not ("'" in cell or "(" in cell):
        return cell
    try:
        return ast.literal_eval(cell.strip())
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return cell
