"""Reads Potato's annotated instances, its users' states, and its exports as JSONL or CSV."""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

from annotate.readers.platforms.batch import Batch, Sheet, parse_nested
from annotate.readers.platforms.flags import Flags
from annotate.readers.platforms.tools.nested import (
    UNREAD,
    Answer,
    Record,
    Response,
    expecting,
    nested_batch,
    sheet_records,
)
from annotate.tables.grid import as_text

_STATE = "instance_id_to_label_to_value"
# The names under which a widget stores what was typed, slid or picked.
_VALUES = {"text_box": "text", "slider": "number", "number": "number", "select-one": "choice"}
_NO_TICKS = (*_VALUES, "free_response", "rank_order", "_data")


def read_potato(sheet: Sheet, flags: Flags) -> Batch | None:
    names = sheet.names
    is_export = names[:2] == ["instance_id", "user_id"] and (
        {"labels", "spans"} <= {*names} or (names[2:] and all("." in name for name in names[2:]))
    )
    is_table = "instance_id" in names and any(":::" in name for name in names)
    is_lines = "label_annotations" in names and sheet.find("span_annotations", "displayed_text")
    if not (is_export or is_table or is_lines or _STATE in names):
        return None
    records, ticks, fields = {}, _Ticks(), set[str]()
    for row, cells in sheet_records(sheet).items():
        with expecting("Potato", sheet, row):
            instances = [*_of_state(cells)] if _STATE in names else [_instance(cells)]
            ticks.add(instances)
            fields.update(_field(span) for each in instances for span in each["spans"])
        records[row] = {"instances": instances}
    responses = partial(_responses, ticked=ticks.schemes, fields=sorted(fields))
    return nested_batch("Potato", sheet, flags, records, responses)


class _Ticks:
    """Tells ticked options from rated ones: a tick's value is its name, or always its key."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, str], set[str]] = defaultdict(set)

    def add(self, instances: Iterable[Record]) -> None:
        for instance in instances:
            for scheme, values in instance["labels"].items():
                for name, value in _filled(values).items():
                    if name not in _NO_TICKS:
                        self._values[scheme, name].add(value.removesuffix(".0"))

    @property
    def schemes(self) -> set[str]:
        rated = {
            scheme
            for (scheme, name), values in self._values.items()
            if (keys := values - {name, f"{scheme}:::{name}", "true", "True", "on"})
            and (len(keys) > 1 or len(min(keys)) > 1)
        }
        return {scheme for scheme, _ in self._values} - rated - {"slider"}


def _filled(values: Any) -> dict[str, str]:
    named = values if isinstance(values, dict) else {"select-one": values}
    texts = {name: as_text(value) for name, value in named.items() if value is not False}
    return {name: text for name, text in texts.items() if text.strip()}


def _instance(cells: Record) -> Record:
    labels = parse_nested(cells.get("label_annotations") or cells.get("labels", "{}"))
    spans = parse_nested(cells.get("span_annotations") or cells.get("spans", "[]"))
    spans = [s for each in spans.values() for s in each] if isinstance(spans, dict) else spans
    is_flat = not {"label_annotations", "labels"} & cells.keys()
    for column, cell in cells.items() if is_flat else ():
        scheme, _, name = column.partition(":::" if ":::" in column else ".")
        if scheme == "span_annotation" or name == "_spans":
            spans += parse_nested(cell)
        elif name:
            labels.setdefault(scheme, {})[name] = cell
    return {
        "id": cells.get("instance_id") or cells["id"],
        "user": cells.get("user_id") or cells.get("user", ""),
        "text": cells.get("displayed_text", ""),
        "labels": labels,
        "spans": spans,
    }


def _of_state(cells: Record) -> Iterator[Record]:
    labelled = parse_nested(cells[_STATE])
    marked = parse_nested(cells.get("instance_id_to_span_to_value", "{}"))
    for item in labelled | marked:
        labels: dict[str, Record] = defaultdict(dict)
        for label, value in labelled.get(item, []):
            labels[label["schema"]][label["name"]] = value
        spans = [span for span, value in marked.get(item, []) if value is not None]
        yield {"id": item, "user": cells["user_id"], "text": "", "labels": labels, "spans": spans}


def _field(span: Record) -> str:
    return as_text(span.get("target_field"))


def _responses(
    record: Record, ticked: Collection[str], fields: Collection[str]
) -> Iterator[Response]:
    for instance in record["instances"]:
        item, text = instance["id"], instance["text"]
        answers = {
            f"spans.{field}" if len(fields) > 1 else "spans": _spans(
                [span for span in instance["spans"] if _field(span) == field], text
            )
            for field in fields or [""]
        }
        for scheme, values in instance["labels"].items():
            answers |= _answers(scheme, _filled(values), scheme in ticked)
        reason = "attention tests" if "_testing_" in item else ""
        reason = "survey pages" if item.endswith(".html") and text and text in item else reason
        yield Response(item, instance["user"], answers, {"text": text}, text, reason)


def _answers(scheme: str, values: dict[str, str], is_ticked: bool) -> dict[str, Answer]:
    answers, ticks = {}, []
    for name, value in values.items():
        if scheme == "slider" and name != "slider":  # version 1 has these two the other way round
            answers[name] = Answer("number", value)
        elif name in _VALUES:
            answers[scheme] = Answer(_VALUES[name], value)
        elif name == "rank_order":
            answers[scheme] = Answer("ranking", value.split(","))
        elif name == "_data" or parse_nested(value) is not None:
            answers[scheme] = Answer(UNREAD, "drawings and other widgets' own data")
        elif name == "free_response":
            answers[f"{scheme}.{name}"] = Answer("text", value)
        elif is_ticked:
            ticks.append(re.sub(r"^scale_(?=\d+$)", "", name))
        else:
            answers[f"{scheme}.{name}"] = Answer("choice", value)
    return answers | ({scheme: Answer("several", sorted(ticks))} if ticks else {})


def _spans(spans: list[Record], text: str) -> Answer:
    if any(span.get("additional_parts") for span in spans):
        return Answer(UNREAD, "spans in several pieces")
    marked = []
    for span in spans:
        start, end, words = int(span["start"]), int(span["end"]), span.get("span")
        if text and words and text[start:end] != words:
            # Version 1 counts in the page's HTML, where & is five characters.
            words = words if words in text else html.unescape(words)
            places = [found.start() for found in re.finditer(re.escape(words), text)]
            if not places:
                return Answer(UNREAD, "spans whose words are not in the text")
            _, start = min((abs(place - start), place) for place in places)
            end = start + len(words)
        marked.append([start, end, span.get("annotation") or span.get("name") or span["label"]])
    return Answer("spans", marked)
