"""Asking for a qualification, and taking its test."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from starlette.responses import Response

from annotate.errors import InputError
from annotate.market.rules import (
    accounts,
    consent,
    entry_tests,
    project_pages,
    qualifying,
    requirements,
)
from annotate.market.rules.eligibility import Standing
from annotate.market.rules.offers import Offer
from annotate.market.rules.refusals import Refusal
from annotate.market.site.endpoints import Visit, account_route
from annotate.market.site.language import language_of
from annotate.market.site.rendering import redirect, with_media
from annotate.market.site.way_in import advance_shift
from annotate.messages import phrase
from annotate.mturk.question_form import parse_form, read_answers


@dataclass(frozen=True)
class Remedy:
    """What may open work that a worker is not qualified for. Without a path, it is to start."""

    message: str
    action: str
    path: str | None
    title: str = phrase("You are not qualified for this work yet.")


_REQUEST = Remedy(
    phrase("It asks for a qualification that you can request."),
    phrase("Qualify"),
    "/qualifications",
)
_PENDING = Remedy(
    phrase("Your request is with the requester."), phrase("See your request"), "/qualifications"
)
_PROFILE = Remedy(
    phrase("It asks where you live, or if you are an adult."), phrase("Fill in profile"), "/account"
)
_TEST = Remedy(
    phrase("Once you pass, you can start at once."),
    phrase("Start"),
    None,
    phrase("A test comes first."),
)


def remedies(visit: Visit, offers: Sequence[Offer]) -> dict[str, Remedy]:
    """Return, by HIT type id, what may open each offer that the worker is not qualified for."""
    closed = [offer.terms for offer in offers if offer.refusal is Refusal.NOT_QUALIFIED]
    if not closed:
        return {}
    ways = {
        type_id: (_REQUEST if offered.may_request else _PENDING) if offered else _PROFILE
        for type_id, offered in qualifying.ways_to_qualify(visit.tx, visit.worker.id).items()
    }
    for required in entry_tests.required_tests(visit.tx, visit.worker.id):
        if required.state == "passed":
            ways.pop(required.test.type_id, None)
        elif required.state == "failed":
            title = phrase("You have not passed its test.")
            message = phrase("That does not count against you.")
            action = phrase("Try again") if required.test.may_request else phrase("See your result")
            ways[required.test.type_id] = Remedy(message, action, required.path, title)
        elif required.test.may_request:
            ways[required.test.type_id] = _TEST
    standing = Standing(visit.tx, visit.worker.id)
    # No step helps a worker whose record falls short, so none is offered.
    record = (requirements.NUMBER_APPROVED, requirements.APPROVAL_RATE)
    return {
        terms.type_id: ways[requirement["QualificationTypeId"]]
        for terms in closed
        if not any(unmet["QualificationTypeId"] in record for unmet in standing.unmet(terms))
        for requirement in terms.requirements
        if requirement["QualificationTypeId"] in ways
        and requirement["Comparator"] != "DoesNotExist"
    }


def list_page(visit: Visit) -> Response:
    if visit.worker.in_shift:
        return redirect("/")
    return visit.account_page(
        "qualifications.html",
        qualifications=qualifying.requestable(visit.tx, visit.worker.id),
        required=entry_tests.by_test(visit.tx, visit.worker.id),
    )


def standing_page(visit: Visit) -> Response:
    """Show the page before or after a test that open work asks for."""
    if (required := _required_test(visit)) is None:
        return redirect("/qualifications")
    introduced = project_pages.has_introduction(visit.tx, required.terms.project)
    return visit.account_page("entry_test.html", required=required, introduced=introduced)


def request(visit: Visit) -> Response:
    type_id, required = _type_id(visit), _required_test(visit)
    if required and required.state == "passed":
        return redirect(required.path)  # Another try could only lose the pass.
    try:
        test = qualifying.start_request(visit.tx, visit.worker.id, type_id)
    except qualifying.NotRequestableError as error:
        return _refuse(visit, phrase("Nothing was requested"), error)
    return (
        redirect(f"/qualifications/{type_id}/test") if test else _onward(visit, "/qualifications")
    )


def show_test(visit: Visit, fields: Sequence[tuple[str, str]] = (), problem: str = "") -> Response:
    type_id = _type_id(visit)
    test = qualifying.current_test(visit.tx, visit.worker.id, type_id)
    if test is None:
        return redirect(f"/qualifications/{type_id}")
    offered = {each.type_id: each for each in qualifying.requestable(visit.tx, visit.worker.id)}
    form, status = parse_form(test.xml), 400 if problem else 200
    shown = {"offered": offered[type_id], "test": test, "form": form, "problem": problem}
    if form.page:
        return visit.page("test_framed.html", status, frame_url=_frame_url(visit), **shown)
    posted: dict[str, list[str]] = {}
    for name, value in fields:
        posted.setdefault(name, []).append(value)
    return with_media(visit.account_page("test.html", status, values=posted, **shown))


def _frame_url(visit: Visit) -> str:
    type_id, worker_id = _type_id(visit), visit.worker.id
    key = accounts.preview_pass(visit.tx, worker_id, type_id)
    # Without an assignment, a task's page is a preview and takes no answers.
    query = urlencode({"assignmentId": "test", "language": language_of(visit.request).code})
    return f"/task/test/{type_id}/{worker_id}/{key}?{query}"


def submit_test(visit: Visit) -> Response:
    type_id = _type_id(visit)
    test = qualifying.current_test(visit.tx, visit.worker.id, type_id)
    try:
        # With no test under way, the rules tell a repeat from a late answer.
        answers = read_answers(parse_form(test.xml), visit.fields) if test else {}
        qualifying.submit_test(visit.tx, visit.worker.id, type_id, answers)
    except InputError as error:
        return show_test(visit, visit.fields, str(error))
    except qualifying.NotRequestableError as error:
        return _refuse(visit, phrase("Your answers were not recorded"), error)
    return _onward(visit, f"/qualifications/{type_id}")


def _type_id(visit: Visit) -> str:
    return str(visit.request.path_params["qualification"])


def _required_test(visit: Visit) -> entry_tests.RequiredTest | None:
    """Return how the worker stands with the test, once they have agreed to take part."""
    required = entry_tests.by_test(visit.tx, visit.worker.id).get(_type_id(visit))
    if required and required.state != "passed":
        consent.require(visit.tx, visit.worker.id, required.terms)
    return required


def _refuse(visit: Visit, title: str, error: Exception) -> Response:
    refusal = {"title": title, "sentences": [str(error)]}
    return visit.account_page("notice.html", 409, refusal=refusal, way_back=True, again=False)


def _onward(visit: Visit, path: str) -> Response:
    return advance_shift(visit.tx, visit.worker.id) if visit.worker.in_shift else redirect(path)


ROUTES = [
    account_route("GET", "/qualifications", list_page),
    account_route("GET", "/qualifications/{qualification}", standing_page),
    account_route("POST", "/qualifications/{qualification}", request),
    account_route("GET", "/qualifications/{qualification}/test", show_test),
    account_route("POST", "/qualifications/{qualification}/test", submit_test),
]
