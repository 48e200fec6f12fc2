"""What every request passes: the log, and the limit on failed sign-ins."""

import asyncio
import ipaddress
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from annotate.market.rules.refusals import Refusal
from annotate.market.site.rendering import notice

MAX_FAILED_SIGN_INS = 30
WINDOW_SECONDS = 600
PENALTY_SECONDS = 1.0

_MOST_ADDRESSES = 10_000
_LINK_PATHS = ("/join/", "/class/", "/enter/", "/receipt/", "/dashboard/join/")

_log = logging.getLogger("annotate.market")


class RequestLog:
    """Logs a route's pattern, never its path or query, which hold links and assignment ids."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, status = time.perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            pattern = getattr(scope.get("route"), "path", "(unknown)")
            milliseconds = 1000 * (time.perf_counter() - start)
            line = f"{scope['method']} {pattern} {status} {milliseconds:.0f} ms"
            # Not through `logging`, which would cost as much as a small page.
            with suppress(OSError):
                sys.stderr.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {line}\n")


class SignInLimit:
    """Slows an address that keeps sending bad links or keys.

    A good one always works: a whole campus, or everyone behind a proxy, can share an address.
    """

    def __init__(self, app: ASGIApp, clock: Callable[[], float]) -> None:
        self._app = app
        self._clock = clock
        self._failures: Counter[str] = Counter()
        self._since = clock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_link = scope["path"].startswith(_LINK_PATHS)
        over_limit = False

        async def hold_back(message: Message) -> None:
            nonlocal over_limit
            if message["type"] == "http.response.start":
                bad_link = is_link and message["status"] == 404
                if bad_link or scope.get("annotate.failed_sign_in"):
                    over_limit = self._count(_network(scope)) > MAX_FAILED_SIGN_INS
            if not over_limit:
                await send(message)

        await self._app(scope, receive, hold_back)
        if over_limit:
            await asyncio.sleep(PENALTY_SECONDS)
            await _too_many(Request(scope), is_link)(scope, receive, send)

    def _count(self, network: str) -> int:
        if self._clock() >= self._since + WINDOW_SECONDS:
            self._failures.clear()
            self._since = self._clock()
        if network not in self._failures and len(self._failures) >= _MOST_ADDRESSES:
            network = "other addresses"
        self._failures[network] += 1
        if self._failures[network] == MAX_FAILED_SIGN_INS + 1:
            _log.warning("Too many failed sign-ins from %s", network)
        return self._failures[network]


def _network(scope: Scope) -> str:
    """Return the client's address; in IPv6 its /64, since one machine can use all of that."""
    try:
        address = ipaddress.ip_address((scope.get("client") or [""])[0])
    except ValueError:
        return "an unknown address"
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


def _too_many(request: Request, is_link: bool) -> Response:
    response: Response
    if is_link:
        response = notice(request, Refusal.TOO_MANY_LINKS, 429, way_back=False)
    else:
        message = "Too many requests from your address had a bad key or signature, as this one has."
        body = {"__type": "ThrottlingException", "Message": message}
        response = JSONResponse(body, 429, media_type="application/x-amz-json-1.1")
    response.headers["Retry-After"] = str(WINDOW_SECONDS)
    return response
