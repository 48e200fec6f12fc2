"""HIT types: the title, pay, time and requirements that many HITs share."""

import base64
import hashlib
import json

import sqlalchemy as sa

from annotate.market.faults import does_not_exist
from annotate.market.operations.call import DAY, ID, REQUESTER, Call, Json, cents, number, text
from annotate.market.operations.projects import require_project
from annotate.market.operations.requirements import checked_requirements
from annotate.market.schema.base import DEFAULT_CURRENCY, ID_LENGTH
from annotate.market.schema.qualifications import qualification_types
from annotate.market.schema.work import hit_types
from annotate.market.store import Row

_OWN_TYPE = sa.select(*hit_types.c["id", "reward", "currency", "project_id", "requirements"]).where(
    hit_types.c.id == ID, hit_types.c.requester_id == REQUESTER
)
_DELETED_QUALIFICATION = sa.select(qualification_types.c.id).where(
    qualification_types.c.id.in_(sa.bindparam("types", expanding=True)),
    qualification_types.c.deleted,
)


def create_hit_type(call: Call, request: Json) -> Json:
    """Make a HIT type. The same properties and project give the same id, so repeats are safe."""
    properties = {
        "title": text(request, "Title", 128, required=True),
        "description": text(request, "Description", 2000, required=True),
        "keywords": text(request, "Keywords", 1000),
        "reward": cents(request, "Reward"),
        "duration": number(request, "AssignmentDurationInSeconds", 30, 365 * DAY),
        "auto_approval_delay": number(
            request, "AutoApprovalDelayInSeconds", 0, 30 * DAY, default=30 * DAY
        ),
        "requirements": checked_requirements(call, request),
    }
    project = require_project(call, request["ProjectName"]) if "ProjectName" in request else None
    if project:
        properties["project_id"] = project.id
    digest = hashlib.sha256(json.dumps([call.requester_id, properties], sort_keys=True).encode())
    type_id = base64.b32encode(digest.digest()).decode()[:ID_LENGTH]
    if not call.run(_OWN_TYPE, wanted=type_id).first():
        currency = project.currency if project else DEFAULT_CURRENCY
        call.insert(hit_types, id=type_id, currency=currency, **properties)
    return {"HITTypeId": type_id}


def require_hit_type(call: Call, type_id: str) -> Row:
    return call.require("HITType", type_id, _OWN_TYPE)


def usable_hit_type(call: Call, type_id: str) -> Row:
    """Return a type that HITs may be given. As on MTurk, deleting its qualification ends it."""
    hit_type = require_hit_type(call, type_id)
    needed = [requirement["QualificationTypeId"] for requirement in hit_type.requirements]
    if needed and call.run(_DELETED_QUALIFICATION, types=needed).first():
        raise does_not_exist("HITType", type_id)
    return hit_type
