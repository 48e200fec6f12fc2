"""The study's own database: the plan, intentions, raw answers, and verdicts with their evidence."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from annotate.database import DamagedError, Database, scrub
from annotate.errors import AnnotateError, BusyError, StorageError
from annotate.files import PRIVATE, private_folder
from annotate.study.folder.controls import Control
from annotate.study.folder.items import Item
from annotate.study.folder.pages import Page
from annotate.study.ledger import schema as tables
from annotate.study.ledger.records import (
    Assignment,
    Bonus,
    Hit,
    Intention,
    Origin,
    Record,
    Rulings,
    Shift,
)
from annotate.tasks.model import parse_task
from annotate.toml_files import NewerFormatError

CREATE_HIT = "CreateHITWithHITType"
_ERASED = "Erased at the worker's request."


def ledger_path(folder: Path) -> Path:
    return folder / PRIVATE / "ledger.sqlite"


def read_record(folder: Path) -> Record:
    """Needs no lock, and changes no file: not even a ledger of an older format."""
    if not ledger_path(folder).exists():
        return Record()
    with _opened(folder, locked=False) as ledger:
        return ledger.read()


@contextmanager
def study_lock(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, so a crash leaves nothing to clear."""
    lock = filelock.FileLock(private_folder(folder) / "study.lock")
    try:
        lock.acquire(timeout=1)
    except filelock.Timeout:
        raise BusyError(
            f"Another annotate command is changing {folder}. Let it finish, then try again."
        ) from None
    except OSError as error:
        raise StorageError(
            f"Cannot lock {lock.lock_file}: {error.strerror}. Check the folder's permissions."
        ) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def locked_ledger(folder: Path) -> Iterator["Ledger"]:
    with study_lock(folder), _opened(folder, locked=True) as ledger:
        yield ledger


@contextmanager
def _opened(folder: Path, *, locked: bool) -> Iterator["Ledger"]:
    path = ledger_path(folder)
    try:
        with closing(Database(path, tables.FORMAT, may_migrate=locked)) as db:
            # Damage that no query happens to meet must not be built upon.
            db.check()
            yield Ledger(db)
    except DamagedError as error:
        if error.name != str(path):
            raise
        raise StorageError(
            f"{error} With no backup, move it and any {path.name}-wal away, and run `annotate "
            "publish`: it takes the HITs and their answers back from the market."
        ) from error


