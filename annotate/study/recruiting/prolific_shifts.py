"""Works out which Prolific submissions to approve, and how many places to add."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from annotate.messages import counted
from annotate.stats.earnings import median_hourly
from annotate.study.folder.settings import Settings
from annotate.study.hits.replacements import Replacements
from annotate.study.hits.snapshot import Snapshot
from annotate.study.hits.spend import Spend
from annotate.study.ledger.prolific_terms import (
    MINIMUM_HOURLY,
    NO_BLOCKLIST,
    PAID,
    UNDECIDED,
    UNDER_WAY,
    Terms,
    free_places,
    is_due,
    terms_of,
    unpaid_shifts,
)
from annotate.study.ledger.records import Record
from annotate.study.pay.hourly import paid_bonuses, paid_jobs
from annotate.study.quality.coverage import vote_count
from annotate.study.quality.scoring import Scores
from annotate.study.steps import Step
from annotate.units import decimal_text, format_money

_IDLE_SHIFTS_BORNE = 2


@dataclass(frozen=True)
class ShiftPlan:
    """What a review does on Prolific; nothing, for other studies. Cents, fees included."""

    in_use: bool = False
    """The study recruits on Prolific, which pays for its HITs by the shift."""
    approve: tuple[str, ...] = ()
    """Submissions."""
    pay: int = 0
    places: int = 0
    """Added now."""
    cost: int = 0
    """Of those, and of a stopped study's free places, which open again with them."""
    stop: bool = False
    released: int = 0
    """What the free places held, when the study stops."""
    barred: tuple[str, ...] | None = None
    """The submissions whose participants belong on the blocklist. None leaves it as it is."""
    obstacles: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def has_work(self) -> bool:
        return bool(self.approve or self.places or self.stop)

    def applied_to(self, spend: Spend) -> Spend:
        return replace(
            spend,
            approved=spend.approved + self.pay,
            undecided=spend.undecided - self.pay,
            reserved=spend.reserved + self.cost - self.released,
        )


def shifts_needed(open_places: Iterable[int], hits_per_shift: int) -> int:
    """Count the newcomers who fill these HITs, each taking the first open ones, none twice."""
    shifts = 0
    ends: list[int] = []  # For each HIT being worked on, the shift that will fill it.
    for places in filter(None, open_places):
        if len(ends) == hits_per_shift:
            shifts = min(ends)
            ends.remove(shifts)
        ends.append(shifts + places)
    return max(ends, default=0)


