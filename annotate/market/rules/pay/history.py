"""What a worker has done, and what it has earned."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from annotate.market.rules.eligibility import REWARDED, WORKER
from annotate.market.rules.work import WITH_TERMS
from annotate.market.schema.work import (
    APPROVED,
    CURRENCY,
    REJECTED,
    SUBMITTED,
    assignments,
    hit_types,
)
from annotate.market.store import Row, Transaction

PAGE_SIZE = 50

_OWN = WITH_TERMS.where(assignments.c.worker_id == WORKER)
_REWARD = sa.case((REWARDED, hit_types.c.reward), else_=0)
_TOTALS = _OWN.with_only_columns(
    assignments.c.status, CURRENCY, sa.func.count(), sa.func.sum(_REWARD)
).group_by(assignments.c.status, CURRENCY)


@dataclass
class Total:
    hits: int = 0
    cents: Counter[str] = field(default_factory=Counter)


def totals(tx: Transaction, worker_id: str) -> dict[str, Total]:
    """Count the HITs, and their pay per currency, for each status of submitted work."""
    by_status = {status: Total() for status in (APPROVED, SUBMITTED, REJECTED)}
    for status, currency, count, cents in tx.db.execute(_TOTALS, {"worker": worker_id}):
        if status in by_status:
            by_status[status].hits += count
            by_status[status].cents[currency] += int(cents)
    return by_status


def recent(
    tx: Transaction, worker_id: str, *, status: str | None, before: int | None
) -> tuple[Sequence[Row], bool]:
    """Return a page of the worker's assignments, newest first, and whether there are older ones."""
    query = _OWN.order_by(assignments.c.seq.desc()).limit(PAGE_SIZE + 1)
    if status:
        query = query.where(assignments.c.status == status)
    if before:
        query = query.where(assignments.c.seq < before)
    rows = tx.db.execute(query, {"worker": worker_id}).all()
    return rows[:PAGE_SIZE], len(rows) > PAGE_SIZE