class Ledger:
    """Each method is one transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self) -> Record:
        with self._reading() as db:
            return _read_record(db)

    def origin(self) -> Origin:
        with self._reading() as db:
            return _read_origin(db)

    @contextmanager
    def _reading(self) -> Iterator[sa.Connection]:
        try:
            with self._database.read() as db:
                yield db
        except StorageError:
            raise
        except NewerFormatError as error:
            raise StorageError(f"{self._database.name}: a published {error}") from error
        except (AnnotateError, LookupError, TypeError, ValueError) as error:
            # SQLite keeps no checksums, so it hands out overwritten text as it finds it.
            reason = f"a row cannot be read ({type(error).__name__})"
            raise DamagedError(self._database.name, reason) from error

    def has_panel(self, name: str) -> bool:
        with self._database.read() as db:
            return bool(db.scalar(sa.select(tables.panels.c.name).filter_by(name=name)))

    def fact(self, name: str) -> str | None:
        with self._database.read() as db:
            return _fact(db, name)

    def note(self, name: str, value: str) -> None:
        with self._database.write() as db:
            _upsert(db, tables.facts, [{"name": name, "value": value}], "value")

    def store_settings(self, fixed: Mapping[str, Any], terms: Mapping[str, Any]) -> None:
        """Record the settings in force. HITs whose own terms are unknown are given these."""
        fact = {"name": "settings", "value": json.dumps(fixed)}
        unknown = tables.hits.update().where(sa.cast(tables.hits.c.terms, sa.Text) == "{}")
        with self._database.write() as db:
            _upsert(db, tables.facts, [fact], "value")
            db.execute(unknown, {"terms": terms})

    def intend(self, intentions: Sequence[Intention]) -> None:
        with self._database.write() as db:
            _intend(db, intentions)

    def intend_hit(self, page: Page, hit: Hit, intention: Intention) -> None:
        """Freeze the page together with the order that will publish it."""
        with self._database.write() as db:
            _freeze(db, page, hit)
            _intend(db, [intention])

    def adopt_hit(self, page: Page, hit: Hit) -> None:
        """Record a HIT that the market already has."""
        with self._database.write() as db:
            _freeze(db, page, hit)

    def hit_created(self, token: str, hit_id: str) -> None:
        with self._database.write() as db:
            db.execute(tables.hits.update().where(tables.hits.c.token == token), {"hit_id": hit_id})
            # The page can be rendered again from the plan, and its HTML would dwarf all else.
            finished = tables.outbox.update().where(tables.outbox.c.token == token)
            db.execute(finished, {"done": True, "parameters": {}})

    def withdraw_hit(self, token: str) -> None:
        """Forget an order that is known not to have been carried out; its items are free again."""
        with self._database.write() as db:
            db.execute(tables.outbox.delete().where(tables.outbox.c.token == token))
            db.execute(tables.hits.delete().where(tables.hits.c.token == token))
            published = sa.select(tables.hits.c.page)
            db.execute(tables.pages.delete().where(tables.pages.c.number.not_in(published)))

    def finish(self, intention: Intention, status: str | None, *, carried_out: bool) -> None:
        """Record a reply, and for a decision the status that it left the assignment in."""
        outbox, assignments = tables.outbox, tables.assignments
        with self._database.write() as db:
            db.execute(outbox.update().where(outbox.c.token == intention.token), {"done": True})
            if intention.operation == "DeleteWorkerBlock" and carried_out:
                block = {"operation": "CreateWorkerBlock", "subject": intention.subject}
                db.execute(outbox.delete().filter_by(**block))
            if status:
                decided = assignments.update().where(assignments.c.id == intention.subject)
                db.execute(decided, {"status": status})

    def mark_hits(self, tokens: Collection[str], *, closed: bool, withdrawn: bool = False) -> None:
        marked = tables.hits.update().where(tables.hits.c.token == sa.bindparam("marked"))
        marked = marked.values(closed=closed, withdrawn=withdrawn)
        if tokens:
            with self._database.write() as db:
                db.execute(marked, [{"marked": token} for token in tokens])

    def store_assignments(self, assignments: Collection[Assignment]) -> None:
        """The first copy of an answer stands; only its status, and who pays, ever change."""
        with self._database.write() as db:
            _upsert(db, tables.assignments, map(vars, assignments), "status", "paid_by_panel")

    def erase(self, assignments: Collection[Assignment]) -> None:
        """Forget these answers, the evidence drawn from them, and what their workers were told."""
        workers = {assignment.worker for assignment in assignments}
        with self._database.write() as db:
            _upsert(db, tables.assignments, map(vars, assignments), "status", "answer", "erased")
            db.execute(tables.verdicts.delete().where(tables.verdicts.c.worker.in_(workers)))
            bonuses = tables.bonuses.update().where(tables.bonuses.c.worker.in_(workers))
            db.execute(bonuses.values(reason=_ERASED))
            erased = sa.select(tables.assignments.c.id).where(tables.assignments.c.erased)
            rejections = tables.rulings.update().where(tables.rulings.c.subject.in_(erased))
            db.execute(rejections.filter_by(ruling="reject").values(reason=_ERASED))
            scrub(db)

    def mark_final(self, assignment_ids: Collection[str]) -> None:
        rulings = [{"ruling": "final", "subject": id_} for id_ in assignment_ids]
        if rulings:
            with self._database.write() as db:
                _upsert(db, tables.rulings, rulings)

    def store_bonuses(self, bonuses: Iterable[Bonus]) -> None:
        """Of one that is already there, the amount stands."""
        with self._database.write() as db:
            _upsert(db, tables.bonuses, map(vars, bonuses), "state", "fees", "details")

    def forget_bonuses(self, tokens: Collection[str]) -> None:
        """For bonuses that are known not to have been paid."""
        with self._database.write() as db:
            db.execute(tables.bonuses.delete().where(tables.bonuses.c.token.in_(tokens)))

    def store_panel(self, name: str, terms: Mapping[str, Any]) -> None:
        with self._database.write() as db:
            _upsert(db, tables.panels, [{"name": name, "terms": dict(terms)}], "terms")

    def store_shifts(self, shifts: Iterable[Shift]) -> None:
        with self._database.write() as db:
            _upsert(db, tables.shifts, map(vars, shifts), "worker", "status", "seconds", "earned")

    def store_review(
        self, record: Record, verdicts: Iterable[Mapping[str, Any]], at: float
    ) -> None:
        """Keep the user's rulings, the gold key as it now stands, and the verdicts reached."""
        rulings = [
            {"ruling": ruling, "subject": subject, "reason": record.rulings.reject.get(subject)}
            for ruling, subjects in asdict(record.rulings).items()
            for subject in subjects
        ]
        with self._database.write() as db:
            _upsert(db, tables.pages, map(_page_row, record.pages.values()), "slots")
            db.execute(tables.rulings.delete())
            _upsert(db, tables.rulings, rulings)
            _upsert(db, tables.verdicts, [{**verdict, "reached_at": at} for verdict in verdicts])


