"""Agreeing to a project's consent page before its work, and withdrawing afterwards."""

from collections.abc import Sequence

import sqlalchemy as sa

from annotate.market.rules import accounts, erasure
from annotate.market.rules.eligibility import WORKER
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema.people import consent_texts, consents, projects
from annotate.market.schema.work import hit_types
from annotate.market.store import Row, Transaction

_OWN = sa.and_(consents.c.worker_id == WORKER, consents.c.project_id == projects.c.id)
_AGREED = (
    sa.select(consents.c.agreed)
    .where(_OWN, consents.c.version == projects.c.consent)
    .scalar_subquery()
    .label("agreed")
)
_WITHDRAWN = sa.exists().where(_OWN, consents.c.withdrawn_at.is_not(None)).label("withdrawn")
_THIS_PROJECT = projects.c.id == sa.bindparam("project")
_ASKED = projects.c.consent.is_not(None).label("asked")
_STANDING = sa.select(_ASKED, _AGREED, _WITHDRAWN).select_from(projects).where(_THIS_PROJECT)
_OF_PROJECT = hit_types.c.project_id == projects.c.id
_PROJECTS = sa.select(
    projects.c.id,
    projects.c.consent.label("version"),
    *(
        sa.select(column)
        .filter_by(project_id=projects.c.id, version=projects.c.consent)
        .scalar_subquery()
        .label(column.name)
        for column in consent_texts.c["text", "is_markdown"]
    ),
    sa.select(sa.func.min(hit_types.c.title)).where(_OF_PROJECT).scalar_subquery().label("title"),
    sa.select(sa.func.min(hit_types.c.id)).where(_OF_PROJECT).scalar_subquery().label("type_id"),
    _AGREED,
    sa.exists().where(_OWN, consents.c.agreed).label("ever_agreed"),
    _WITHDRAWN,
).where(sa.exists().where(_OF_PROJECT))
_ANSWERED = _PROJECTS.where(sa.exists().where(_OWN)).order_by("title")


class ConsentNeededError(Exception):
    def __init__(self, project_id: str) -> None:
        super().__init__(project_id)
        self.project_id = project_id


def require(tx: Transaction, worker_id: str, terms: Row) -> None:
    if terms.has_consent and not standing(tx, worker_id, terms.project).agreed:
        raise ConsentNeededError(terms.project)


def standing(tx: Transaction, worker_id: str, project_id: str) -> Row:
    """Return whether consent is `asked`, `agreed` (null while unanswered) and `withdrawn`."""
    return tx.db.execute(_STANDING, {"worker": worker_id, "project": project_id}).one()


def find(tx: Transaction, worker_id: str, project_id: str) -> Row:
    """Return a project's consent page, with `agreed` null while its present text is unanswered."""
    scope = {"worker": worker_id, "project": project_id}
    project = tx.db.execute(_PROJECTS.where(_THIS_PROJECT), scope).first()
    if project is None or not (project.version or project.ever_agreed):
        raise RefusedError(Refusal.UNKNOWN)
    return project


def answered(tx: Transaction, worker_id: str) -> Sequence[Row]:
    """Return what `find` gives, for each project whose page the worker has answered."""
    return tx.db.execute(_ANSWERED, {"worker": worker_id}).all()


def answer(tx: Transaction, worker_id: str, project_id: str, version: str, *, agreed: bool) -> bool:
    """Record an answer, unless the text has changed since that version was shown.

    A refusal can become an agreement. Only `withdraw` takes an agreement back.
    """
    accounts.lock(tx, worker_id)
    project = find(tx, worker_id, project_id)
    if project.withdrawn:
        raise RefusedError(Refusal.WITHDRAWN)
    if version != project.version:
        return False
    key = {"worker_id": worker_id, "project_id": project_id, "version": version}
    given = {"agreed": agreed, "answered_at": tx.now}
    if project.agreed is None:
        tx.db.execute(consents.insert(), key | given)
    elif agreed and not project.agreed:
        tx.db.execute(consents.update().filter_by(**key).values(given))
    return True


def withdraw(tx: Transaction, worker_id: str, project_id: str) -> None:
    """Leave one project for good: since it approves waiting work, there is no way back in."""
    accounts.lock(tx, worker_id)
    if not find(tx, worker_id, project_id).ever_agreed:
        raise RefusedError(Refusal.UNKNOWN)
    _mark_withdrawn(tx, worker_id=worker_id, project_id=project_id)
    erasure.erase_work(tx, worker_id, project_id)


def erase_worker(tx: Transaction, worker: str) -> str:
    """Close the account of a name, id or receipt, and return the receipt that it is paid by."""
    account = accounts.lock(tx, worker)
    _mark_withdrawn(tx, worker_id=account.id)
    erasure.erase_work(tx, account.id, None)
    erasure.erase_traces(tx, account.id)
    if account.closed_at is None:
        accounts.forget(tx, account)
    return accounts.receipt(account)


def _mark_withdrawn(tx: Transaction, **scope: str) -> None:
    in_force = consents.update().filter_by(**scope, withdrawn_at=None)
    tx.db.execute(in_force.values(withdrawn_at=tx.now))
