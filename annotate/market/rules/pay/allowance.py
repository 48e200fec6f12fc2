"""A requester's spending allowance.

A HIT costs its reward for every place that is open, in progress, submitted or approved. That cost
is held against a running balance, so no call adds up all HITs. A cost that falls with time, as a
HIT expires, is released when the balance is next read or runs short.

Whoever changes a balance must first `lock` its requester.
"""

import sqlalchemy as sa

from annotate.market.schema.requesters import holds, requesters
from annotate.market.schema.work import (
    FILLS_A_PLACE,
    IN_PROGRESS,
    REJECTED,
    assignments,
    hit_types,
    hits,
)
from annotate.market.store import Transaction

_THIS_REQUESTER = requesters.c.id == sa.bindparam("requester")
_BALANCE = sa.select(requesters.c.balance).where(_THIS_REQUESTER)
# The weaker lock lets others insert rows that refer to the requester meanwhile.
_LOCK = _BALANCE.with_for_update(key_share=True)
_SET_BALANCE = requesters.update().where(_THIS_REQUESTER)
_OF_THIS_HIT = sa.and_(assignments.c.hit_seq == hits.c.seq, FILLS_A_PLACE)
_REJECTED = (
    sa.select(sa.func.count())
    .where(_OF_THIS_HIT, assignments.c.status == REJECTED)
    .correlate(hits)
    .scalar_subquery()
)
_PAID_PLACES = hits.c.places - _REJECTED - sa.case((hits.c.expired, hits.c.free_places), else_=0)
# Work in progress on an expired HIT can still be returned, which frees its reward.
_LAPSES_AT = sa.case(
    (
        ~hits.c.expired | sa.exists().where(_OF_THIS_HIT, IN_PROGRESS).correlate(hits),
        hits.c.expires_at,
    )
)
_HIT = (
    sa.select(hit_types.c.reward, _PAID_PLACES, _LAPSES_AT, holds.c.amount)
    .select_from(hits.join(hit_types).outerjoin(holds))
    .where(hits.c.seq == sa.bindparam("hit"))
)
_CHANGE_HOLD = holds.update().where(holds.c.hit_seq == sa.bindparam("hit"))
_IS_LAPSED = sa.and_(
    holds.c.requester_id == sa.bindparam("requester"), holds.c.lapses_at <= sa.bindparam("now")
)
_ITS_HIT = sa.and_(hits.c.seq == holds.c.hit_seq, hit_types.c.id == hits.c.type_id)
_COST = hit_types.c.reward * _PAID_PLACES
_LAPSED_AMOUNT = sa.select(sa.func.sum(holds.c.amount)).where(_IS_LAPSED)
_RELEASABLE = sa.select(sa.func.sum(holds.c.amount - _COST)).where(_IS_LAPSED, _ITS_HIT)
_RELEASE = (
    holds.update()
    .where(_IS_LAPSED, _ITS_HIT)
    .values(amount=_COST, lapses_at=_LAPSES_AT)
    .returning(holds.c.amount)
)


class InsufficientFundsError(Exception):
    def __init__(self, needed: int, available: int) -> None:
        super().__init__(needed, available)
        self.needed = needed
        self.available = available


def lock(tx: Transaction, requester_id: str) -> None:
    """Queue this transaction behind the requester's other changes."""
    tx.db.execute(_LOCK, {"requester": requester_id}).close()


def available(tx: Transaction, requester_id: str) -> int | None:
    """Return what the requester can still spend, or None for no limit. It writes nothing."""
    balance = _balance(tx, requester_id)
    if balance is None:
        return None
    return balance + int(tx.db.scalar(_RELEASABLE, {"requester": requester_id, "now": tx.now}) or 0)


def settle(tx: Transaction, requester_id: str) -> int | None:
    """Release what expired HITs no longer need, and return what is then `available`."""
    balance = _balance(tx, requester_id)
    lapsed = {"requester": requester_id, "now": tx.now}
    if balance is not None and (held := tx.db.scalar(_LAPSED_AMOUNT, lapsed)) is not None:
        balance += int(held) - sum(tx.db.scalars(_RELEASE, lapsed))
        _set_balance(tx, requester_id, balance)
    return balance


def reset(tx: Transaction, requester_id: str, balance: int) -> None:
    """Make `balance` what is available now, on top of what is already held."""
    settle(tx, requester_id)
    _set_balance(tx, requester_id, balance)


def hold(tx: Transaction, requester_id: str, hit_seq: int, *, owed: bool = False) -> None:
    """Update a HIT's hold after a change to it. Pay that is `owed` may overdraw."""
    balance = _balance(tx, requester_id)
    if balance is None:
        return
    reward, places, lapses_at, held = tx.db.execute(_HIT, {"hit": hit_seq}).one()
    # Multiplied here, because what is asked for may overflow the database's integers.
    cost = reward * places
    more = cost - (held or 0)
    if more > max(balance, 0) and not owed:
        # Keep this HIT out of the settling, which would grant its change unchecked.
        tx.db.execute(_CHANGE_HOLD, {"hit": hit_seq, "lapses_at": None})
        balance = settle(tx, requester_id) or 0
        if more > balance:
            raise InsufficientFundsError(more, balance)
    values = {"amount": cost, "lapses_at": lapses_at}
    if held is None:
        tx.db.execute(holds.insert(), {"hit_seq": hit_seq, "requester_id": requester_id} | values)
    else:
        tx.db.execute(_CHANGE_HOLD, {"hit": hit_seq} | values)
    _set_balance(tx, requester_id, balance - more)


def spend(tx: Transaction, requester_id: str, amount: int) -> None:
    balance = settle(tx, requester_id)
    if balance is not None:
        if amount > balance:
            raise InsufficientFundsError(amount, balance)
        _set_balance(tx, requester_id, balance - amount)


def _balance(tx: Transaction, requester_id: str) -> int | None:
    balance: int | None = tx.db.scalar(_BALANCE, {"requester": requester_id})
    return balance


def _set_balance(tx: Transaction, requester_id: str, balance: int) -> None:
    tx.db.execute(_SET_BALANCE, {"requester": requester_id, "balance": balance})
