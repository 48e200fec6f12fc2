"""Brings the spans and boxes of Label Studio, doccano and the crowd elements to our shapes."""

import cmath
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Column, parse_list
from annotate.readers.platforms.combine import describe_rows
from annotate.readers.platforms.flags import unprefixed
from annotate.readers.platforms.items import item_columns
from annotate.readers.platforms.tools.offsets import Counting, likeliest_counting, quoted_place
from annotate.tables.grid import as_text

Region = Mapping[str, Any]
_OFFSETS = (("start", "end"), ("startOffset", "endOffset"), ("start_offset", "end_offset"))
_MOST_EDGES = 2_000


def with_spans(batch: Batch, written: Mapping[str, Column]) -> Batch:
    """Put spans in these columns, and the text that they mark in the items' column `text`."""
    cells, answers = batch.cells.copy(), _parsed(written)
    inputs = item_columns(batch, votes=written)
    source = _marked_text(batch, answers, inputs) if len(written) == 1 else None
    texts = cells[source].to_dict() if source else {}
    edges = [
        (region[key], text)
        for column in answers.values()
        for at, text in texts.items()
        if "\r\n" in text or max(text, default="") > "\uffff"
        for region in column.get(at, ())
        for pair in _OFFSETS
        for key in pair
        if isinstance(region.get(key), int)
    ]
    # Only doccano's exports come as tables, and it counts as JavaScript does.
    usual = Counting(emoji=2 if batch.platform == "table" else 1)
    counting, moved = likeliest_counting(edges[:_MOST_EDGES], usual), []

    def spans(region: Region, at: Any) -> list[list[Any]]:
        start, end = next(([region[a], region[b]] for a, b in _OFFSETS if a in region), [])
        place, text = (start, end), texts.get(at, "")
        if text and region.get("text", "").strip():
            place = quoted_place(start, end, region["text"], text)
        elif text:
            place = counting.code_point(start, text), counting.code_point(end, text)
        if place != (start, end):
            moved.append(at)
        return [[*place, label] for label in _labels(region)]

    for name, column in answers.items():
        cells[name] = _converted(batch, column, spans)
    if moved:
        batch.notes.append(
            "Moved spans to fit the text, as the tool counted emoji or line ends differently: "
            f"{describe_rows(batch.rows.loc[moved])}."
        )
    batch = replace(batch, cells=cells)
    if not source or unprefixed(source).lower() == "text":
        return batch
    batch.notes.append(f"The spans mark {source!r}, which becomes the items' column 'text'.")
    names = {name: "input_text" for name in inputs if unprefixed(name).lower() == "text"}
    names[source] = "text"
    return replace(
        batch,
        cells=cells.rename(columns=names),
        inputs=[names.get(name, name) for name in batch.inputs],
        answers=[names.get(name, name) for name in batch.answers],
    )


def with_boxes(batch: Batch, written: Mapping[str, Column]) -> Batch:
    """Put boxes in these columns, and the images' sizes in `width` and `height` if known."""
    cells, turned = batch.cells.copy(), []
    sizes: dict[str, dict[str, str]] = {"width": {}, "height": {}}

    def boxes(region: Region, at: Any) -> list[list[Any]]:
        across = down = 1
        if batch.platform == "Label Studio":
            if not (region.get("original_width") and region.get("original_height")):
                raise InputError(
                    "a box is in percent, and the image's size is missing. Add its "
                    "original_width and original_height, or draw the box again."
                )
            across, down = region["original_width"] / 100, region["original_height"] / 100
        for side, known in sizes.items():
            if f"original_{side}" in region:
                known[batch.rows["unit"][at]] = as_text(region[f"original_{side}"])
        left, top = (region[key] for key in (("x", "y") if "x" in region else ("left", "top")))
        width, height = region["width"] * across, region["height"] * down
        if angle := region.get("rotation", 0) % 360:
            turned.append(at)
        # Clockwise, about the top left corner.
        start, turn = complex(left * across, top * down), cmath.rect(1, math.radians(angle))
        corners = [start + turn * complex(x, y) for x in (0, width) for y in (0, height)]
        xs, ys = [round(c.real, 2) for c in corners], [round(c.imag, 2) for c in corners]
        return [[min(xs), min(ys), max(xs), max(ys), label] for label in _labels(region)]

    for name, column in _parsed(written).items():
        cells[name] = _converted(batch, column, boxes)
    if turned:
        where = describe_rows(batch.rows.loc[turned])
        batch.notes.append(f"Read each rotated box as the upright box around it: {where}.")
    inputs, taken = list(batch.inputs), set(map(unprefixed, cells.columns))
    if len(written) == 1 and sizes["width"] and taken.isdisjoint(sizes):
        for side, known in sizes.items():
            cells[side] = batch.rows["unit"].astype("str").map(known).fillna("")
            inputs.append(side)
    return replace(batch, cells=cells, inputs=inputs)


def _parsed(written: Mapping[str, Column]) -> dict[str, dict[Any, list[Region]]]:
    def region(entry: object) -> Region:
        if isinstance(entry, list):
            return dict(zip(("start", "end", "label"), entry, strict=False))
        return entry if isinstance(entry, dict) else {}

    return {
        name: {at: list(map(region, parse_list(text))) for at, text in column.items() if text}
        for name, column in written.items()
    }


def _marked_text(
    batch: Batch, answers: Mapping[str, Mapping[Any, list[Region]]], inputs: list[str]
) -> str | None:
    """Return the input that holds most of the spans' quotes, or else `text` or the longest."""
    quotes = [
        (at, region["text"])
        for column in answers.values()
        for at, regions in column.items()
        for region in regions
        if isinstance(region.get("text"), str)
    ]
    ranks = {}
    for name in inputs:
        texts = batch.cells[name].astype("str").to_dict()
        held = sum(quote in texts[at] for at, quote in quotes)
        is_data = all(text.startswith(("[{", "http", "/")) for text in texts.values())
        if (held or not quotes) and not is_data:
            ranks[name] = held, unprefixed(name).lower() == "text", sum(map(len, texts.values()))
    return max(ranks, key=ranks.__getitem__, default=None)


def _labels(region: Region) -> list[str]:
    given = region.get("rectanglelabels") or region.get("labels") or [region.get("label")]
    return list(map(as_text, given))


def _converted(
    batch: Batch,
    answers: Mapping[Any, list[Region]],
    convert: Callable[[Region, Any], list[list[Any]]],
) -> Column:
    cells = {}
    for at, regions in answers.items():
        try:
            cells[at] = as_text([each for region in regions for each in convert(region, at)])
        except (InputError, AttributeError, KeyError, TypeError, ValueError, OverflowError) as why:
            problem = "a span or box is incomplete. Export the file again, or remove the row."
            place = f"{batch.rows['file'][at]}, row {batch.rows['row'][at]}"
            raise InputError(f"{place}: {why if isinstance(why, InputError) else problem}") from why
    return pd.Series(cells, batch.rows.index, dtype="str").fillna("")
