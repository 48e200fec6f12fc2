"""Asks the market how the study's HITs stand, and for the answers that the study lacks.

Our market lists only what changed since the last look. Any other is listed whole each time.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotate.messages import tracked
from annotate.mturk.client import RefusalError
from annotate.mturk.extension import present
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.records import Assignment, Assignments, Record

_HITS_AT_ONCE = 100
# A whole listing now and then mends what a cursor cannot see, such as a restored backup.
_CURSOR_SECONDS = 600


class HitState(NamedTuple):
    token: str | None
    places: int
    deleted: bool
    expired: bool
    in_progress: int


@dataclass(frozen=True)
class MarketState:
    hits: dict[str, HitState] = field(default_factory=dict)
    behind: Sequence[str] = ()
    """The HITs whose assignments may differ from those that the study knows."""
    cursor: int | None = None
    listed_at: float = 0
    project: str | None = None


def read_state(
    record: Record, endpoint: Endpoint, last: MarketState, hit_ids: frozenset[str]
) -> MarketState:
    """Return the state of the study's HITs, `hit_ids`, and perhaps of others."""
    if endpoint.roster is None:
        return _list_whole(record, endpoint, hit_ids)
    if last.cursor is not None and endpoint.clock() < last.listed_at + _CURSOR_SECONDS:
        return _list_changes(record.assignments, endpoint, last)
    state = _list_changes(record.assignments, endpoint, MarketState(project=endpoint.settings.id))
    if not hit_ids <= state.hits.keys():
        # Under format 1, a study could change its id, and so have HITs in two projects.
        state = _list_changes(record.assignments, endpoint, MarketState())
    return state


def read_answers(hit_ids: Sequence[str], endpoint: Endpoint) -> Iterator[list[Assignment]]:
    """Yield the submitted assignments of these HITs, some HITs at a time."""
    for start in tracked(range(0, len(hit_ids), _HITS_AT_ONCE), "Collecting", endpoint.progress):
        some = hit_ids[start : start + _HITS_AT_ONCE]
        if endpoint.roster is None:
            yield [_assignment(entry) for id_ in some for entry in _entries(endpoint, id_)]
        else:
            rows = json.loads(endpoint.call("GetAnswers", HITIds=some)["Rows"])
            yield [Assignment(*row) for row in rows]


def market_details(record: Record, endpoint: Endpoint) -> dict[str, Any]:
    """Return all that the market says of the study's HITs and assignments, by their ids."""
    wanted = frozenset(hit.hit_id for hit in record.hits if hit.hit_id)
    details = {id_: hit for id_, hit in _fetch_hits(endpoint, wanted).items() if id_ in wanted}
    for hit_id in tracked(list(details), "Reading assignments", endpoint.progress):
        entries = _entries(endpoint, hit_id)
        details |= {entry["AssignmentId"]: {**entry, "Answer": None} for entry in entries}
    return details


def _list_changes(known: Assignments, endpoint: Endpoint, last: MarketState) -> MarketState:
    reply = endpoint.call("ListChanges", **present(ProjectName=last.project, Cursor=last.cursor))
    rows = json.loads(reply["Rows"])
    hits = {row[0]: HitState(*row[1:6]) for row in rows}
    if not reply["Complete"]:
        hits = last.hits | hits if hits else last.hits
    behind = [row[0] for row in rows if _may_differ(known.by_hit.get(row[0], ()), row[6:])]
    listed_at = endpoint.clock() if reply["Complete"] else last.listed_at
    return MarketState(hits, behind, reply["Cursor"], listed_at, last.project)


def _may_differ(known: Sequence[Assignment], counts: list[int]) -> bool:
    """Say whether the market, which has these counts for a HIT, may have other work on it."""
    statuses = [assignment.status for assignment in known]
    # A market that was restored from a backup can have as much undecided work, but not the same.
    return "Submitted" in statuses or counts != [
        len(known),
        statuses.count("Approved"),
        statuses.count("Rejected"),
        sum([assignment.erased for assignment in known]),
        sum([assignment.paid_by_panel for assignment in known]),
    ]


def _list_whole(record: Record, endpoint: Endpoint, hit_ids: frozenset[str]) -> MarketState:
    now = endpoint.clock()
    hits = {
        id_: HitState(
            hit.get("RequesterAnnotation"),
            hit["MaxAssignments"],
            deleted=hit["HITStatus"] == "Disposed",
            expired=hit["HITStatus"] == "Disposed" or hit["Expiration"].timestamp() <= now,
            in_progress=hit.get("NumberOfAssignmentsPending", 0),
        )
        for id_, hit in _fetch_hits(endpoint, hit_ids).items()
    }
    # Approval is final, so a HIT that is all approved has nothing more to tell.
    approved = Counter(a.hit_id for a in record.assignments.values() if a.status == "Approved")
    behind = [id_ for id_, hit in hits.items() if approved[id_] < hit.places]
    return MarketState(hits, behind)


def _fetch_hits(endpoint: Endpoint, wanted: frozenset[str]) -> dict[str, Mapping[str, Any]]:
    listed = endpoint.listed("ListHITs", "HITs")
    hits: dict[str, Mapping[str, Any]] = {hit["HITId"]: hit | {"Question": None} for hit in listed}
    # The list lacks deleted HITs, and on Amazon also those made in the last seconds.
    for hit_id in sorted(wanted - hits.keys()):
        try:
            hits[hit_id] = endpoint.call("GetHIT", HITId=hit_id)["HIT"]
        except RefusalError as refusal:
            if not refusal.mentions("does not exist", "DoesNotExist"):
                raise
    return hits


def _entries(endpoint: Endpoint, hit_id: str) -> list[dict[str, Any]]:
    try:
        return list(endpoint.listed("ListAssignmentsForHIT", "Assignments", HITId=hit_id))
    except RefusalError as refusal:
        if refusal.mentions("does not exist", "DoesNotExist", "Disposed", "InvalidHITState"):
            return []
        raise


def _assignment(entry: Mapping[str, Any]) -> Assignment:
    return Assignment(
        id=entry["AssignmentId"],
        hit_id=entry["HITId"],
        worker=entry["WorkerId"],
        status=entry["AssignmentStatus"],
        accepted_at=entry["AcceptTime"].timestamp(),
        submitted_at=entry["SubmitTime"].timestamp(),
        answer=entry.get("Answer", ""),
    )
