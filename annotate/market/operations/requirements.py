"""Checks the qualification requirements that a HIT type is created with."""

from annotate.market.faults import invalid_value, unsupported
from annotate.market.operations.call import Call, Json
from annotate.market.operations.qualification_types import require_type
from annotate.market.rules.requirements import LOCALE, SYSTEM_NAMES

_MAX_REQUIREMENTS = 10
_MOST_VALUES = {"IntegerValues": 15, "LocaleValues": 30}
_LOCALE_COMPARATORS = ("EqualTo", "NotEqualTo", "In", "NotIn", "Exists", "DoesNotExist")
_SYSTEM_PREFIX = "0" * 16
_MASTERS = (
    "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH",
    "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6",
    "2NDP2L92HECWY8NS8H3CK0CP5L9GHO",
    "2F1KVCNHMVHV8E9PBUB2A4J79LU20F",
    "21VZU98JHSTLZ5BPP4A9NOBJEK3DPG",
    "2TGBB6BFMFFOM08IBMAFGGESC1UWJX",
)


def checked_requirements(call: Call, request: Json) -> list[Json]:
    """Check the requirements, and give each both the old and the new way to say what it guards."""
    requirements = request.get("QualificationRequirements", [])
    if len(requirements) > _MAX_REQUIREMENTS:
        rule = f"A HIT may have {_MAX_REQUIREMENTS} requirements."
        raise invalid_value("QualificationRequirements", len(requirements), rule)
    for requirement in requirements:
        _check_type(call, requirement["QualificationTypeId"])
        _check_values(requirement)
    return [_with_guards(requirement) for requirement in requirements]


def _check_type(call: Call, type_id: str) -> None:
    if type_id in SYSTEM_NAMES:
        return
    if type_id in _MASTERS:
        raise unsupported(
            f"the Masters qualification ({type_id}), which only Amazon could grant",
            "Remove the requirement, or use a qualification of your own.",
        )
    if type_id.startswith(_SYSTEM_PREFIX):
        known = ", ".join(f"{name} ({known})" for known, name in SYSTEM_NAMES.items())
        raise unsupported(f"the system qualification {type_id[:64]}", f"It knows {known}.")
    require_type(call, type_id)


def _check_values(requirement: Json) -> None:
    comparator = requirement["Comparator"]
    used, unused = "IntegerValues", "LocaleValues"
    if requirement["QualificationTypeId"] == LOCALE:
        used, unused = unused, used
        if comparator not in _LOCALE_COMPARATORS:
            rule = f"A locale takes {', '.join(_LOCALE_COMPARATORS)}."
            raise invalid_value("Comparator", comparator, rule)
    if requirement.get(unused):
        raise invalid_value(unused, requirement[unused], f"This qualification takes {used}.")
    values = requirement.get(used, [])
    most = _MOST_VALUES[used] if comparator in ("In", "NotIn") else 1
    if comparator in ("Exists", "DoesNotExist"):
        if values:
            raise invalid_value(used, values, f"{comparator} takes 0.")
    elif not 1 <= len(values) <= most:
        raise invalid_value(
            used, values, f"{comparator} takes {f'1 to {most}' if most > 1 else 1}."
        )


def _with_guards(requirement: Json) -> Json:
    older_guard = "PreviewAndAccept" if requirement.get("RequiredToPreview") else "Accept"
    guard = requirement.get("ActionsGuarded", older_guard)
    return requirement | {"ActionsGuarded": guard, "RequiredToPreview": guard != "Accept"}
