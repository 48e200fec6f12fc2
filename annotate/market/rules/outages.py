"""Keeps a worker's time from running out on them while the site cannot be reached.

A place is given back only if the worker could accept the HIT afresh. So nobody gains by claiming
a delay, and nobody else loses a place.
"""

import sqlalchemy as sa

from annotate.market.rules import complaints, offers, shifts, work
from annotate.market.schema.people import workers
from annotate.market.schema.work import ABANDONED, ACCEPTED, assignments
from annotate.market.store import Row, Transaction

GRACE_SECONDS = 120
LONGEST_OUTAGE = 7 * 86_400

_REPORT = (
    "Sent by the site: this worker's browser says that it submitted this HIT in time, but it could "
    "not reach the site until the place had gone. The work is not recorded, and not paid."
)


def restore_places(tx: Transaction) -> None:
    """Hold the places that timed out since the site was last seen at work, for a moment more.

    Or the first workers to come back would take those whose answers are still on their way.
    """
    latest = sa.select(assignments.c.accepted_at).order_by(assignments.c.seq.desc()).limit(1)
    since = max(tx.db.scalar(latest) or 0, tx.now - LONGEST_OUTAGE)
    timed_out = (assignments.c.status == ABANDONED) & (assignments.c.deadline > since)
    for assignment in tx.db.execute(work.WITH_TERMS.where(timed_out)).all():
        _reinstate(tx, assignment)


def admit_held_up(tx: Transaction, assignment_id: str, made_at: float) -> bool:
    """Make way for a submission that was made in time. If it is lost, report it and say so."""
    assignment = work.find(tx, assignment_id)
    in_time = made_at <= assignment.deadline > tx.now - LONGEST_OUTAGE
    if assignment.status != ABANDONED or not in_time or not _is_open(tx, assignment.worker_id):
        return True
    if _reinstate(tx, assignment):
        return True
    if offers.find_hit(tx, assignment.worker_id, assignment.hit_id).withdrawn:
        return True
    complaints.report(tx, assignment.worker_id, assignment.hit_seq, _REPORT)
    return False


def _is_open(tx: Transaction, worker_id: str) -> bool:
    return tx.db.scalar(sa.select(workers.c.closed_at).filter_by(id=worker_id)) is None


def _reinstate(tx: Transaction, assignment: Row) -> bool:
    worker_id, deadline = assignment.worker_id, tx.now + GRACE_SECONDS
    work.lock_worker(tx, worker_id)
    if work.find(tx, assignment.id).status != ABANDONED:
        return True  # Another request was quicker.
    if assignment.panel_pays is not None:
        shifts.keep_place(tx, worker_id)
    hit = offers.find_hit(tx, worker_id, assignment.hit_id)
    if not _is_open(tx, worker_id) or offers.hit_refusal(tx, worker_id, hit):
        return False
    if not work.claim_place(tx, hit):
        return False
    again = assignments.update().filter_by(seq=assignment.seq)
    tx.db.execute(again.values(status=ACCEPTED, deadline=deadline))
    return True
