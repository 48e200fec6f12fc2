"""Hosted media, and the list of erased answers."""

import hashlib

import sqlalchemy as sa

from annotate.market.operations.call import REQUESTER, Call, Json, page, paged
from annotate.market.schema.people import erasures
from annotate.market.schema.questions import media
from annotate.market.schema.work import assignments, hits

_ERASED = paged(
    sa.select(assignments.c.seq, assignments.c.id)
    .select_from(erasures.join(assignments).join(hits))
    .where(hits.c.requester_id == REQUESTER),
    assignments.c.seq,
)


def put_media(call: Call, request: Json) -> None:
    digest = hashlib.sha256(request["Content"]).hexdigest()
    stored = sa.and_(media.c.digest == digest, media.c.requester_id == REQUESTER)
    if not call.run(sa.select(media.c.digest).where(stored)).first():
        call.insert(
            media, digest=digest, content_type=request["ContentType"], content=request["Content"]
        )


def list_erased_assignments(call: Call, request: Json) -> Json:
    return page(call, request, _ERASED, "ErasedAssignments", lambda row: {"AssignmentId": row.id})
