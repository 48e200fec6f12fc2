"""Reads Prodigy's exports: each line is a task, with the annotator's answers added to it."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from annotate.readers.platforms.batch import Batch, Sheet, parse_nested
from annotate.readers.platforms.flags import Flags
from annotate.readers.platforms.tools.nested import (
    LIST,
    UNREAD,
    Answer,
    Record,
    Response,
    expecting,
    nested_batch,
    plain_answer,
    sheet_records,
)
from annotate.tables.grid import as_text

_NESTED = ("options", "accept", "spans", "config", "meta", "mapping")
_NO_INPUT = frozenset(
    {*_NESTED, "id", "answer", "reject", "tokens", "relations", "audio_spans", "flagged"}
    | {"versions", "sessions", "view_id", "default", "priority", "score", "timestamp"}
)
_MARKING = ("ner_manual", "spans_manual", "pos_manual", "image_manual")
_UNREAD_VIEWS = {"audio_manual": "audio_spans", "relations": "relations", "pages": "pages"}
_FORMS = ("blocks", "text_input")


class _Recipe(NamedTuple):
    """What a file's tasks together tell of how they were asked."""

    fields: Collection[str]
    """The keys of text boxes."""
    is_typed: bool
    marks: bool
    """Whether blocks let annotators mark spans."""
    is_binary: bool
    asked_twice: Collection[str]


def read_prodigy(sheet: Sheet, flags: Flags) -> Batch | None:
    if "answer" not in sheet.names or not sheet.find("_input_hash", "_task_hash", "_view_id"):
        return None
    tasks = sheet_records(sheet)
    fields = {"user_input", "transcript", *_varying(tasks.values())}
    for row, task in tasks.items():
        task |= {name: parse_nested(task[name]) for name in _NESTED if name in task}
        with expecting("Prodigy", sheet, row):
            blocks = [task, *((task.get("config") or {}).get("blocks") or [])]
            fields.update(block["field_id"] for block in blocks if "field_id" in block)
    forms = [task for task in tasks.values() if _view(task) in _FORMS]
    accepted = [task for task in forms if task.get("answer") == "accept"]
    # A box that is nearly always filled is the task itself, and no remark on a yes or no.
    is_typed = sum(not fields.isdisjoint(task) for task in accepted) > 0.9 * len(accepted)
    recipe = _Recipe(
        fields,
        is_typed or any(_view(task) == "text_input" for task in forms),
        marks=any("spans" in task for task in forms),
        is_binary=flags.label == "answer",
        asked_twice=_asked_twice(tasks.values()),
    )
    batch = nested_batch("Prodigy", sheet, flags, tasks, partial(_responses, recipe))
    if any(task.get("_view_id") == "review" for task in tasks.values()):
        note = "A review counts as the reviewer's vote. For the votes under it, read their exports."
        return replace(batch, notes=[note])
    return batch


def _view(task: Record) -> str:
    view: str = task.get("view_id" if task.get("_view_id") == "review" else "_view_id", "")
    # Early versions name no view, and give tokens where spans are marked by hand.
    return view or ("ner_manual" if "tokens" in task and "options" not in task else "")


def _varying(tasks: Iterable[Record]) -> set[str]:
    """Return the keys that differ between responses to one form: its own text boxes."""
    copies = defaultdict(list)
    for task in tasks:
        if _view(task) in _FORMS and task.get("answer") == "accept" and "_task_hash" in task:
            copies[task["_task_hash"], task.get("id"), task.get("label")].append(task)
    return {
        name
        for first, *others in copies.values()
        for other in others
        for name, _ in first.items() ^ other.items()
        if name not in _NO_INPUT and not name.startswith("_")
    }


def _asked_twice(tasks: Iterable[Record]) -> set[str]:
    """Return the inputs on which an annotator had several tasks, which only their hashes tell."""
    hashes = defaultdict(set)
    for task in tasks:
        if _view(task) not in _MARKING and (worker := _worker(task)):
            asked = as_text([task.get(key) for key in ("label", "spans", "options")])
            hashes[task.get("_input_hash", ""), worker, asked].add(task.get("_task_hash"))
    return {input_hash for (input_hash, *_), each in hashes.items() if len(each) > 1}


def _worker(task: Record) -> str:
    return str(task.get("_annotator_id") or task.get("_session_id", ""))


def _responses(recipe: _Recipe, task: Record) -> Iterator[Response]:
    view, decision = _view(task), task.get("answer", "")
    answers = {} if recipe.is_binary else _marked(task, view, recipe.marks)
    typed = [name for name in task if name in recipe.fields and view in _FORMS]
    inputs = {
        name: value
        for name, value in ((task.get("meta") or {}) | task).items()
        if name not in _NO_INPUT and name not in typed and not name.startswith("_")
    }
    options = [(as_text(o["id"]), as_text(o.get("text"))) for o in task.get("options") or []]
    shown = [task.get("_input_hash") or as_text(inputs), sorted(options), task.get("label")]
    if task.get("_input_hash") in recipe.asked_twice:
        shown.append(task.get("_task_hash"))
    reason = "" if decision in ("accept", "reject") else "skipped"
    if answers or (view in _FORMS and recipe.is_typed and not recipe.is_binary):
        reason = "rejected" if decision == "reject" else reason
    else:
        # The task proposes a label or spans, and the vote is whether they are right.
        proposed = [] if view in _MARKING else _regions(task.get("spans") or []).value
        inputs |= {"spans": proposed} if proposed else {}
        shown.append(proposed if isinstance(proposed, list) else task.get("_task_hash"))
        sides = {side: name for name, side in (task.get("mapping") or {}).items()}
        answers["answer"] = Answer("choice", sides.get(decision, decision))
    answers |= {name: Answer("text", task[name]) for name in typed}
    item = task.get("id") or task.get("_input_hash") or task.get("_task_hash") or task["text"]
    yield Response(item, _worker(task), answers, inputs, json.dumps(shown), reason)


def _marked(task: Record, view: str, marks: bool) -> dict[str, Answer]:
    answers = {}
    if task.get("options"):
        chosen = plain_answer(task.get("accept") or [])
        several = (task.get("config") or {}).get("choice_style") == "multiple"
        is_list = several and chosen.shape == LIST
        answers["accept"] = Answer("several", chosen.value) if is_list else chosen
    if view in _MARKING or (view == "blocks" and marks):
        answers["spans"] = _regions(task.get("spans") or [])
    if name := _UNREAD_VIEWS.get(view):
        answers[name] = Answer(UNREAD, name.replace("_", " "))
    return answers


def _regions(spans: list[dict[str, Any]]) -> Answer:
    spans = [span for span in spans if span.get("answer", "accept") == "accept"]
    if all("start" in span for span in spans):
        marked = [[int(s["start"]), int(s["end"]), s.get("label", "")] for s in spans]
        return Answer("spans", sorted(marked))
    boxes = []
    for span in spans:
        points = span.get("points") or [
            (span["x"] + right * span["width"], span["y"] + down * span["height"])
            for right, down in product((0, 1), repeat=2)
        ]
        xs, ys = (sorted(set(each)) for each in zip(*points, strict=True))
        if span.get("type") != "rect" and (len(xs), len(ys), len(points)) != (2, 2, 4):
            return Answer(UNREAD, "polygons")
        boxes.append([xs[0], ys[0], xs[-1], ys[-1], span.get("label", "")])
    return Answer("boxes", sorted(boxes))
