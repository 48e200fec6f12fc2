"""Checks a request against the service model, including the limits that botocore does not check."""

import base64
import re
from typing import Any

from annotate.market.faults import ApiError, excerpt
from annotate.mturk.session import service_model

_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "structure": (dict,),
    "list": (list,),
    "string": (str,),
    "blob": (str,),
    "boolean": (bool,),
    "integer": (int,),
    "long": (int,),
    "timestamp": (int, float),
}
_RANGES = {
    "integer": {"min": -(2**31), "max": 2**31 - 1},
    "long": {"min": -(2**63), "max": 2**63 - 1},
    # Up to the year 9000: a client must be able to make a datetime of it in any time zone.
    "timestamp": {"min": -(2**63), "max": 221_845_392_000},
}
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def validated(operation: str, request: object) -> dict[str, Any]:
    """Return the request without nulls or unknown members, and with its blobs decoded."""
    shape = service_model()["operations"][operation]["input"]["shape"]
    checked: dict[str, Any] = _check(request, shape, "")
    return checked


def _check(value: Any, shape_name: str, place: str) -> Any:
    shape = service_model()["shapes"][shape_name]
    kind = shape["type"]
    if type(value) not in _JSON_TYPES[kind]:
        raise _violation(value, place, f"be of type {kind}")
    if kind == "structure":
        return _check_members(value, shape, f"{place}." if place else "")
    if kind == "blob":
        try:
            value = base64.b64decode(value, validate=True)
        except ValueError as error:
            raise _violation(value, place, "be base64") from error
    if kind in _RANGES:
        _check_range(value, value, _RANGES[kind] | shape, place, "value")
    elif kind != "boolean":
        _check_range(value, len(value), shape, place, "length")
    if kind == "string":
        _check_text(value, shape, place)
    if kind == "list":
        member = shape["member"]["shape"]
        return [_check(entry, member, f"{place}.{n}") for n, entry in enumerate(value, 1)]
    return value


def _check_members(value: dict[str, Any], shape: dict[str, Any], prefix: str) -> dict[str, Any]:
    for name in shape.get("required", ()):
        if value.get(name) is None:
            raise _violation("null", prefix + name, "not be null")
    return {
        name: _check(value[name], member["shape"], prefix + name)
        for name, member in shape["members"].items()
        if value.get(name) is not None
    }


def _check_range(value: object, size: float, shape: dict[str, Any], place: str, noun: str) -> None:
    # Written with `not`, so that NaN fails too.
    if "min" in shape and not size >= shape["min"]:
        raise _violation(value, place, f"have {noun} greater than or equal to {shape['min']}")
    if "max" in shape and not size <= shape["max"]:
        raise _violation(value, place, f"have {noun} less than or equal to {shape['max']}")


def _check_text(value: str, shape: dict[str, Any], place: str) -> None:
    if _UNSTORABLE.search(value):
        raise _violation(ascii(value), place, "be Unicode text without NUL")
    if "pattern" in shape and not re.fullmatch(shape["pattern"], value):
        raise _violation(value, place, f"satisfy regular expression pattern: {shape['pattern']}")
    if "enum" in shape and value not in shape["enum"]:
        raise _violation(value, place, f"satisfy enum value set: [{', '.join(shape['enum'])}]")


def _violation(value: object, place: str, rule: str) -> ApiError:
    shown = f"{len(value):,} bytes" if isinstance(value, bytes) else excerpt(value)
    return ApiError(
        "ValidationException",
        f"1 validation error detected: Value '{shown}' at '{place or 'request'}' failed to "
        f"satisfy constraint: Member must {rule}",
    )
