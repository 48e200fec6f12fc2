"""The stamp that says what a database holds, and the migration of an older one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from annotate.errors import StorageError
from annotate.messages import newer_format

Migration = Callable[[sa.Connection], None]

stamp = sa.Table(
    "annotate_format",
    sa.MetaData(),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
)
MOVED = -1
"""The version of a file whose contents now live in PostgreSQL, so that nothing writes to it."""


def moved_away(name: str) -> str:
    return f"{name} has moved to PostgreSQL. Set ANNOTATE_DATABASE_URL to its URL, and start again."


@dataclass(frozen=True)
class Format:
    """Today's tables of one kind of database, and the steps that lead to them from format 1."""

    kind: str
    schema: sa.MetaData
    migrations: Sequence[Migration] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def stored_version(self, db: sa.Connection, name: str) -> int | None:
        """Return the format of the database called `name`, or None if it is empty."""
        tables = sa.inspect(db).get_table_names()
        if not tables:
            return None
        stamped = sa.select(stamp.c.version).where(stamp.c.kind == self.kind)
        version = db.scalar(stamped) if stamp.name in tables else None
        if version == MOVED:
            raise StorageError(moved_away(name))
        if not isinstance(version, int) or version < 1:
            on_file = db.dialect.name == "sqlite"
            remedy = "Move it away, or restore the right file"
            raise StorageError(
                f"{name} is not an annotate {self.kind}. "
                f"{remedy if on_file else 'Name an empty database'}."
            )
        if version > self.version:
            raise StorageError(newer_format(name, version, self.version))
        return version

    def create(self, db: sa.Connection) -> None:
        stamp.create(db)
        self.schema.create_all(db, checkfirst=False)
        db.execute(stamp.insert(), {"kind": self.kind, "version": self.version})

    def migrate(self, db: sa.Connection, stored_version: int) -> None:
        for migration in self.migrations[stored_version - 1 :]:
            migration(db)
        db.execute(stamp.update().values(version=self.version))
