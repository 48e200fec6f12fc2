"""Transactions in which every deadline that has passed has already had its effect."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from annotate.database.formats import MOVED, moved_away, stamp
from annotate.database.prepared import Prepared
from annotate.database.transactions import Database, retrying
from annotate.errors import StorageError
from annotate.market import schema
from annotate.market.schema.base import LOCAL_REQUESTER
from annotate.market.schema.requesters import requesters
from annotate.market.schema.work import (
    ABANDONED,
    APPROVED,
    IN_PROGRESS,
    UNDECIDED,
    UNEXPIRED,
    assignments,
    hits,
)

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]

_NOW = sa.bindparam("now", type_=sa.Double)
_HIT_EXPIRED = sa.and_(UNEXPIRED, hits.c.expires_at <= _NOW)
_TIME_IS_UP = sa.and_(IN_PROGRESS, assignments.c.deadline <= _NOW)
_APPROVAL_IS_DUE = sa.and_(UNDECIDED, assignments.c.approval_due_at <= _NOW)
_FORMAT_AND_DEADLINES = Prepared(
    sa.select(
        sa.select(stamp.c.version).scalar_subquery(),
        # The earliest of each kind: unlike EXISTS, no planner reads a whole table to find that.
        sa.select(sa.func.min(hits.c.expires_at)).where(UNEXPIRED).scalar_subquery(),
        sa.select(sa.func.min(assignments.c.deadline)).where(IN_PROGRESS).scalar_subquery(),
        sa.select(sa.func.min(assignments.c.approval_due_at)).where(UNDECIDED).scalar_subquery(),
    )
)
_FREE_PLACES = (
    hits.update()
    .where(hits.c.seq == sa.bindparam("hit"))
    .values(free_places=hits.c.free_places + sa.bindparam("freed"))
)


@dataclass(frozen=True)
class Transaction:
    """A connection, and the one instant at which all its rules are judged."""

    db: sa.Connection
    now: float


class Store:
    """The market's database. Whoever first looks after a deadline applies it: no job must run."""

    def __init__(self, location: Path | str, clock: Callable[[], float]) -> None:
        self.clock = clock
        self.database = Database(location, schema.FORMAT)
        try:
            retrying(self._add_local_requester)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.database.read() as db:
            now = self.clock()
            # A market that cannot be written is shown as it was left.
            if self.database.is_read_only or not anything_due(db, now):
                yield Transaction(db, now)
                return
        retrying(lambda: self._catch_up(now))
        with self.database.read() as db:
            yield Transaction(db, now)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Open a transaction. On PostgreSQL it can lose a race and raise ConflictError."""
        with self.database.write() as db:
            now = self.clock()
            if not anything_due(db, now):
                yield Transaction(db, now)
                return
        # Committed apart, so that a refused request does not undo them.
        retrying(lambda: self._catch_up(now))
        with self.database.write() as db:
            yield Transaction(db, now)

    def run(self, function: Callable[[Transaction], T], *, write: bool) -> T:
        """Call `function` in a transaction, and again in a new one whenever it loses a race."""

        def attempt() -> T:
            with self.write() if write else self.read() as tx:
                return function(tx)

        return retrying(attempt)

    def close(self) -> None:
        self.database.close()

    def _catch_up(self, now: float) -> None:
        with self.database.write() as db:
            _apply_deadlines(db, now)

    def _add_local_requester(self) -> None:
        local = sa.select(requesters.c.id).where(requesters.c.id == LOCAL_REQUESTER)
        with self.database.read() as db:
            if db.scalar(local):
                return
        with self.database.write() as db:
            if db.scalar(local) is None:
                db.execute(requesters.insert(), {"id": LOCAL_REQUESTER})


def anything_due(db: sa.Connection, now: float) -> bool:
    """Return whether a deadline has passed. Refuse a market that a later version has migrated."""
    version, *deadlines = _FORMAT_AND_DEADLINES.first(db)
    if version == MOVED:
        raise StorageError(moved_away("The market"))
    if version != schema.FORMAT.version:
        raise StorageError(
            f"The market has been upgraded to format {version}. Restart this with the version of "
            "annotate-crowd that upgraded it."
        )
    return any(due is not None and due <= now for due in deadlines)


def free_places(db: sa.Connection, hit_seqs: Iterable[int]) -> None:
    """Give back one place per mention, locking the HITs in a fixed order."""
    for hit, freed in sorted(Counter(hit_seqs).items()):
        db.execute(_FREE_PLACES, {"hit": hit, "freed": freed})


def _apply_deadlines(db: sa.Connection, now: float) -> None:
    at = {"now": now}
    abandon = assignments.update().where(_TIME_IS_UP).values(status=ABANDONED)
    free_places(db, db.scalars(abandon.returning(assignments.c.hit_seq), at).all())
    approve = assignments.update().where(_APPROVAL_IS_DUE)
    db.execute(approve.values(status=APPROVED, decided_at=assignments.c.approval_due_at), at)
    db.execute(hits.update().where(_HIT_EXPIRED).values(expired=True), at)
