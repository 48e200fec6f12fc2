"""Requests to Prolific: the token, retries, paging and errors."""

import math
import os
import re
import ssl
import time
from collections.abc import Callable, Iterator
from email.utils import mktime_tz, parsedate_tz
from functools import cache, partial
from itertools import count
from typing import Any

import httpx

from annotate.errors import EndpointError, InputError, UnavailableError
from annotate.messages import counted, printable
from annotate.network import is_loopback

ID = re.compile("[0-9a-f]{24}")

_LIVE = "https://api.prolific.com/api/v1/"
_PAUSES = (0.5, 1, 2, 4, 8)
_PAGE_SIZE = 100

# When each kind of request may next be sent, by Retry-After. It outlives a client, because each
# round of a watch and each arrival makes its own.
_not_before: dict[str, float] = {}


class ProlificRefusalError(EndpointError):
    """Prolific said no, so the request had no effect."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class ProlificBusyError(UnavailableError):
    """Prolific wants fewer requests for now. This try had no effect."""


class Transport:
    def __init__(self, *, patient: bool) -> None:
        self.url = _base_url()
        self._token = os.environ.get("PROLIFIC_TOKEN", "").strip()
        if not re.fullmatch("[!-~]+", self._token):
            raise InputError(
                f"PROLIFIC_TOKEN {'is not a token' if self._token else 'is not set'}. Make one "
                "under API Tokens on Prolific, and put it in that environment variable."
            )
        self.pauses = _PAUSES if patient else _PAUSES[:1]
        self._longest_wait = 60 if patient else 2
        self._http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Token {self._token}"},
            timeout=30 if patient else 5,
            # Plain HTTP through a proxy would show it the token.
            trust_env=not is_loopback(self.url),
            verify=_tls(),
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Send a request that does no harm when repeated, and retry it."""
        return self._repeated(partial(self._send, method, path, body, query), UnavailableError)

    def once(self, method: str, path: str, body: Any = None) -> Any:
        """Send a request, again only after a 429. Any other UnavailableError leaves it in doubt."""
        return self._repeated(partial(self._send, method, path, body, {}), ProlificBusyError)

    def listed(self, path: str, *, by_offset: bool = False, **query: Any) -> Iterator[Any]:
        """Yield the rows of all pages. No link is followed, so the token goes nowhere else."""
        seen: set[str] = set()
        for page in count(1):
            if by_offset:
                query |= {"offset": len(seen), "limit": _PAGE_SIZE}
            else:
                query |= {"page": page, "page_size": _PAGE_SIZE}
            try:
                reply = self.call("GET", path, **query)
            except ProlificRefusalError as refusal:
                if refusal.status == 404 and page > 1:
                    return
                raise
            rows = [row for row in reply["results"] if row["id"] not in seen]
            seen.update(row["id"] for row in rows)
            yield from rows
            following = (reply.get("_links") or {}).get("next")
            # The links are not in Prolific's spec. Without them, go on until nothing is new.
            if not rows or (following is not None and not following.get("href")):
                return

    def _repeated(self, send: Callable[[], Any], after: type[UnavailableError]) -> Any:
        for pause in self.pauses:
            try:
                return send()
            except after:
                time.sleep(pause)
        return send()

    def _send(self, method: str, path: str, body: Any, query: dict[str, Any]) -> Any:
        request = f"{method} {path}"
        kind = f"{self.url} {ID.sub('', request)}"
        wait = _not_before.get(kind, 0) - time.monotonic()
        if wait > self._longest_wait:
            raise ProlificBusyError(
                f"Prolific takes no {request} for {counted(math.ceil(wait), 'second')}. Try again "
                "after that."
            )
        time.sleep(max(wait, 0))
        try:
            reply = self._http.request(method, path, json=body, params=query or None)
        except httpx.HTTPError as error:
            raise UnavailableError(
                f"Prolific did not answer {request} ({type(error).__name__}). Try again later."
            ) from None
        status = reply.status_code
        if status in (408, 429) or status >= 500:
            _not_before[kind] = time.monotonic() + _retry_after(reply)
            error_type = ProlificBusyError if status == 429 else UnavailableError
            raise error_type(f"Prolific answered {request} with {status}. Try again later.")
        if not reply.is_success:
            detail = printable(_detail(reply).replace(self._token, "[token]"))[:500]
            hint = " Check PROLIFIC_TOKEN." if status in (401, 403) else ""
            raise ProlificRefusalError(f"Prolific refused {request}: {detail}{hint}", status)
        try:
            return reply.json() if reply.content else None
        except ValueError:
            raise UnavailableError(f"Prolific's reply to {request} is not JSON.") from None


@cache
def _tls() -> ssl.SSLContext:
    """Return one context for all: each arrival makes a client, and certificates load slowly."""
    return httpx.create_ssl_context()


def _base_url() -> str:
    url = os.environ.get("PROLIFIC_URL", _LIVE)
    try:
        parts = httpx.URL(url)
        safe = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))
        if safe and parts.host and not (parts.userinfo or parts.query):
            return url
    except (ValueError, httpx.InvalidURL):
        pass
    raise InputError(
        "PROLIFIC_URL must be an https address, or one on loopback, with no password or query. "
        "Unset it to use Prolific itself."
    )


def _retry_after(reply: httpx.Response) -> float:
    """Return the seconds that the header gives as a number or as a date, or else 0."""
    text = reply.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        return float(text)
    date = parsedate_tz(text)
    try:
        return mktime_tz(date) - time.time() if date else 0
    except (OverflowError, ValueError):
        return 0


def _detail(reply: httpx.Response) -> str:
    """Return an error's text. It may be wrapped or not, and text, a list or a mapping."""
    try:
        body = reply.json()
        error = body.get("error", body)
        return _text(error.get("detail") or error["title"])
    except (ValueError, AttributeError, KeyError):
        return f"status {reply.status_code}."


def _text(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_text(problems)}" for field, problems in detail.items())
    return " ".join(map(_text, detail)) if isinstance(detail, list) else str(detail)
