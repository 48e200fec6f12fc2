"""What a withdrawal erases. Amounts and times stay, so that the account of pay stays whole."""

import sqlalchemy as sa

from annotate.database.transactions import scrub
from annotate.market.rules import shifts
from annotate.market.schema.changes import MARK
from annotate.market.schema.people import complaints, erasures, payments
from annotate.market.schema.qualifications import qualification_requests, qualifications
from annotate.market.schema.questions import answers, drafts
from annotate.market.schema.requesters import blocks, bonuses, messages
from annotate.market.schema.work import (
    APPROVED,
    IN_PROGRESS,
    RETURNED,
    UNDECIDED,
    assignments,
    hit_types,
    hits,
)
from annotate.market.store import Transaction, free_places
from annotate.messages import phrase
from annotate.mturk.xml import answers_xml

_ERASED = phrase("Erased at the worker's request.")


def erase_work(tx: Transaction, worker_id: str, project_id: str | None) -> None:
    """Erase a worker's answers in one project, or in all. Unreviewable work is approved."""
    db = tx.db
    own = assignments.c.worker_id == worker_id
    complained = complaints.c.worker_id == worker_id
    if project_id is not None:
        of_project = sa.select(hits.c.seq).join(hit_types).filter_by(project_id=project_id)
        own &= assignments.c.hit_seq.in_(of_project)
        complained &= complaints.c.hit_seq.in_(of_project)
        # A study's reason for a block is the worker's score.
        its_block = blocks.update().filter_by(worker_id=worker_id, project_id=project_id)
        db.execute(its_block.values(reason=_ERASED))
    change = assignments.update().where(own)
    # First, so that a submission under way either comes too late or is erased below.
    give_back = change.where(IN_PROGRESS).values(status=RETURNED)
    free_places(db, db.scalars(give_back.returning(assignments.c.hit_seq)).all())
    db.execute(change.where(UNDECIDED).values(status=APPROVED, decided_at=tx.now))
    db.execute(change.where(assignments.c.feedback.is_not(None)).values(feedback=_ERASED))

    db.execute(change.values(changed=MARK))
    seqs = sa.select(assignments.c.seq).where(own)
    db.execute(drafts.delete().where(drafts.c.assignment_seq.in_(seqs)))
    blank = answers.update().values(xml=answers_xml({}))
    db.execute(blank.where(answers.c.assignment_seq.in_(seqs)))
    unlisted = ~sa.exists().where(erasures.c.assignment_seq == assignments.c.seq)
    submitted = seqs.where(assignments.c.submitted_at.is_not(None), unlisted)
    db.execute(erasures.insert().from_select(["assignment_seq"], submitted))
    rewarded = bonuses.c.assignment_id.in_(sa.select(assignments.c.id).where(own))
    told = messages.c.text.in_(sa.select(bonuses.c.reason).where(rewarded))
    db.execute(messages.update().filter_by(worker_id=worker_id).where(told).values(text=_ERASED))
    db.execute(bonuses.update().where(rewarded).values(reason=_ERASED))
    # An open appeal stays open, for the sake of the pay that it claims.
    db.execute(complaints.update().where(complained).values(text=""))
    shifts.withdraw(tx, worker_id)
    scrub(tx.db)


def erase_traces(tx: Transaction, worker_id: str) -> None:
    """Erase whatever else was written by, to or about a worker, any of which may name them."""
    for table in (messages, qualifications, qualification_requests):
        tx.db.execute(table.delete().filter_by(worker_id=worker_id))
    tx.db.execute(blocks.update().filter_by(worker_id=worker_id).values(reason=_ERASED))
    tx.db.execute(payments.update().filter_by(worker_id=worker_id).values(note="", reference=None))
    shifts.forget(tx, worker_id)
    scrub(tx.db)
