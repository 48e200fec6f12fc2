"""Runs the site's handlers. On SQLite, requests that arrive together share a transaction.

Each still succeeds or fails alone, and none is answered before the commit that covers it.
"""

import asyncio
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from annotate.database.transactions import retrying
from annotate.errors import StorageError
from annotate.market.store import Store, Transaction, anything_due

T = TypeVar("T")

_LARGEST_BATCH = 64


class _MustWriteError(Exception):
    """A handler that was given a snapshot has asked to write."""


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


class _SharedStore(Store):
    """A store whose transactions are parts of one that is already open."""

    def __init__(self, store: Store, tx: Transaction, *, writable: bool) -> None:
        self.clock, self.database = store.clock, store.database
        self.failure: StorageError | None = None
        self._tx, self._writable = tx, writable
        self._driver: Any = tx.db.connection.dbapi_connection

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self.database.explaining():
            yield self._tx

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        if not self._writable:
            raise _MustWriteError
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


class Batches:
    """The queues of one event loop."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reads: list[_Job] = []
        self._writes: list[_Job] = []
        self._writer: asyncio.Task[None] | None = None

    async def run(self, handler: Callable[[Store], T], *, likely_writes: bool) -> T:
        """Call `handler`, perhaps more than once. It may commit once, and do nothing else."""
        if not self._store.database.has_one_writer:
            return await asyncio.to_thread(retrying, lambda: handler(self._store))
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[T] = loop.create_future()
        if likely_writes:
            self._queue_write(_Job(handler, reply))
        else:
            if not self._reads:
                loop.call_soon(self._read_all)
            self._reads.append(_Job(handler, reply))
        return await reply

    def _read_all(self) -> None:
        """Answer the queued reads on the loop: a snapshot waits for nothing, and threads cost."""
        jobs, self._reads = self._reads, []
        try:
            with self._store.database.read() as db:
                now = self._store.clock()
                if anything_due(db, now):
                    raise _MustWriteError
                shared = _SharedStore(self._store, Transaction(db, now), writable=False)
                for job in jobs:
                    job.attempt(shared)
        except Exception as error:
            _fail(jobs, error)
        for job in jobs:
            if isinstance(job.error, _MustWriteError):
                self._queue_write(job)
            else:
                job.answer()

    def _queue_write(self, job: _Job) -> None:
        self._writes.append(job)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())

    async def _write_all(self) -> None:
        while self._writes:
            jobs, self._writes = self._writes[:_LARGEST_BATCH], self._writes[_LARGEST_BATCH:]
            try:
                await asyncio.to_thread(self._commit, jobs, asyncio.get_running_loop())
            except Exception as error:
                _fail(jobs, error)
            for job in jobs:
                job.answer()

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
            shared = _SharedStore(self._store, tx, writable=True)
            loop.call_soon_threadsafe(attempt_all)
            finished.wait()
            if shared.failure:
                raise shared.failure


def _fail(jobs: list[_Job], error: Exception) -> None:
    for job in jobs:
        job.error = error
