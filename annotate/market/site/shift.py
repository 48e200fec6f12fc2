"""The page that a participant has in place of the list of work, and the code that ends it."""

from urllib.parse import quote

from starlette.responses import Response

from annotate.market.rules import consent, shift_steps, shifts
from annotate.market.rules.pay import payouts
from annotate.market.site.endpoints import Visit
from annotate.market.store import Row


def shift_page(visit: Visit, news: str | None) -> Response:
    tx, worker_id = visit.tx, visit.worker.id
    shift = shifts.find(tx, worker_id)
    if shift.finished_at is None:
        step = shift_steps.next_step(tx, worker_id)
        withdrawn = consent.standing(tx, worker_id, shift.project_id).withdrawn
        return visit.account_page(
            "shift.html", shift=shift, step=step, news=news, withdrawn=withdrawn
        )
    way_back = return_address(shift)
    balances = payouts.accounts(tx, worker_id=worker_id)
    response = visit.account_page(
        "finished.html", shift=shift, way_back=way_back, balances=balances
    )
    # Not a redirect: browsers hold one that follows a form to the page's `form-action 'self'`.
    if way_back and shift.state == "done" and "onward" in visit.request.query_params:
        response.headers["Refresh"] = f"0; url={way_back}"
    return response


def return_address(shift: Row) -> str | None:
    """Return where the panel takes its participant back; None if that needs an erased id."""
    address: str | None = shift.redirect
    if address is None or "{participant}" not in address:
        return address
    if shift.participant is None:
        return None
    return address.replace("{participant}", quote(shift.participant, safe=""))
