"""Who can work on the market, whom a requester has blocked, and messages to workers."""

import sqlalchemy as sa

from annotate.market.faults import invalid_value
from annotate.market.operations.call import REQUESTER, Call, Json, Query, page, paged, text
from annotate.market.operations.projects import scope
from annotate.market.rules import inbox
from annotate.market.rules.accounts import NAME
from annotate.market.schema.base import LOCAL_REQUESTER
from annotate.market.schema.panels import entries
from annotate.market.schema.people import class_links, projects, workers
from annotate.market.schema.requesters import blocks
from annotate.market.schema.work import assignments, hits
from annotate.market.store import Row

_MOST_NOTIFIED = 100

_OWN_BLOCK = sa.and_(
    blocks.c.requester_id == REQUESTER, blocks.c.worker_id == sa.bindparam("worker")
)
_FIRST_BLOCKS = (
    sa.select(sa.func.min(blocks.c.seq))
    .where(blocks.c.requester_id == REQUESTER)
    .group_by(blocks.c.worker_id)
    .correlate(None)
)
_BLOCKS = paged(sa.select(blocks).where(blocks.c.seq.in_(_FIRST_BLOCKS)), blocks.c.seq)
_FIND = sa.select(workers.c.id).where(workers.c.id == sa.bindparam("worker"))
_LOCK = _FIND.with_for_update()
_ROSTER = sa.select(*workers.c["seq", "id", "closed_at"], NAME)
_IS_OPEN = workers.c.closed_at.is_(None)
_HAS_WORKED = (
    sa.exists()
    .where(assignments.c.worker_id == workers.c.id, assignments.c.submitted_at.is_not(None))
    .where(hits.c.seq == assignments.c.hit_seq, hits.c.requester_id == REQUESTER)
    .correlate(workers)
)
_IS_KNOWN = _HAS_WORKED | workers.c.invited_by.is_not_distinct_from(REQUESTER)
_MORE_CAN_JOIN = sa.select(
    sa.exists().where(
        entries.c.open, entries.c.project_id == projects.c.id, projects.c.requester_id == REQUESTER
    )
    | sa.exists().where(
        class_links.c.arrivals < class_links.c.places,
        class_links.c.expires_at > sa.bindparam("now"),
    )
)


def require_worker(call: Call, worker_id: str, *, lock: bool = False) -> str:
    """Return a known worker's id. A `lock` holds off their accepts until this call commits."""
    if not call.run(_LOCK if lock else _FIND, worker=worker_id).first():
        raise invalid_value("WorkerId", worker_id)
    return worker_id


def create_worker_block(call: Call, request: Json) -> None:
    worker_id = require_worker(call, request["WorkerId"], lock=True)
    reason = text(request, "Reason", 4096, required=True)
    project_id = scope(call, request)
    change = blocks.update().where(_OWN_BLOCK, blocks.c.project_id == project_id)
    if not call.run(change.values(reason=reason), worker=worker_id).rowcount:
        call.insert(blocks, worker_id=worker_id, reason=reason, project_id=project_id)


def delete_worker_block(call: Call, request: Json) -> None:
    """Lift one project's block, or else all that the requester has on the worker."""
    lifted = blocks.delete().where(_OWN_BLOCK)
    if project_id := scope(call, request):
        lifted = lifted.filter_by(project_id=project_id)
    call.run(lifted, worker=require_worker(call, request["WorkerId"], lock=True))


def list_worker_blocks(call: Call, request: Json) -> Json:
    def describe(block: Row) -> Json:
        return {"WorkerId": block.worker_id, "Reason": block.reason}

    return page(call, request, _BLOCKS, "WorkerBlocks", describe)


def list_workers(call: Call, request: Json) -> Json:
    """List the caller's workers. `Complete` is false if others work here or can still join."""

    def describe(worker: Row) -> Json:
        return {"WorkerId": worker.id, "Name": worker.name} | (
            {} if worker.closed_at is None else {"Closed": True}
        )

    listed = _known(call) if request.get("IncludeClosed") else _known(call).where(_IS_OPEN)
    reply = page(call, request, paged(listed, workers.c.seq), "Workers", describe)
    strangers = _ROSTER.where(_IS_OPEN, ~_IS_KNOWN).limit(1)
    complete = call.requester_id == LOCAL_REQUESTER or not call.run(strangers).first()
    return reply | {"Complete": complete and not call.run(_MORE_CAN_JOIN, now=call.now).scalar()}


def notify_workers(call: Call, request: Json) -> Json:
    """Send a message to workers. As on MTurk, one who cannot be reached is only reported."""
    subject = text(request, "Subject", 200, required=True)
    message = text(request, "MessageText", 4096, required=True)
    named = request["WorkerIds"]
    if not 1 <= len(named) <= _MOST_NOTIFIED:
        raise invalid_value("WorkerIds", named, f"It takes 1 to {_MOST_NOTIFIED} workers.")
    reachable = _known(call).where(_IS_OPEN, workers.c.id.in_(named))
    reached = {worker.id for worker in call.run(reachable)}
    for worker_id in sorted(reached):
        inbox.send(call, call.requester_id, worker_id, subject, message)
    failures = [
        {
            "WorkerId": worker_id,
            "NotifyWorkersFailureCode": "HardFailure",
            "NotifyWorkersFailureMessage": "No worker with an open account and this id has "
            "submitted work to you.",
        }
        for worker_id in dict.fromkeys(named)
        if worker_id not in reached
    ]
    return {"NotifyWorkersFailureStatuses": failures}


def _known(call: Call) -> Query:
    """Select those whom the caller invited or employed; for the folder's requester, everyone."""
    return _ROSTER if call.requester_id == LOCAL_REQUESTER else _ROSTER.where(_IS_KNOWN)
