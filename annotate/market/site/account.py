"""A signed-in worker's list of work, history and profile, and the routes of all account pages."""

from starlette.responses import Response

from annotate.errors import MarketError
from annotate.market.rules import accounts, complaints, consent, locales, offers, qualifying, work
from annotate.market.rules.pay import history, payouts
from annotate.market.site import (
    correspondence,
    entering,
    joining,
    participation,
    qualifications,
    shift,
)
from annotate.market.site.endpoints import Visit, account_route, position
from annotate.market.site.language import language_of
from annotate.market.site.rendering import redirect
from annotate.messages import phrase

_MOST_TRANSFERS = 200
_NEWS = {
    "stopped": phrase("Your answers are saved. Thank you!"),
    "finished": phrase(
        "Your answers are saved, and that was the last task open to you there. Thank you!"
    ),
    "returned": phrase("The task was returned. That does not count against you."),
    "none": phrase("There is no task that you can take there right now."),
    "declined": phrase(
        "You have declined. That does not count against you, and you may change your mind. "
        "Nothing is owed for declining, and you can close this page."
    ),
    "withdrawn": phrase("You have withdrawn, and your answers to that project are erased."),
    "reported": phrase("Your report was sent to the requester. Thank you!"),
}


def home(visit: Visit) -> Response:
    tx, worker_id = visit.tx, visit.worker.id
    news = _NEWS.get(visit.request.query_params.get("news", ""))
    if visit.worker.in_shift:
        return shift.shift_page(visit, news)
    listed = offers.list_offers(tx, worker_id)
    return visit.account_page(
        "home.html",
        news=news,
        held=work.in_progress(tx, worker_id),
        offers=listed,
        remedies=qualifications.remedies(visit, listed),
        most_counted=offers.MOST_COUNTED,
        totals=history.totals(tx, worker_id),
    )


def history_page(visit: Visit) -> Response:
    tx, worker_id, query = visit.tx, visit.worker.id, visit.request.query_params
    totals = history.totals(tx, worker_id)
    status = query.get("status") if query.get("status") in totals else None
    rows, more = history.recent(tx, worker_id, status=status, before=position(query, "before"))
    return visit.account_page(
        "history.html",
        totals=totals,
        rows=rows,
        more=more,
        shown=status,
        balances=payouts.accounts(tx, worker_id=worker_id),
        transfers=payouts.transfers(tx, worker_id, most=_MOST_TRANSFERS),
        appeals=complaints.appeals(tx, [row.id for row in rows]),
        appealed="appealed" in query,
    )


def profile_page(visit: Visit, problem: str = "") -> Response:
    profile = accounts.profile(visit.tx, visit.worker.id)
    names = language_of(visit.request).locale.territories
    countries = {code: names.get(code, name) for code, name in locales.countries().items()}
    return visit.account_page(
        "account.html",
        400 if problem else 200,
        problem=problem,
        saved="saved" in visit.request.query_params,
        profile=profile,
        countries=locales.by_name(countries),
        regions=locales.regions(profile.country) if profile.country else {},
        projects=consent.answered(visit.tx, visit.worker.id),
        qualifications=qualifying.requestable(visit.tx, visit.worker.id),
    )


def save_profile(visit: Visit) -> Response:
    country, region = (visit.form.get(name, "") for name in ("country", "region"))
    # The form lists the regions of the country that was saved before.
    if region and country == accounts.profile(visit.tx, visit.worker.id).country:
        country += f"-{region}"
    try:
        accounts.describe(visit.tx, visit.worker.id, locale=country, adult="adult" in visit.form)
    except MarketError as error:
        return profile_page(visit, str(error))
    return redirect("/" if visit.worker.in_shift else "/account?saved")


ROUTES = [
    account_route("GET", "/", home),
    account_route("GET", "/history", history_page),
    account_route("GET", "/account", profile_page),
    account_route("POST", "/account", save_profile),
    *joining.ROUTES,
    *entering.ROUTES,
    *participation.ROUTES,
    *correspondence.ROUTES,
    *qualifications.ROUTES,
]
