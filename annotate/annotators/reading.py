"""Turns a model's replies on one item into answers, or into the reason why there are none."""

import json
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from annotate.annotators.server import TOO_LONG, Reply
from annotate.errors import InputError
from annotate.questions.question import Question, Shown
from annotate.tasks.model import Task

INVALID, UNSTABLE = "invalid", "changes with the order"
_JSON_TYPES: dict[str, Any] = {
    "string": str,
    "array": list,
    "object": dict,
    "integer": int | float,
    "number": int | float,
}


class Reading(NamedTuple):
    answers: dict[str, str]
    """Canonical, by question."""
    confidence: dict[str, float | None]
    fault: str | None = None


def read_reply(task: Task, questions: Sequence[Question], shown: Shown, reply: Reply) -> Reading:
    """A reply with any fault gives no answer at all."""
    if reply.refusal or reply.finish_reason == "content_filter":
        return Reading({}, {}, "refused")
    if reply.finish_reason != "stop":
        faults = {"length": "cut off", TOO_LONG: TOO_LONG}
        return Reading({}, {}, faults.get(reply.finish_reason or "", INVALID))
    answers: dict[str, str] = {}
    try:
        given = json.loads(reply.content or "")
        for question in questions:
            value = given.get(question.name)
            if task.is_asked(question, answers) and (value is not None or question.required):
                if not isinstance(value, _JSON_TYPES[question.reply_schema["type"]]):
                    return Reading({}, {}, INVALID)
                answers[question.name] = question.read_reply(value, shown)
                answers[question.name].encode()  # JSON can hold half a character.
    except (InputError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Reading({}, {}, INVALID)
    return Reading(answers, reply.confidence)


def joined(task: Task, readings: Sequence[Reading]) -> Reading:
    """Join the readings of an item's orders. An answer that some order belies has no confidence."""
    if faulty := next((reading for reading in readings if reading.fault), None):
        return faulty
    answers: dict[str, str] = {}
    confidence: dict[str, float | None] = {}
    fault = None
    for question in task.questions:
        name = question.name
        given = [each for each in readings if name in each.answers]
        if not given or not task.is_asked(question, answers):
            continue
        if (answer := question.reconciled([each.answers[name] for each in given])) is None:
            fault = UNSTABLE
            continue
        sure = [
            chance * (each.answers[name] == answer)
            for each in given
            if (chance := each.confidence.get(name)) is not None
        ]
        answers[name], confidence[name] = answer, fmean(sure) if sure else None
    return Reading(answers, confidence, fault)
