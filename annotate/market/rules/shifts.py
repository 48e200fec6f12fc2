"""A participant's shift: how long it keeps its place, and how it ends."""

import hashlib

import sqlalchemy as sa

from annotate.database.prepared import Prepared
from annotate.market.schema.panels import entries, shifts
from annotate.market.store import Row, Transaction
from annotate.mturk.extension import ShiftState

IDLE_SECONDS = 3600
# A place goes to another only this long after it lapsed, so never while its holder renews it.
_GRACE_SECONDS = 60

_OWN = shifts.c.worker_id == sa.bindparam("worker", type_=sa.Text)
_UNFINISHED = sa.and_(_OWN, shifts.c.finished_at.is_(None))
_FIND = Prepared(
    sa.select(
        shifts, *entries.c["project_id", "places", "code", "redirect", "prolific_study", "open"]
    )
    .join_from(shifts, entries)
    .where(_OWN)
)


def find(tx: Transaction, worker_id: str) -> Row:
    """Return the shift of a worker who came by an entry link, with that link's terms."""
    shift = find_any(tx, worker_id)
    assert shift is not None
    return shift


def find_any(tx: Transaction, worker_id: str) -> Row | None:
    shift: Row | None = _FIND.first(tx.db, worker=worker_id)
    return shift


def has_lapsed(shift: Row, now: float) -> bool:
    return shift.finished_at is None and bool(shift.held_until <= now)


def state(shift: Row, now: float) -> ShiftState:
    recorded: ShiftState = shift.state
    return "left" if recorded == "working" and has_lapsed(shift, now) else recorded


def holders(tx: Transaction, entry_id: str, *, but: str = "") -> tuple[int, int]:
    """Count an entry's places that are used up, and those that are held for now."""
    finished = shifts.c.finished_at.is_not(None)
    held = sa.and_(~finished, shifts.c.held_until > tx.now - _GRACE_SECONDS)
    counts = sa.select(sa.func.count().filter(finished), sa.func.count().filter(held))
    used, waiting = tx.db.execute(
        counts.where(shifts.c.entry_id == entry_id, shifts.c.worker_id != but)
    ).one()
    return used, waiting


def may_return(tx: Transaction, shift: Row) -> bool:
    """Return whether a lapsed shift can have a place again. On Prolific, only Prolific can say."""
    if shift.prolific_study or not (shift.open or shift.hits_done):
        return False
    return bool(sum(holders(tx, shift.entry_id, but=shift.worker_id)) < shift.places)


def keep_place(tx: Transaction, worker_id: str) -> bool:
    """Return whether the shift has its place, after taking one back if it had lapsed."""
    shift = find(tx, worker_id)
    if not has_lapsed(shift, tx.now):
        return True
    lock_entry(tx, shift.entry_id)
    if not may_return(tx, find(tx, worker_id)):
        return False
    hold(tx, worker_id)
    return True


def lock_entry(tx: Transaction, entry_id: str) -> None:
    """Queue all who want one of its places."""
    row = sa.select(entries.c.id).filter_by(id=entry_id)
    tx.db.execute(row.with_for_update(key_share=True)).close()


def hold(tx: Transaction, worker_id: str, seconds: float = 0) -> None:
    """Keep the place for `seconds` of work, and for a rest after it."""
    until = tx.now + seconds + IDLE_SECONDS
    later = sa.case((shifts.c.held_until > until, shifts.c.held_until), else_=until)
    _change(tx, worker_id, state="working", held_until=later)


def count_hit(tx: Transaction, worker_id: str) -> None:
    """Count a submission. The last earns the code at once, even if no page is opened after it."""
    one_more = shifts.update().where(_OWN).values(hits_done=shifts.c.hits_done + 1)
    complete = one_more.returning(shifts.c.hits_done >= shifts.c.hits_wanted)
    if tx.db.scalar(complete, {"worker": worker_id}):
        finish(tx, worker_id, "done")


def finish(tx: Transaction, worker_id: str, ending: ShiftState) -> None:
    """End with the code. The place is used up for good, so no more codes go out than places."""
    _change(tx, worker_id, state=ending, finished_at=tx.now)


def release(tx: Transaction, worker_id: str, reason: ShiftState) -> None:
    """Stop without the code, and free the place at once, unless it is Prolific's to free."""
    freed = {} if find(tx, worker_id).prolific_study else {"held_until": 0}
    _change(tx, worker_id, state=reason, **freed)


def withdraw(tx: Transaction, worker_id: str) -> None:
    """End the shift of one who withdraws. After any work, they have still earned the code."""
    if (shift := find_any(tx, worker_id)) is None:
        return
    if not shift.hits_done:
        release(tx, worker_id, "declined")
    elif keep_place(tx, worker_id):
        finish(tx, worker_id, "withdrew")


def forget(tx: Transaction, worker_id: str) -> None:
    """Erase the participant's id. A Prolific submission's stays, since it is what gets paid."""
    shift = find_any(tx, worker_id)
    if shift and shift.participant is not None:
        hashed = erased_id(shift.entry_id, shift.folded_participant)
        blank = shifts.update().where(_OWN).values(participant=None, folded_participant=hashed)
        tx.db.execute(blank, {"worker": worker_id})


def erased_id(entry_id: str, folded_participant: str) -> str:
    """Return the hash by which one link knows an erased id again. No id folds to upper case."""
    return "ERASED " + hashlib.sha256(f"{entry_id} {folded_participant}".encode()).hexdigest()


def _change(tx: Transaction, worker_id: str, **values: object) -> None:
    tx.db.execute(shifts.update().where(_UNFINISHED).values(values), {"worker": worker_id})
