"""Fetches the HITs' state and their raw answers."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any

from annotate.errors import StudyError
from annotate.messages import Progress, counted, tracked
from annotate.mturk.client import RefusalError
from annotate.study.folder.pages import Page
from annotate.study.hits.edits import kept_by_hits
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.outbox import hit_mark, recovered_record
from annotate.study.ledger.records import Assignment, Hit, Record
from annotate.study.ledger.store import Ledger

_STORE_EVERY = 500
_STRAY_ADVICE = (
    "the ledger is lost or out of date, or another copy of the folder is in use. Work in that "
    "copy, or restore .annotate/ledger.sqlite. Failing that, `annotate publish` takes such HITs "
    "back, if the items, task, gold and reward are as they were when those were published. "
    "It cannot take back the later rounds of a stopping rule."
)


@dataclass(frozen=True)
class LiveHit:
    """A HIT as the market has it now."""

    hit: Hit
    assignments: tuple[Assignment, ...]
    places: int
    in_progress: int = 0
    expired: bool = False
    deleted: bool = False

    @property
    def unfilled(self) -> int:
        """Places that may yet be submitted, and so may yet cost money."""
        if self.deleted or (self.hit.closed and self.expired):
            return self.in_progress
        return max(self.places - len(self.assignments), 0)


@dataclass(frozen=True)
class Snapshot:
    record: Record
    hits: list[LiveHit]
    strays: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The study's HITs that the ledger lacks: each one's id and places, by its token."""

    def updated(self, record: Record) -> "Snapshot":
        """The same HITs with the assignments, and their statuses, of `record`."""
        by_hit = _by_hit(record)
        hits = [replace(h, assignments=tuple(by_hit[h.hit.hit_id].values())) for h in self.hits]
        return replace(self, record=record, hits=hits)

    def marked(self, tokens: Container[str], *, closed: bool) -> "Snapshot":
        """As if the HITs with these tokens had been closed, and so ended, or reopened."""
        hits = [
            replace(h, hit=replace(h.hit, closed=closed), expired=h.expired or closed)
            if h.hit.token in tokens
            else h
            for h in self.hits
        ]
        return replace(self, hits=hits)

    def published_pages(self) -> list[Page]:
        return self.record.published_pages({live.hit.page for live in self.hits if live.unfilled})

    def warnings(self, endpoint: Endpoint) -> list[str]:
        unfinished = [
            live.hit
            for live in self.hits
            if live.unfilled or any(a.status == "Submitted" for a in live.assignments)
        ]
        found = [*endpoint.notes, *kept_by_hits(endpoint.inputs, self.record, unfinished)]
        if deleted := [str(live.hit.hit_id) for live in self.hits if live.deleted]:
            more = f" and {len(deleted) - 5} more" if deleted[5:] else ""
            named = ", ".join(deleted[:5]) + more
            found.append(
                f"Deleted on the market: HIT {named}. The answers already collected are kept."
            )
        if self.strays:
            found.append(f"{self._stray_news} Unless `publish` is running now, {_STRAY_ADVICE}")
        return found

    def refuse_strays(self) -> None:
        """Whatever is worked out from a part of the study could order or pay a second time."""
        if self.strays:
            raise StudyError(
                f"{self._stray_news} Nothing more was ordered or paid: {_STRAY_ADVICE}"
            )

    @property
    def _stray_news(self) -> str:
        return (
            f"The market has {counted(len(self.strays), 'HIT')} of this study that its ledger "
            "does not know."
        )


@dataclass(frozen=True)
class Collected:
    """What `collect` found."""

    assignments: int
    new: int
    warnings: list[str]


def collect(
    ledger: Ledger, endpoint: Endpoint, progress: Progress | None, *, allow_strays: bool = False
) -> tuple[Snapshot, Collected]:
    before = recovered_record(ledger, endpoint)
    snapshot = fetch(before, endpoint, progress, ledger)
    after = snapshot.record.assignments
    erased = [a for a in after.values() if a.erased and not _was_erased(before, a.id)]
    warnings = snapshot.warnings(endpoint)
    if erased:
        ledger.erase(erased)
        snapshot = snapshot.updated(ledger.read())
        warnings.append(
            f"Workers have withdrawn, so the answers of {counted(len(erased), 'assignment')} are "
            "erased. Make your exports again, and delete the old ones."
        )
    if not allow_strays:
        snapshot.refuse_strays()
    total = len(snapshot.record.assignments)
    return snapshot, Collected(total, total - len(before.assignments), warnings)


def _was_erased(record: Record, assignment_id: str) -> bool:
    return assignment_id in record.assignments and record.assignments[assignment_id].erased


def fetch(
    record: Record, endpoint: Endpoint, progress: Progress | None, ledger: Ledger | None = None
) -> Snapshot:
    """Join the record with the market's and the panels' state, storing what is new if asked."""
    snapshot = fetch_answers(record, endpoint, progress, ledger)
    return replace(snapshot, record=endpoint.sync_panels(snapshot.record, endpoint, ledger))


