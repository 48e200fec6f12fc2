"""Giving consent, withdrawing from a project, and closing an account."""

from collections.abc import Mapping
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from annotate.market.rules import accounts, consent, offers, shifts
from annotate.market.rules.pay import payouts
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.site import shift
from annotate.market.site.endpoints import Fields, Visit, account_route, open_route
from annotate.market.site.language import use_study
from annotate.market.site.rendering import notice, page, redirect, with_media
from annotate.market.site.way_in import start_shift, start_work
from annotate.market.store import Store


def consent_page(visit: Visit) -> Response:
    project = consent.find(visit.tx, visit.worker.id, visit.request.path_params["project"])
    if project.withdrawn:
        raise RefusedError(Refusal.WITHDRAWN)
    changed = "changed" in visit.request.query_params or project.ever_agreed
    return with_media(visit.account_page("consent.html", project=project, changed=changed))


def answer(visit: Visit) -> Response:
    tx, worker_id, project_id = visit.tx, visit.worker.id, visit.request.path_params["project"]
    agreed = visit.form.get("answer") == "agree"
    if not consent.answer(tx, worker_id, project_id, visit.form.get("version", ""), agreed=agreed):
        return redirect(f"/consent/{project_id}?changed")
    project = consent.find(tx, worker_id, project_id)
    if visit.worker.in_shift and agreed == project.agreed:
        return start_shift(tx, worker_id)
    if not agreed:
        return redirect(f"/consent/{project_id}" if project.agreed else "/?news=declined")
    return start_work(tx, worker_id, offers.find_type(tx, worker_id, project.type_id))


def withdraw_page(visit: Visit) -> Response:
    project = consent.find(visit.tx, visit.worker.id, visit.request.path_params["project"])
    balances = payouts.accounts(visit.tx, worker_id=visit.worker.id)
    return visit.account_page(
        "withdraw.html", _form_status(visit), project=project, balances=balances
    )


def withdraw(visit: Visit) -> Response:
    if "sure" not in visit.form:
        return withdraw_page(visit)
    consent.withdraw(visit.tx, visit.worker.id, visit.request.path_params["project"])
    return redirect("/?news=withdrawn")


def close_page(visit: Visit) -> Response:
    """Show the receipt before the account is closed, so that no lost reply can lose it."""
    return visit.account_page(
        "close.html",
        _form_status(visit),
        receipt=accounts.receipt(accounts.profile(visit.tx, visit.worker.id)),
        balances=payouts.accounts(visit.tx, worker_id=visit.worker.id),
    )


def close(visit: Visit) -> Response:
    if "sure" not in visit.form:
        return close_page(visit)
    response = redirect(f"/receipt/{consent.erase_worker(visit.tx, visit.worker.id)}")
    response.delete_cookie(visit.request.app.state.cookie)
    return response


def closed_already(form: Mapping[str, str]) -> Response | None:
    """Answer the second of two taps, which comes when the first has signed the worker out."""
    receipt = form.get("receipt")
    return redirect(f"/receipt/{quote(receipt, safe='')}") if receipt else None


def receipt_page(request: Request, _fields: Fields, store: Store) -> Response:
    receipt = request.path_params["token"]
    with store.read() as tx:
        worker_id = accounts.receipt_holder(tx, receipt)
        use_study(request, tx, worker=worker_id)
        if worker_id is None:
            return notice(request, Refusal.NO_RECEIPT, 404, way_back=False)
        balances = payouts.accounts(tx, worker_id=worker_id)
        ended = shifts.find_any(tx, worker_id)
    if ended is None or ended.finished_at is None:
        return page(request, "receipt.html", receipt=receipt, balances=balances, shift=None)
    way_back = shift.return_address(ended)
    return page(
        request, "receipt.html", receipt=receipt, balances=balances, shift=ended, way_back=way_back
    )


def _form_status(visit: Visit) -> int:
    return 400 if visit.request.method == "POST" else 200


ROUTES = [
    account_route("GET", "/consent/{project}", consent_page),
    account_route("POST", "/consent/{project}", answer),
    account_route("GET", "/withdraw/{project}", withdraw_page),
    account_route("POST", "/withdraw/{project}", withdraw),
    account_route("GET", "/close", close_page),
    account_route("POST", "/close", close, closed_already),
    open_route("GET", "/receipt/{token}", receipt_page),
]
