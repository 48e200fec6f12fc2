"""Adjudicators' decisions, and their claims on the items that they are looking at."""

import time
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import sqlalchemy as sa

from annotate.errors import InputError, StudyError
from annotate.study.journal.store import Row, claims, decisions, read, writing

CLAIM_SECONDS = 600
LONGEST_NOTE = 2000

Case = tuple[str, str]
"""An item's id and a question's name."""

_LATEST = sa.select(sa.func.max(decisions.c.seq)).group_by(decisions.c.item, decisions.c.question)


def standing(folder: Path, items: Collection[str] | None = None) -> dict[Case, Row]:
    """Return the decisions in force: all, or those on some items."""
    latest = _LATEST if items is None else _LATEST.where(decisions.c.item.in_(items))
    query = sa.select(decisions).where(decisions.c.seq.in_(latest), decisions.c.answer.is_not(None))
    return {(row.item, row.question): row for row in read(folder, query.order_by("seq"))}


def history(folder: Path, case: Case) -> Sequence[Row]:
    query = sa.select(decisions).filter_by(item=case[0], question=case[1])
    return read(folder, query.order_by("seq"))


def last_decision(folder: Path, by: str | None = None) -> Row | None:
    query = sa.select(decisions).order_by(decisions.c.seq.desc()).limit(1)
    return next(iter(read(folder, query if by is None else query.filter_by(by=by))), None)


def claim(folder: Path, by: str, cases: Iterable[Case]) -> Case | None:
    """Keep for one adjudicator the first case that nobody has decided or is looking at."""
    with writing(folder) as db:
        now = time.time()
        db.execute(claims.delete().where((claims.c.by == by) | (claims.c.until < now)))
        taken = set(map(tuple, db.execute(sa.select(claims.c.item, claims.c.question))))
        for case in cases:
            if case not in taken and ((last := _last(db, case)) is None or last.answer is None):
                until = now + CLAIM_SECONDS
                db.execute(
                    claims.insert().values(by=by, item=case[0], question=case[1], until=until)
                )
                return case
    return None


def decide(
    db: sa.Connection,
    case: Case,
    answer: str | None,
    *,
    note: str,
    by: str,
    saw_votes: bool | None = None,
    after: int | None = None,
) -> bool:
    """Store a decision, and return False if it stands already.

    `after` is the `seq` of the last decision on it that its author saw, or 0 for none.
    """
    if len(note) > LONGEST_NOTE:
        raise InputError(
            f"The note on {case[0]!r} is over {LONGEST_NOTE:,} characters. Shorten it."
        )
    last = _last(db, case)
    if (last.answer if last else None) == answer and (not last or note in ("", last.note)):
        return False
    if last and after is not None and last.seq != after:
        raise StudyError(f"{last.by} has decided this item meanwhile, so yours was not stored.")
    row = {"item": case[0], "question": case[1], "answer": answer, "note": note, "by": by}
    db.execute(decisions.insert(), row | {"saw_votes": saw_votes, "at": time.time()})
    return True


def _last(db: sa.Connection, case: Case) -> Row | None:
    query = sa.select(decisions).filter_by(item=case[0], question=case[1])
    return db.execute(query.order_by(decisions.c.seq.desc()).limit(1)).first()
