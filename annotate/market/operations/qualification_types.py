"""The qualifications that a requester defines, with their tests and answer keys."""

import sqlalchemy as sa

from annotate.errors import InputError
from annotate.market.faults import (
    bad_xml,
    does_not_exist,
    invalid_value,
    request_error,
    unsupported,
)
from annotate.market.operations.call import (
    DAY,
    REQUESTER,
    Call,
    Json,
    Row,
    number,
    page,
    paged,
    text,
)
from annotate.market.rules.requirements import SYSTEM_NAMES
from annotate.market.schema.base import new_id
from annotate.market.schema.qualifications import qualification_types
from annotate.mturk.answer_key import parse_answer_key
from annotate.mturk.extension import present
from annotate.mturk.question_form import parse_form
from annotate.mturk.xml import UnsupportedQuestionError

_LONGEST_TEST = 2**20

_types = qualification_types.c
OWN_TYPE = sa.and_(_types.requester_id == REQUESTER, ~_types.deleted)
_OWN_TYPES = sa.select(qualification_types).where(OWN_TYPE)
_FIND = _OWN_TYPES.where(_types.id == sa.bindparam("type"))


def create_type(call: Call, request: Json) -> Json:
    name = text(request, "Name", 255, required=True)
    if call.run(_OWN_TYPES.where(_types.name == name)).first():
        raise request_error(
            "QualificationTypeAlreadyExists",
            "You have already created a QualificationType with this name. Choose another name.",
        )
    type_id = new_id()
    call.insert(
        qualification_types,
        id=type_id,
        name=name,
        keywords=text(request, "Keywords", 1000),
        created_at=call.now,
        **_settings(request),
    )
    return get_type(call, {"QualificationTypeId": type_id})


def get_type(call: Call, request: Json) -> Json:
    type_id = request["QualificationTypeId"]
    if type_id not in SYSTEM_NAMES:
        return {"QualificationType": _describe(require_type(call, type_id))}
    system_type = {
        "QualificationTypeId": type_id,
        "CreationTime": 0,
        "Name": SYSTEM_NAMES[type_id],
        "Description": "Kept by the market for every worker.",
        "QualificationTypeStatus": "Active",
        "IsRequestable": False,
        "AutoGranted": False,
    }
    return {"QualificationType": system_type}


def update_type(call: Call, request: Json) -> Json:
    """Change what is named. As on MTurk, a new test without a key is graded by hand."""
    found = require_type(call, request["QualificationTypeId"])
    kept = _describe(found)
    if "Test" in request:
        kept.pop("AnswerKey", None)
    changed = qualification_types.update().where(_types.seq == found.seq)
    call.db.execute(changed.values(_settings(kept | request)))
    return get_type(call, request)


def delete_type(call: Call, request: Json) -> None:
    """Its requests lapse and its name is free again. Open HITs still honour its scores."""
    found = require_type(call, request["QualificationTypeId"])
    deleted = qualification_types.update().where(_types.seq == found.seq).values(deleted=True)
    call.db.execute(deleted)


def list_types(call: Call, request: Json) -> Json:
    """A requester sees only their own types, whatever MustBeOwnedByCaller says."""
    query = _OWN_TYPES
    if words := request.get("Query"):
        searched = _types["name", "description", "keywords"]
        query = query.where(sa.or_(*(part.icontains(words, autoescape=True) for part in searched)))
    if request["MustBeRequestable"]:
        query = query.where(_types.status == "Active")
    return page(call, request, paged(query, _types.seq), "QualificationTypes", _describe)


def require_type(call: Call, type_id: str) -> Row:
    found = call.run(_FIND, type=type_id).first()
    if found is None:
        raise does_not_exist("QualificationType", type_id)
    return found


def _settings(request: Json) -> Json:
    """The columns that both creating and updating set."""
    test = text(request, "Test", _LONGEST_TEST) or None
    answer_key = text(request, "AnswerKey", _LONGEST_TEST) or None
    if test:
        _check_test(request, test, answer_key)
    elif answer_key:
        raise invalid_value("AnswerKey", answer_key, "It needs a Test.")
    retries = "RetryDelayInSeconds" in request
    return {
        "description": text(request, "Description", 2000, required=True),
        "status": request["QualificationTypeStatus"],
        "test": test,
        "answer_key": answer_key,
        "test_duration": number(request, "TestDurationInSeconds", 1, 365 * DAY) if test else None,
        "retry_delay": number(request, "RetryDelayInSeconds", 0, 2**31 - 1) if retries else None,
        "auto_granted_value": (
            request.get("AutoGrantedValue", 1) if request.get("AutoGranted") else None
        ),
    }


def _check_test(request: Json, test: str, answer_key: str | None) -> None:
    if request.get("AutoGranted"):
        raise invalid_value("AutoGranted", "true", "A type with a Test cannot be auto-granted.")
    if "TestDurationInSeconds" not in request:
        raise invalid_value("TestDurationInSeconds", "null", "It is required with a Test.")
    try:
        form = parse_form(test)
        if answer_key:
            parse_answer_key(answer_key, form)
    except UnsupportedQuestionError as error:
        raise unsupported("this Test", str(error)) from error
    except InputError as error:
        raise bad_xml(error) from error


def _describe(found: Row) -> Json:
    return present(
        QualificationTypeId=found.id,
        CreationTime=found.created_at,
        Name=found.name,
        Description=found.description,
        Keywords=found.keywords or None,
        QualificationTypeStatus=found.status,
        Test=found.test,
        TestDurationInSeconds=found.test_duration,
        AnswerKey=found.answer_key,
        RetryDelayInSeconds=found.retry_delay,
        IsRequestable=found.status == "Active",
        AutoGranted=found.auto_granted_value is not None,
        AutoGrantedValue=found.auto_granted_value,
    )
