"""What a review shows before it acts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from annotate.study.hits.spend import Spend
from annotate.study.ledger.records import Record
from annotate.study.quality.control_health import ControlReview
from annotate.study.quality.scoring import Scores, Verdict, WorkerScore
from annotate.study.recruiting.prolific_shifts import ShiftPlan
from annotate.study.review.decisions import Decisions


@dataclass(frozen=True)
class WorkerReview:
    worker_id: str
    name: str
    assignments: int
    controls: int
    correct: int
    verdict: Verdict
    slipping: bool
    """Passes overall, but fails on the last 20 controls."""
    actions: dict[str, int]
    """approve, reject, reverse and wait count assignments; block and unblock are 1."""


@dataclass(frozen=True)
class KindAccuracy:
    answers: int
    correct: int
    passing_answers: int
    passing_correct: int


@dataclass(frozen=True)
class ShiftReview:
    """What a review does on Prolific. Money is in cents, fees included."""

    approved: int
    pay: int
    places: int
    """Added now."""
    cost: int
    stop: bool


@dataclass(frozen=True)
class Review:
    """What `review` or `close` is about to do, or has done. Money is in cents."""

    workers: list[WorkerReview]
    kinds: dict[str, KindAccuracy]
    votes: int
    """Votes that count."""
    unproven_votes: int
    """Of those, the ones by workers who have seen too few controls to be judged."""
    pay: int
    """For the work approved now, reversals included."""
    places: int
    """Replacement places ordered now."""
    cost: int
    """Of those places."""
    reopened: int
    ended: int
    spend: Spend
    """The study's money afterwards."""
    obstacles: list[str]
    """What keeps items from getting their votes."""
    warnings: list[str]
    shifts: ShiftReview | None = None
    """None unless the study recruits on Prolific."""
    refused: tuple[str, ...] = ()
    """Requests that the market did not carry out; another review tries them again."""
    applied: bool = False
    flagged: list[ControlReview] = field(default_factory=list)
    """Controls that passing workers mostly miss."""
    retired: int = 0
    """Controls retired now."""

    def total(self, action: str) -> int:
        return sum(worker.actions.get(action, 0) for worker in self.workers)


def shift_review(plan: ShiftPlan) -> ShiftReview | None:
    if not plan.in_use:
        return None
    return ShiftReview(len(plan.approve), plan.pay, plan.places, plan.cost, plan.stop)


def worker_reviews(
    record: Record, scores: Scores, decisions: Decisions, names: Mapping[str, str]
) -> list[WorkerReview]:
    """Lowest accuracy first: those are the rows to read before saying yes."""
    tallies = {
        action: Counter(entry if isinstance(entry, str) else entry.worker for entry in entries)
        for action, entries in vars(decisions).items()
    }
    rows = []
    for worker in {*scores.workers, *decisions.block, *decisions.unblock}:
        score = scores.workers.get(worker)
        ruled: Verdict = "dropped" if worker in record.rulings.drop else "kept"
        rows.append(
            WorkerReview(
                worker_id=worker,
                name=names.get(worker, worker),
                assignments=len(record.assignments.by_worker.get(worker, ())),
                controls=len(score.answers) if score else 0,
                correct=score.correct if score else 0,
                verdict=score.verdict if score else ruled,
                slipping=score.slipping if score else False,
                actions={action: n[worker] for action, n in tallies.items() if worker in n},
            )
        )
    return sorted(rows, key=lambda w: (w.correct / w.controls if w.controls else 1, w.name))


def kind_accuracies(scores: Scores) -> dict[str, KindAccuracy]:
    def count(worker: WorkerScore) -> Counter[tuple[str, bool, bool]]:
        return Counter((a.control.kind, a.right, worker.counts) for a in worker.answers)

    tally = scores.record.memory.total("kinds", (), list(scores.workers.values()), count)
    kinds = {}
    for kind in sorted({kind for kind, _, _ in tally}):
        right, wrong = tally[kind, True, True], tally[kind, False, True]
        others_right, others_wrong = tally[kind, True, False], tally[kind, False, False]
        kinds[kind] = KindAccuracy(
            right + wrong + others_right + others_wrong, right + others_right, right + wrong, right
        )
    return kinds
