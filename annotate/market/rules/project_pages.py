"""A project's introduction and languages, and whose languages a page of the site is in."""

import sqlalchemy as sa

from annotate.database.prepared import Prepared
from annotate.languages.language import Languages
from annotate.market.schema.base import LOCAL_REQUESTER
from annotate.market.schema.panels import entries, shifts
from annotate.market.schema.people import class_links, project_pages, workers
from annotate.market.schema.work import assignments, hit_types, hits
from annotate.market.store import Row, Transaction
from annotate.mturk.extension import INTRODUCTION, LANGUAGES, page_version

_MOST_KEPT = 64
_ID = sa.bindparam("id", type_=sa.Text)
_OF_TYPE = sa.select(hit_types.c.project_id).limit(1)


def _latest_project(inviter: sa.Select[tuple[str]]) -> sa.ColumnElement[str]:
    requester = sa.func.coalesce(inviter.scalar_subquery(), LOCAL_REQUESTER)
    own = _OF_TYPE.select_from(hit_types.join(hits)).where(hits.c.requester_id == requester)
    return own.order_by(hits.c.seq.desc()).scalar_subquery()


# By what a page is about. Only whoever invited a worker words the pages that are about no study.
_PROJECT_OF = {
    "assignment": _OF_TYPE.select_from(hit_types.join(hits).join(assignments)).where(
        assignments.c.id == _ID
    ),
    "hit": _OF_TYPE.select_from(hit_types.join(hits)).where(hits.c.id == _ID),
    "type": _OF_TYPE.where(hit_types.c.id == _ID),
    "qualification": _OF_TYPE.where(sa.cast(hit_types.c.requirements, sa.Text).contains(_ID)),
    "project": sa.select(_ID),
    "class_link": sa.select(
        _latest_project(sa.select(class_links.c.invited_by).where(class_links.c.link_hash == _ID))
    ),
    "worker": sa.select(
        sa.func.coalesce(
            sa.select(entries.c.project_id)
            .select_from(entries.join(shifts))
            .where(shifts.c.worker_id == _ID)
            .scalar_subquery(),
            _latest_project(sa.select(workers.c.invited_by).where(workers.c.id == _ID)),
        )
    ),
}
_LANGUAGES = {
    about: Prepared(
        sa.select(
            project_pages.c.project_id, project_pages.c.version.label("languages_version")
        ).where(
            project_pages.c.name == LANGUAGES,
            project_pages.c.project_id == project.scalar_subquery(),
        )
    )
    for about, project in _PROJECT_OF.items()
}
# Columns for any query of HIT types, for `stored_languages` to read. They spare a statement.
LANGUAGES_OF_TYPE = (
    hit_types.c.project_id,
    sa.select(project_pages.c.version)
    .where(project_pages.c.name == LANGUAGES, project_pages.c.project_id == hit_types.c.project_id)
    .scalar_subquery()
    .label("languages_version"),
)
_kept: dict[tuple[str, str], Languages] = {}


def languages(tx: Transaction, **about: str | None) -> Languages | None:
    """Return the study's languages, for the first id given: an assignment's, say, or a worker's."""
    kind = next((kind for kind in _LANGUAGES if about.get(kind)), "worker")
    return stored_languages(tx, _LANGUAGES[kind].first(tx.db, id=about.get(kind) or ""))


def stored_languages(tx: Transaction, stored: Row | None) -> Languages | None:
    if stored is None or stored.languages_version is None:
        return None
    key = stored.project_id, stored.languages_version
    if (known := _kept.get(key)) is None:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        known = _kept[key] = Languages.loads(content(tx, stored.project_id, LANGUAGES) or "")
    return known


def has_introduction(tx: Transaction, project_id: str) -> bool:
    return version(tx, project_id, INTRODUCTION) is not None


def version(tx: Transaction, project_id: str, name: str) -> str | None:
    return _read(tx, project_pages.c.version, project_id, name)


def content(tx: Transaction, project_id: str, name: str) -> str | None:
    return _read(tx, project_pages.c.content, project_id, name)


def put(tx: Transaction, project_id: str, name: str, content: str) -> None:
    tx.db.execute(project_pages.delete().filter_by(project_id=project_id, name=name))
    if content:
        page = {"project_id": project_id, "name": name, "version": page_version(content)}
        tx.db.execute(project_pages.insert(), page | {"content": content})


def _read(tx: Transaction, column: sa.ColumnElement[str], project_id: str, name: str) -> str | None:
    return tx.db.scalar(sa.select(column).filter_by(project_id=project_id, name=name))
