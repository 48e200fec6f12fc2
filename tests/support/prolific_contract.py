"""What a request to Prolific may hold: the part of its API that annotate is allowed to use.

These rules always apply. They add what Prolific's reference says only in words, such as a group's
need of a workspace, and leave out what only a person may do, such as rejecting. Where Prolific's
OpenAPI schemas are at hand, requests and replies are checked against those too.
"""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

SCHEMAS = Path(__file__).parents[3] / "shared" / "services" / "prolific-schemas.json"


def _fields(required=None, **optional):
    required = required or {}
    return {
        "type": "object",
        "properties": required | optional,
        "required": list(required),
        "additionalProperties": False,
    }


def _list(items, **limits):
    return {"type": "array", "items": items, "uniqueItems": True, **limits}


def _one_of(*words):
    return {"enum": list(words)}


def _matching(pattern):
    return {"type": "string", "pattern": f"^(?:{pattern})$"}


_ID, _DIGITS = _matching("[0-9a-f]{24}"), _matching("[0-9]+")
_TEXT, _COUNT = {"type": "string", "minLength": 1}, {"type": "integer", "minimum": 1}
_REVIEWED = _list(_fields({"action": _one_of("MANUALLY_REVIEW")}))
_CODE = _fields({"code": _TEXT, "code_type": _one_of("COMPLETED"), "actions": _REVIEWED})
_STUDY_NEEDS = {
    # Prolific would take a study without one, and charge whichever workspace comes first.
    "project": _ID,
    "name": _TEXT,
    "description": _TEXT,
    "external_study_url": _matching(r"https?://\S+"),
    "prolific_id_option": _one_of("url_parameters"),
    "total_available_places": _COUNT,
    "estimated_completion_time": _COUNT,
    "reward": _COUNT,
    "completion_codes": _list(_CODE, minItems=1),
}
_STUDY_MAY_HAVE = {
    "internal_name": _TEXT,
    "maximum_allowed_time": _COUNT,
    "filters": _list(_fields({"filter_id": _TEXT, "selected_values": _list(_TEXT, minItems=1)})),
    "device_compatibility": _list(_one_of("desktop", "tablet", "mobile"), minItems=1),
    "content_warnings": _list(_one_of("sensitive", "explicit"), maxItems=1),
    "content_warning_details": _TEXT,
    "study_labels": _list(_one_of("annotation"), maxItems=1),
    "submissions_config": _fields(max_submissions_per_participant=_COUNT),
}
_MEMBERS = _fields({"participant_ids": _list(_ID, minItems=1)})
_BONUS_ROWS = _matching(r"([0-9a-f]{24},[0-9]+\.[0-9]{2}\n?){1,200}")
_BODIES = {
    "POST study-cost-calculator/": _fields({"reward": _COUNT, "total_available_places": _COUNT}),
    "POST studies/": _fields(_STUDY_NEEDS, **_STUDY_MAY_HAVE),
    "PATCH studies/{id}/": _fields(**_STUDY_NEEDS, **_STUDY_MAY_HAVE),
    "POST studies/{id}/transition/": _fields(
        {"action": _one_of("PUBLISH", "CANCEL_PUBLISH", "PAUSE", "START", "STOP")}
    ),
    "POST submissions/{id}/transition/": _fields({"action": _one_of("APPROVE")}),
    "POST submissions/bonus-payments/": _fields({"study_id": _ID, "csv_bonuses": _BONUS_ROWS}),
    "POST participant-groups/": _fields({"name": _TEXT, "workspace_id": _ID}),
    "POST participant-groups/{id}/participants/": _MEMBERS,
    "DELETE participant-groups/{id}/participants/": _MEMBERS,
}
_BY_PAGE, _BY_OFFSET = (
    {"page": _DIGITS, "page_size": _DIGITS},
    {"offset": _DIGITS, "limit": _DIGITS},
)
_QUERIES = {
    "GET workspaces/": _fields(**_BY_OFFSET),
    "GET workspaces/{id}/projects/": _fields(**_BY_OFFSET),
    "GET projects/{id}/studies/": _fields(**_BY_PAGE),
    "GET studies/": _fields(**_BY_PAGE),
    "GET studies/{id}/cost/": _fields(is_projected=_one_of("true", "false")),
    "GET submissions/": _fields({"study": _ID}, ordering=_one_of("started_at"), **_BY_PAGE),
}


def request_violations(route, query, body):
    checks = [(_QUERIES.get(route, _fields()), query), (_BODIES.get(route, {"type": "null"}), body)]
    errors = (e for schema, sent in checks for e in Draft202012Validator(schema).iter_errors(sent))
    return [f"{route} {error.json_path}: {error.message}" for error in errors]


@cache
def _spec():
    return json.loads(SCHEMAS.read_text()) if SCHEMAS.is_file() else {"paths": {}}


def spec_violations(route, status, body):
    """How a reply with this status, or a request if it is None, departs from Prolific's spec."""
    method, path = route.split()
    if not (operations := _spec()["paths"].get(f"/api/v1/{path}")):
        return []
    operation = operations[method.lower()]
    part = operation["responses"][str(status)] if status else operation.get("requestBody")
    schema = part["content"]["application/json"]["schema"] if part else {"type": "null"}
    # The spec allows any other field, which would let a misspelt one of ours through.
    strict = {} if status else {"unevaluatedProperties": False}
    validator = Draft202012Validator({**schema, **strict, "components": _spec()["components"]})
    return [f"{route} ({status or 'request'}): {e.message}" for e in validator.iter_errors(body)]
