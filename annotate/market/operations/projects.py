"""Projects: the HIT types that share a currency, a consent page and a limit for each worker."""

import sqlalchemy as sa

from annotate.errors import InputError
from annotate.languages.language import Languages
from annotate.market.faults import does_not_exist, invalid_value, request_error
from annotate.market.operations.call import ID, REQUESTER, Call, Json, page, paged, text
from annotate.market.rules import guidelines, project_pages
from annotate.market.rules.accounts import NAME
from annotate.market.schema.base import new_id
from annotate.market.schema.people import consent_texts, consents, projects, workers
from annotate.market.schema.requesters import blocks
from annotate.market.schema.work import hit_types, hits
from annotate.market.store import Row
from annotate.mturk.extension import GUIDELINES, LANGUAGES, consent_version, present

NAMED_PROJECT = sa.and_(projects.c.requester_id == REQUESTER, projects.c.name == ID)
_FIND = sa.select(projects).where(NAMED_PROJECT)
_LONGEST_CONSENT = 50_000
_LONGEST_PAGE = 5_000_000
_HAS_WORK = sa.exists().where(hits.c.type_id == hit_types.c.id, hits.c.free_places < hits.c.places)
_CONSENTS = paged(
    sa.select(consents, NAME)
    .select_from(consents.join(projects).join(workers))
    .where(NAMED_PROJECT),
    consents.c.seq,
)


def require_project(call: Call, name: str) -> Row:
    return call.require("Project", name, _FIND)


def scope(call: Call, request: Json) -> str | None:
    """Return the id of the project to which the request is limited, if it names one."""
    return require_project(call, request["ProjectName"]).id if "ProjectName" in request else None


def put_project(call: Call, request: Json) -> None:
    consent = text(request, "Consent", _LONGEST_CONSENT, required="Consent" in request).strip()
    is_markdown = request.get("ConsentIsMarkdown", False)
    version = consent_version(consent, is_markdown=is_markdown) if consent else None
    settings = {
        "max_hits_per_worker": request.get("MaxHITsPerWorker"),
        "currency": request["Currency"],
        "consent": version,
    }
    earlier = call.run(_FIND, wanted=request["Name"]).first()
    project_id = earlier.id if earlier else new_id()
    if earlier:
        call.db.execute(projects.update().filter_by(id=project_id).values(settings))
    else:
        call.insert(projects, id=project_id, name=request["Name"], **settings)
    wording = {"project_id": project_id, "version": version}
    if consent and not call.db.scalar(sa.select(consent_texts.c.version).filter_by(**wording)):
        written = {"text": consent, "is_markdown": is_markdown}
        call.db.execute(consent_texts.insert(), wording | written)
    # Under format 1 a study could change its id, which left its earlier HITs in another project.
    former = sa.select(hit_types.c.project_id).join(hits).where(hits.c.requester_id == REQUESTER)
    if former_ids := call.run(former.where(hits.c.id.in_(request.get("FormerHITIds", ())))).all():
        renamed = hit_types.c.project_id.in_([row.project_id for row in former_ids])
        call.db.execute(hit_types.update().where(renamed).values(project_id=project_id))
    changing: sa.ColumnElement[bool] = hit_types.c.id.in_(
        _types_to_add(call, request["HITTypeIds"], project_id)
    )
    if earlier and earlier.currency != request["Currency"]:
        changing |= hit_types.c.project_id == project_id
    _keep_currency_of_work(call, changing, request["Currency"])
    terms = {"project_id": project_id, "currency": request["Currency"]}
    call.db.execute(hit_types.update().where(changing).values(terms))


def put_page(call: Call, request: Json) -> None:
    project = require_project(call, request["ProjectName"])
    content = text(request, "Content", _LONGEST_PAGE)
    try:
        if content and request["Name"] == GUIDELINES:
            return guidelines.put(call, project, content)
        if content and request["Name"] == LANGUAGES:
            Languages.loads(content)
    except InputError as error:
        raise invalid_value("Content", "", str(error)) from error
    return project_pages.put(call, project.id, request["Name"], content)


def get_project(call: Call, request: Json) -> Json:
    holding = sa.select(projects).select_from(hits.join(hit_types).join(projects))
    holding = holding.where(hits.c.id == request.get("HITId"), hits.c.requester_id == REQUESTER)
    project = call.run(holding).first() or call.run(_FIND, wanted=request["Name"]).first()
    if project is None:
        return {}
    blocked = sa.select(blocks.c.worker_id).filter_by(requester_id=call.requester_id)
    declined = sa.and_(consents.c.version == project.consent, ~consents.c.agreed)
    unwilling = sa.select(consents.c.worker_id).filter_by(project_id=project.id).distinct()
    unwilling = unwilling.where(declined | consents.c.withdrawn_at.is_not(None))
    worked = sa.select(hit_types.c.id).filter_by(project_id=project.id).where(_HAS_WORK).limit(1)
    described = present(
        Name=project.name,
        Currency=project.currency,
        HasWork=bool(call.db.scalar(worked)),
        MaxHITsPerWorker=project.max_hits_per_worker,
        ConsentVersion=project.consent,
        LanguagesVersion=project_pages.version(call, project.id, LANGUAGES),
        Blocked=call.db.scalars(blocked.filter_by(project_id=project.id)).all(),
        BlockedEverywhere=call.db.scalars(blocked.filter_by(project_id=None)).all(),
        Unwilling=call.db.scalars(unwilling).all(),
    )
    return {"Project": described}


def list_consents(call: Call, request: Json) -> Json:
    def describe(answer: Row) -> Json:
        return present(
            WorkerId=answer.worker_id,
            Name=answer.name,
            Agreed=answer.agreed,
            AnswerTime=answer.answered_at,
            WithdrawalTime=answer.withdrawn_at,
            TextVersion=answer.version,
        )

    return page(call, request, _CONSENTS, "Consents", describe, wanted=request["ProjectName"])


def _types_to_add(call: Call, type_ids: list[str], project_id: str) -> list[str]:
    """Return those of the HIT types that are in no project. One that is stays there for good."""
    own = sa.select(*hit_types.c["id", "project_id"]).filter_by(requester_id=call.requester_id)
    owners: dict[str, str | None] = dict(
        call.db.execute(own.where(hit_types.c.id.in_(type_ids))).all()
    )
    for type_id in type_ids:
        if type_id not in owners:
            raise does_not_exist("HITType", type_id)
        if owners[type_id] not in (None, project_id):
            message = (
                f"HIT type {type_id} belongs to another project. Give CreateHITType a ProjectName "
                "for a type of this project's own, or upgrade annotate-crowd, which does."
            )
            raise request_error("InvalidParameterValue", message)
    return [type_id for type_id, owner in owners.items() if owner is None]


def _keep_currency_of_work(call: Call, changing: sa.ColumnElement[bool], currency: str) -> None:
    differing = sa.select(hit_types.c.currency).where(changing, hit_types.c.currency != currency)
    # On PostgreSQL, this waits for whoever is accepting one of the HITs just now.
    held = sa.select(hits.c.seq).where(
        hits.c.type_id.in_(differing.with_only_columns(hit_types.c.id))
    )
    call.db.execute(held.with_for_update()).close()
    if promised := call.db.scalar(differing.where(_HAS_WORK).limit(1)):
        message = (
            f"Workers have taken this project's HITs for pay in {promised}, so its currency cannot "
            f"change. Set it back to {promised}."
        )
        raise request_error("InvalidParameterValue", message)
