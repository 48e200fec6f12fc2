"""From verdicts to approvals, rejections, reversals and blocks."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from annotate.messages import percent_down, phrase
from annotate.stats.sequential import FAILS_AT
from annotate.study.folder.settings import Settings
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.outbox import intention
from annotate.study.hits.snapshot import Snapshot
from annotate.study.ledger.records import Assignment, Intention, Record, Rulings
from annotate.study.quality.scoring import Scores, WorkerScore


@dataclass(frozen=True)
class Decisions:
    approve: list[Assignment] = field(default_factory=list)
    reject: list[Assignment] = field(default_factory=list)
    reverse: list[Assignment] = field(default_factory=list)
    wait: list[Assignment] = field(default_factory=list)
    block: list[str] = field(default_factory=list)
    unblock: list[str] = field(default_factory=list)

    def without(self, assignment_ids: Collection[str]) -> "Decisions":
        approve, reject, reverse = (
            [a for a in work if a.id not in assignment_ids]
            for work in (self.approve, self.reject, self.reverse)
        )
        return replace(self, approve=approve, reject=reject, reverse=reverse)

    def applied_to(self, record: Record) -> Record:
        """Return the record as it will be if the market carries them all out."""
        approved = [a._replace(status="Approved") for a in (*self.approve, *self.reverse)]
        rejected = [a._replace(status="Rejected") for a in self.reject]
        return record.with_assignments([*approved, *rejected])


@dataclass(frozen=True)
class Standing:
    """Who is barred from the study's HITs, and which blocks are its own to lift."""

    blocked: frozenset[str]
    """Need no block from this study."""
    liftable: frozenset[str]
    """Blocked by this study."""
    blocked_everywhere: frozenset[str] = frozenset()
    """From all of the requester's work, by a script or by an older annotate."""
    unwilling: frozenset[str] = frozenset()
    """Withdrawn, or declining the consent text."""


def read_standing(endpoint: Endpoint, record: Record) -> Standing:
    if project := endpoint.project():
        # A block that is not on record may be a lost ledger's --drop, so only --keep lifts it.
        liftable = project.blocked & (record.blocked | record.rulings.keep)
        return Standing(project.blocked, liftable, project.blocked_everywhere, project.unwilling)
    # MTurk's blocks are the requester's, so only the ledger knows which are this study's.
    blocked = frozenset(b["WorkerId"] for b in endpoint.listed("ListWorkerBlocks", "WorkerBlocks"))
    return Standing(blocked, blocked & record.blocked)


def decide(
    snapshot: Snapshot,
    scores: Scores,
    settings: Settings,
    standing: Standing,
    *,
    closing: bool,
    only: Collection[str] | None = None,
) -> Decisions:
    """Decide which work is approved, rejected or reversed, and who is blocked.

    It lists only what differs from the market, so a second review finds nothing.
    With `only`, other submitted assignments are left undecided.
    """
    record, rulings = snapshot.record, snapshot.record.rulings
    decisions = Decisions()
    for live in snapshot.unsettled:
        for assignment in live.assignments:
            if live.deleted and assignment.status != "Rejected":
                continue
            worker = scores.workers[assignment.worker]
            forgiven = worker.verdict == "kept" or not rulings.pay.isdisjoint(
                (assignment.worker, assignment.id)
            )
            # Prolific's policy bars rejection on gold accuracy.
            withholdable = live.hit.reward > 0 and assignment.worker not in record.shift_workers
            at_stake = settings.quality.on_fail == "reject" and withholdable and not forgiven
            if assignment.id in rulings.reject:
                if assignment.status == "Submitted":
                    decisions.reject.append(assignment)
            elif assignment.status == "Rejected":
                if forgiven or (
                    assignment.id in record.rejected
                    and not (assignment.erased or (at_stake and worker.fails))
                ):
                    decisions.reverse.append(assignment)
            elif assignment.status == "Submitted":
                if only is not None and assignment.id not in only:
                    decisions.wait.append(assignment)
                elif at_stake and worker.fails:
                    decisions.reject.append(assignment)
                elif at_stake and worker.verdict == "wait" and not (closing or live.hit.closed):
                    decisions.wait.append(assignment)
                else:
                    decisions.approve.append(assignment)
    # Withdrawing erases the evidence, which must not lift what was decided on it.
    work = record.assignments.by_worker
    withdrawn = {
        w for w in standing.liftable - rulings.keep if any(a.erased for a in work.get(w, ()))
    }
    for worker_id in sorted({*scores.workers, *rulings.drop, *rulings.keep}):
        judged = scores.workers.get(worker_id)
        barred = worker_id in rulings.drop or (judged is not None and judged.verdict == "fail")
        if barred and worker_id not in standing.blocked:
            decisions.block.append(worker_id)
        elif not barred and worker_id in standing.liftable and worker_id not in withdrawn:
            decisions.unblock.append(worker_id)
    return decisions


def requests(
    decisions: Decisions, scores: Scores, rulings: Rulings, endpoint: Endpoint
) -> list[Intention]:
    """Turn decisions into requests. Blocks go first, so that nobody does more unpaid work."""
    settings = endpoint.settings

    def block(operation: str, worker: str, **more: object) -> Intention:
        return intention(settings.id, operation, worker, WorkerId=worker, **endpoint.scope, **more)

    def reason(worker: str) -> str:
        return _reason(scores.workers.get(worker), settings)

    def feedback(work: Assignment) -> str:
        return rulings.reject.get(work.id) or reason(work.worker)

    def about(operation: str, assignment: Assignment, **more: object) -> Intention:
        return intention(settings.id, operation, assignment.id, AssignmentId=assignment.id, **more)

    return [
        *(block("CreateWorkerBlock", w, Reason=reason(w)) for w in decisions.block),
        *(about("ApproveAssignment", a) for a in decisions.approve),
        *(about("ApproveAssignment", a, OverrideRejection=True) for a in decisions.reverse),
        *(about("RejectAssignment", a, RequesterFeedback=feedback(a)) for a in decisions.reject),
        *(block("DeleteWorkerBlock", w) for w in decisions.unblock),
    ]


def _reason(worker: WorkerScore | None, settings: Settings) -> str:
    if worker is None or not worker.fails:
        return phrase("The requester has ended your part in this study.")
    seen = len(worker.answers)
    score = {"right": worker.correct, "seen": seen, "share": percent_down(worker.correct, seen)}
    if settings.quality.rule == "sequential":
        return phrase(
            "These tasks include check questions with known answers. You answered {right} of "
            "{seen} correctly ({share}). Given which ones you missed, that record is at least "
            "{odds} times likelier from guessing or repeating one answer than from work of the "
            "accuracy that this study expects.",
            **score,
            odds=FAILS_AT,
        )
    mark = f"{settings.quality.min_accuracy * 100:g}%"
    return phrase(
        "These tasks include check questions with known answers. You answered {right} of {seen} "
        "correctly ({share}), and this study needs at least {needed}.",
        **score,
        needed=mark,
    )
