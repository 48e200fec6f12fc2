"""Asking for a qualification, and taking its test."""

from collections.abc import Sequence
from dataclasses import dataclass

from starlette.responses import Response

from annotate.errors import InputError
from annotate.market.rules import entry_tests, qualifying, requirements
from annotate.market.rules.eligibility import Standing
from annotate.market.rules.offers import Offer
from annotate.market.rules.refusals import Refusal
from annotate.market.site import shift
from annotate.market.site.endpoints import Visit, account_route
from annotate.market.site.questions import form_fields
from annotate.market.site.rendering import notice, redirect
from annotate.mturk.question_form import parse_form, read_answers


@dataclass(frozen=True)
class Remedy:
    """What may open work that a worker is not qualified for."""

    message: str
    action: str
    path: str
    title: str = "You are not qualified for this work yet."


_REQUEST = Remedy("It asks for a qualification that you can request.", "Qualify", "/qualifications")
_PENDING = Remedy("Your request is with the requester.", "See your request", "/qualifications")
_PROFILE = Remedy("It asks where you live, or if you are an adult.", "Fill in profile", "/account")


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
            title, message = "You have not passed its test.", "That does not count against you."
            action = "Try again" if required.test.may_request else "See your result"
            ways[required.test.type_id] = Remedy(message, action, required.path, title)
        elif required.test.may_request:
            title, message = "A test comes first.", "Once you pass, you can start at once."
            ways[required.test.type_id] = Remedy(message, "Take the test", required.path, title)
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
    offered = qualifying.requestable(visit.tx, visit.worker.id)
    return visit.account_page("qualifications.html", qualifications=offered)


def standing_page(visit: Visit) -> Response:
    """Show the page before or after a test that open work asks for."""
    for required in entry_tests.required_tests(visit.tx, visit.worker.id):
        if required.test.type_id == visit.request.path_params["type"]:
            return visit.account_page("entry_test.html", required=required)
    return redirect("/qualifications")


def request(visit: Visit) -> Response:
    type_id = visit.request.path_params["type"]
    try:
        test = qualifying.start_request(visit.tx, visit.worker.id, type_id)
    except qualifying.NotRequestableError as error:
        return notice("Nothing was requested", str(error), 409)
    return (
        redirect(f"/qualifications/{type_id}/test") if test else _onward(visit, "/qualifications")
    )


def show_test(visit: Visit, fields: Sequence[tuple[str, str]] = (), problem: str = "") -> Response:
    type_id = visit.request.path_params["type"]
    test = qualifying.current_test(visit.tx, visit.worker.id, type_id)
    if test is None:
        return redirect("/qualifications")
    posted: dict[str, list[str]] = {}
    for name, value in fields:
        posted.setdefault(name, []).append(value)
    names = {each.type_id: each.name for each in qualifying.requestable(visit.tx, visit.worker.id)}
    response = visit.account_page(
        "test.html",
        400 if problem else 200,
        name=names[type_id],
        test=test,
        fields=form_fields(parse_form(test.xml), posted),
        problem=problem,
    )
    # A test may show the requester's pictures and recordings, which cannot run anything.
    response.headers["Content-Security-Policy"] += "; img-src * data:; media-src *"
    return response


def submit_test(visit: Visit) -> Response:
    type_id = visit.request.path_params["type"]
    test = qualifying.current_test(visit.tx, visit.worker.id, type_id)
    try:
        # With no test under way, the rules tell a repeat from a late answer.
        answers = read_answers(parse_form(test.xml), visit.fields) if test else {}
        qualifying.submit_test(visit.tx, visit.worker.id, type_id, answers)
    except InputError as error:
        return show_test(visit, visit.fields, str(error))
    except qualifying.NotRequestableError as error:
        return notice("Your answers were not recorded", str(error), 409)
    return _onward(visit, f"/qualifications/{type_id}")


def _onward(visit: Visit, path: str) -> Response:
    return shift.advance(visit.tx, visit.worker.id) if visit.worker.in_shift else redirect(path)


ROUTES = [
    account_route("GET", "/qualifications", list_page),
    account_route("GET", "/qualifications/{type}", standing_page),
    account_route("POST", "/qualifications/{type}", request),
    account_route("GET", "/qualifications/{type}/test", show_test),
    account_route("POST", "/qualifications/{type}/test", submit_test),
]
