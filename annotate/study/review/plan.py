"""Everything that follows from the answers so far. Status reports it, and review acts on it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from annotate.study.folder.digest import digest
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.replacements import Budget, Replacements, plan_replacements
from annotate.study.hits.rounds import buys_in_rounds, plan_round
from annotate.study.hits.snapshot import Snapshot
from annotate.study.hits.spend import Spend, spend_of
from annotate.study.ledger.records import Assignment, Rulings
from annotate.study.quality.scoring import Scores, score, with_current_gold
from annotate.study.recruiting.panel import link_obstacles
from annotate.study.recruiting.prolific_shifts import ShiftPlan, plan_shifts
from annotate.study.review.decisions import Decisions, decide, read_standing
from annotate.study.review.late_reversals import bonus_offers, too_late
from annotate.study.steps import Step


@dataclass(frozen=True)
class Assessment:
    snapshot: Snapshot
    scores: Scores
    decisions: Decisions
    replacements: Replacements
    blocked: set[str]
    """Those who cannot work once the decisions are carried out. `spend` is as of then too."""
    spend: Spend
    shifts: ShiftPlan
    too_late: list[Assignment]
    """Rejections that should be reversed, and cannot be."""
    warnings: list[str]
    obstacles: list[Step]
    """What keeps items from getting their votes."""

    @property
    def has_work(self) -> bool:
        decided = any(those for name, those in vars(self.decisions).items() if name != "wait")
        return decided or self.replacements.has_work or self.shifts.has_work

    @property
    def subjects(self) -> str:
        """A digest of the work that is paid or rejected, and of the reasons that the user gave."""
        decisions, reasons = self.decisions, self.snapshot.record.rulings.reject
        paid = [*(a.id for a in (*decisions.approve, *decisions.reverse)), *self.shifts.approve]
        return digest(sorted(paid), {a.id: reasons.get(a.id) for a in decisions.reject})


def assess(
    snapshot: Snapshot,
    endpoint: Endpoint,
    rulings: Rulings,
    *,
    closing: bool = False,
    only: Collection[str] | None = None,
) -> Assessment:
    """Work out the verdicts, and all that follows from them and from the new `rulings`."""
    settings = endpoint.settings
    record = with_current_gold(snapshot.record, endpoint.inputs)
    record = replace(record, rulings=record.rulings.overridden_by(rulings))
    snapshot = Snapshot(record, snapshot.hits)
    scores = score(record, settings.quality)
    standing = read_standing(endpoint, record)
    decisions = decide(snapshot, scores, settings, standing, closing=closing, only=only)

    late = too_late(decisions.reverse, snapshot, endpoint.clock())
    decisions = decisions.without({assignment.id for assignment in late})
    barred = {*standing.blocked, *decisions.block} - {*decisions.unblock}
    blocked = barred | standing.blocked_everywhere | standing.unwilling
    after = snapshot.updated(decisions.applied_to(record))
    if closing:
        after = after.marked({hit.token for hit in record.hits}, closed=True)
    spend = spend_of(after, endpoint)
    # The rule rejects only votes that are left out already.
    changes_votes = decisions.reverse or record.rulings.reject
    rescored = score(after.record, settings.quality) if changes_votes else scores
    replacements = plan_orders(after, rescored, endpoint, blocked, spend.left)
    shifts = plan_shifts(after, rescored, settings, replacements, barred, spend, closing=closing)
    untold = [a for a in late if a.id not in record.rulings.final or rulings.pay & {a.id, a.worker}]
    warnings = [*bonus_offers(untold, record, endpoint), *shifts.warnings]
    warnings += [
        f"{endpoint.names.get(worker, worker)} stays blocked from all of your work, by a script or "
        f"an older annotate. The API's DeleteWorkerBlock lifts that, for the WorkerId {worker}."
        for worker in sorted(standing.blocked_everywhere & {*rulings.keep, *decisions.unblock})
    ]
    obstacles = [*_obstacles(replacements, spend), *shifts.obstacles]
    obstacles += link_obstacles(snapshot, replacements, endpoint)
    return Assessment(
        snapshot, scores, decisions, replacements, blocked, spend, shifts, late, warnings, obstacles
    )


def _obstacles(replacements: Replacements, spend: Spend) -> Iterator[Step]:
    if (funds := replacements.funds).unaffordable_places:
        lacking = funds.unaffordable_cost - funds.left
        yield Step("raise_budget", funds.unaffordable_places, cents=lacking)
    if spend.left < 0 and spend.reserved:
        yield Step("over_budget", cents=-spend.left)
    if replacements.workers_needed:
        yield Step("invite", replacements.workers_needed)


def plan_orders(
    snapshot: Snapshot, scores: Scores, endpoint: Endpoint, blocked: Collection[str], funds: int
) -> Replacements:
    """Plan the places or the new pages that items lack, for at most `funds`."""
    planner = plan_round if buys_in_rounds(snapshot, endpoint.settings) else plan_replacements
    return planner(snapshot, scores, endpoint, blocked, Budget(funds))
