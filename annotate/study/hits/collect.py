"""Brings the study's record up to date with the market."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from annotate.errors import StudyError
from annotate.messages import counted
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.market_state import HitState, MarketState, read_answers, read_state
from annotate.study.hits.outbox import hit_mark, recovered_record
from annotate.study.hits.snapshot import LiveHit, Snapshot
from annotate.study.ledger.records import Assignment, Hit, Record
from annotate.study.ledger.store import Ledger


@dataclass(frozen=True)
class Collected:
    """What `collect` found."""

    assignments: int
    new: int
    warnings: list[str]


@dataclass
class _LastFetch:
    state: MarketState = field(default_factory=MarketState)
    unstored: dict[str, Assignment] = field(default_factory=dict)
    """What a look without the study's lock has learnt, and the ledger lacks."""


def collect(
    ledger: Ledger, endpoint: Endpoint, *, allow_strays: bool = False
) -> tuple[Snapshot, Collected]:
    """Fetch new answers and statuses from the market, and store them in the ledger."""
    before = recovered_record(ledger, endpoint)
    snapshot = fetch(before, endpoint, ledger)
    warnings = snapshot.warnings(endpoint)
    if erased := newly_erased(before, snapshot.record):
        warnings.append(
            f"Workers have withdrawn, so the answers of {counted(erased, 'assignment')} are "
            "erased. Make your exports again, and delete the old ones."
        )
    if not allow_strays:
        snapshot.refuse_strays()
    total = len(snapshot.record.assignments)
    return snapshot, Collected(total, total - len(before.assignments), warnings)


def newly_erased(before: Record, after: Record) -> int:
    """Count the assignments that a withdrawal has erased between two records."""
    earlier = before.assignments.by_worker
    return sum(
        sum(a.erased for a in work) - sum(a.erased for a in earlier.get(worker, ()))
        for worker, work in after.assignments.by_worker.items()
        if work is not earlier.get(worker)
    )


def fetch(record: Record, endpoint: Endpoint, ledger: Ledger | None = None) -> Snapshot:
    """Join the record with the market's and the panels' state, storing what is new if asked."""
    snapshot = fetch_answers(record, endpoint, ledger)
    return replace(snapshot, record=endpoint.sync_panels(snapshot.record, endpoint, ledger))


def fetch_answers(record: Record, endpoint: Endpoint, ledger: Ledger | None = None) -> Snapshot:
    memory, hits = record.memory, record.hits
    last = memory.once("market", (endpoint.endpoint, endpoint.settings.id), _LastFetch)
    hit_ids = memory.once("ids", hits, lambda: frozenset(record.hits_by_id))
    if ledger and last.unstored:
        _store(ledger, last.unstored.values())
        record, last.unstored = ledger.read(), {}
    known = record.with_assignments(last.unstored.values())
    state = read_state(known, endpoint, last.state, hit_ids)
    if hit_ids and hit_ids.isdisjoint(state.hits):
        raise StudyError(
            f'This study\'s {len(hit_ids):,} HITs were published on "{record.origin.endpoint}", '
            f'and "{endpoint.endpoint}" now knows none of them. Check the endpoint and the keys; '
            "for the local market, restore .annotate/market.sqlite. Answers already collected can "
            "still be exported."
        )
    news: list[Assignment] = []
    behind = [hit_id for hit_id in state.behind if hit_id in hit_ids]
    for answers in read_answers(behind, endpoint):
        fresh = list(filter(None, (_changed(a, known.assignments.get(a.id)) for a in answers)))
        news += fresh
        if ledger and fresh:
            _store(ledger, fresh)
    if not ledger:
        last.unstored |= {assignment.id: assignment for assignment in news}
    # A HIT that the ledger has yet to take in must be listed again, for its answers.
    last.state = state if len(behind) == len(state.behind) else replace(state, cursor=None)
    record = ledger.read() if ledger and news else known.with_assignments(news)
    return _snapshot(record, state.hits, hit_ids, hit_mark(endpoint.settings.id))


def _changed(fetched: Assignment, first: Assignment | None) -> Assignment | None:
    """Return the assignment as it should now be kept, if that differs. Its first answer stands."""
    kept = first or fetched
    erased = kept.erased or fetched.erased
    kept = kept._replace(
        status=fetched.status,
        answer="" if erased else kept.answer,
        erased=erased,
        paid_by_panel=fetched.paid_by_panel,
    )
    return None if kept == first else kept


def _store(ledger: Ledger, assignments: Collection[Assignment]) -> None:
    ledger.store_assignments([assignment for assignment in assignments if not assignment.erased])
    if erased := [assignment for assignment in assignments if assignment.erased]:
        ledger.erase(erased)


def _snapshot(
    record: Record, states: Mapping[str, HitState], hit_ids: frozenset[str], mark: str
) -> Snapshot:
    def join(hit: Hit, state: HitState | None, work: tuple[Assignment, ...]) -> LiveHit:
        if state is None:
            is_gone = hit.hit_id is not None
            return LiveHit(hit, work, hit.places, expired=is_gone, deleted=is_gone)
        return LiveHit(hit, work, state.places, state.in_progress, state.expired, state.deleted)

    def join_all() -> list[LiveHit]:
        work = record.per_hit(record.assignments.by_hit, ())
        return record.memory.each("live", (), join, record.hits, record.per_hit(states, None), work)

    hits = record.memory.once("joined", (record.hits, states, record.assignments.by_hit), join_all)
    unsent = {order.token for order in record.unsent}
    strays = {
        state.token: (hit_id, state.places)
        for hit_id in states.keys() - hit_ids
        if (state := states[hit_id]).token and state.token.startswith(mark)
        if state.token not in unsent and not state.deleted
    }
    return Snapshot(record, hits, strays)
