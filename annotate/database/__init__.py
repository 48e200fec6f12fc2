"""Durable, version-stamped databases with explicit transactions, on SQLite or PostgreSQL."""

from annotate.database.formats import Format, stamp
from annotate.database.prepared import Prepared
from annotate.database.transactions import ConflictError, DamagedError, Database, retrying, scrub

__all__ = [
    "ConflictError",
    "DamagedError",
    "Database",
    "Format",
    "Prepared",
    "retrying",
    "scrub",
    "stamp",
]
