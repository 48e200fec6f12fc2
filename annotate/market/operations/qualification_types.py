"""The qualifications that a requester defines, with their tests and answer keys."""

import sqlalchemy as sa

from annotate.errors import InputError
from annotate.market.faults import bad_xml, invalid_value, request_error, unsupported
from annotate.market.operations.call import (
    DAY,
    ID,
    REQUESTER,
    Call,
    Json,
    number,
    page,
    paged,
    text,
)
from annotate.market.rules.requirements import SYSTEM_NAMES
from annotate.market.schema.base import new_id
from annotate.market.schema.qualifications import qualification_types
from annotate.market.store import Row
from annotate.mturk.answer_key import parse_answer_key
from annotate.mturk.extension import present
from annotate.mturk.question_form import parse_form
from annotate.mturk.xml import UnsupportedQuestionError
from annotate.questions.marking import Marking

_LONGEST_TEST = 2**20

_types = qualification_types.c
OWN_TYPE = sa.and_(_types.requester_id == REQUESTER, ~_types.deleted)
_OWN_TYPES = sa.select(qualification_types).where(OWN_TYPE)
_FIND = _OWN_TYPES.where(_types.id == ID)


def create_qualification_type(call: Call, request: Json) -> Json:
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
    return get_qualification_type(call, {"QualificationTypeId": type_id})


def get_qualification_type(call: Call, request: Json) -> Json:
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


def update_qualification_type(call: Call, request: Json) -> Json:
    """Change what is named. As on MTurk, a new test without a key is graded by hand."""
    kind = require_type(call, request["QualificationTypeId"])
    kept = _describe(kind)
    if "Test" in request:
        kept.pop("AnswerKey", None)
    changed = qualification_types.update().where(_types.seq == kind.seq)
    call.db.execute(changed.values(_settings(kept | request)))
    return get_qualification_type(call, request)


def delete_qualification_type(call: Call, request: Json) -> None:
    """Delete a type: its requests lapse, its name is free, and open HITs keep its scores."""
    kind = require_type(call, request["QualificationTypeId"])
    deleted = qualification_types.update().where(_types.seq == kind.seq).values(deleted=True)
    call.db.execute(deleted)


def list_qualification_types(call: Call, request: Json) -> Json:
    """List the caller's own types, whatever MustBeOwnedByCaller says."""
    query = _OWN_TYPES
    if words := request.get("Query"):
        searched = _types["name", "description", "keywords"]
        query = query.where(sa.or_(*(part.icontains(words, autoescape=True) for part in searched)))
    if request["MustBeRequestable"]:
        query = query.where(_types.status == "Active")
    return page(call, request, paged(query, _types.seq), "QualificationTypes", _describe)


def require_type(call: Call, type_id: str) -> Row:
    return call.require("QualificationType", type_id, _FIND)


def _settings(request: Json) -> Json:
    """Return the columns that both creating and updating set."""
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
            parse_answer_key(answer_key, form, _checked_marking)
    except UnsupportedQuestionError as error:
        raise unsupported("this Test", str(error)) from error
    except InputError as error:
        raise bad_xml(error) from error


def _checked_marking(text: str) -> Marking:
    marking = Marking.loads(text)
    marking.check()
    return marking


def _describe(kind: Row) -> Json:
    return present(
        QualificationTypeId=kind.id,
        CreationTime=kind.created_at,
        Name=kind.name,
        Description=kind.description,
        Keywords=kind.keywords or None,
        QualificationTypeStatus=kind.status,
        Test=kind.test,
        TestDurationInSeconds=kind.test_duration,
        AnswerKey=kind.answer_key,
        RetryDelayInSeconds=kind.retry_delay,
        IsRequestable=kind.status == "Active",
        AutoGranted=kind.auto_granted_value is not None,
        AutoGrantedValue=kind.auto_granted_value,
    )
