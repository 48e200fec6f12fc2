"""A worker who uses the site over HTTP, through the same pages and forms as a browser."""

import html
import re
import ssl
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import parse_qs, quote, urlsplit

import httpx

from annotate.errors import AnnotateError, EndpointError

_TIMEOUT = httpx.Timeout(120).as_dict()
_CSRF = re.compile(r'name="csrf" value="([^"]+)"')
_FRAME = re.compile(r'<iframe id="task"[^>]* src="([^"]+)"')
_MESSAGE = re.compile(r'id="message"[^>]*>([^<]*)<')


class Refused(AnnotateError):  # noqa: N818
    """The site said no, in these words."""


@dataclass(frozen=True)
class Job:
    """An accepted HIT. `html` is the page in the task's frame."""

    hit_id: str
    assignment_id: str
    html: str = field(repr=False)


class Visitor(AbstractContextManager["Visitor"]):
    """Signs in with an invitation link, or an entry link with its ids, and works as that worker."""

    def __init__(self, invitation_url: str) -> None:
        link = urlsplit(invitation_url)
        self._site = f"{link.scheme}://{link.netloc}"
        # The bare transport: a Client's cookie jar and URL merging would double a request's cost.
        self._http = httpx.HTTPTransport(verify=_tls(), trust_env=False)
        self._cookies: dict[str, str] = {}
        try:
            path = f"{link.path}?{link.query}" if link.query else link.path
            first = self.browse(path)
            if link.path.startswith("/enter/"):
                self._send(path, {})
                first = self.browse("/")
            self._csrf = _find(_CSRF, first)
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def accept_next(self) -> Job | None:
        """Take any HIT that is open to this worker; one that they still hold comes first."""
        location = self._send("/next", {"csrf": self._csrf}).headers["location"]
        return self._open(location) if location.startswith("/work/") else None

    def accept(self, hit_id: str) -> Job:
        reply = self._send(f"/hits/{quote(hit_id, safe='')}/accept", {"csrf": self._csrf})
        return self._open(reply.headers["location"])

    def submit(self, job: Job, answers: Mapping[str, str]) -> None:
        form = {**answers, "assignmentId": job.assignment_id}
        self._send("/mturk/externalSubmit", form, cookie=False)

    def give_back(self, job: Job) -> None:
        self._send(f"/work/{job.assignment_id}/return", {"csrf": self._csrf})

    def _open(self, work_page: str) -> Job:
        frame = _find(_FRAME, self.browse(work_page))
        query = parse_qs(urlsplit(frame).query)
        # An ExternalQuestion is on someone else's site, which is not ours to fetch.
        page = self._send(frame, cookie=False).text if frame.startswith("/") else ""
        return Job(query["hitId"][0], query["assignmentId"][0], page)

    def browse(self, path: str) -> httpx.Response:
        reply = self._send(path)
        return self._send(reply.headers["location"]) if "location" in reply.headers else reply

    def _send(
        self, path: str, form: Mapping[str, str] | None = None, *, cookie: bool = True
    ) -> httpx.Response:
        request = httpx.Request(
            "GET" if form is None else "POST",
            self._site + path,
            data=form,
            headers={"Cookie": "; ".join(self._cookies.values())} if cookie else None,
            extensions={"timeout": _TIMEOUT},
        )
        try:
            reply = self._http.handle_request(request)
            reply.read()
        except httpx.TransportError as error:
            raise EndpointError(
                f"The worker site at {self._site} did not answer ({error}). Is it being served?"
            ) from error
        if reply.is_server_error:
            raise EndpointError(f"The worker site at {self._site} failed: {_message(reply)}")
        if reply.is_error:
            raise Refused(_message(reply))
        for given in reply.headers.get_list("set-cookie"):
            self._cookies[given.partition("=")[0]] = given.partition(";")[0]
        return reply


@cache
def _tls() -> ssl.SSLContext:
    """Load the certificates once, as that takes longer than a whole HIT."""
    return httpx.create_ssl_context(trust_env=False)


def _find(pattern: re.Pattern[str], reply: httpx.Response) -> str:
    if match := pattern.search(reply.text):
        return html.unescape(match[1])
    raise Refused(_message(reply))


def _message(reply: httpx.Response) -> str:
    match = _MESSAGE.search(reply.text)
    return html.unescape(match[1]) if match else f"unexpected page (HTTP {reply.status_code})"
