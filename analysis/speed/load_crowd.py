"""Simulated workers with no think time, who send what a browser with a warm cache sends.

The HTTP client is bare, because it shares the machine's cores with the server that it measures.
"""

import asyncio
import html
import json
import re
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from urllib.parse import urlencode

QUESTIONS = 12

_FRAME = r'<iframe[^>]* src="([^"]+)"'


class UnexpectedReplyError(Exception):
    pass


@dataclass
class Tally:
    """By assignment, the answers that the server said it had saved: submitted, or in a draft."""

    acknowledged: dict[str, dict[str, str]] = field(default_factory=dict)
    drafted: dict[str, dict[str, str]] = field(default_factory=dict)
    errors: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    server_is_up: bool = True


class Tab(asyncio.Protocol):
    """One worker's connection to a loopback port, and their cookies."""

    def __init__(self, port: int, tally: Tally) -> None:
        self.cookies: dict[str, str] = {}
        self._port, self._tally = port, tally
        self._transport: asyncio.Transport | None = None
        self._received = b""
        self._reply: asyncio.Future[tuple[str, str]] | None = None

    async def get(self, path: str) -> str:
        return (await self._send("GET", path, "", 200))[1]

    async def post(self, path: str, form: dict[str, str]) -> str:
        return (await self._send("POST", path, urlencode(form), 200))[1]

    async def follow(self, path: str, form: dict[str, str] | None = None) -> str:
        """Return where the server redirects to."""
        head, _ = await self._send("POST" if form else "GET", path, urlencode(form or {}), 302, 303)
        return _find(r"(?i)\r\nlocation: (\S+)", head)

    def close(self) -> None:
        if self._transport:
            self._transport.close()

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, found, body = self._received.partition(b"\r\n\r\n")
        length = re.search(rb"(?i)\r\ncontent-length: (\d+)", head)
        is_whole = len(body) >= int(length[1]) if length else body.endswith(b"0\r\n\r\n")
        if found and is_whole and self._reply and not self._reply.done():
            self._reply.set_result((head.decode(), body.decode(errors="replace")))

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        if self._reply and not self._reply.done():
            self._reply.set_exception(ConnectionError("the connection was lost"))

    async def _send(self, method: str, path: str, form: str, *expected: int) -> tuple[str, str]:
        loop, start = asyncio.get_running_loop(), time.perf_counter()
        if self._transport is None:
            self._transport, _ = await loop.create_connection(lambda: self, "127.0.0.1", self._port)
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        self._received, self._reply = b"", loop.create_future()
        self._transport.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\nCookie: {cookies}\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(form)}\r\n\r\n{form}".encode()
        )
        head, body = await self._reply
        self._tally.seconds.append(time.perf_counter() - start)
        self.cookies.update(re.findall(r"(?i)\r\nset-cookie: *([^=]+)=([^;]*)", head))
        if "\r\nconnection: close" in head.lower():
            self.close()
            await asyncio.sleep(0)
        if int(head[9:12]) not in expected:
            raise UnexpectedReplyError(f"HTTP {head[9:12]}")
        return head, body


Routine = Callable[[Tab, str, Tally], Awaitable[None]]


async def sign_in_to_annotate(tab: Tab, link: str) -> str:
    return _find(r'name="csrf" value="([^"]+)"', await tab.get(await tab.follow(link)))


async def sign_in_to_turkle(tab: Tab, session: str) -> str:
    tab.cookies["sessionid"] = session
    return ""


async def work_on_annotate(tab: Tab, token: str, tally: Tally, *, drafts: int) -> None:
    """Four requests a page, and `drafts` more, among which the page's answers are shared out."""
    csrf = {"csrf": token}
    location = await tab.follow("/next", csrf)
    while True:
        assignment = _find(r"^/work/(\w+)", location, "no work was offered")
        await _load_task(tab, location)
        answers = _answers()
        for turn in range(drafts):
            changes = dict(list(answers.items())[turn::drafts])
            times = dict.fromkeys(changes, time.time())
            form = csrf | {"draft": json.dumps(changes), "times": json.dumps(times)}
            _find('("held": ?true)', await tab.post(f"/work/{assignment}/draft", form))
            tally.drafted.setdefault(assignment, {}).update(changes)
        page = await tab.post("/mturk/externalSubmit", answers | {"assignmentId": assignment})
        _find("(answers are saved)", page)
        tally.acknowledged[assignment] = answers
        location = await tab.follow(f"/work/{assignment}/continue", csrf)


async def work_on_turkle(tab: Tab, _token: str, tally: Tally) -> None:
    """Four requests a page, with "auto-accept next task" on."""
    while True:
        location = await tab.follow("/batch/1/accept_next_task/")
        assignment = _find(r"/assignment/(\d+)", location, "no work was offered")
        task = await _load_task(tab, location)
        csrf = _find(r'name="csrfmiddlewaretoken" value="([^"]+)"', task)
        answers = _answers()
        onward = await tab.follow(location, answers | {"csrfmiddlewaretoken": csrf})
        _find("(accept_next_task)", onward)
        tally.acknowledged[assignment] = answers


async def keep_working(routine: Routine, tab: Tab, token: str, tally: Tally) -> None:
    """Work until the server is killed, starting afresh after each error."""
    while tally.server_is_up:
        try:
            await routine(tab, token, tally)
        except (UnexpectedReplyError, OSError) as error:
            if tally.server_is_up:
                tally.errors[str(error)] += 1
                await asyncio.sleep(0.1)
    tab.close()


async def _load_task(tab: Tab, work_page: str) -> str:
    task = await tab.get(html.unescape(_find(_FRAME, await tab.get(work_page))))
    if f'name="q{QUESTIONS - 1}"' not in task:
        raise UnexpectedReplyError("the task's page was incomplete")
    return task


def _answers() -> dict[str, str]:
    mark = secrets.token_hex(4)
    return {f"q{number}": f"{mark}-{number}" for number in range(QUESTIONS)}


def _find(pattern: str, text: str, problem: str = "an unexpected page") -> str:
    if match := re.search(pattern, text):
        return match[1]
    raise UnexpectedReplyError(problem)
