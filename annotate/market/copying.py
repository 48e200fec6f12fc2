"""Copies a market from one database into another, of either kind."""

from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from annotate.database.formats import MOVED, stamp
from annotate.database.transactions import Database
from annotate.errors import StorageError
from annotate.market import schema
from annotate.market.schema.requesters import requesters

_ROWS_AT_ONCE = 200


def move_market(source: Database, url: str) -> None:
    """Copy a SQLite market to PostgreSQL, and end the file's use. No write can come between."""
    if not source.has_one_writer:
        raise StorageError(f"{source.name} is on PostgreSQL already. Unset ANNOTATE_DATABASE_URL.")
    with source.write() as db:
        copy_market(db, url)
        db.execute(stamp.update().values(version=MOVED))


def copy_market(source: sa.Connection, location: Path | str) -> None:
    """Fill an unused database with all that a transaction sees, or leave it unused."""
    tables = schema.FORMAT.schema.sorted_tables
    with closing(Database(location, schema.FORMAT)) as target, target.write() as db:
        # Opening a market is enough to give it its own requester.
        if any(
            db.execute(table.select().limit(1)).first()
            for table in tables
            if table is not requesters
        ):
            raise StorageError(f"{target.name} holds a market already. Name an empty database.")
        db.execute(requesters.delete())
        for table in tables:
            # Each kind of database counts changes in its own way.
            columns = [sa.literal(0).label(c.name) if c.name == "changed" else c for c in table.c]
            query = sa.select(*columns).execution_options(yield_per=_ROWS_AT_ONCE)
            for rows in source.execute(query).mappings().partitions():
                db.execute(table.insert(), [dict(row) for row in rows])
            if (serial := table.autoincrement_column) is not None and not target.has_one_writer:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                db.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
