"""A SQLite file: one writer at a time, and every commit on disk."""

import os
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from annotate.errors import StorageError
from annotate.files import replacing

_BUSY_SECONDS = 60
_PRAGMAS = (
    "synchronous=FULL",
    "fullfsync=ON",  # On macOS, a plain fsync leaves the data in the drive's cache.
    "foreign_keys=ON",
    "secure_delete=ON",
    "temp_store=MEMORY",
)
# A command opens several databases. They share compiled statements, which are kept by dialect.
_DIALECT = sa.create_engine("sqlite://").dialect
_COMPILED = sa.util.LRUCache[object, object](1000)


class Sqlite:
    begin_read = "BEGIN"
    # A plain BEGIN that later writes fails at once if another process has written meanwhile.
    begin_write = "BEGIN IMMEDIATE"
    begin_exclusive = begin_write

    def __init__(self, path: Path, *, name: str | None = None, read_only: bool = False) -> None:
        self.name = name or str(path)
        self._path = path.absolute()
        self._old_formats = self._path.with_name(f"{path.stem}-before-upgrade")
        # SQLite's own lock is a sleep-and-retry loop that starves threads; this one is a queue.
        self.writer = threading.Lock()
        try:
            if not path.exists():
                path.touch(mode=0o600)
        except OSError as error:
            raise StorageError(
                f"Cannot create {path}: {error.strerror}. Check the folder's permissions."
            ) from error
        writable = all(os.access(each, os.W_OK) for each in (path, self._path.parent))
        self.is_read_only = read_only or not writable
        self.engine = sa.create_engine(
            self._url(),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
            execution_options={"compiled_cache": _COMPILED},
        )
        self.engine.dialect = _DIALECT
        if not self.is_read_only:
            sa.event.listen(self.engine, "connect", _configure)

    def _url(self) -> sa.URL:
        if not self.is_read_only:
            return sa.URL.create("sqlite", database=str(self._path))
        # A reader makes files beside the database unless it is told that nobody writes. That
        # would hide the commits in a log which a crash has left.
        how = {"mode": "ro"} if Path(f"{self._path}-wal").exists() else {"immutable": "1"}
        return sa.URL.create("sqlite", database=self._path.as_uri(), query={"uri": "true", **how})

    def is_conflict(self, error: BaseException) -> bool:
        return False

    def is_damage(self, error: BaseException) -> bool:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # The driver reports text that is not UTF-8 with no code.
        return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "UTF-8" in str(error)

    def explain(self, error: BaseException) -> str:
        return (
            f"Cannot use {self.name}: {error}. Check the folder's permissions and free space, "
            "then run the command again."
        )

    def empty_log(self, patience: float) -> bool:
        """Drop the old pages that the write-ahead log keeps, unless a reader still needs them."""
        try:
            with closing(sqlite3.connect(self._path, timeout=patience)) as connection:
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.OperationalError:
            return False

    def keep_old_format(self, connection: sa.Connection, version: int) -> str:
        """Back up the file before a migration, whose lock keeps writers out. Return where."""
        target = self._old_formats / f"format-{version}.sqlite"
        self.backup(target)
        return str(target)

    def drop_old_formats(self, connection: sa.Connection) -> None:
        shutil.rmtree(self._old_formats, ignore_errors=True)

    def backup(self, target: Path) -> None:
        own_files = [f"{self._path.resolve()}{ending}" for ending in ("", "-wal", "-shm")]
        if str(target.resolve()) in own_files:
            raise StorageError(f"{target} is the database itself. Choose another name.")
        if Path(f"{target}-wal").exists():
            raise StorageError(f"{target} is a database that is in use. Choose another name.")
        with replacing(target, private=True) as scratch:
            try:
                with (
                    closing(self.engine.raw_connection()) as source,
                    closing(sqlite3.connect(scratch)) as copy,
                ):
                    # In one step, so it is one snapshot, which writers neither wait for nor spoil.
                    source.backup(copy)
                    copy.execute("PRAGMA journal_mode=DELETE")
                    (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
            except (sqlite3.Error, sa.exc.DBAPIError) as error:
                verdict = str(error)
            if verdict != "ok":
                raise StorageError(
                    f"Cannot copy {self.name} to {target}: {verdict}. Nothing was written. Check "
                    "the free space; if the database is damaged, keep your earlier backups."
                )


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    give_up = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # SQLite does not wait when two processes switch a new file to WAL together.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.01)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
