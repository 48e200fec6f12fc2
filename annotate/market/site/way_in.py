"""The order in which anyone comes to a study: consent, its introduction, its test, and work."""

from urllib.parse import urlencode

from starlette.responses import Response

from annotate.market.rules import (
    accounts,
    consent,
    entry_tests,
    offers,
    project_pages,
    shares,
    shift_steps,
    shifts,
    work,
)
from annotate.market.rules.eligibility import Standing
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.site.endpoints import Visit, account_route
from annotate.market.site.language import language_of
from annotate.market.site.rendering import redirect
from annotate.market.store import Row, Transaction


def start(visit: Visit) -> Response:
    """Take the first step that the worker has yet to take."""
    if visit.worker.in_shift:
        return start_shift(visit.tx, visit.worker.id)
    terms = offers.find_type(visit.tx, visit.worker.id, visit.form.get("type", ""))
    return start_work(visit.tx, visit.worker.id, terms)


def introduction(visit: Visit) -> Response:
    tx, worker_id = visit.tx, visit.worker.id
    terms = offers.find_type(tx, worker_id, visit.request.path_params["type"])
    if not Standing(tx, worker_id).may_preview(terms):
        raise RefusedError(Refusal.BLOCKED if terms.blocked else Refusal.NOT_QUALIFIED)
    consent.require(tx, worker_id, terms)
    key = accounts.preview_pass(tx, worker_id, terms.project)
    query = urlencode({"language": language_of(visit.request).code})
    frame_url = f"/task/introduction/{terms.project}/{worker_id}/{key}?{query}"
    return visit.page("introduction.html", terms=terms, frame_url=frame_url)


def take_next(visit: Visit) -> Response:
    """Go on from the introduction, or from any later page."""
    tx, worker_id = visit.tx, visit.worker.id
    if visit.worker.in_shift:
        return advance_shift(tx, worker_id, may_wait="finish" not in visit.form)
    type_id = visit.form.get("type")
    return _to_test_or_work(
        tx, worker_id, offers.find_type(tx, worker_id, type_id) if type_id else None
    )


def start_work(tx: Transaction, worker_id: str, terms: Row) -> Response:
    consent.require(tx, worker_id, terms)
    return _to_introduction(tx, worker_id, terms.project) or _to_test_or_work(tx, worker_id, terms)


def start_shift(tx: Transaction, worker_id: str) -> Response:
    if shift_steps.next_step(tx, worker_id).kind in ("work", "test"):
        project_id = shifts.find(tx, worker_id).project_id
        if response := _to_introduction(tx, worker_id, project_id):
            shifts.hold(tx, worker_id)
            return response
    return advance_shift(tx, worker_id)


def advance_shift(
    tx: Transaction, worker_id: str, *, may_wait: bool = True, query: str = ""
) -> Response:
    step, assignment_id = shift_steps.advance(tx, worker_id, may_wait=may_wait)
    if assignment_id:
        return redirect(f"/work/{assignment_id}{query}")
    if step.kind == "consent":
        return redirect(f"/consent/{shifts.find(tx, worker_id).project_id}")
    if step.kind == "test" and (response := _to_test(tx, worker_id, None)):
        return response
    return redirect("/?onward" if step.kind == "finished" else "/")


def _to_introduction(tx: Transaction, worker_id: str, project_id: str) -> Response | None:
    """Send there whoever has neither worked in the project nor begun its test."""
    if not project_pages.has_introduction(tx, project_id) or shares.taken(
        tx.db, worker_id, project_id
    ):
        return None
    tests = (
        each
        for each in entry_tests.required_tests(tx, worker_id)
        if each.terms.project == project_id
    )
    if any(each.test.status != "available" for each in tests):
        return None
    visible = filter(
        Standing(tx, worker_id).may_preview, offers.project_types(tx, worker_id, project_id)
    )
    return next((redirect(f"/introduction/{terms.type_id}") for terms in visible), None)


def _to_test(tx: Transaction, worker_id: str, like: Row | None) -> Response | None:
    for required in entry_tests.required_tests(tx, worker_id):
        if required.state != "passed" and (like is None or like.project == required.terms.project):
            return redirect(required.path)
    return None


def _to_test_or_work(tx: Transaction, worker_id: str, like: Row | None) -> Response:
    if assignment_id := work.accept_next(tx, worker_id, like):
        return redirect(f"/work/{assignment_id}")
    return (like and _to_test(tx, worker_id, like)) or redirect("/?news=none")


ROUTES = [
    account_route("POST", "/start", start),
    account_route("GET", "/introduction/{type}", introduction),
    account_route("POST", "/next", take_next, access="take a place"),
]
