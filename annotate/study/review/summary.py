"""What a review shows before it acts: its findings by worker and kind, as data and as text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import astuple, dataclass, field

from annotate.messages import Printable, counted, percent_down
from annotate.study.hits.spend import Spend
from annotate.study.ledger.records import Record
from annotate.study.quality.control_health import ControlReview, controls_table
from annotate.study.quality.scoring import Scores, Verdict, WorkerScore
from annotate.study.recruiting.prolific_shifts import ShiftPlan
from annotate.study.review.decisions import Decisions
from annotate.tables.tabular import Tabular, text_table
from annotate.units import format_money

_FLAGGED_SHOWN = 10
VERDICTS = {
    "pass": "passes",
    "wait": "too few controls",
    "fail": "fails",
    "kept": "kept by name",
    "dropped": "dropped by name",
}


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
class Review(Printable):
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
    _subjects: str = field(default="", repr=False, compare=False)
    """A digest of which work is decided how, so that a plan holds to more than the counts."""

    def total(self, action: str) -> int:
        """Count an action, such as "approve" or "reject", over all workers.

        >>> study.review().total("reject")
        0
        """
        return sum(worker.actions.get(action, 0) for worker in self.workers)

    def _lines(self) -> Iterator[str]:
        if self.workers:
            yield workers_table(self.workers)
            yield ""
        if self.kinds:
            yield kinds_table(self.kinds)
            yield ""
        if self.flagged:
            yield (
                "Good workers mostly miss these controls; `annotate gold retire` stops counting "
                "them."
            )
            yield controls_table(self.flagged[:_FLAGGED_SHOWN])
            if more := len(self.flagged[_FLAGGED_SHOWN:]):
                yield f"... and {more:,} more in `annotate gold list`"
            yield ""
        if any(worker.verdict == "wait" for worker in self.workers):
            yield (
                "Too few controls: doing badly, but not yet judged. Their votes are left out for "
                "now, and their work is paid unless they go on to fail."
            )
        unproven = f", {self.unproven_votes:,} of them by workers with too few controls to judge"
        yield f"Good votes: {self.votes:,}{unproven if self.unproven_votes else ''}."
        yield from action_lines(self)
        yield f"Spend afterwards: {self.spend}."
        if self.spend.left < 0:
            yield f"That is {format_money(-self.spend.left, self.spend.currency)} over the budget."
        yield from self.obstacles


def workers_table(rows: Sequence[WorkerReview]) -> str:
    return workers_tabular(rows).render("text")


def workers_tabular(rows: Sequence[WorkerReview]) -> Tabular:
    header = ["Worker", "HITs", "Controls", "Accuracy", "Verdict", "Action"]
    cells = [
        [
            worker.name,
            f"{worker.assignments:,}",
            f"{worker.correct}/{worker.controls}",
            percent_down(worker.correct, worker.controls),
            VERDICTS[worker.verdict] + (", but fails the last 20" if worker.slipping else ""),
            ", ".join(a if a.endswith("block") else f"{a} {n}" for a, n in worker.actions.items()),
        ]
        for worker in rows
    ]
    shown = len(header) if any(worker.actions for worker in rows) else -1
    return Tabular(header[:shown], [row[:shown] for row in cells], "lrrrll"[:shown])


def kinds_table(kinds: Mapping[str, KindAccuracy]) -> str:
    counts = {kind: astuple(accuracy) for kind, accuracy in kinds.items()}
    overall = tuple(map(sum, zip(*counts.values(), strict=True)))
    named = [] if list(counts) == [""] else list(counts.items())
    rows = [
        [
            kind or "other",
            f"{answers:,}",
            percent_down(right, answers),
            percent_down(passing_right, passing),
        ]
        for kind, (answers, right, passing, passing_right) in [*named, ("all", overall)]
    ]
    return text_table(["Control", "Answers", "Accuracy", "Of passing workers"], rows, "lrrr")


def action_lines(review: Review) -> Iterator[str]:
    currency, shifts, reversed_ = review.spend.currency, review.shifts, review.total("reverse")
    if paid := review.total("approve") + reversed_:
        reversals = f", reversing {counted(reversed_, 'rejection')}" if reversed_ else ""
        by_shift = shifts and not review.pay
        pay = "paid by the shift" if by_shift else format_money(review.pay, currency)
        yield f"Approve {counted(paid, 'assignment')}{reversals}: {pay}."
    for verb, number, noun in (
        ("Retire", review.retired, "control"),
        ("Reject", review.total("reject"), "assignment"),
        ("Block", review.total("block"), "worker"),
        ("Unblock", review.total("unblock"), "worker"),
        ("Reopen", review.reopened, "expired HIT"),
        ("End", review.ended, "HIT"),
    ):
        if number:
            yield f"{verb} {counted(number, noun)}."
    if review.places and shifts and not review.cost:
        yield f"Offer {counted(review.places, 'more assignment')} on the site."
    elif review.places:
        cost = format_money(review.cost, currency)
        yield f"Order {counted(review.places, 'more place')}: {cost}."
    if not shifts:
        return
    if shifts.approved:
        pay = format_money(shifts.pay, currency)
        yield f"Approve {counted(shifts.approved, 'Prolific submission')}: {pay} with fees."
    if shifts.places:
        cost = format_money(shifts.cost, currency)
        yield f"Add {counted(shifts.places, 'place')} on Prolific: {cost} with fees."
    if shifts.stop:
        yield "Stop the study on Prolific."


def shift_review(plan: ShiftPlan) -> ShiftReview | None:
    review = ShiftReview(len(plan.approve), plan.pay, plan.places, plan.cost, plan.stop)
    return review if plan.in_use else None


def worker_reviews(
    record: Record, scores: Scores, decisions: Decisions, names: Mapping[str, str]
) -> list[WorkerReview]:
    """List the workers, lowest accuracy first: those are the rows to read before a yes."""
    actions: dict[str, Counter[str]] = defaultdict(Counter)
    for action, entries in vars(decisions).items():
        for entry in entries:
            actions[entry if isinstance(entry, str) else entry.worker][action] += 1

    def row(
        worker: str,
        name: str | None,
        work: Sized | None,
        score: WorkerScore | None,
        done: Counter[str] | None,
    ) -> WorkerReview:
        ruled: Verdict = "dropped" if worker in record.rulings.drop else "kept"
        return WorkerReview(
            worker_id=worker,
            name=name or worker,
            assignments=len(work or ()),
            controls=len(score.answers) if score else 0,
            correct=score.correct if score else 0,
            verdict=score.verdict if score else ruled,
            slipping=score.slipping if score else False,
            actions=dict(done or {}),
        )

    ids = list(dict.fromkeys([*scores.workers, *decisions.block, *decisions.unblock]))
    known: list[Mapping[str, object]] = [
        names,
        record.assignments.by_worker,
        scores.workers,
        actions,
    ]
    columns = (list(map(by_id.get, ids)) for by_id in known)
    rows = record.memory.each("worker rows", record.rulings.drop, row, ids, *columns)
    return sorted(rows, key=lambda w: (w.correct / w.controls if w.controls else 1, w.name))


def kind_accuracies(scores: Scores) -> dict[str, KindAccuracy]:
    def count(worker: WorkerScore) -> Counter[tuple[str, bool, bool]]:
        return Counter((a.control.kind, a.right, worker.counts) for a in worker.answers)

    tally = scores.record.memory.total("kinds", (), list(scores.workers.values()), count)
    kinds = {}
    for kind in sorted({kind for kind, _, _ in tally}):
        right, wrong = tally[kind, True, True], tally[kind, False, True]
        others_right, others_wrong = tally[kind, True, False], tally[kind, False, False]
        answers = right + wrong + others_right + others_wrong
        kinds[kind] = KindAccuracy(answers, right + others_right, right + wrong, right)
    return kinds
