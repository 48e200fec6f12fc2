"""Messages from requesters, which workers read on the site in place of MTurk's emails."""

from collections.abc import Sequence

import sqlalchemy as sa

from annotate.market.rules.eligibility import WORKER
from annotate.market.schema.people import workers
from annotate.market.schema.requesters import messages
from annotate.market.store import Row, Transaction


def send(tx: Transaction, requester_id: str, worker_id: str, subject: str, text: str) -> None:
    """Put a message in a worker's inbox, unless it is closed: no one could read or erase it."""
    closed_at = sa.select(workers.c.closed_at).where(workers.c.id == worker_id).with_for_update()
    if tx.db.scalar(closed_at) is not None:
        return
    message = {"subject": subject, "text": text, "sent_at": tx.now}
    tx.db.execute(
        messages.insert(), {"requester_id": requester_id, "worker_id": worker_id} | message
    )


PAGE_SIZE = 50

_COUNTS = sa.select(
    sa.func.count().label("all"),
    (sa.func.count() - sa.func.count(messages.c.read_at)).label("unread"),
).where(messages.c.worker_id == WORKER)


def counts(tx: Transaction, worker_id: str) -> Row:
    return tx.db.execute(_COUNTS, {"worker": worker_id}).one()


def recent(tx: Transaction, worker_id: str, *, before: int | None) -> tuple[Sequence[Row], bool]:
    """Return a page of messages, newest first, and whether there are older ones."""
    query = sa.select(messages).filter_by(worker_id=worker_id).order_by(messages.c.seq.desc())
    if before:
        query = query.where(messages.c.seq < before)
    rows = tx.db.execute(query.limit(PAGE_SIZE + 1)).all()
    return rows[:PAGE_SIZE], len(rows) > PAGE_SIZE


def mark_read(tx: Transaction, worker_id: str, *, first: int, last: int) -> None:
    unread = messages.update().filter_by(worker_id=worker_id, read_at=None)
    tx.db.execute(unread.where(messages.c.seq.between(first, last)).values(read_at=tx.now))
