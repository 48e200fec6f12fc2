"""Reads the ledger's tables into a record: all at first, and then only what has been written."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import sqlalchemy as sa

from annotate.study.folder.controls import Control
from annotate.study.folder.items import Item
from annotate.study.folder.memory import Memory
from annotate.study.folder.pages import Page
from annotate.study.ledger import schema as tables
from annotate.study.ledger.records import (
    Assignment,
    Assignments,
    Bonus,
    Hit,
    Intention,
    Origin,
    Record,
    Revision,
    Rulings,
    Shift,
)
from annotate.tasks.model import Task, parse_published_task

CREATE_HIT = "CreateHITWithHITType"
_MOST_BY_ID = 5000


@dataclass
class LastRead:
    """The large parts of one revision of the ledger, and what this process has written since."""

    revision: str | None = None
    """Drawn afresh by every write, so that another process's write shows."""
    plan: tuple[dict[int, Page], list[Hit]] | None = None
    assignments: Assignments | None = None
    written: set[str] = field(default_factory=set)


def last_read(db: sa.Connection, memory: Memory) -> LastRead:
    """Return what is known of the ledger. After another's write, nothing at all is."""
    revision = read_fact(db, "revision")
    if revision is None or memory.once("ledger", (), LastRead).revision != revision:
        memory.forget()
    return memory.once("ledger", (), lambda: LastRead(revision))


def read_record(db: sa.Connection, memory: Memory) -> Record:
    last = last_read(db, memory)
    if last.plan is None:
        last.plan = _read_pages(db), _read_hits(db)
    if last.assignments is None or len(last.written) > _MOST_BY_ID:
        last.assignments = Assignments((a.id, a) for a in _read_assignments(db, None))
    elif last.written:
        last.assignments = last.assignments.updated(_read_assignments(db, last.written))
    last.written = set()
    rulings = db.execute(sa.select(tables.rulings)).all()
    outbox = sa.select(tables.outbox.c.subject)
    unsent = sa.select(*tables.outbox.c["token", "operation", "subject", "parameters"]).where(
        tables.outbox.c.token.in_(sa.select(tables.hits.c.token).filter_by(hit_id=None))
    )
    return Record(
        *last.plan,
        assignments=last.assignments,
        rulings=Rulings(
            **{
                kind: frozenset(row.subject for row in rulings if row.ruling == kind)
                for kind in ("keep", "drop", "pay", "retire", "final")
            },
            reject={row.subject: row.reason for row in rulings if row.ruling == "reject"},
        ),
        origin=read_origin(db),
        capped=read_fact(db, "capped") is not None,
        unsent=[Intention(*row) for row in db.execute(unsent)],
        rejected=frozenset(db.scalars(outbox.filter_by(operation="RejectAssignment"))),
        blocked=frozenset(db.scalars(outbox.filter_by(operation="CreateWorkerBlock"))),
        bonuses={row["token"]: Bonus(**row) for row in _rows(db, tables.bonuses)},
        panels={row["name"]: row["terms"] for row in _rows(db, tables.panels)},
        shifts={row["id"]: Shift(**row) for row in _rows(db, tables.shifts)},
        revisions=read_revisions(db),
        memory=memory,
    )


def read_origin(db: sa.Connection) -> Origin:
    latest = sa.select(tables.hits.c.hit_id).order_by(tables.hits.c.number.desc()).limit(1)
    if db.execute(latest).first() is None:
        return Origin()
    last_hit = db.scalar(latest.where(tables.hits.c.hit_id.is_not(None)))
    has_work = db.scalar(sa.select(tables.assignments.c.id).limit(1)) is not None
    has_places = any(row["terms"].get("ordered") for row in _rows(db, tables.panels))
    settings = json.loads(read_fact(db, "settings") or "{}")
    return Origin(read_fact(db, "endpoint"), last_hit, settings, has_work or has_places)


def read_tasks(db: sa.Connection) -> dict[str, Task]:
    rows = db.execute(sa.select(tables.tasks))
    return {row.version: parse_published_task(row.toml, row.html) for row in rows}


def read_revisions(db: sa.Connection) -> list[Revision]:
    stored = json.loads(read_fact(db, "guidelines") or "[]")
    return [Revision(at, parse_published_task(toml, html)) for at, toml, html in stored]


def read_fact(db: sa.Connection, name: str) -> str | None:
    value: str | None = db.scalar(sa.select(tables.facts.c.value).filter_by(name=name))
    return value


def _rows(db: sa.Connection, table: sa.Table) -> Iterable[sa.RowMapping]:
    return db.execute(sa.select(table)).mappings()


def _read_assignments(db: sa.Connection, ids: Collection[str] | None) -> list[Assignment]:
    query = sa.select(tables.assignments)
    if ids is not None:
        query = query.where(tables.assignments.c.id.in_(ids))
    return list(map(Assignment._make, db.execute(query).all()))


def _read_hits(db: sa.Connection) -> list[Hit]:
    columns = tables.hits.c["token", "page", "hit_id", "places", "reward", "closed", "withdrawn"]
    query = sa.select(*columns, sa.cast(tables.hits.c.terms, sa.Text))
    parsed = cache(json.loads)  # Most HITs have the same terms.
    return [Hit(*row[:7], terms=parsed(row[7])) for row in db.execute(query.order_by("number"))]


def _read_pages(db: sa.Connection) -> dict[int, Page]:
    tasks = read_tasks(db)
    # As one JSON text, which is read several times faster than a text for each cell.
    listed = "SELECT group_concat(printf('[%s,%s,%s]', json_quote(id), shown, cells)) FROM items"
    rows = json.loads(f"[{db.scalar(sa.text(listed)) or ''}]")
    items = {item.id: item for item in map(Item._make, rows)}
    controls: dict[str, Control] = {}

    def control(slot: dict[str, Any]) -> Control:
        """Return one object for all the pages that have this control with the same key."""
        if (known := controls.get(slot["id"])) is None or vars(known) != slot:
            known = controls[slot["id"]] = Control(**slot)
        return known

    return {
        number: Page(
            number,
            tasks[version],
            tuple([items[slot] if isinstance(slot, str) else control(slot) for slot in slots]),
        )
        for number, version, slots in db.execute(sa.select(tables.pages).order_by("number"))
    }
