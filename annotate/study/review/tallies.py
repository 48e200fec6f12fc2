"""Counts a review's findings, by worker and by kind of control."""

from collections import Counter
from collections.abc import Mapping

from annotate.study.ledger.records import Record
from annotate.study.quality.scoring import Scores, Verdict, WorkerScore
from annotate.study.recruiting.prolific_shifts import ShiftPlan
from annotate.study.review.decisions import Decisions
from annotate.study.review.summary import KindAccuracy, ShiftReview, WorkerReview


def shift_review(plan: ShiftPlan) -> ShiftReview | None:
    if not plan.in_use:
        return None
    return ShiftReview(len(plan.approve), plan.pay, plan.places, plan.cost, plan.stop)


def worker_reviews(
    record: Record, scores: Scores, decisions: Decisions, names: Mapping[str, str]
) -> list[WorkerReview]:
    """List the workers, lowest accuracy first: those are the rows to read before a yes."""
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
