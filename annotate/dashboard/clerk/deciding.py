"""Actions that judge work, pay for it, and answer workers."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from annotate.dashboard.clerk.desk import Desk, Proposal, Step
from annotate.dashboard.clerk.uploads import prepared
from annotate.dashboard.spool import Outcome
from annotate.errors import InputError
from annotate.market.pay_sheet import reference_of
from annotate.messages import counted
from annotate.mturk.accounts import Payment
from annotate.study.pay.bonuses import Bonuses
from annotate.study.review.summary import Review, action_lines, workers_tabular
from annotate.tables.tabular import Tabular
from annotate.units import format_money, parse_cents


def review(desk: Desk) -> Step:
    """Review, with any rulings on workers or controls, or a mark on one assignment."""
    marks = None
    if assignment := desk.text("assignment"):
        is_approval = bool(desk.text("approve"))
        if not (is_approval or desk.text("reason")):
            raise InputError("Give the reason for the rejection. The worker reads it.")
        mark = {"Approve": "x" * is_approval, "Reject": desk.text("reason") * (not is_approval)}
        marks = pd.DataFrame([{"AssignmentId": assignment, **mark}])
    rulings = {name: desk.lines(name) for name in ("keep", "drop", "reverse", "retire")}
    reviewing = partial(
        desk.study.review,
        keep=rulings["keep"],
        drop=rulings["drop"],
        reverse=rulings["reverse"],
        retire=rulings["retire"],
        decisions=marks,
        reopen=bool(desk.text("reopen")),
        trust_gold=bool(desk.text("trust_gold")),
        progress=desk.progress,
    )
    said = {"keep": "Keep", "drop": "Drop"}
    ruled = [f"{said[r]} {counted(len(rulings[r]), 'worker')}." for r in said if rulings[r]]
    named = [*rulings["keep"], *rulings["drop"]]
    describe = partial(_review, "Review", "Reviewed", ruled=ruled, named=named)
    return desk.propose(reviewing, describe, "Apply")


def close(desk: Desk) -> Step:
    trust_gold = bool(desk.text("trust_gold"))
    closing = partial(desk.study.close, trust_gold=trust_gold, progress=desk.progress)
    return desk.propose(closing, partial(_review, "Close", "Closed"), "Close the study")


def _review(
    asking: str, done: str, report: Review, ruled: Sequence[str] = (), named: Sequence[str] = ()
) -> Outcome:
    concerned = [w for w in report.workers if w.actions or w.worker_id in named]
    flagged = f"Good workers mostly miss {counted(len(report.flagged), 'control')}: see Controls."
    return Outcome(
        done if report.applied else asking,
        [*ruled, *action_lines(report)] or ["Nothing is paid or rejected."],
        [("Good votes", f"{report.votes:,}"), ("Spend afterwards", str(report.spend))],
        [workers_tabular(concerned)],
        [*report.refused, *report.warnings, *report.obstacles, *[flagged] * bool(report.flagged)],
        workers=[worker.worker_id for worker in concerned],
    )


def collect(desk: Desk) -> Step:
    collected = desk.study.collect(progress=desk.progress)
    line = f"{counted(collected.new, 'new assignment')}."
    return Outcome("Collected", [line], notes=collected.warnings)


def bonus(desk: Desk) -> Step:
    terms = desk.lines("workers"), desk.text("amount"), desk.text("reason")
    return desk.propose(partial(desk.study.bonus, *terms, progress=desk.progress), _bonuses, "Pay")


def top_up(desk: Desk) -> Step:
    return desk.propose(partial(desk.study.top_up, progress=desk.progress), _bonuses, "Pay")


def _bonuses(bonuses: Bonuses) -> Outcome:
    money, lines = partial(format_money, currency=bonuses.spend.currency), bonuses.payments
    rows = [[line.name, line.reason, money(line.amount)] for line in lines]
    return Outcome(
        "Paid bonuses" if bonuses.applied else "Pay bonuses",
        [f"{money(bonuses.cost)} with fees, to {counted(len(lines), 'worker')}."],
        [("Budget left afterwards", money(bonuses.spend.left))],
        [Tabular(["Worker", "Reason", "Bonus"], rows, "llr")],
        [
            *(
                f"{line.name} has had this bonus, and is not paid again."
                for line in bonuses.repeated
            ),
            *(
                f"A bonus to {line.name} is in doubt: settle it on their page."
                for line in bonuses.unknown
            ),
            *bonuses.refused,
            *bonuses.notes,
        ],
        workers=[line.worker_id for line in lines],
    )


def settle_bonus(desk: Desk) -> Step:
    is_paid = desk.text("paid") == "yes"
    settled = desk.study.settle_bonus(desk.text("worker"), paid=is_paid)
    line = f"It was {'paid' if is_paid else 'not paid, and can be sent again'}."
    return Outcome("Settled a bonus", [line], workers=[settled.worker_id])


def record_payments(desk: Desk) -> Step:
    """Record what the study's workers are owed, or what one is, or a part of that."""
    ids = desk.lines("worker") or desk.study._record().assignments.by_worker
    owed = [a for a in desk.study.payouts() if a.owed > 0 and a.worker_id in ids]
    if not owed:
        return Outcome("Nothing is owed")
    amount = parse_cents(desk.text("amount")) if desk.text("amount") else None
    if amount is not None and owed[1:]:
        raise InputError("An amount is for one worker in one currency. Leave it blank.")
    payments = {
        Payment(a.worker_id, a.owed if amount is None else amount, a.currency, reference_of(a)): a
        for a in owed
    }

    def describe(title: str, some: Sequence[Payment]) -> Outcome:
        rows = [[payments[p].name, format_money(p.amount, p.currency)] for p in some]
        totals = (
            format_money(sum(p.amount for p in some if p.currency == currency), currency)
            for currency in sorted({p.currency for p in some})
        )
        return Outcome(
            title,
            [f"{' and '.join(totals) or 'Nothing new'}, to {counted(len(some), 'worker')}."],
            tables=[Tabular(["Worker", "Paid"], rows, "lr")],
            notes=["This moves no money. It records what you have paid by other means."],
            workers=[payment.worker for payment in some],
        )

    def apply() -> Outcome:
        new = desk.study.record_payments(list(payments), note=desk.text("note"))
        return describe("Recorded payments", new)

    return Proposal(describe("Record payments", list(payments)), "Record as paid", apply)


def answer(desk: Desk) -> Step:
    study, reply = desk.study, desk.text("reply")
    complaint = next((c for c in study.complaints() if c.id == desk.text("complaint")), None)
    if complaint is None:
        return Outcome("This is answered already")
    about = [f"It closes {'an appeal' if complaint.kind == 'appeal' else 'a report'}."]
    facts = [("To", complaint.name), ("Who wrote", complaint.text), ("Your reply", reply)]

    def apply() -> Outcome:
        study.answer_complaint(complaint.id, reply)
        return Outcome("Sent a reply", about, facts)

    preview = Outcome("Send a reply", about, facts, workers=[complaint.worker_id])
    return Proposal(preview, "Send", apply)


def adjudicate(desk: Desk) -> Step:
    sheet, question = prepared(desk.upload("sheet"), "decisions"), desk.text("question") or None
    done = desk.study.adjudicate(sheet, by=desk.job.by.name, question=question)
    line = f"{counted(done.decided, 'decision')}, replacing {done.replaced:,}."
    return Outcome("Stored decisions", [line], notes=done.notes)


ACTIONS = review, close, collect, bonus, top_up, settle_bonus, record_payments, answer, adjudicate
