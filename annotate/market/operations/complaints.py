"""Workers' appeals and reports as their requester reads and answers them."""

import sqlalchemy as sa

from annotate.market.faults import request_error
from annotate.market.operations.call import ID, REQUESTER, Call, Json, Query, page, paged, text
from annotate.market.operations.projects import scope
from annotate.market.rules import inbox
from annotate.market.rules.accounts import NAME
from annotate.market.rules.complaints import STILL_REJECTED
from annotate.market.schema.people import appealed, complaints, workers
from annotate.market.schema.requesters import messages
from annotate.market.schema.work import hit_types, hits
from annotate.market.store import Row
from annotate.messages import phrase
from annotate.mturk.extension import present

_LONGEST_REPLY = 4096
_OWN = (
    sa.select(complaints, hits.c.id.label("hit_id"), hit_types.c.title, NAME, workers.c.closed_at)
    .select_from(complaints.join(hits).join(hit_types).join(workers))
    .where(complaints.c.requester_id == REQUESTER)
)
_IS_OPEN = complaints.c.answered_at.is_(None) & (
    complaints.c.assignment_id.is_(None)
    | STILL_REJECTED.where(appealed.c.complaint_id == complaints.c.id).exists()
)


def list_complaints(call: Call, request: Json) -> Json:
    def describe(complaint: Row) -> Json:
        rejected = STILL_REJECTED.where(appealed.c.complaint_id == complaint.id)
        return present(
            ComplaintId=complaint.id,
            Kind="appeal" if complaint.assignment_id else "broken",
            WorkerId=complaint.worker_id,
            Name=complaint.name,
            Closed=complaint.closed_at is not None,
            HITId=complaint.hit_id,
            AssignmentId=complaint.assignment_id,
            AssignmentIds=call.db.scalars(rejected).all(),
            Text=complaint.text,
            CreationTime=complaint.created_at,
        )

    query = paged(_in_scope(call, request).where(_IS_OPEN), complaints.c.seq)
    return page(call, request, query, "Complaints", describe)


def answer_complaint(call: Call, request: Json) -> None:
    """Close a complaint and send the reply. A later reply is sent too, unless it is the same."""
    reply = text(request, "Reply", _LONGEST_REPLY, required=True)
    named = _in_scope(call, request).where(complaints.c.id == ID).with_for_update(of=workers)
    complaint = call.require("Complaint", request["ComplaintId"], named)
    if complaint.assignment_id:
        subject = phrase("Your appeal: {title}", title=complaint.title)
    else:
        subject = phrase("Your report: {title}", title=complaint.title)
    if complaint.answered_at is None:
        call.db.execute(complaints.update().filter_by(id=complaint.id).values(answered_at=call.now))
    elif complaint.closed_at is not None:
        message = "That complaint is answered, and its worker has closed their account."
        raise request_error("InvalidParameterValue", f"{message} No reply can reach them.")
    else:
        same = {"worker_id": complaint.worker_id, "subject": subject, "text": reply}
        earlier = sa.select(messages.c.seq).filter_by(**same)
        if call.db.scalar(earlier.where(messages.c.sent_at >= complaint.answered_at)):
            return
    inbox.send(call, call.requester_id, complaint.worker_id, subject, reply)


def _in_scope(call: Call, request: Json) -> Query:
    project_id = scope(call, request)
    return _OWN.where(hit_types.c.project_id == project_id) if project_id else _OWN
