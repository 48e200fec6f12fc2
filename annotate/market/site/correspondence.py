"""What passes between a worker and a requester: appeals, reports and the inbox."""

from starlette.responses import Response

from annotate.errors import InputError
from annotate.market.rules import complaints, inbox, offers, work
from annotate.market.rules.eligibility import Standing
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema.base import LOCAL_REQUESTER
from annotate.market.schema.work import REJECTED
from annotate.market.site.endpoints import Visit, account_route, position
from annotate.market.site.rendering import redirect
from annotate.market.store import Row


def appeal_page(visit: Visit) -> Response:
    assignment = _own_assignment(visit)
    if assignment.status != REJECTED:
        raise RefusedError(Refusal.NOT_REJECTED)
    if complaints.appeals(visit.tx, [assignment.id]):
        return redirect(f"/history?status={REJECTED}")
    return _form(visit, assignment.title, assignment)


def appeal(visit: Visit) -> Response:
    assignment = _own_assignment(visit)
    try:
        complaints.appeal(visit.tx, assignment, visit.form.get("text", ""))
    except InputError as error:
        return _form(visit, assignment.title, assignment, str(error))
    return redirect(f"/history?status={REJECTED}&appealed")


def report_page(visit: Visit) -> Response:
    return _form(visit, _visible_hit(visit).title, None)


def report(visit: Visit) -> Response:
    hit = _visible_hit(visit)
    try:
        complaints.report(visit.tx, visit.worker.id, hit.hit_seq, visit.form.get("text", ""))
    except InputError as error:
        return _form(visit, hit.title, None, str(error))
    return redirect("/?news=reported")


def inbox_page(visit: Visit) -> Response:
    before = position(visit.request.query_params, "before")
    messages, more = inbox.recent(visit.tx, visit.worker.id, before=before)
    return visit.account_page("inbox.html", messages=messages, more=more, local=LOCAL_REQUESTER)


def mark_read(visit: Visit) -> Response:
    first, last = (position(visit.form, name) or 0 for name in ("first", "last"))
    inbox.mark_read(visit.tx, visit.worker.id, first=first, last=last)
    return redirect("/inbox")


def _own_assignment(visit: Visit) -> Row:
    return work.find(visit.tx, visit.request.path_params["assignment"], visit.worker.id)


def _visible_hit(visit: Visit) -> Row:
    hit = offers.find_hit(visit.tx, visit.worker.id, visit.request.path_params["hit"])
    if not (hit.taken or Standing(visit.tx, visit.worker.id).may_preview(hit)):
        raise RefusedError(Refusal.BLOCKED if hit.blocked else Refusal.NOT_QUALIFIED)
    return hit


def _form(visit: Visit, title: str, assignment: Row | None, problem: str = "") -> Response:
    return visit.account_page(
        "complaint.html",
        400 if problem else 200,
        title=title,
        assignment=assignment,
        covered=complaints.appealable(visit.tx, assignment) if assignment else [],
        problem=problem,
        typed=visit.form.get("text", ""),
        longest=complaints.LONGEST_TEXT,
    )


ROUTES = [
    account_route("GET", "/appeal/{assignment}", appeal_page),
    account_route("POST", "/appeal/{assignment}", appeal),
    account_route("GET", "/report/{hit}", report_page),
    account_route("POST", "/report/{hit}", report),
    account_route("GET", "/inbox", inbox_page),
    account_route("POST", "/inbox", mark_read),
]
