"""Opens a database in today's format, and runs transactions on it."""

import logging
import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import sqlalchemy as sa

from annotate.database.formats import Format
from annotate.database.postgres import Postgres
from annotate.database.sqlite import Sqlite
from annotate.errors import StorageError

T = TypeVar("T")

_ATTEMPTS = 8
_SCRUB_SECONDS = 5


class ConflictError(StorageError):
    """A transaction lost a race with another and was undone whole. It may be run again."""


class DamagedError(StorageError):
    """The database called `name` does not hold what was written to it."""

    def __init__(self, name: str, reason: object) -> None:
        super().__init__(f"{name} is damaged: {reason}. Restore it from a backup.")
        self.name = name


class Database:
    """A SQLite file or a postgresql:// URL, created on first use and refused if it is newer.

    An older one is backed up and migrated. If it cannot be written, or `may_migrate` is false, it
    stays as it is, and a migrated copy is read in its place.
    """

    def __init__(self, location: Path | str, format: Format, *, may_migrate: bool = True) -> None:
        self._backend = Sqlite(location) if isinstance(location, Path) else Postgres(location)
        self.has_one_writer = isinstance(location, Path)
        self.name, self.is_read_only = self._backend.name, self._backend.is_read_only
        self._scrub_is_owed = False
        self._scratch: TemporaryDirectory[str] | None = None
        try:
            with self.read() as connection:
                version = format.stored_version(connection, self.name)
            if version == format.version:
                return
            if version and (self.is_read_only or not may_migrate):
                self._switch_to_migrated_copy(format, version)
            else:
                retrying(lambda: self._create_or_migrate(format))
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[sa.Connection]:
        """Open one consistent snapshot, which never waits for a writer."""
        return self._transaction(self._backend.begin_read)

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """Open a transaction that is on disk when the block ends. Do not nest it."""
        with self._backend.writer:
            with self._transaction(self._backend.begin_write) as connection:
                yield connection
                if asked := connection.info.pop("scrub", False):
                    self._backend.drop_old_formats(connection)
            if asked or self._scrub_is_owed:
                self._scrub_is_owed = not self._backend.empty_log(_SCRUB_SECONDS if asked else 0)

    def check(self) -> None:
        """Read every page of a SQLite file, and refuse it if one is damaged."""
        with self.read() as connection:
            verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
        if verdict != "ok":
            raise DamagedError(self.name, verdict.splitlines()[-1])

    def backup(self, target: Path) -> None:
        """Copy a SQLite database that may be in use: owner-only, and whole or not at all."""
        self._backend.backup(target)

    def close(self) -> None:
        self._backend.engine.dispose()
        if self._scratch:
            self._scratch.cleanup()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's failures into StorageError, and leave our own bugs as they are."""
        try:
            yield
        except sa.exc.TimeoutError as error:
            raise StorageError(f"{self._backend.name} is too busy. Try again.") from error
        except sa.exc.DBAPIError as error:
            cause = error.orig or error
            if self._backend.is_conflict(cause):
                raise ConflictError(
                    f"Someone else changed {self._backend.name} at the same moment, so nothing "
                    "was done. Try again."
                ) from error
            if self._backend.is_damage(cause):
                raise DamagedError(self.name, str(cause).partition(" column ")[0]) from None
            # With no statement it was connecting or committing; these states are missing rights.
            is_setup = not error.statement or getattr(cause, "sqlstate", "") in ("42501", "3F000")
            if isinstance(error, sa.exc.IntegrityError | sa.exc.ProgrammingError) and not is_setup:
                raise
            raise StorageError(self._backend.explain(cause)) from None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        with self.explaining(), self._backend.engine.connect() as connection:
            try:
                connection.exec_driver_sql(begin).close()
            except sa.exc.DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                # The server has restarted since this connection was last used.
                connection.rollback()
                connection.exec_driver_sql(begin).close()
            yield connection
            try:
                connection.commit()
            except BaseException:
                # Otherwise the pool would get it back with the transaction still open.
                connection.invalidate()
                raise

    def _create_or_migrate(self, format: Format) -> None:
        """Make or migrate the tables in one transaction with the stamp, so a kill does no harm."""
        with self._transaction(self._backend.begin_exclusive) as connection:
            # Another process may have been quicker.
            version = format.stored_version(connection, self.name)
            if version is None:
                format.create(connection)
            if version is None or version == format.version:
                return
            backup = self._backend.keep_old_format(connection, version)
            format.migrate(connection, version)
        logging.getLogger("annotate.database").warning(
            f"Upgraded {self.name} to format {format.version}. The old one is kept in {backup}. "
            "Restart any `annotate serve` or `watch` that was running."
        )

    def _switch_to_migrated_copy(self, format: Format, version: int) -> None:
        self._scratch = TemporaryDirectory()
        copy = Path(self._scratch.name, "copy.sqlite")
        self._backend.backup(copy)
        self._backend.engine.dispose()
        self._backend = Sqlite(copy, name=self.name)
        with self.write() as connection:
            format.migrate(connection, version)
        self._backend.engine.dispose()
        self._backend, self.is_read_only = Sqlite(copy, name=self.name, read_only=True), True


def retrying(transaction: Callable[[], T]) -> T:
    """Call a function that commits at most once, again whenever it loses a race."""
    for attempt in range(_ATTEMPTS - 1):
        try:
            return transaction()
        except ConflictError:
            time.sleep(random.uniform(0, 0.005 * 2**attempt))
    return transaction()


def scrub(connection: sa.Connection) -> None:
    """Leave no copy of what this transaction erases, in SQLite's files or a migration's backup."""
    connection.info["scrub"] = True
