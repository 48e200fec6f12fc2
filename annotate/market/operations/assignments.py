"""Reading submitted work, and deciding whether it is paid."""

import re

import sqlalchemy as sa

from annotate.market.faults import invalid_value, request_error, wrong_state
from annotate.market.operations.call import DAY, ID, REQUESTER, Call, Json, page, paged, text
from annotate.market.operations.hits import find_hit, get_hit
from annotate.market.rules.pay import allowance
from annotate.market.schema.questions import answers
from annotate.market.schema.work import (
    APPROVED,
    FILLS_A_PLACE,
    REJECTED,
    SUBMITTED,
    assignments,
    hits,
)
from annotate.market.store import Row
from annotate.messages import phrase
from annotate.mturk.client import REVERSIBLE_DAYS
from annotate.mturk.extension import present

_NO_REASON = phrase("No reason was given.")
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")

_DESCRIBED = (
    sa.select(assignments, hits.c.id.label("hit_id"), answers.c.xml)
    .select_from(assignments.join(hits).outerjoin(answers))
    .where(hits.c.requester_id == REQUESTER, ~hits.c.deleted)
)
_FIND = _DESCRIBED.where(assignments.c.id == ID)
_LOCK = _FIND.with_for_update(of=assignments)
_PAGE = paged(
    _DESCRIBED.where(
        assignments.c.hit_seq == sa.bindparam("hit"),
        FILLS_A_PLACE,
        assignments.c.status.in_(sa.bindparam("statuses", expanding=True)),
    ),
    assignments.c.seq,
)
_DECIDE = assignments.update().where(assignments.c.seq == sa.bindparam("assignment"))


def list_assignments_for_hit(call: Call, request: Json) -> Json:
    hit = find_hit(call, request["HITId"])
    statuses = sorted(set(request.get("AssignmentStatuses") or (SUBMITTED, APPROVED, REJECTED)))
    return page(call, request, _PAGE, "Assignments", _describe, hit=hit.seq, statuses=statuses)


def get_assignment(call: Call, request: Json) -> Json:
    assignment = call.require("Assignment", request["AssignmentId"], _FIND)
    if assignment.submitted_at is None:
        raise wrong_state("Assignment", "Reviewable,Approved,Rejected")
    return {"Assignment": _describe(assignment)} | get_hit(call, {"HITId": assignment.hit_id})


def approve_assignment(call: Call, request: Json) -> None:
    assignment = call.require("Assignment", request["AssignmentId"], _LOCK)
    if assignment.status == REJECTED and request.get("OverrideRejection"):
        if call.now > assignment.submitted_at + REVERSIBLE_DAYS * DAY:
            message = f"A rejection can be reversed for {REVERSIBLE_DAYS} days after submission."
            raise request_error("InvalidAssignmentState", message)
    elif assignment.status != SUBMITTED:
        raise wrong_state("Assignment", SUBMITTED)
    _decide(call, assignment, APPROVED, _feedback(request))


def reject_assignment(call: Call, request: Json) -> None:
    assignment = call.require("Assignment", request["AssignmentId"], _LOCK)
    if assignment.status != SUBMITTED:
        raise wrong_state("Assignment", SUBMITTED)
    # psiTurk always sends an empty reason, so one is accepted, and the worker is told so.
    _decide(call, assignment, REJECTED, _feedback(request) or _NO_REASON)


def _feedback(request: Json) -> str | None:
    feedback = text(request, "RequesterFeedback", 1024)
    if _CONTROL_CHARACTER.search(feedback):
        raise invalid_value("RequesterFeedback", feedback, "It holds a control character.")
    return feedback if feedback.strip() else None


def _decide(call: Call, assignment: Row, status: str, feedback: str | None) -> None:
    values = {"status": status, "feedback": feedback, "decided_at": call.now}
    call.db.execute(_DECIDE, {"assignment": assignment.seq, **values})
    if REJECTED in (status, assignment.status):
        allowance.hold(call, call.requester_id, assignment.hit_seq, owed=True)


def _describe(assignment: Row) -> Json:
    return present(
        AssignmentId=assignment.id,
        WorkerId=assignment.worker_id,
        HITId=assignment.hit_id,
        AssignmentStatus=assignment.status,
        AutoApprovalTime=assignment.approval_due_at,
        AcceptTime=assignment.accepted_at,
        SubmitTime=assignment.submitted_at,
        ApprovalTime=assignment.decided_at if assignment.status == APPROVED else None,
        RejectionTime=assignment.decided_at if assignment.status == REJECTED else None,
        Deadline=assignment.deadline,
        Answer=assignment.xml,
        RequesterFeedback=assignment.feedback,
    )
