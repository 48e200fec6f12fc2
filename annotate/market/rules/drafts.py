"""Answers that are not submitted yet, kept so that a reload or a restart loses nothing."""

import sqlalchemy as sa

from annotate.database.prepared import Prepared
from annotate.market.schema.questions import drafts
from annotate.market.schema.work import IN_PROGRESS, assignments
from annotate.market.store import Transaction

MAX_CHARACTERS = 200_000

_SEQ = sa.bindparam("assignment", type_=sa.Integer)
_LOCK_HELD = (
    sa.select(assignments.c.seq).where(assignments.c.seq == _SEQ, IN_PROGRESS).with_for_update()
)
_REPLACE = drafts.update().where(drafts.c.assignment_seq == _SEQ)
_DISCARD = Prepared(drafts.delete().where(drafts.c.assignment_seq == _SEQ))
_DISCARD_ENDED = drafts.delete().where(
    drafts.c.assignment_seq.in_(
        sa.select(drafts.c.assignment_seq)
        .where(~sa.exists().where(assignments.c.seq == drafts.c.assignment_seq, IN_PROGRESS))
        .with_for_update(skip_locked=True)
        .correlate(None)
    )
)


def save(tx: Transaction, assignment_seq: int, content: str) -> bool:
    """Replace the draft of an assignment, if it is still in progress."""
    if tx.db.execute(_LOCK_HELD, {"assignment": assignment_seq}).first() is None:
        return False
    if not tx.db.execute(_REPLACE, {"assignment": assignment_seq, "content": content}).rowcount:
        tx.db.execute(drafts.insert(), {"assignment_seq": assignment_seq, "content": content})
        discard_ended(tx)
    return True


def discard(tx: Transaction, assignment_seq: int) -> None:
    _DISCARD.change(tx.db, assignment=assignment_seq)


def discard_ended(tx: Transaction) -> None:
    """Drop the drafts of assignments that ended some other way, such as by running out of time."""
    tx.db.execute(_DISCARD_ENDED)
