"""Appeals of a rejection, and reports of a broken HIT."""

import re
from collections.abc import Sequence

import sqlalchemy as sa

from annotate.errors import InputError
from annotate.market.rules import accounts
from annotate.market.rules.eligibility import PROJECT
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.rules.work import WITH_TERMS
from annotate.market.schema.base import new_id
from annotate.market.schema.people import appealed, complaints
from annotate.market.schema.work import REJECTED, assignments, hits
from annotate.market.store import Row, Transaction
from annotate.messages import phrase

LONGEST_TEXT = 2000
MOST_OPEN_REPORTS = 10

STILL_REJECTED = (
    sa.select(appealed.c.assignment_id)
    .join_from(appealed, assignments)
    .where(assignments.c.status == REJECTED)
    .order_by(assignments.c.seq)
)
# The text ends up in a requester's terminal.
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def appeal(tx: Transaction, assignment: Row, text: str) -> None:
    """Appeal all that `appealable` lists. A rejection is appealed once: the first appeal stands."""
    if assignment.status != REJECTED:
        raise RefusedError(Refusal.NOT_REJECTED)
    accounts.lock(tx, assignment.worker_id)
    covered = appealable(tx, assignment)
    if any(each.id == assignment.id for each in covered):
        filed = _file(tx, assignment.worker_id, assignment.hit_seq, assignment.id, _tidy(text))
        rows = [{"assignment_id": each.id, "complaint_id": filed} for each in covered]
        tx.db.execute(appealed.insert(), rows)


def appealable(tx: Transaction, assignment: Row) -> Sequence[Row]:
    """Return the worker's rejected work in this assignment's project that has no appeal yet."""
    rejected = WITH_TERMS.where(
        assignments.c.worker_id == assignment.worker_id,
        assignments.c.status == REJECTED,
        assignment.project == PROJECT,
        ~sa.exists().where(appealed.c.assignment_id == assignments.c.id),
    )
    return tx.db.execute(rejected.order_by(assignments.c.seq)).all()


def appeals(tx: Transaction, assignment_ids: Sequence[str]) -> dict[str, Row]:
    covering = sa.select(appealed.c.assignment_id, complaints.c.answered_at).join(complaints)
    rows = tx.db.execute(covering.where(appealed.c.assignment_id.in_(assignment_ids)))
    return {row.assignment_id: row for row in rows}


def report(tx: Transaction, worker_id: str, hit_seq: int, text: str) -> None:
    """Report a broken HIT. Sending the same words about the same HIT again adds nothing."""
    text = _tidy(text)
    accounts.lock(tx, worker_id)
    requester = sa.select(hits.c.requester_id).where(hits.c.seq == hit_seq).scalar_subquery()
    earlier = sa.select(complaints.c.hit_seq, complaints.c.text).filter_by(
        worker_id=worker_id, requester_id=requester, assignment_id=None, answered_at=None
    )
    still_open = [tuple(row) for row in tx.db.execute(earlier)]
    if (hit_seq, text) in still_open:
        return
    if len(still_open) >= MOST_OPEN_REPORTS:
        raise RefusedError(Refusal.TOO_MANY_REPORTS)
    _file(tx, worker_id, hit_seq, None, text)


def _file(
    tx: Transaction, worker_id: str, hit_seq: int, assignment_id: str | None, text: str
) -> str:
    complaint_id = new_id(10)
    complaint = {
        "id": complaint_id,
        "requester_id": tx.db.scalar(sa.select(hits.c.requester_id).filter_by(seq=hit_seq)),
        "worker_id": worker_id,
        "hit_seq": hit_seq,
        "assignment_id": assignment_id,
        "text": text,
        "created_at": tx.now,
    }
    tx.db.execute(complaints.insert(), complaint)
    return complaint_id


def _tidy(text: str) -> str:
    tidy = _CONTROL_CHARACTERS.sub("", text).strip()
    if not tidy:
        raise InputError(phrase("Say what went wrong, in a sentence or two."))
    if len(tidy) > LONGEST_TEXT:
        length, most = f"{len(tidy):,}", f"{LONGEST_TEXT:,}"
        raise InputError(
            phrase("That is {length} characters. Shorten it to {most}.", length=length, most=most)
        )
    return tidy
