"""Granting, reading and revoking workers' qualifications, and answering their requests."""

import sqlalchemy as sa

from annotate.market.faults import does_not_exist, wrong_state
from annotate.market.operations.call import ID, Call, Json, page, paged, text
from annotate.market.operations.qualification_types import OWN_TYPE, require_type
from annotate.market.operations.workers import require_worker
from annotate.market.rules import inbox, qualifying
from annotate.market.schema.qualifications import (
    GRANTED,
    PENDING,
    REFUSED,
    qualification_requests,
    qualification_types,
    qualifications,
)
from annotate.market.store import Row
from annotate.messages import phrase
from annotate.mturk.extension import present

_LONGEST_REASON = 4096

_requests = qualification_requests.c
_OF_TYPE = sa.select(qualifications).where(qualifications.c.type_id == sa.bindparam("type"))
_HELD = _OF_TYPE.where(qualifications.c.worker_id == sa.bindparam("worker"))
_HOLDERS = paged(
    _OF_TYPE.where(qualifications.c.revoked == sa.bindparam("revoked")), qualifications.c.seq
)
_REQUESTS = (
    sa.select(qualification_requests, qualification_types.c.name)
    .join_from(qualification_requests, qualification_types)
    .where(OWN_TYPE)
)


def associate_qualification_with_worker(call: Call, request: Json) -> None:
    kind = require_type(call, request["QualificationTypeId"])
    worker_id = require_worker(call, request["WorkerId"], lock=True)
    value = request.get("IntegerValue", 1)
    qualifying.grant(call, worker_id, kind.id, value)
    # Only when asked: many types are private lists, such as of whom to leave out.
    if request.get("SendNotification"):
        subject = phrase("Qualification granted: {name}", name=kind.name)
        inbox.send(
            call,
            call.requester_id,
            worker_id,
            subject,
            phrase("Your score is {score}.", score=value),
        )


def disassociate_qualification_from_worker(call: Call, request: Json) -> None:
    kind = require_type(call, request["QualificationTypeId"])
    held = _granted(call, kind, require_worker(call, request["WorkerId"], lock=True))
    revoke = qualifications.update().where(qualifications.c.seq == held.seq)
    call.db.execute(revoke.values(revoked=True, revoked_at=call.now))
    _explain(call, request, held.worker_id, phrase("Qualification revoked: {name}", name=kind.name))


def get_qualification_score(call: Call, request: Json) -> Json:
    kind = require_type(call, request["QualificationTypeId"])
    held = _granted(call, kind, require_worker(call, request["WorkerId"]))
    return {"Qualification": _describe(held)}


def list_workers_with_qualification_type(call: Call, request: Json) -> Json:
    kind = require_type(call, request["QualificationTypeId"])
    revoked = request.get("Status") == "Revoked"
    return page(call, request, _HOLDERS, "Qualifications", _describe, type=kind.id, revoked=revoked)


def list_qualification_requests(call: Call, request: Json) -> Json:
    query = _REQUESTS.where(_requests.status == PENDING)
    if "QualificationTypeId" in request:
        kind = require_type(call, request["QualificationTypeId"])
        query = query.where(_requests.type_id == kind.id)
    query = paged(query, _requests.seq)
    return page(call, request, query, "QualificationRequests", _describe_request)


def accept_qualification_request(call: Call, request: Json) -> None:
    asked = _answer(call, request, GRANTED)
    qualifying.grant(call, asked.worker_id, asked.type_id, request.get("IntegerValue", 1))


def reject_qualification_request(call: Call, request: Json) -> None:
    asked = _answer(call, request, REFUSED)
    _explain(
        call,
        request,
        asked.worker_id,
        phrase("Qualification request rejected: {name}", name=asked.name),
    )


def _answer(call: Call, request: Json, status: str) -> Row:
    named = _REQUESTS.where(_requests.id == ID)
    asked = call.require("QualificationRequest", request["QualificationRequestId"], named)
    require_worker(call, asked.worker_id, lock=True)
    still_pending = sa.and_(_requests.seq == asked.seq, _requests.status == PENDING)
    answer = qualification_requests.update().where(still_pending).values(status=status)
    if not call.db.execute(answer).rowcount:
        raise wrong_state("QualificationRequest", "Submitted")
    return asked


def _granted(call: Call, kind: Row, worker_id: str) -> Row:
    held = call.run(_HELD, type=kind.id, worker=worker_id).first()
    if held is None:
        raise does_not_exist("Qualification", f"{kind.id} of worker {worker_id}")
    if held.revoked:
        raise wrong_state("Qualification", "Granted")
    return held


def _explain(call: Call, request: Json, worker_id: str, subject: str) -> None:
    if reason := text(request, "Reason", _LONGEST_REASON).strip():
        inbox.send(call, call.requester_id, worker_id, subject, reason)


def _describe(held: Row) -> Json:
    return {
        "QualificationTypeId": held.type_id,
        "WorkerId": held.worker_id,
        "GrantTime": held.granted_at,
        "IntegerValue": held.value,
        "Status": "Revoked" if held.revoked else "Granted",
    }


def _describe_request(asked: Row) -> Json:
    return present(
        QualificationRequestId=asked.id,
        QualificationTypeId=asked.type_id,
        WorkerId=asked.worker_id,
        Test=asked.test,
        Answer=asked.answer,
        SubmitTime=asked.submitted_at,
    )
