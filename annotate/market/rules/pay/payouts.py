"""What workers have earned and been paid. The market keeps the account, and moves no money."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from annotate.errors import MarketError
from annotate.market.rules.accounts import NAME, lock
from annotate.market.rules.eligibility import REWARDED
from annotate.market.schema.people import payments, workers
from annotate.market.schema.requesters import bonuses, requesters
from annotate.market.schema.work import APPROVED, CURRENCY, SUBMITTED, assignments, hit_types, hits
from annotate.market.store import Row, Transaction
from annotate.mturk.accounts import Account, Payment
from annotate.units import check_payable, format_money

_LONGEST_NOTE = 1000
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")

_WORK = assignments.join(hits).join(hit_types)
_REWARDS = sa.select(
    assignments.c.worker_id,
    # As an expression, or SQLite would read every assignment for each of the requester's HITs.
    (hits.c.requester_id + "").label("requester_id"),
    CURRENCY,
    assignments.c.status.label("kind"),
    hit_types.c.reward.label("amount"),
).select_from(_WORK)
_BONUSES = sa.select(
    *bonuses.c["worker_id", "requester_id"],
    CURRENCY,
    sa.literal_column("'bonus'").label("kind"),
    bonuses.c.amount,
).select_from(_WORK.join(bonuses, bonuses.c.assignment_id == assignments.c.id))
_PAYMENTS = sa.select(
    *payments.c["worker_id", "requester_id", "currency"],
    sa.literal_column("'payment'").label("kind"),
    payments.c.amount,
)
# One statement is one snapshot, on any database.
_ENTRIES = sa.union_all(
    _REWARDS.where(assignments.c.status.in_([APPROVED, SUBMITTED]), REWARDED), _BONUSES, _PAYMENTS
).subquery()
_GROUPS = _ENTRIES.c["worker_id", "requester_id", "currency", "kind"]
_SUMS = sa.select(*_GROUPS, sa.func.sum(_ENTRIES.c.amount).label("cents")).group_by(*_GROUPS)


def accounts(
    tx: Transaction, *, requester: str | None = None, worker_id: str | None = None
) -> list[Account]:
    """Return the account of everyone who has submitted work that is not rejected, by name."""
    sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in _sums(tx, requester, worker_id):
        sums[row.worker_id, row.currency][row.kind] += int(row.cents)
    named = sa.select(workers.c.id, NAME)
    names = dict(
        tx.db.execute(named.where(workers.c.id == worker_id) if worker_id else named).all()
    )
    listed = []
    for (worker, currency), cents in sums.items():
        earned, paid = cents[APPROVED] + cents["bonus"], cents["payment"]
        listed.append(
            Account(names[worker], worker, currency, earned, paid, earned - paid, cents[SUBMITTED])
        )
    return sorted(listed, key=lambda account: (account.name.casefold(), account.currency))


def record_payment(tx: Transaction, paid: Payment, *, note: str, requester: str | None) -> bool:
    """Note that a worker (a name, id or receipt) was paid, for `requester` or else for any.

    Return False, and change nothing, if they already have this reference in this currency.
    """
    amount, currency, reference = paid.amount, paid.currency, paid.reference
    for words in (note, reference or "", currency):
        if len(words) > _LONGEST_NOTE or _UNSTORABLE.search(words):
            raise MarketError(
                f"{words[:40]!r} must be text of at most {_LONGEST_NOTE:,} characters."
            )
    payee = lock(tx, paid.worker)
    digest = hashlib.sha256(f"{payee.id} {reference}".encode()).hexdigest() if reference else None
    payment = {"worker_id": payee.id, "currency": currency, "reference_hash": digest}
    if reference and tx.db.scalar(sa.select(payments.c.seq).filter_by(**payment)):
        return False
    debts: Counter[str] = Counter()
    for row in _sums(tx, requester, payee.id):
        if row.currency == currency and row.kind != SUBMITTED:
            debts[row.requester_id] += int(-row.cents if row.kind == "payment" else row.cents)
    if not 0 < amount <= debts.total():
        # A requester must not learn a stranger's name from their id.
        name = paid.worker if requester and not debts else payee.receipt or payee.name
        raise MarketError(
            f"{name!r} is owed {format_money(debts.total(), currency)}, so "
            f"a payment of {format_money(amount, currency)} was not recorded. It must be above "
            "zero and no more than is owed."
        )
    if amount != debts.total():
        check_payable(amount, currency, "The payment")
    details = payment | {"note": note, "reference": reference, "paid_at": tx.now}
    # Each requester's share is its own row, so that their own accounts add up too.
    for requester_id, debt in sorted(debts.items()):
        if (share := min(debt, amount)) > 0:
            tx.db.execute(
                payments.insert(), details | {"requester_id": requester_id, "amount": share}
            )
            amount -= share
    return True


def transfers(tx: Transaction, worker_id: str, *, most: int) -> Sequence[Row]:
    """Return a worker's newest bonuses and payments: kind, amount, currency, at and reason."""
    granted = _BONUSES.add_columns(bonuses.c.granted_at.label("at"), bonuses.c.reason)
    # A payment's note is the operator's own.
    paid = _PAYMENTS.add_columns(payments.c.paid_at, sa.literal_column("''"))
    both = sa.union_all(granted, paid).subquery()
    newest = (
        sa.select(both)
        .filter_by(worker_id=worker_id)
        .order_by(both.c.at.desc(), both.c.kind.desc())
    )
    return tx.db.execute(newest.limit(most)).all()


def _sums(tx: Transaction, requester: str | None, worker_id: str | None) -> Sequence[Row]:
    query = _SUMS.where(_ENTRIES.c.worker_id == worker_id) if worker_id else _SUMS
    if requester is not None:
        requester_id = tx.db.scalar(sa.select(requesters.c.id).filter_by(id=requester))
        if requester_id is None:
            raise MarketError(
                f"No requester is named {requester!r}. `annotate keys --list` shows their names."
            )
        query = query.where(_ENTRIES.c.requester_id == requester_id)
    return tx.db.execute(query).all()