def plan_shifts(
    snapshot: Snapshot,
    scores: Scores,
    settings: Settings,
    replacements: Replacements,
    blocked: Collection[str],
    spend: Spend,
    *,
    closing: bool,
) -> ShiftPlan:
    """Plan approvals and new places. Free places count as ordered, so none is ordered twice."""
    record = snapshot.record
    if (terms := terms_of(record)) is None:
        return ShiftPlan()
    done = Counter(assignment.worker for assignment in record.assignments.values())
    shifts, free = record.shifts.values(), free_places(record, terms)
    due = [shift for shift in shifts if is_due(shift)]
    plan = ShiftPlan(
        in_use=True,
        approve=tuple(shift.id for shift in due),
        pay=sum(shift.reward + shift.fees for shift in due),
        warnings=[*_manual_decision_notes(record, done), *_underpaid(record, spend.currency)],
    )
    # A study that was full when it was closed starts again if a submission frees its place.
    if closing or (terms.is_running and all(live.hit.closed for live in snapshot.hits)):
        if active := sum(shift.status in UNDER_WAY for shift in shifts):
            plan.warnings.append(
                f"Prolific has {counted(active, 'submission')} still under way. Keep the site "
                "up, and run `annotate close` again later to approve them."
            )
        if terms.status == "AWAITING REVIEW" and any(
            s.status in UNDECIDED for s in shifts if not is_due(s)
        ):
            plan.warnings.append(
                "If one of the undecided submissions is returned or rejected, Prolific may offer "
                "its place again. Run `annotate close` again after deciding them."
            )
        return plan if terms.stopped else replace(plan, stop=True, released=free * terms.place_cost)

    plan = replace(plan, barred=tuple(s.id for s in shifts if s.worker and s.worker in blocked))
    if plan.barred and terms.group is None:
        plan.warnings.append(NO_BLOCKLIST)
    demand = open_places(snapshot, replacements)
    # The answers of a deleted HIT never arrive, however often we look.
    if not any(demand) or (terms.behind and not any(live.deleted for live in snapshot.hits)):
        return plan
    # Votes that count again, once paid or kept, leave their replacements' places open.
    if not vote_count(settings, snapshot.published_pages(), scores).short:
        return plan
    if obstacle := _obstacle(record, terms, done):
        return replace(plan, obstacles=[obstacle])
    working = [s for s in shifts if s.status in UNDER_WAY and not s.earned]
    size, revived = terms.hits_per_shift, free if terms.stopped else 0
    if terms.stopped:  # Only a new place starts a stopped study again.
        wanted = max(shifts_needed(demand, size) - free, 1)
    elif free or any(shift.status in UNDER_WAY for shift in shifts):
        # Until this round ends, buy only whole shifts: a short one costs just as much.
        coming = sum(size - done[s.worker or ""] for s in working if s.worker not in blocked)
        wanted = max((sum(demand) - coming) // size - free, 0)
    else:
        wanted = shifts_needed(demand, size)
    funds = spend.left - replacements.cost - revived * terms.place_cost
    places = min(wanted, max(funds, 0) // terms.place_cost)
    if places < wanted:
        lacking = wanted * terms.place_cost - funds
        plan.obstacles.append(Step("raise_prolific_budget", wanted - places, cents=lacking))
    cost = (places + revived) * terms.place_cost if places else 0
    return replace(plan, places=places, cost=cost)


def publish_notes(record: Record, new_places: Iterable[int], spend: Spend) -> list[str]:
    """Say what HITs with this many places will cost, where their own rewards do not."""
    if (terms := terms_of(record)) is None:
        return []
    shifts = shifts_needed(new_places, terms.hits_per_shift)
    cost, left = (format_money(c, spend.currency) for c in (shifts * terms.place_cost, spend.left))
    return [
        f"Prolific pays by the shift. These HITs need about {counted(shifts, 'more place')} there, "
        f"for {cost}, and the budget has {left} left. `annotate review` or `watch` orders them."
    ]


def open_places(snapshot: Snapshot, replacements: Replacements | None = None) -> list[int]:
    """Count each page's places that nobody holds once the replacements are ordered."""
    reopened = {live.hit.token for live in replacements.reopen} if replacements else set()
    withdrawn = {live.hit.token for live in replacements.withdraw} if replacements else set()
    places: Counter[int] = Counter()
    for live in snapshot.hits:
        ended = live.expired or live.hit.closed or live.hit.token in withdrawn
        if live.hit.token in reopened or not ended:
            places[live.hit.page] += max(live.unfilled - live.in_progress, 0)
    for order in replacements.orders if replacements else ():
        places[order.page.number] += order.places
    return [places[page] for page in sorted(places)]


def _obstacle(record: Record, terms: Terms, done: Counter[str]) -> Step | None:
    """Say why more places would not help, or would go over a person's head."""
    if terms.status == "UNPUBLISHED":
        return Step("finish_recruiting")
    if terms.status == "PAUSED":
        return Step("resume_on_prolific")
    if not (terms.is_running or terms.stopped) and free_places(record, terms):
        return Step("stopped_on_prolific")
    ended = [shift for shift in record.shifts.values() if shift.status in (*PAID, *UNDECIDED)]
    idle = sum(not done[shift.worker or ""] for shift in ended)
    if idle > max(_IDLE_SHIFTS_BORNE, len(ended) - idle):
        return Step("check_site", idle, len(ended))
    return None


def _manual_decision_notes(record: Record, done: Counter[str]) -> Iterator[str]:
    unpaid = unpaid_shifts(record)
    for shift in record.shifts.values():
        hits = done[shift.worker or ""]
        work = counted(hits, "HIT") if hits else "no work"
        if shift.status in UNDECIDED and not shift.earned:
            yield (
                f"Prolific submission {shift.id} has {work} on our site, and no finished shift. "
                "Decide it on Prolific, which approves it after 21 days."
            )
        elif shift.id in unpaid:
            yield (
                f"Prolific submission {shift.id} is {shift.status.lower()} and unpaid after "
                f"{work}, and its votes are left out while that is so. To pay for it, approve it "
                f"on Prolific, or run `annotate bonus {shift.worker} --amount "
                f"{decimal_text(unpaid[shift.id])} --reason Work`."
            )


def _underpaid(record: Record, currency: str) -> Iterator[str]:
    jobs = [job for job in paid_jobs(record) if job.id in record.shifts]
    rate, minimum = median_hourly(jobs, paid_bonuses(record)), MINIMUM_HOURLY.get(currency, 0)
    if rate is not None and rate < minimum:
        yield (
            f"The median participant earns {format_money(rate, currency)} an hour, and Prolific "
            f"asks for {format_money(minimum, currency)}. `annotate bonus --top-up` makes it up."
        )
