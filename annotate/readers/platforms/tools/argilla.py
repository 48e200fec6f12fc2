"""Reads Argilla's records, nested or flattened, as its versions 1 and 2 export them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from annotate.readers.platforms.batch import Batch, Sheet, parse_nested
from annotate.readers.platforms.flags import Flags
from annotate.readers.platforms.tools.nested import (
    UNREAD,
    Answer,
    Record,
    Response,
    nested_batch,
    plain_answer,
    sheet_records,
)
from annotate.tables.grid import as_text

_NO_INPUT = (
    *("id", "external_id", "_server_id", "status", "inserted_at", "updated_at"),
    *("metadata", "vectors"),
)
_UNFINISHED = {"discarded": "discarded", "draft": "drafts"}


def read_argilla(sheet: Sheet, flags: Flags) -> Batch | None:
    names = sheet.names
    questions = [n.removesuffix(".responses") for n in names if f"{n}.users" in names]
    questions = [name for name in questions if f"{name}.responses" in names]
    questions += [
        name
        for name in names
        if (f"{name}-suggestion" in names or "external_id" in names)
        and name != "responses"
        and sheet.cells[name]
        .str.match(r"""(?s)\[\s*\{(?=.*["']user_id["'])(?=.*["']value["'])""")
        .any()
    ]
    is_nested = "fields" in names and "responses" in names
    if not (questions or (is_nested and sheet.cells["fields"].str.startswith("{").any())):
        return None
    records = sheet_records(sheet)
    for number, record in enumerate(records.values(), 1):
        record["id"] = record.get("external_id") or record.get("id") or str(number)
    return nested_batch("Argilla", sheet, flags, records, partial(_responses, questions=questions))


def _responses(record: Record, questions: Collection[str]) -> Iterator[Response]:
    if questions:
        stems = tuple(name + end for name in questions for end in (".", "-suggestion"))
        fields = {
            name: cell
            for name, cell in record.items()
            if name not in (*_NO_INPUT, *questions)
            and not name.startswith(stems)
            and ".suggestion" not in name
            and "-suggestion" not in name
        }
    else:
        fields = parse_nested(record["fields"])
    inputs = (parse_nested(record.get("metadata", "")) or {}) | fields
    by_user: dict[tuple[str, str], dict[str, Answer]] = defaultdict(dict)
    for question, given in _given(record, questions):
        user = as_text(given.get("user_id"))
        reason = _UNFINISHED.get(given.get("status") or "", "")
        answers = by_user["" if user == "None" else user, reason]
        answers.setdefault(question, _answer(given.get("value")))
    content = json.dumps(fields, sort_keys=True)
    for (user, reason), answers in by_user.items():
        yield Response(record["id"], user, answers, inputs, content, reason)


def _given(record: Record, questions: Collection[str]) -> Iterator[tuple[str, Record]]:
    """Yield each question's name with a response's value, user_id and status."""
    for name in questions:
        if values := record.get(f"{name}.responses"):
            users = parse_nested(record[f"{name}.responses.users"])
            states = parse_nested(record.get(f"{name}.responses.status", "")) or [""] * len(users)
            for value, user, status in zip(parse_nested(values), users, states, strict=True):
                yield name, {"value": value, "user_id": user, "status": status}
        else:
            yield from ((name, given) for given in parse_nested(record.get(name, "[]")))
    responses = [] if questions else parse_nested(record.get("responses", "[]"))
    if isinstance(responses, dict):
        yield from ((name, given) for name, each in responses.items() for given in each or [])
    else:
        for response in responses:
            for name, given in (response.get("values") or {}).items():
                yield name, response | (given or {})


def _answer(value: Any) -> Answer:
    if isinstance(value, dict) and all(isinstance(each, list) for each in value.values()):
        # Hugging Face stores a list of objects as an object of lists.
        value = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if not (value and isinstance(value, list) and isinstance(value[0], dict)):
        return plain_answer(value)
    if "start" in value[0]:
        return Answer("spans", [[int(s["start"]), int(s["end"]), s["label"]] for s in value])
    ranks = [each.get("rank") for each in value]
    if any(rank is not None for rank in ranks):
        if None in ranks or len(set(ranks)) < len(ranks):
            return Answer(UNREAD, "rankings with ties or gaps")
        value = sorted(value, key=lambda each: each["rank"])
    return Answer("ranking", [each["value"] for each in value])
