"""Training sets for object detectors: COCO and YOLO, each with its images upright."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, count
from pathlib import PureWindowsPath
from typing import NamedTuple

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.questions.boxes.analysis import BoxesAnalysis
from annotate.questions.boxes.images import Size, suffix, upright
from annotate.questions.boxes.shape import Box, read_boxes
from annotate.questions.source import Files


class _Image(NamedTuple):
    item: str
    split: str
    origin: str
    """The file name or URL that the items gave."""
    stem: str
    suffix: str
    size: Size
    boxes: list[Box]
    is_copied: bool

    @property
    def path(self) -> str:
        return f"images/{self.split}/{self.stem}{self.suffix}"


def coco(source: BoxesAnalysis, splits: Mapping[str, pd.DataFrame]) -> Files:
    images, notes = _images(source, splits)
    categories = {label: number for number, label in enumerate(source.box_labels, 1)}
    names = [{"id": number, "name": label or "object"} for label, number in categories.items()]
    box_ids = count(1)

    def instances(split: str) -> bytes:
        own = {number: image for number, image in enumerate(images, 1) if image.split == split}
        listed = [
            {"id": n, "item": i.item, "file_name": i.stem + i.suffix, **i.size._asdict()}
            | ({"coco_url": i.origin} if re.match("https?://", i.origin) else {})
            for n, i in own.items()
        ]
        boxes = [
            {
                "id": next(box_ids),
                "image_id": number,
                "category_id": categories[box.label],
                "bbox": [round(x, 6) for x in (box.left, box.top, box.width, box.height)],
                "area": round(box.width * box.height, 6),
                "iscrowd": 0,
            }
            for number, image in own.items()
            for box in image.boxes
        ]
        about = {"info": {"description": _description(source)}, "licenses": [], "categories": names}
        # In ASCII, as pycocotools reads with the system's encoding.
        return json.dumps({**about, "images": listed, "annotations": boxes}).encode()

    files = [(f"annotations/instances_{split}.json", instances(split)) for split in splits]
    return Files(chain(files, _copies(source, images)), notes)


def yolo(source: BoxesAnalysis, splits: Mapping[str, pd.DataFrame]) -> Files:
    images, notes = _images(source, splits)
    classes = {label: number for number, label in enumerate(source.box_labels)}

    def rows(image: _Image) -> Iterator[str]:
        for box in image.boxes:
            parts = (box.left + box.width / 2, box.top + box.height / 2, box.width, box.height)
            shares = (f"{x / side:.6f}" for x, side in zip(parts, image.size * 2, strict=True))
            yield f"{classes[box.label]} {' '.join(shares)}"

    folders = {"val" if split.startswith("val") else split: split for split in splits}
    if "val" not in folders:
        folders["val"] = "train"
        notes.append("YOLO will validate on the training set. Use --split 80/10/10 for its own.")
    settings = [
        f"# {_description(source)}",
        *(f"{name}: images/{split}" for name, split in folders.items()),
        f"names: {json.dumps([label or 'object' for label in classes], ensure_ascii=False)}",
    ]
    index = (json.dumps({"item": i.item, "image": i.path, "from": i.origin}) for i in images)
    files = [("data.yaml", _lines(settings)), ("items.jsonl", _lines(index))]
    labels = ((f"labels/{image.split}/{image.stem}.txt", _lines(rows(image))) for image in images)
    return Files(chain(files, labels, _copies(source, images)), notes)


def _images(
    source: BoxesAnalysis, splits: Mapping[str, pd.DataFrame]
) -> tuple[list[_Image], list[str]]:
    images: list[_Image] = []
    taken: Counter[str] = Counter()
    outside = 0
    for split, rows in splits.items():
        for item, label in zip(rows["item"], rows["label"], strict=True):
            if not (size := source.size(item)):
                raise InputError(
                    f"The size of the image of item {item!r} is unknown. Give the items (--items, "
                    "for a result file) a column of image files, or the columns width and height."
                )
            name, content = source.image_name(item), source.image(item) or b""
            origin = "" if name.lower().startswith("data:") else name
            file = PureWindowsPath(re.sub(r"(://[^?#]*).*", r"\1", origin))
            stem = _safe(file.stem if origin else item)
            taken[stem.casefold()] += 1
            if (times := taken[stem.casefold()]) > 1:
                stem += f"~{times}"
            own = suffix(content)
            ending = own or (
                file.suffix if re.fullmatch(r"\.[A-Za-z]{3,4}", file.suffix) else ".jpg"
            )
            boxes = read_boxes(label)
            inside = [cut for box in boxes if (cut := _clipped(box, size))]
            outside += len(boxes) - len(inside)
            images.append(_Image(item, split, origin, stem, ending, size, inside, bool(own)))
    notes = [f"Boxes left out, as they lie outside their image: {outside:,}."] if outside else []
    if absent := [image for image in images if not image.is_copied]:
        notes.append(
            f"Not copied, with no file here: {counted(len(absent), 'image')}. "
            f"Put each in its place, upright, such as {absent[0].path}."
        )
    return images, notes


def _safe(name: str) -> str:
    """Make a file's name that any system takes. It holds no ~, which marks a name's second use."""
    safe = re.sub(r"[^\w.-]|^[.-]", "_", name)[:50] or "_"
    return re.sub(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", "_", safe)


def _clipped(box: Box, size: Size) -> Box | None:
    edges = zip(box[:4], size * 2, strict=True)
    left, top, right, bottom = (min(max(edge, 0), side) for edge, side in edges)
    return Box(left, top, right, bottom, box.label) if left < right and top < bottom else None


def _copies(source: BoxesAnalysis, images: Iterable[_Image]) -> Iterator[tuple[str, bytes]]:
    for image in (image for image in images if image.is_copied):
        if not (content := upright(source.image(image.item) or b"")):
            raise InputError(f"The image of item {image.item!r} is damaged. Copy it again.")
        yield image.path, content


def _description(source: BoxesAnalysis) -> str:
    return f"Boxes combined from {'simulated ' if source.simulated else ''}workers' votes."


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
