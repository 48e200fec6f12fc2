"""What has changed since a cursor, so that a study need not list all its HITs and answers again.

Rows travel as one JSON text, which boto3 passes on fifty times faster than it parses structures.
"""

import json

import sqlalchemy as sa

from annotate.market.operations.call import REQUESTER, Call, Json
from annotate.market.rules.eligibility import REWARDED
from annotate.market.schema.changes import CURSOR
from annotate.market.schema.people import erasures, projects
from annotate.market.schema.questions import answers
from annotate.market.schema.work import (
    APPROVED,
    FILLS_A_PLACE,
    IN_PROGRESS,
    REJECTED,
    assignments,
    hit_types,
    hits,
)

_SINCE = sa.bindparam("since", type_=sa.BigInteger)
_SUBMITTED = assignments.c.submitted_at.is_not(None)
_ERASED = sa.exists().where(erasures.c.assignment_seq == assignments.c.seq)
_OF_THE_HIT = sa.and_(assignments.c.hit_seq == hits.c.seq, FILLS_A_PLACE)
_COUNTED = (
    IN_PROGRESS,
    _SUBMITTED,
    assignments.c.status == APPROVED,
    assignments.c.status == REJECTED,
    _ERASED,
    _SUBMITTED & ~REWARDED,
)
_STATES = (
    sa.select(*hits.c["id", "annotation", "places", "deleted"])
    .add_columns(hits.c.expired | (hits.c.expires_at <= sa.bindparam("now")))
    .add_columns(*(sa.func.count().filter(condition) for condition in _COUNTED))
    .select_from(hits.outerjoin(assignments, _OF_THE_HIT))
    # As an expression, so that the planner starts from what changed and not from all their HITs.
    .where(hits.c.requester_id + "" == REQUESTER)
    .group_by(hits.c.seq)
)
_CHANGED = sa.union(
    sa.select(hits.c.seq).where(hits.c.changed >= _SINCE).correlate(None),
    sa.select(assignments.c.hit_seq).where(assignments.c.changed >= _SINCE).correlate(None),
)
_IN_PROJECT = sa.exists().where(
    hit_types.c.id == hits.c.type_id,
    hit_types.c.project_id == projects.c.id,
    projects.c.name == sa.bindparam("project"),
)
_ANSWERS = (
    sa.select(assignments.c.id, hits.c.id)
    .add_columns(*assignments.c["worker_id", "status", "accepted_at", "submitted_at"])
    .add_columns(answers.c.xml, _ERASED, ~REWARDED)
    .select_from(hits.join(assignments, _OF_THE_HIT).join(answers))
    .where(
        hits.c.id.in_(sa.bindparam("hits", expanding=True)), hits.c.requester_id + "" == REQUESTER
    )
    .order_by(assignments.c.seq)
)


def list_changes(call: Call, request: Json) -> Json:
    """List the HITs that changed since `Cursor`, or all, with counts of their assignments."""
    cursor, since = call.db.scalar(sa.select(CURSOR)), request.get("Cursor")
    # A cursor from the future is from before a backup was restored.
    complete = since is None or since > cursor
    query = _STATES if complete else _STATES.where(hits.c.seq.in_(_CHANGED))
    if "ProjectName" in request:
        query = query.where(_IN_PROJECT)
    rows = call.run(query, since=since, now=call.now, project=request.get("ProjectName")).all()
    states = json.dumps(list(map(tuple, rows)))
    return {"Cursor": cursor, "Complete": complete, "NumResults": len(rows), "Rows": states}


def get_answers(call: Call, request: Json) -> Json:
    """Return the submitted assignments of some HITs, deleted ones too."""
    return {"Rows": json.dumps(list(map(tuple, call.run(_ANSWERS, hits=request["HITIds"]))))}
