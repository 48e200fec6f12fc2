"""Signing in by a private link, getting one by a class link, and signing out."""

from starlette.requests import Request
from starlette.responses import Response

from annotate.errors import MarketError
from annotate.market.rules import accounts
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.site.endpoints import Fields, Visit, account_route, open_route
from annotate.market.site.language import use_study
from annotate.market.site.rendering import notice, origin, page, redirect, set_cookie
from annotate.market.store import Store, Transaction


def join(request: Request, _fields: Fields, store: Store) -> Response:
    """Trade the link for a cookie and redirect, so that it leaves the address bar at once."""
    with store.write() as tx:
        token = accounts.sign_in(tx, request.path_params["token"])
    return (
        signed_in(request, redirect("/"), token)
        if token
        else _refusal_page(request, Refusal.BAD_LINK)
    )


def class_page(request: Request, _fields: Fields, store: Store) -> Response:
    """Only ask for a name: mail scanners open links too, and must use no place."""
    return _ask_name(request, store, typed="", secret=accounts.new_token(), problem=None)


def join_class(request: Request, fields: Fields, store: Store) -> Response:
    name, secret = (dict(fields).get(field, "") for field in ("name", "secret"))
    try:
        with store.write() as tx:
            _use_class_study(request, tx)
            arrival = accounts.join_class(tx, request.path_params["token"], name, secret)
            token = accounts.sign_in(tx, arrival.token)
    except RefusedError as error:
        return _refusal_page(request, error.refusal)
    except MarketError as error:
        return _ask_name(request, store, typed=name, secret=secret, problem=str(error))
    assert token is not None
    welcome = page(
        request, "joined.html", name=arrival.name, link=f"{origin(request)}/join/{arrival.token}"
    )
    return signed_in(request, welcome, token)


def sign_out(visit: Visit) -> Response:
    accounts.sign_out(visit.tx, visit.token)
    response = redirect("/")
    response.delete_cookie(visit.request.app.state.cookie)
    return response


def _ask_name(
    request: Request, store: Store, *, typed: str, secret: str, problem: str | None
) -> Response:
    with store.read() as tx:
        _use_class_study(request, tx)
        known = accounts.signed_in(tx, request.cookies.get(request.app.state.cookie, ""))
        try:
            name = accounts.find_class(tx, request.path_params["token"])
        except RefusedError as error:
            # For most people, the class link is the one that they remember.
            return redirect("/") if known else _refusal_page(request, error.refusal)
    form = {"typed": typed, "secret": secret, "problem": problem}
    return page(request, "class.html", 400 if problem else 200, name=name, known=known, **form)


def _use_class_study(request: Request, tx: Transaction) -> None:
    use_study(request, tx, class_link=accounts.token_hash(request.path_params["token"]))


def _refusal_page(request: Request, refusal: Refusal) -> Response:
    status = 404 if refusal is Refusal.BAD_LINK else 410
    return notice(request, refusal, status, way_back=False)


def signed_in(request: Request, response: Response, token: str) -> Response:
    return set_cookie(request, response, request.app.state.cookie, token)


ROUTES = [
    open_route("GET", "/join/{token}", join),
    open_route("GET", "/class/{token}", class_page),
    open_route("POST", "/class/{token}", join_class),
    account_route("POST", "/sign-out", sign_out),
]
