"""Runs the site's handlers. Requests that arrive together share a transaction.

Each still succeeds or fails alone, and none is answered before the commit that covers it.
"""

import asyncio
import sqlite3
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeVar

import sqlalchemy as sa

from annotate.database.transactions import retrying
from annotate.errors import StorageError
from annotate.market.store import Store, Transaction, anything_due

T = TypeVar("T")

Access = Literal["read", "write", "write one assignment", "take a place"]
"""What a handler is likely to do. A wrong guess costs only time."""

_LARGEST_BATCH = 64
# Whoever must wait for a row is to wait alone.
_IMPATIENT = "SET LOCAL lock_timeout = '100ms'"
# Two batches that took places on the same HITs at once would deadlock.
_IN_TURN = f"{_IMPATIENT}; SELECT pg_advisory_xact_lock('hits'::regclass::oid::bigint)"


class _RunAgainError(Exception):
    """Nothing of the handler's was committed, and it needs another kind of transaction."""


@dataclass
class _Job:
    handler: Callable[[Store], Any]
    reply: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None

    def attempt(self, store: Store) -> None:
        try:
            self.result, self.error = self.handler(store), None
        except Exception as error:
            self.error = error

    def answer(self) -> None:
        if self.reply.cancelled():
            return
        if self.error:
            self.reply.set_exception(self.error)
        else:
            self.reply.set_result(self.result)


class _SharedSnapshot(Store):
    """A store whose transactions are parts of one that is already open."""

    def __init__(self, store: Store, tx: Transaction) -> None:
        self.clock, self.database = store.clock, store.database
        self.failure: Exception | None = None
        self._tx = tx
        self._driver: Any = tx.db.connection.dbapi_connection

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.database.explaining():
            yield self._tx

    def write(self) -> AbstractContextManager[Transaction]:  # type: ignore[override]
        raise _RunAgainError


class _SharedOnPostgres(_SharedSnapshot):
    """A savepoint would cost two round trips, so a request that fails undoes them all."""

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        try:
            with self.read() as tx:
                yield tx
        except Exception as error:
            self.failure = error
            raise

    @property
    def is_spoilt(self) -> bool:
        # After a failed statement, even one that was caught, COMMIT rolls back and raises nothing.
        return bool(self.failure) or self._driver.info.transaction_status.name != "INTRANS"


class _SharedOnSqlite(_SharedSnapshot):
    @contextmanager
    def write(self) -> Iterator[Transaction]:
        self._mark("SAVEPOINT")
        try:
            with self.database.explaining():
                yield self._tx
        except BaseException as error:
            self._mark("ROLLBACK TO", error)
            raise
        finally:
            self._mark("RELEASE")

    def _mark(self, command: str, cause: BaseException | None = None) -> None:
        try:
            self._driver.execute(f"{command} request")
        except sqlite3.Error as error:
            # A full disk makes SQLite undo the whole transaction, other requests' parts too.
            self.failure = self.failure or StorageError(str(cause or error))
            raise self.failure from None


class _Queue:
    """Hands its jobs to `attempt`, one batch at a time, and then answers them."""

    def __init__(self, attempt: Callable[[list[_Job]], Awaitable[None]]) -> None:
        self._attempt = attempt
        self._jobs: list[_Job] = []
        self._task: asyncio.Task[None] | None = None

    def add(self, handler: Callable[[Store], T]) -> asyncio.Future[T]:
        job = _Job(handler, asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work_off())
        return job.reply

    async def _work_off(self) -> None:
        while self._jobs:
            jobs, self._jobs = self._jobs[:_LARGEST_BATCH], self._jobs[_LARGEST_BATCH:]
            try:
                await self._attempt(jobs)
            except Exception as error:
                for job in jobs:
                    job.error = error
            for job in jobs:
                job.answer()


class Batches(Protocol):
    """The queues of one event loop."""

    async def run(self, handler: Callable[[Store], T], access: Access) -> T:
        """Call `handler`, perhaps more than once. It may commit once, and do nothing else."""


def batches_for(store: Store) -> Batches:
    return _SqliteBatches(store) if store.database.has_one_writer else _PostgresBatches(store)


class _SqliteBatches:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._reads = _Queue(self._read)
        self._writes = _Queue(
            lambda jobs: asyncio.to_thread(self._commit, jobs, asyncio.get_running_loop())
        )

    async def run(self, handler: Callable[[Store], T], access: Access) -> T:
        if access == "read":
            with suppress(_RunAgainError):
                return await self._reads.add(handler)
        return await self._writes.add(handler)

    async def _read(self, jobs: list[_Job]) -> None:
        """Read on the loop: a snapshot waits for nothing, and threads cost."""
        _read_together(self._store, jobs)

    def _commit(self, jobs: list[_Job], loop: asyncio.AbstractEventLoop) -> None:
        """Wait on this thread for the lock and for the disk, but run the handlers on the loop.

        Two busy threads would trade the interpreter at every statement.
        """
        finished = threading.Event()

        def attempt_all() -> None:
            try:
                for job in jobs:
                    if not shared.failure:
                        job.attempt(shared)
            except BaseException:
                shared.failure = StorageError("The server was interrupted.")
                raise
            finally:
                finished.set()

        with self._store.write() as tx:
            shared = _SharedOnSqlite(self._store, tx)
            loop.call_soon_threadsafe(attempt_all)
            finished.wait()
            if shared.failure:
                raise shared.failure


class _PostgresBatches:
    """The writes that every page needs share transactions. The others run alone."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reads = _Queue(lambda jobs: asyncio.to_thread(_read_together, store, jobs))
        self._writes: dict[Access, _Queue] = {
            "write one assignment": self._queue(_IMPATIENT),
            "take a place": self._queue(_IN_TURN),
        }

    async def run(self, handler: Callable[[Store], T], access: Access) -> T:
        if access == "read":
            # The failure may be another's, since a failed statement spoils the whole snapshot.
            with suppress(Exception):
                return await self._reads.add(handler)
        elif access in self._writes:
            # Only then: a commit that failed may have taken effect.
            with suppress(_RunAgainError):
                return await self._writes[access].add(handler)
        return await asyncio.to_thread(retrying, lambda: handler(self._store))

    def _queue(self, opening: str) -> _Queue:
        return _Queue(lambda jobs: asyncio.to_thread(self._commit, opening, jobs))

    def _commit(self, opening: str, jobs: list[_Job]) -> None:
        with self._store.write() as tx:
            try:
                tx.db.exec_driver_sql(opening)
            except sa.exc.DBAPIError as error:
                raise _RunAgainError from error
            shared = _SharedOnPostgres(self._store, tx)
            for job in jobs:
                job.attempt(shared)
                if shared.is_spoilt:
                    raise _RunAgainError


def _read_together(store: Store, jobs: list[_Job]) -> None:
    with store.database.read() as db:
        now = store.clock()
        if anything_due(db, now):
            raise _RunAgainError
        shared = _SharedSnapshot(store, Transaction(db, now))
        for job in jobs:
            job.attempt(shared)