def fetch_answers(
    record: Record, endpoint: Endpoint, progress: Progress | None, ledger: Ledger | None = None
) -> Snapshot:
    states, strays = _hit_states(record, endpoint)
    by_hit = _by_hit(record)
    now = endpoint.clock()
    hits: list[LiveHit] = []
    unstored: list[Assignment] = []
    for hit in tracked(record.hits, "Collecting", progress):
        if hit.hit_id is None:
            hits.append(LiveHit(hit, (), hit.places))
            continue
        known, state = by_hit[hit.hit_id], states.get(hit.hit_id)
        deleted = state is None or state["HITStatus"] == "Disposed"
        approved = sum(assignment.status == "Approved" for assignment in known.values())
        # Approval is final, so a HIT that is all approved has nothing more to tell.
        if state and approved < state["MaxAssignments"]:
            for fetched in _assignments(endpoint, hit.hit_id, deleted):
                first = known.get(fetched.id)
                if first is None or first.status != fetched.status:
                    known[fetched.id] = replace(first or fetched, status=fetched.status)
                    unstored.append(known[fetched.id])
        hits.append(
            LiveHit(
                hit,
                tuple(known.values()),
                places=state["MaxAssignments"] if state else hit.places,
                in_progress=state.get("NumberOfAssignmentsPending", 0) if state else 0,
                expired=state is None or deleted or state["Expiration"].timestamp() <= now,
                deleted=deleted,
            )
        )
        if ledger and len(unstored) >= _STORE_EVERY:
            ledger.store_assignments(unstored)
            unstored = []
    assignments = {a.id: a for live in hits for a in live.assignments}
    if assignments and endpoint.roster is not None:
        by_panel = {shift.worker_id for shift in endpoint.shifts() if shift.paid_by_panel}
        for a in assignments.values():
            if a.paid_by_panel != (a.worker in by_panel):
                assignments[a.id] = replace(a, paid_by_panel=a.worker in by_panel)
                unstored.append(assignments[a.id])
    if ledger and unstored:
        ledger.store_assignments(unstored)
    # Asked last, so that an answer erased while it was being fetched is not taken for a blank one.
    erased = endpoint.erased_assignments() if record.hits else set()
    for id_ in erased & assignments.keys():
        assignments[id_] = replace(assignments[id_], answer="", erased=True)
    return Snapshot(record, hits, strays).updated(replace(record, assignments=assignments))


def market_details(record: Record, endpoint: Endpoint, progress: Progress | None) -> dict[str, Any]:
    """All that the market says of the study's HITs and assignments, by their ids."""
    details, _ = _hit_states(record, endpoint)
    for hit_id in tracked(list(details), "Reading assignments", progress):
        entries = _listed(endpoint, hit_id, details[hit_id]["HITStatus"] == "Disposed")
        details |= {entry["AssignmentId"]: {**entry, "Answer": None} for entry in entries}
    return details


def _by_hit(record: Record) -> dict[str | None, dict[str, Assignment]]:
    by_hit: dict[str | None, dict[str, Assignment]] = defaultdict(dict)
    for assignment in record.assignments.values():
        by_hit[assignment.hit_id][assignment.id] = assignment
    return by_hit


def _hit_states(
    record: Record, endpoint: Endpoint
) -> tuple[dict[str, dict[str, Any]], dict[str, tuple[str, int]]]:
    """The states of the record's HITs by their ids, and the strays."""
    wanted = {hit.hit_id for hit in record.hits if hit.hit_id}
    mark, ordered = hit_mark(endpoint.settings.id), {hit.token for hit in record.hits}
    states, strays = {}, {}
    for hit in endpoint.listed("ListHITs", "HITs"):
        token = hit.get("RequesterAnnotation", "")
        if hit["HITId"] in wanted:
            states[hit["HITId"]] = {**hit, "Question": None}
        elif token.startswith(mark) and token not in ordered:
            strays[token] = hit["HITId"], hit["MaxAssignments"]
    # The list lacks deleted HITs, and on Amazon also those made in the last seconds.
    for hit_id in sorted(wanted - states.keys()):
        try:
            states[hit_id] = endpoint.call("GetHIT", HITId=hit_id)["HIT"]
        except RefusalError as refusal:
            if not refusal.mentions("does not exist", "DoesNotExist"):
                raise
    if wanted and not states:
        raise StudyError(
            f'This study\'s {len(wanted):,} HITs were published on "{record.origin.endpoint}", and '
            f'"{endpoint.endpoint}" now knows none of them. Check the endpoint and the keys; for '
            "the local market, restore .annotate/market.sqlite. Answers already collected can "
            "still be exported."
        )
    return states, strays


def _listed(endpoint: Endpoint, hit_id: str, deleted: bool) -> list[dict[str, Any]]:
    try:
        return list(endpoint.listed("ListAssignmentsForHIT", "Assignments", HITId=hit_id))
    except RefusalError as refusal:
        if deleted or refusal.mentions("does not exist", "DoesNotExist", "Disposed"):
            return []
        raise


def _assignments(endpoint: Endpoint, hit_id: str, deleted: bool) -> list[Assignment]:
    return [
        Assignment(
            id=entry["AssignmentId"],
            hit_id=hit_id,
            worker=entry["WorkerId"],
            status=entry["AssignmentStatus"],
            accepted_at=entry["AcceptTime"].timestamp(),
            submitted_at=entry["SubmitTime"].timestamp(),
            answer=entry.get("Answer", ""),
        )
        for entry in _listed(endpoint, hit_id, deleted)
    ]
