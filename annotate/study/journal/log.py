"""Who did what in the dashboard."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import sqlalchemy as sa

from annotate.study.journal.store import Row, log, read, writing


def record(folder: Path, by: str, what: str, workers: Iterable[str] = ()) -> int:
    """Add an entry, and return its number. `what` must not name a worker: `workers` are ids."""
    with writing(folder) as db:
        entry = {"by": by, "what": what, "workers": list(workers), "at": time.time()}
        return int(db.execute(log.insert().returning(log.c.seq), entry).scalar_one())


def amend(folder: Path, number: int, what: str) -> None:
    """Say how something ended that was recorded as it began."""
    with writing(folder) as db:
        db.execute(log.update().filter_by(seq=number).values(what=what))


def entries(folder: Path, *, before: int | None, limit: int) -> Sequence[Row]:
    query = sa.select(log).order_by(log.c.seq.desc()).limit(limit)
    return read(folder, query if before is None else query.where(log.c.seq < before))
