"""What happens around every handler: a bounded body, sign-in, CSRF and one transaction."""

import hmac
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message

from annotate.market.batching import Batches
from annotate.market.rules import accounts, inbox
from annotate.market.rules.consent import ConsentNeededError
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.site.rendering import frame_notice, notice, page, redirect
from annotate.market.store import Store, Transaction

MAX_BODY_BYTES = 2 * 2**20
MAX_FIELDS = 10_000

Fields = list[tuple[str, str]]

_log = logging.getLogger("annotate.market")


@dataclass(frozen=True)
class Visit:
    """A request by a signed-in worker. Of repeated `fields`, `form` keeps the last."""

    request: Request
    form: dict[str, str]
    fields: Fields
    tx: Transaction
    worker: accounts.Worker
    token: str

    def page(self, name: str, status: int = 200, /, **context: object) -> Response:
        csrf = _csrf_token(self.token)
        return page(name, status, worker=self.worker, csrf=csrf, now=self.tx.now, **context)

    def account_page(self, name: str, status: int = 200, /, **context: object) -> Response:
        """Render a page that has the navigation bar, with its count of unread messages."""
        return self.page(name, status, inbox=inbox.counts(self.tx, self.worker.id), **context)


def open_route(
    method: str, path: str, handler: Callable[[Request, Fields, Store], Response]
) -> Route:
    """Make a route without a cookie: what it serves is guarded by a secret in the request.

    `handler` may be called again, so it commits at most once and has no other effect.
    """

    async def endpoint(request: Request) -> Response:
        fields = await _read_form(request) if method == "POST" else []
        _replace_nul(request, fields)
        batches: Batches = request.app.state.batches
        try:
            return await batches.run(
                lambda store: handler(request, fields, store), likely_writes=method == "POST"
            )
        except RefusedError as error:
            return frame_notice(error.refusal.title, error.refusal.message, _status(error))

    return Route(path, endpoint, methods=[method])


def account_route(method: str, path: str, handler: Callable[[Visit], Response]) -> Route:
    """Make a route for signed-in workers. Only a POST can write, and it needs the CSRF token."""

    def respond(request: Request, fields: Fields, store: Store) -> Response:
        token = request.cookies.get(request.app.state.cookie, "")
        form = dict(fields)
        if token and method == "POST" and not matches(form.get("csrf", ""), _csrf_token(token)):
            message = "Nothing was changed. Go back to the list of work and try again."
            return notice("That page was out of date", message, 403)
        try:
            with store.write() if token and method == "POST" else store.read() as tx:
                if worker := accounts.signed_in(tx, token):
                    return handler(Visit(request, form, fields, tx, worker, token))
        except ConsentNeededError as error:
            return redirect(f"/consent/{error.project_id}")
        except RefusedError as error:
            return notice(error.refusal.title, error.refusal.message, _status(error))
        message = (
            "The private link that you were sent signs you in, with no password. If you have lost "
            "it, ask the person who invited you for a new one. If a panel such as Prolific "
            "sent you, open the study from there again."
        )
        status = 200 if path == "/" else 403
        return notice("Open your private link", message, status, way_back=False)

    return open_route(method, path, respond)


def origin(request: Request) -> str:
    """Return the site's address as workers reach it."""
    public: str | None = request.app.state.base_url
    return public or f"{request.url.scheme}://{request.url.netloc}"


def position(values: Mapping[str, str], name: str) -> int | None:
    """Return a place in a list, if the request gives a usable one."""
    return int(values[name]) if re.fullmatch("[0-9]{1,9}", values.get(name, "")) else None


def matches(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def http_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code in (404, 405):
        return _failure(request, "Not found", "There is no such page here.", error.status_code)
    return _failure(request, "That could not be sent", error.detail, error.status_code)


def storage_error(request: Request, error: Exception) -> Response:
    _log.error("%s", error)
    message = "The site could not save or read just now. Go back and try again in a moment."
    return _failure(request, "Please try again", message, 503)


def _failure(request: Request, title: str, message: str, status: int) -> Response:
    in_frame = request.scope["path"].startswith(("/mturk/", "/task/"))
    return (frame_notice if in_frame else notice)(title, message, status)


def _status(error: RefusedError) -> int:
    return {Refusal.UNKNOWN: 404, Refusal.BLANK: 400}.get(error.refusal, 409)


def _csrf_token(sign_in_token: str) -> str:
    return hmac.new(sign_in_token.encode(), b"csrf", "sha256").hexdigest()


def _replace_nul(request: Request, fields: Fields) -> None:
    """PostgreSQL refuses NUL in text, so no handler sees one."""
    scope = request.scope
    scope["query_string"] = scope["query_string"].replace(b"%00", b"%EF%BF%BD")
    for name, value in scope["path_params"].items():
        if isinstance(value, str):
            scope["path_params"][name] = value.replace("\0", "\ufffd")
    fields[:] = [
        (name.replace("\0", "\ufffd"), value.replace("\0", "\ufffd")) for name, value in fields
    ]


async def _read_form(request: Request) -> Fields:
    body = await _read_body(request)
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        try:
            text = body.decode(errors="replace")
            return parse_qsl(text, keep_blank_values=True, max_num_fields=MAX_FIELDS)
        except ValueError as error:
            raise HTTPException(413, f"A form may hold {MAX_FIELDS:,} fields.") from error

    async def replay() -> Message:
        return {"type": "http.request", "body": body}

    form = await Request(request.scope, replay).form(
        max_files=0, max_fields=MAX_FIELDS, max_part_size=MAX_BODY_BYTES
    )
    return [(name, str(value)) for name, value in form.multi_items()]


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise HTTPException(413, f"A form may hold {MAX_BODY_BYTES // 2**20} MB.")
    except ClientDisconnect as error:
        raise HTTPException(400, "The form arrived incomplete. Send it again.") from error
    return bytes(body)