def _upsert(
    db: sa.Connection, table: sa.Table, rows: Iterable[Mapping[str, Any]], *refreshed: str
) -> None:
    """Insert the new rows; of those already there, change only the `refreshed` columns."""
    statement = insert(table)
    if refreshed:
        statement = statement.on_conflict_do_update(
            index_elements=list(table.primary_key),
            set_={column: statement.excluded[column] for column in refreshed},
        )
    else:
        statement = statement.on_conflict_do_nothing()
    if listed := [dict(row) for row in rows]:
        db.execute(statement, listed)


def _rows(db: sa.Connection, table: sa.Table) -> Iterable[sa.RowMapping]:
    return db.execute(sa.select(table)).mappings()


def _freeze(db: sa.Connection, page: Page, hit: Hit) -> None:
    task = page.task
    frozen = {"version": task.version, "toml": task.toml_source, "html": task.html_source}
    _upsert(db, tables.tasks, [frozen])
    _upsert(db, tables.pages, [_page_row(page)])
    _upsert(db, tables.items, map(vars, page.items), "shown", "cells")
    db.execute(tables.hits.insert(), vars(hit))


def _intend(db: sa.Connection, intentions: Sequence[Intention]) -> None:
    # Only an order for a HIT is ever sent again as it was. The others hold words about workers.
    rows: list[dict[str, Any]] = [
        {**vars(each), "done": False} | ({} if each.operation == CREATE_HIT else {"parameters": {}})
        for each in intentions
    ]
    _upsert(db, tables.outbox, rows, "parameters", "done")


def _fact(db: sa.Connection, name: str) -> str | None:
    value: str | None = db.scalar(
        sa.select(tables.facts.c.value).where(tables.facts.c.name == name)
    )
    return value


def _read_record(db: sa.Connection) -> Record:
    rulings = db.execute(sa.select(tables.rulings)).all()
    hit_columns = (column for column in tables.hits.c if column.name != "number")
    hits = db.execute(sa.select(*hit_columns).order_by(tables.hits.c.number))
    return Record(
        pages=_read_pages(db),
        hits=[Hit(**row) for row in hits.mappings()],
        assignments={row["id"]: Assignment(**row) for row in _rows(db, tables.assignments)},
        rulings=Rulings(
            **{
                kind: frozenset(row.subject for row in rulings if row.ruling == kind)
                for kind in ("keep", "drop", "pay", "retire", "final")
            },
            reject={row.subject: row.reason for row in rulings if row.ruling == "reject"},
        ),
        origin=_read_origin(db),
        capped=_fact(db, "capped") is not None,
        unsent=_read_unsent(db),
        rejected=_subjects(db, "RejectAssignment"),
        blocked=_subjects(db, "CreateWorkerBlock"),
        bonuses={row["token"]: Bonus(**row) for row in _rows(db, tables.bonuses)},
        panels={row["name"]: row["terms"] for row in _rows(db, tables.panels)},
        shifts={row["id"]: Shift(**row) for row in _rows(db, tables.shifts)},
    )


def _read_origin(db: sa.Connection) -> Origin:
    hits = tables.hits.c
    latest = sa.select(hits.hit_id).order_by(hits.hit_id.is_(None), hits.number.desc())
    if (last := db.execute(latest.limit(1)).first()) is None:
        return Origin()
    has_work = db.scalar(sa.select(tables.assignments.c.id).limit(1)) is not None
    has_places = any(row["terms"].get("ordered") for row in _rows(db, tables.panels))
    settings = json.loads(_fact(db, "settings") or "{}")
    return Origin(_fact(db, "endpoint"), last.hit_id, settings, has_work or has_places)


def _read_unsent(db: sa.Connection) -> list[Intention]:
    outbox = tables.outbox
    unsent = sa.select(outbox).where(outbox.c.operation == CREATE_HIT, ~outbox.c.done)
    return [Intention(r.token, r.operation, r.subject, r.parameters) for r in db.execute(unsent)]


def _subjects(db: sa.Connection, operation: str) -> frozenset[str]:
    outbox = tables.outbox
    return frozenset(db.scalars(sa.select(outbox.c.subject).where(outbox.c.operation == operation)))


def _read_pages(db: sa.Connection) -> dict[int, Page]:
    tasks = {r.version: parse_task(r.toml, r.html) for r in db.execute(sa.select(tables.tasks))}
    items = {r.id: Item(r.id, r.shown, r.cells) for r in db.execute(sa.select(tables.items))}
    return {
        row.number: Page(
            row.number,
            tasks[row.task],
            tuple(items[slot] if isinstance(slot, str) else Control(**slot) for slot in row.slots),
        )
        for row in db.execute(sa.select(tables.pages).order_by(tables.pages.c.number))
    }


def _page_row(page: Page) -> dict[str, Any]:
    slots = [slot.id if isinstance(slot, Item) else vars(slot) for slot in page.slots]
    return {"number": page.number, "task": page.task.version, "slots": slots}
