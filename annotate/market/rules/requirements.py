"""Whether a score meets a HIT's requirement, and the system qualifications that we can know."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

APPROVAL_RATE = "000000000000000000L0"
NUMBER_APPROVED = "00000000000000000040"
LOCALE = "00000000000000000071"
ADULT = "00000000000000000060"
SYSTEM_NAMES = {
    APPROVAL_RATE: "HIT approval rate (%)",
    NUMBER_APPROVED: "Total approved HITs",
    LOCALE: "Location",
    ADULT: "Adult Content Qualification",
}

Requirement = Mapping[str, Any]

_RATED_FROM = 100
_COMPARATORS: dict[str, Callable[[int, int], bool]] = {
    "LessThan": operator.lt,
    "LessThanOrEqualTo": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanOrEqualTo": operator.ge,
    "EqualTo": operator.eq,
    "NotEqualTo": operator.ne,
}


def approval_rate(*, approved: int, rejected: int, undecided: int) -> int:
    """Return the percentage of decided work that is approved; as on MTurk, 100 until 100 HITs."""
    if approved + rejected + undecided < _RATED_FROM or not rejected:
        return 100
    return 100 * approved // (approved + rejected)


def score_meets(requirement: Requirement, score: int | None) -> bool:
    comparator = requirement["Comparator"]
    if score is None or comparator in ("Exists", "DoesNotExist"):
        return (score is None) == bool(comparator == "DoesNotExist")
    values = requirement["IntegerValues"]
    if comparator in ("In", "NotIn"):
        return (score in values) == bool(comparator == "In")
    return _COMPARATORS[comparator](score, values[0])


def locale_meets(requirement: Requirement, country: str | None, subdivision: str | None) -> bool:
    """Return whether a place meets the requirement. An unknown one is neither in nor outside."""
    comparator = requirement["Comparator"]
    if country is None or comparator in ("Exists", "DoesNotExist"):
        return (country is None) == bool(comparator == "DoesNotExist")
    named = {
        locale["Subdivision"].upper() if "Subdivision" in locale else None
        for locale in requirement["LocaleValues"]
        if locale["Country"].upper() == country
    }
    is_inside = None in named or subdivision in named
    if comparator in ("EqualTo", "In"):
        return is_inside
    return not is_inside and not (named and subdivision is None)
