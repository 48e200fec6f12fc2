"""Requests to a market's API and worker site, made in process: no socket is opened.

A sample names what the market made up, such as an id, by a word like THE_HIT.
"""

import asyncio
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from starlette.types import Message

from annotate.errors import InputError
from annotate.market import Market
from annotate.market.rules import accounts, work
from annotate.market.site.app import create_app
from annotate.market.site.gate import WINDOW_SECONDS
from annotate.mturk.extension import Entry, Extension
from annotate.mturk.session import service_model
from annotate.mturk.xml import html_question

_NOW = 1.8e9
_ENTRY = Entry("panel", "t" * 40, "id", places=2, hits_per_shift=2, code="C0DE")
_HIT = {
    "Title": "Pets",
    "Description": "Say which.",
    "Reward": "0.40",
    "AssignmentDurationInSeconds": 6000,
    "LifetimeInSeconds": 86_400,
}
_TYPE = {"Description": "Knows pets.", "QualificationTypeStatus": "Active"}
_API: dict[str, dict[str, object]] = {
    "CreateHIT": _HIT
    | {
        "Question": html_question("<p>é</p>"),
        "UniqueRequestToken": "once",
        "QualificationRequirements": [
            {"QualificationTypeId": "THE_TYPE", "Comparator": "In", "IntegerValues": [1, 2]},
            {
                "QualificationTypeId": "0" * 18 + "71",
                "Comparator": "EqualTo",
                "LocaleValues": [{"Country": "US", "Subdivision": "CA"}],
            },
        ],
    },
    "UpdateExpirationForHIT": {"HITId": "THE_HIT", "ExpireAt": 1.9e9},
    "ListHITs": {"MaxResults": 1, "NextToken": "THE_PAGE"},
    "ListQualificationTypes": {"Query": "pets", "MustBeRequestable": True},
    "CreateQualificationType": _TYPE | {"Name": "New", "Keywords": "a, b", "AutoGranted": True},
    "SendBonus": {
        "WorkerId": "THE_WORKER",
        "AssignmentId": "THE_REJECTED",
        "BonusAmount": "0.10",
        "Reason": "Thanks",
    },
    "NotifyWorkers": {"Subject": "Hello", "MessageText": "Text", "WorkerIds": ["THE_WORKER"]},
    "PutMedia": {"Content": "iVBORw0KGgo=", "ContentType": "image/png"},
    "PutEntry": {
        "ProjectName": "p",
        "Name": "other",
        "Token": "u" * 40,
        "Parameter": "id",
        "Places": 2,
        "HITsPerShift": 2,
        "Redirect": "https://a.example:8/done?p={participant}",
        "PaidByPanel": True,
        "Open": True,
    },
}
_HEADERS = "host: 127.0.0.1:8000\ncookie: a=b; THE_COOKIE"
_MULTIPART = (
    "content-type: multipart/form-data; charset=utf-8; boundary=cut\n\n"
    '--cut\r\nContent-Disposition: form-data; name="assignmentId"\r\n\r\nTHE_WORK\r\n'
    '--cut\r\nContent-Disposition: form-data; name="pet"\r\n\r\ncat\r\n--cut--\r\n'
)
_SITE = {
    "submit": ("POST /mturk/externalSubmit?hitId=1", "\nassignmentId=THE_WORK&pet=cat&age=12"),
    "multipart": ("POST /mturk/externalSubmit", _MULTIPART),
    "work": ("GET /work/THE_WORK?saved", "\n"),
    "task": ("GET /task/THE_HIT?assignmentId=THE_WORK", "\n"),
    "draft": ("POST /work/THE_WORK/draft", '\ncsrf=THE_CSRF&draft={"pet":"cat"}'),
    "history": ("GET /history?status=Rejected&before=9", "\n"),
    "account": ("POST /account", "\ncsrf=THE_CSRF&country=US&region=CA"),
    "appeal": ("POST /appeal/THE_REJECTED", "\ncsrf=THE_CSRF&text=Caf%C3%A9+again"),
    "class": ("POST /class/THE_CLASS", "\nname=Zo%C3%AB&secret=THE_SECRET"),
    "entry": (f"GET {_ENTRY.path}?id=p1&SESSION_ID=s1", "\n"),
    "static": ("GET /static/site.css?v=1", "range: bytes=0-9\n\n"),
}


