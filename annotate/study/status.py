"""Progress, spend and the next step. Looks at the market and changes nothing."""

from collections import Counter
from dataclasses import dataclass

from annotate.messages import Progress, counted
from annotate.mturk.extension import Complaint, Consent
from annotate.study.folder.both_orders import row_ids
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.pages import lots
from annotate.study.hits.collect import fetch, newly_erased
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.spend import Spend, spend_of
from annotate.study.ledger.prolific_terms import ShiftCounts, shift_counts
from annotate.study.ledger.records import Record, Rulings
from annotate.study.pay.hourly import HourlyPay, bonus_steps, hourly_pay
from annotate.study.publish import unpublished_items
from annotate.study.quality.coverage import coverage, short_rows
from annotate.study.recruiting.panel import link_obstacles
from annotate.study.review.plan import Assessment, assess


@dataclass(frozen=True)
class Status:
    endpoint: str
    items: int
    published_items: int
    complete_items: int
    """Items with all the good votes that they need."""
    hits: int
    planned_hits: int
    """Those published, and those that the other items will fill."""
    votes: int
    """Good votes, not counting any surplus."""
    votes_wanted: int
    """For the published items. Under a stopping rule it grows as items turn out to be in doubt."""
    workers: int
    approved: int
    rejected: int
    undecided: int
    uncollected: int
    in_progress: int
    open_places: int
    spend: Spend
    hourly_pay: HourlyPay | None
    """None before any timed work, and for volunteers."""
    shifts: ShiftCounts | None
    """None unless the study recruits on Prolific."""
    complaints: list[Complaint]
    """Appeals and reports of broken HITs that have no answer yet."""
    consent: dict[str, int]
    """How many agreed, declined and withdrew; empty if nobody was asked."""
    warnings: list[str]
    next_steps: list[str]


def status(inputs: Inputs, record: Record, endpoint: Endpoint, progress: Progress | None) -> Status:
    snapshot = fetch(record, endpoint, progress)
    found = assess(snapshot, inputs, endpoint, Rulings())
    pages = snapshot.published_pages()
    unpublished = unpublished_items(inputs, pages)
    covered = coverage(inputs.settings, pages, found.scores.counted())
    # A pair can be both published and waiting, in its two orders.
    waiting = row_ids(inputs.task, unpublished)
    published = {row for page in pages for row in row_ids(page.task, page.items)}
    statuses = Counter(a.status for a in snapshot.record.assignments.values())
    hits = sum(hit.hit_id is not None for hit in record.hits)
    uncollected = len(snapshot.record.assignments) - len(record.assignments)
    open_places = sum(max(h.unfilled - h.in_progress, 0) for h in snapshot.hits if not h.expired)
    in_progress = sum(live.in_progress for live in snapshot.hits)
    short = short_rows(pages, covered)
    complaints = endpoint.complaints() if record.hits else []
    obstacles = [*found.obstacles, *link_obstacles(found.snapshot, found.replacements, endpoint)]
    unfilled = open_places + in_progress
    steps = _next_steps(found, obstacles, len(waiting), uncollected, unfilled, len(short))
    if complaints:
        steps.insert(0, "Workers are waiting for an answer: see `annotate complaints`.")
    if newly_erased(record, snapshot.record):
        steps.insert(0, "A worker has withdrawn: run `annotate collect` to erase your copy too.")
    latest_consents = {c.worker_id: c for c in endpoint.consents()} if record.hits else {}
    return Status(
        endpoint=endpoint.endpoint,
        items=len(published | waiting),
        published_items=len(published),
        complete_items=len(published - short - waiting),
        hits=hits,
        planned_hits=len(record.hits) + len(list(lots(unpublished, inputs.task, inputs.settings))),
        votes=sum(item.votes for item in covered.values()),
        votes_wanted=sum(item.votes + item.needed for item in covered.values()),
        workers=len(found.scores.workers),
        approved=statuses["Approved"],
        rejected=statuses["Rejected"],
        undecided=statuses["Submitted"],
        uncollected=uncollected,
        in_progress=in_progress,
        open_places=open_places,
        spend=spend_of(snapshot, endpoint),
        hourly_pay=hourly_pay(inputs.settings, snapshot.record),
        shifts=shift_counts(snapshot.record),
        warnings=[*snapshot.warnings(endpoint), *found.warnings],
        complaints=complaints,
        consent=dict(Counter(map(consent_state, latest_consents.values()))),
        next_steps=[*bonus_steps(record), *steps],
    )


def consent_state(consent: Consent) -> str:
    return "withdrew" if consent.withdrawn_at else "agreed" if consent.agreed else "declined"


def _next_steps(
    found: Assessment,
    obstacles: list[str],
    unpublished: int,
    uncollected: int,
    unfilled: int,
    short: int,
) -> list[str]:
    record = found.snapshot.record
    if not record.hits:
        return ["Look at a HIT with `annotate preview`, then `annotate publish --limit 5`."]
    steps = []
    if record.unsent:
        steps.append("An order was interrupted. Run `annotate publish` again to finish it.")
    if found.has_work:
        steps.append("There is work to decide or replace: run `annotate review`.")
    elif uncollected:
        steps.append("New answers are in: run `annotate collect`.")
    steps += obstacles
    if shifts := shift_counts(record):  # Only Prolific's places say whether more can come.
        unfilled = shifts.open + shifts.active
    if unfilled and short:
        site = " Keep `annotate serve` running." if record.origin.endpoint == "local" else ""
        places = counted(unfilled, "place") + (" on Prolific" if shifts else "")
        steps.append(f"Waiting for workers to fill {places}.{site}")
    if unpublished:
        steps.append(f"{counted(unpublished, 'item')} to go: run `annotate publish` when ready.")
    if not steps:
        state = f"Finished, with {counted(short, 'item')} short" if short else "Every item is done"
        ending = ", and `annotate close`" if not all(hit.closed for hit in record.hits) else ""
        steps.append(f"{state}. Run `annotate export` and `annotate agreement`{ending}.")
    return steps
