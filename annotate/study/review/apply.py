"""Review and close: collect, judge, show, and only then act."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from annotate.errors import StudyError
from annotate.messages import counted
from annotate.mturk.client import RefusalError
from annotate.study.hits.collect import collect
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.outbox import expiries, send
from annotate.study.hits.replacements import order_replacements
from annotate.study.hits.snapshot import Snapshot
from annotate.study.hits.spend import assignment_cost, spend_of
from annotate.study.hits.worker_names import worker_ids
from annotate.study.ledger.records import Assignment, Intention, Record, Rulings
from annotate.study.ledger.store import Ledger
from annotate.study.quality.control_health import flagged_controls, named_controls
from annotate.study.quality.coverage import short_notes
from annotate.study.quality.scoring import WorkerScore, score
from annotate.study.quality.wrong_key import wrong_key
from annotate.study.recruiting.panel import close_link
from annotate.study.recruiting.prolific_sync import apply_shifts
from annotate.study.review.decisions import Decisions, requests
from annotate.study.review.late_reversals import bonus_offers
from annotate.study.review.plan import Assessment, assess, plan_orders
from annotate.study.review.summary import Review, kind_accuracies, shift_review, worker_reviews
from annotate.study.steps import Step, in_words

Names = Collection[str]
Refusals = list[tuple[Intention, RefusalError]]


@dataclass(frozen=True)
class Reviewer:
    """Runs `review` or `close` on a locked study."""

    ledger: Ledger
    endpoint: Endpoint
    trust_gold: bool
    confirm: Callable[[Review], bool] | None
    only: frozenset[str] | None = None
    """If given, other submitted work is left undecided."""

    def review(
        self,
        keep: Names = (),
        drop: Names = (),
        reverse: Names = (),
        decisions: Path | None = None,
        reopen: bool = False,
        retire: Names = (),
    ) -> Review:
        snapshot, collected = collect(self.ledger, self.endpoint)
        if not snapshot.hits:
            raise StudyError("Nothing is published yet. Start with `annotate publish --limit 5`.")
        rulings = self._rulings(snapshot.record, keep, drop, reverse)
        appealed = rulings.pay
        named = named_controls(retire, self.endpoint.inputs, snapshot.record)
        rulings = replace(rulings, retire=named - snapshot.record.rulings.retire)
        only = self.only
        if decisions:
            from annotate.study.review.marked_sheet import read_decisions

            marked = read_decisions(decisions, snapshot.record)
            rulings, only = rulings.overridden_by(marked), marked.pay
        resumed = _closed_short(snapshot) if reopen else []
        snapshot = snapshot.marked(set(resumed), closed=False)
        plan = assess(snapshot, self.endpoint, rulings, only=only)
        self._refuse_if_too_late(appealed, plan)
        if resumed and plan.spend.left < 0:
            raise StudyError("The closed HITs' places would pass the budget. Raise `budget` first.")
        if doubt := self._gold_warning(plan):
            raise StudyError(doubt)
        report = replace(self._report(plan, collected.warnings), retired=len(rulings.retire))
        if not (plan.has_work or resumed or rulings != Rulings()):
            self.ledger.mark_final([a.id for a in plan.too_late])
            return report
        if self.confirm and not self.confirm(report):
            return report

        self.ledger.mark_hits(resumed, closed=False)
        refused = self._send_decisions(plan)
        snapshot = snapshot.updated(self.ledger.read())
        if refused or plan.replacements.has_work:
            refused += self._replace(snapshot, plan)
        # Participants are bought only for HIT places that the market has really opened.
        shifts = replace(plan.shifts, places=0, cost=0) if refused else plan.shifts
        denied = apply_shifts(shifts, self.ledger)
        if refused or denied:
            report = self._corrected(replace(report, shifts=shift_review(shifts)), snapshot)
        return self._finished(report, plan, refused, denied)

    def close(self) -> Review:
        snapshot, collected = collect(self.ledger, self.endpoint)
        plan = assess(snapshot, self.endpoint, Rulings(), closing=True, only=self.only)
        # Doubt about the gold must not keep anyone from taking HITs off the market.
        if doubt := self._gold_warning(plan):
            plan = replace(plan, decisions=Decisions())
        on_offer = [h.hit.hit_id for h in snapshot.hits if h.hit.hit_id and not h.expired]
        unclosed = [hit.token for hit in snapshot.record.hits if not hit.closed]
        report = replace(self._report(plan, collected.warnings), ended=len(on_offer))
        answered = sorted({live.hit.page for live in snapshot.hits if live.assignments})
        pages = [snapshot.record.pages[number] for number in answered]
        report.obstacles.extend(short_notes(self.endpoint.settings, pages, plan.scores))
        if plan.has_work or on_offer or unclosed:
            if self.confirm and not self.confirm(report):
                return report
            # First, so that no newcomer arrives to ended HITs.
            denied = apply_shifts(plan.shifts, self.ledger)
            close_link(self.ledger, self.endpoint)
            for order in snapshot.record.unsent:
                self.ledger.withdraw_hit(order.token)
            self.ledger.mark_hits(unclosed, closed=True)
            ending = expiries(self.endpoint.settings.id, on_offer, at=0)
            refused = send(self.ledger, self.endpoint, ending, "Ending HITs")
            refused += self._send_decisions(plan)
            snapshot, _ = collect(self.ledger, self.endpoint)
            report = self._finished(report, plan, refused, denied)
        else:
            self.ledger.mark_final([a.id for a in plan.too_late])
            close_link(self.ledger, self.endpoint)
        if doubt:
            raise StudyError(f"The HITs are ended. {doubt}")
        late = sum(a.status == "Submitted" for a in snapshot.record.assignments.values())
        if late := late + sum(live.in_progress for live in snapshot.hits):
            again = (
                f"{counted(late, 'assignment')} that workers had already accepted can still come "
                "in or just did. Run `annotate close` again later to collect and settle that work."
            )
            report = replace(report, warnings=[*report.warnings, again])
        return replace(report, spend=spend_of(snapshot, self.endpoint))

    def _rulings(self, record: Record, keep: Names, drop: Names, reverse: Names) -> Rulings:
        def named(names: Names) -> frozenset[str]:
            return frozenset(worker_ids(record, self.endpoint.names, names))

        assignments = frozenset(name for name in reverse if name in record.assignments)
        workers = named([name for name in reverse if name not in assignments])
        # A worker's name also overrides the rejections that were marked one by one.
        marked = {id_ for id_ in record.rulings.reject if record.assignments[id_].worker in workers}
        rulings = Rulings(keep=named(keep), drop=named(drop), pay=assignments | marked | workers)
        if rulings.keep & rulings.drop:
            raise StudyError("The same worker is named to keep and to drop. Choose one.")
        return rulings

    def _refuse_if_too_late(self, named: frozenset[str], plan: Assessment) -> None:
        """Raise if all the work that was named to be paid is past reversing."""

        def of_named(work: Iterable[Assignment]) -> list[Assignment]:
            return [a for a in work if a.id in named or a.worker in named]

        late = of_named(plan.too_late)
        if late and not of_named([*plan.decisions.reverse, *plan.decisions.approve]):
            offers = bonus_offers(late, plan.snapshot.record, self.endpoint)
            raise StudyError("\n".join(["Nothing was done.", *offers]))

    def _gold_warning(self, plan: Assessment) -> str | None:
        """Say why nothing should be held against anyone yet, if the gold key looks wrong."""
        workers = plan.scores.workers
        blocks = [w for w in plan.decisions.block if w in workers and workers[w].verdict == "fail"]
        if self.trust_gold or not (plan.decisions.reject or blocks or plan.replacements.orders):
            return None
        return wrong_key(plan.scores, self.endpoint.settings.quality)

    def _report(self, plan: Assessment, warnings: list[str]) -> Review:
        record, scores, replacements = plan.snapshot.record, plan.scores, plan.replacements
        quality = self.endpoint.settings.quality
        counting = [worker for worker in scores.workers.values() if worker.counts]
        return Review(
            workers=worker_reviews(record, scores, plan.decisions, self.endpoint.names),
            kinds=kind_accuracies(scores),
            votes=sum(worker.votes for worker in counting),
            unproven_votes=sum(worker.votes for worker in counting if worker.unproven),
            pay=self._pay(plan.decisions, plan.snapshot),
            places=replacements.places + sum(live.places for live in replacements.unsent),
            cost=replacements.cost,
            reopened=len(replacements.reopen),
            ended=len(replacements.withdraw),
            spend=plan.shifts.applied_to(
                replace(plan.spend, reserved=plan.spend.reserved + replacements.cost)
            ),
            obstacles=self._worded(plan.obstacles),
            warnings=[*warnings, *plan.warnings],
            shifts=shift_review(plan.shifts),
            flagged=flagged_controls(scores, quality),
            _subjects=plan.subjects,
        )

    def _worded(self, steps: Iterable[Step]) -> list[str]:
        currency = self.endpoint.settings.pay.currency
        return [in_words(step, currency, self.endpoint.endpoint) for step in steps]

    def _corrected(self, report: Review, before: Snapshot) -> Review:
        """Return the report with what was really ordered, when the market did otherwise."""
        after, _ = collect(self.ledger, self.endpoint)
        spend = spend_of(after, self.endpoint)
        return replace(
            report,
            places=sum(h.places for h in after.hits) - sum(h.places for h in before.hits),
            cost=spend.committed - spend_of(before, self.endpoint).committed,
            spend=spend,
            obstacles=self._worded(assess(after, self.endpoint, Rulings()).obstacles),
        )

    def _send_decisions(self, plan: Assessment) -> Refusals:
        stored = plan.snapshot.record.memory.once("stored verdicts", (), dict[str, WorkerScore])
        new = {id_: w for id_, w in plan.scores.workers.items() if w is not stored.get(id_)}
        verdicts = [
            {
                "worker": worker.worker,
                "verdict": worker.verdict,
                "correct": worker.correct,
                "controls": len(worker.answers),
                "evidence": {answer.control.id: answer.right for answer in worker.answers},
            }
            for worker in new.values()
        ]
        self.ledger.store_review(plan.snapshot.record, verdicts, self.endpoint.clock())
        stored |= new
        self.ledger.mark_final([a.id for a in plan.too_late])
        rulings = plan.snapshot.record.rulings
        decided = requests(plan.decisions, plan.scores, rulings, self.endpoint)
        return send(self.ledger, self.endpoint, decided, "Applying decisions")

    def _replace(self, snapshot: Snapshot, plan: Assessment) -> Refusals:
        """Order replacements, for no more than the user was shown."""
        ceiling = spend_of(snapshot, self.endpoint).committed + plan.replacements.cost
        while True:
            # From what really happened: work that was approved meanwhile frees no money.
            spend = spend_of(snapshot, self.endpoint)
            funds = min(spend.left, ceiling - spend.committed)
            scores = score(snapshot.record, self.endpoint.settings.quality)
            planned = plan_orders(snapshot, scores, self.endpoint, plan.blocked, funds)
            refused = order_replacements(planned, snapshot, self.ledger, self.endpoint)
            at_cap = any(refusal.mentions("MaximumAssignmentsIncrease") for _, refusal in refused)
            if not at_cap or snapshot.record.capped:
                return refused
            self.ledger.store_fact("capped", "yes")
            snapshot, _ = collect(self.ledger, self.endpoint)

    def _pay(self, decisions: Decisions, snapshot: Snapshot) -> int:
        paid = {a.id for a in (*decisions.approve, *decisions.reverse)}
        return sum(
            assignment_cost(assignment, live, snapshot.record, self.endpoint)
            for live in snapshot.unsettled
            for assignment in live.assignments
            if assignment.id in paid
        )

    def _finished(
        self, report: Review, plan: Assessment, refused: Refusals, denied: list[str]
    ) -> Review:
        """Return the report with only the decisions that the market carried out."""
        record = self.ledger.read()
        warnings, failures, late = list(report.warnings), list(denied), []
        for request, refusal in refused:
            work = record.assignments.get(request.subject)
            is_reversal = request.parameters.get("OverrideRejection")
            if work and work.status == "Approved":
                warnings.append(f"Assignment {work.id} was approved meanwhile, and stays paid.")
            elif work and is_reversal and refusal.mentions("InvalidAssignmentState", "30 days"):
                late.append(work)  # By the market's clock, though not by ours.
            else:
                failures.append(f"{request.operation} for {request.subject}: {refusal.message}")
        self.ledger.mark_final([assignment.id for assignment in late])
        done = plan.decisions.without({request.subject for request, _ in refused})
        return replace(
            report,
            workers=worker_reviews(plan.snapshot.record, plan.scores, done, self.endpoint.names),
            pay=self._pay(done, plan.snapshot),
            warnings=[*warnings, *bonus_offers(late, record, self.endpoint)],
            refused=tuple(failures),
            applied=True,
        )


def _closed_short(snapshot: Snapshot) -> list[str]:
    """Return the tokens of the closed HITs that can be taken up again."""
    published = {page.number for page in snapshot.published_pages()}
    closed = (hit for hit in snapshot.record.hits if hit.closed and not hit.withdrawn)
    return [hit.token for hit in closed if hit.page in published]