@contextmanager
def requests(folder: Path, form: str) -> Iterator[dict[str, tuple[str, Callable[[Path], int]]]]:
    """By name, a sample and what sends a file like it. `form` is the HITs' QuestionForm."""
    with (
        Market(folder, database="", clock=lambda: _NOW) as market,
        closing(sqlite3.connect(":memory:")) as copy,
    ):
        site = _Site(market, form, copy)
        yield {
            f"api/{name}": (json.dumps(body), partial(site.call, name))
            for name, body in _API.items()
        } | {
            f"site/{name}": (f"{line}\n{_HEADERS}\n{rest}", site.visit)
            for name, (line, rest) in _SITE.items()
        }


class _Site:
    """A worker with a rejected HIT and one in progress. Every request starts from that state."""

    def __init__(self, market: Market, form: str, copy: sqlite3.Connection) -> None:
        self._market, self._copy, self._visits = market, copy, 0
        # In this clock, earlier failures have always lapsed, so no request is made to wait.
        clock, market.store.clock = market.store.clock, lambda: self._visits * WINDOW_SECONDS
        self._app = create_app(market)
        market.store.clock = clock
        self._names = self._populate(form)
        page = asyncio.run(self._send(self._named(f"GET /account\n{_HEADERS}\n\n".encode())))
        self._names["THE_CSRF"] = re.findall('name="csrf" value="([^"]*)', page[1].decode())[0]
        with self._database() as live:
            live.backup(copy)

    def call(self, operation: str, path: Path) -> int:
        target = f"{service_model()['metadata']['targetPrefix']}.{operation}"
        return self._judged(lambda: self._market.handle(target, self._named(path.read_bytes())))

    def visit(self, path: Path) -> int:
        self._visits += 1
        return self._judged(lambda: asyncio.run(self._send(self._named(path.read_bytes()))))

    def _populate(self, form: str) -> dict[str, str]:
        market, client = self._market, self._market.client()
        done, hit = (client.create_hit(**_HIT, Question=form)["HIT"] for _ in range(2))
        (ann,) = market.invite(["Ann"])
        with market.store.write() as tx:
            token = accounts.sign_in(tx, ann.url.rpartition("/")[2])
            rejected = work.accept(tx, ann.worker_id, done["HITId"])
            work.submit(tx, rejected, "<QuestionFormAnswers/>")
            held = work.accept(tx, ann.worker_id, hit["HITId"])
        client.reject_assignment(AssignmentId=rejected, RequesterFeedback="Blank")
        extension = Extension(client)
        extension.put_project(
            "p", hit_type_ids=[hit["HITTypeId"]], max_hits_per_worker=None, currency="USD"
        )
        extension.put_entry("p", _ENTRY)
        made = client.create_qualification_type(Name="Pets", **_TYPE)["QualificationType"]
        return {
            "THE_HIT": hit["HITId"],
            "THE_WORKER": ann.worker_id,
            "THE_WORK": held,
            "THE_REJECTED": rejected,
            "THE_TYPE": made["QualificationTypeId"],
            "THE_PAGE": client.list_hits(MaxResults=1)["NextToken"],
            "THE_CLASS": market.invite_class("Pupils", places=2).rpartition("/")[2],
            "THE_SECRET": accounts.new_token(),
            "THE_COOKIE": f"{self._app.state.cookie}={token}",
        }

    def _database(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self._market.folder / ".annotate" / "market.sqlite"))

    def _named(self, request: bytes) -> bytes:
        for name, value in self._names.items():
            request = request.replace(name.encode(), value.encode())
        return request

    def _judged(self, send: Callable[[], tuple[int, bytes]]) -> int:
        with self._database() as live:
            live.execute("PRAGMA synchronous = OFF")
            self._copy.backup(live)
        status, body = send()
        assert status < 500, body
        if status >= 400:
            raise InputError(f"{status}: {body.decode()}")
        return status

    async def _send(self, request: bytes) -> tuple[int, bytes]:
        """Hand a request to the site as the HTTP server does, once it has split it."""
        head, _, body = request.partition(b"\n\n")
        line, *headers = head.split(b"\n")
        method, _, address = line.partition(b" ")
        path, _, query = quote(address, safe="/?&=%+").partition("?")
        scope: dict[str, Any] = {
            "type": "http",
            "scheme": "http",
            "server": ("127.0.0.1", 8000),
            "method": method.decode("latin-1"),
            "path": unquote(path),
            "query_string": query.encode(),
            "headers": [
                (name.lower(), value.strip())
                for name, _, value in (header.partition(b":") for header in headers)
            ],
            "asgi": {"spec_version": "2.4"},
        }
        sent: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request", "body": body}

        async def send(message: Message) -> None:
            sent.append(message)

        await self._app(scope, receive, send)
        return sent[0]["status"], b"".join(message.get("body", b"") for message in sent)
