"""The library's reports as lines of text."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from annotate.cli.terminal import table
from annotate.messages import counted
from annotate.units import format_money

if TYPE_CHECKING:
    from annotate.study.hits.spend import Spend
    from annotate.study.publish import Publication
    from annotate.study.quality.control_health import ControlReview
    from annotate.study.review.summary import Review, WorkerReview
    from annotate.study.status import Status

_COMPLAINTS_SHOWN = 5
_VERDICTS = {
    "pass": "passes",
    "wait": "too few controls",
    "fail": "fails",
    "kept": "kept by name",
    "dropped": "dropped by name",
}


def publication(order: "Publication") -> Iterator[str]:
    def money(cents: int) -> str:
        return format_money(cents, order.spend.currency)

    fees = f" and {money(order.fees)} in fees" if order.fees else ""
    later = f" ({order.items_left:,} more stay unpublished)" if order.items_left else ""
    yield f"Market   {order.endpoint}"
    yield f"HITs     {order.hits:,}, holding {counted(order.items, 'item')}{later}"
    yield f"Votes    {order.votes:,}"
    yield (
        f"Cost     {money(order.cost)}: {counted(order.assignments, 'assignment')} at "
        f"{money(order.reward)}{fees}"
    )
    left = order.spend.left - order.cost
    yield f"Budget   {money(left)} of {money(order.spend.budget)} will be left"


def status(found: "Status") -> Iterator[str]:
    yield f"Market        {found.endpoint}"
    yield from progress(found)
    if found.consent:
        yield f"Consent       {', '.join(f'{n:,} {state}' for state, n in found.consent.items())}"
    for complaint in found.complaints[:_COMPLAINTS_SHOWN]:
        text = textwrap.shorten(complaint.text, 80, placeholder=" ...")
        kind = "Appeal" if complaint.kind == "appeal" else "Broken HIT"
        yield f"{kind:<14}{complaint.name}: {text}"
    if more := len(found.complaints[_COMPLAINTS_SHOWN:]):
        yield f"              ... and {more:,} more"
    yield ""
    yield from (f"Next: {step}" for step in found.next_steps)


def progress(found: "Status") -> Iterator[str]:
    yield (
        f"Items         {found.complete_items:,} complete, {found.published_items:,} published, "
        f"{found.items:,} in all"
    )
    yield f"HITs          {found.hits:,} of {found.planned_hits:,} published"
    yield (
        f"Good votes    {found.votes:,} of {found.votes_wanted:,}; "
        f"{counted(found.workers, 'worker')} so far"
    )
    yield (
        f"Assignments   {found.approved:,} approved, {found.rejected:,} rejected, "
        f"{found.undecided:,} undecided, {found.in_progress:,} in progress, "
        f"{found.open_places:,} open"
    )
    if shifts := found.shifts:
        places = counted(shifts.open, "place")
        yield f"Prolific      {shifts.done:,} paid, {shifts.active:,} under way, {places} open"
    yield f"Spend         {_spend(found.spend)}"
    if found.hourly_pay:
        yield f"Hourly pay    {found.hourly_pay.describe(found.spend.currency)}"


def review(report: "Review") -> Iterator[str]:
    if report.workers:
        yield workers(report.workers)
        yield ""
    if report.kinds:
        yield kinds(report)
        yield ""
    yield from flagged_lines(report)
    if any(worker.verdict == "wait" for worker in report.workers):
        yield (
            "Too few controls: doing badly, but not yet judged. Their votes are left out for "
            "now, and their work is paid unless they go on to fail."
        )
    unproven = f", {report.unproven_votes:,} of them by workers with too few controls to judge"
    yield f"Good votes: {report.votes:,}{unproven if report.unproven_votes else ''}."
    yield from actions(report)
    yield f"Spend afterwards: {_spend(report.spend)}."
    if report.spend.left < 0:
        yield f"That is {format_money(-report.spend.left, report.spend.currency)} over the budget."
    yield from report.obstacles


def workers(rows: Sequence["WorkerReview"]) -> str:
    header = ["Worker", "HITs", "Controls", "Accuracy", "Verdict", "Action"]
    cells = [
        [
            worker.name,
            f"{worker.assignments:,}",
            f"{worker.correct}/{worker.controls}",
            _percent(worker.correct, worker.controls),
            _VERDICTS[worker.verdict] + (", but fails the last 20" if worker.slipping else ""),
            ", ".join(a if a.endswith("block") else f"{a} {n}" for a, n in worker.actions.items()),
        ]
        for worker in rows
    ]
    shown = len(header) if any(worker.actions for worker in rows) else -1
    return table(header[:shown], (row[:shown] for row in cells), "lrrrll"[:shown])


def kinds(report: "Review") -> str:
    counts = {kind: list(vars(found).values()) for kind, found in report.kinds.items()}
    overall = [sum(column) for column in zip(*counts.values(), strict=True)]
    rows = [
        [kind, f"{answers:,}", _percent(correct, answers), _percent(passing_correct, passing)]
        for kind, (answers, correct, passing, passing_correct) in [
            *counts.items(),
            ("all", overall),
        ]
    ]
    return table(["Control", "Answers", "Accuracy", "Of passing workers"], rows, "lrrr")


def actions(report: "Review") -> Iterator[str]:
    currency, shifts = report.spend.currency, report.shifts
    if paid := report.total("approve") + report.total("reverse"):
        reversals = (
            f", reversing {counted(n, 'rejection')}" if (n := report.total("reverse")) else ""
        )
        by_shift = shifts and not report.pay
        pay = "paid by the shift" if by_shift else format_money(report.pay, currency)
        yield f"Approve {counted(paid, 'assignment')}{reversals}: {pay}."
    for verb, number, noun in (
        ("Retire", report.retired, "control"),
        ("Reject", report.total("reject"), "assignment"),
        ("Block", report.total("block"), "worker"),
        ("Unblock", report.total("unblock"), "worker"),
        ("Reopen", report.reopened, "expired HIT"),
        ("End", report.ended, "HIT"),
    ):
        if number:
            yield f"{verb} {counted(number, noun)}."
    if report.places and shifts and not report.cost:
        yield f"Offer {counted(report.places, 'more assignment')} on the site."
    elif report.places:
        cost = format_money(report.cost, currency)
        yield f"Order {counted(report.places, 'more place')}: {cost}."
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


def _spend(spend: "Spend") -> str:
    approved, undecided, reserved, budget = (
        format_money(cents, spend.currency)
        for cents in (spend.approved, spend.undecided, spend.reserved, spend.budget)
    )
    return f"{approved} approved, {undecided} undecided, {reserved} reserved; budget {budget}"


def _percent(part: int, whole: int) -> str:
    """Rounded down, so that a score just under the mark never reads as the mark."""
    return f"{100 * part // whole}%" if whole else "n/a"


_FLAGGED_SHOWN = 10


_TEXT_SHOWN = 50


def flagged_lines(review: "Review") -> Iterator[str]:
    if review.flagged:
        yield "Good workers mostly miss these controls; `annotate gold retire` stops counting them."
        yield controls_table(review.flagged[:_FLAGGED_SHOWN])
        if more := len(review.flagged[_FLAGGED_SHOWN:]):
            yield f"... and {more:,} more in `annotate gold list`"
        yield ""


def controls_table(controls: Sequence["ControlReview"]) -> str:
    from annotate.study.quality.wrong_key import SHORT_ID

    def cells(control: "ControlReview") -> list[str]:
        text = " ".join(control.text.split())
        return [
            control.id[:SHORT_ID],
            text if len(text) <= _TEXT_SHOWN else f"{text[: _TEXT_SHOWN - 3]}...",
            control.accepts,
            "" if control.retired else f"{control.correct}/{control.answers}",
            "" if control.retired else f"{control.passing_correct}/{control.passing_answers}",
            control.commonest_miss or "",
            "retired" if control.retired else "flagged" if control.flagged else "",
        ]

    header = ["Id", "Control", "Accepts", "Right", "Of passing", "Commonest miss", "State"]
    return table(header, map(cells, controls), "lllrrll")
