"""What happens around every handler: sign-in, the role, CSRF and a bounded body."""

import hashlib
import hmac
import secrets
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from annotate.dashboard import spool as files
from annotate.dashboard.lab import OWN, folders
from annotate.dashboard.pages.rendering import ROOT, page
from annotate.dashboard.pages.steps import next_steps
from annotate.dashboard.spool import Spool
from annotate.dashboard.views import Index, Overview, open_index
from annotate.home import is_study
from annotate.market.site.endpoints import matches, position
from annotate.market.site.rendering import redirect
from annotate.study.journal import staff
from annotate.study.journal.staff import ROLES, Member, Role

OWNER: tuple[Role, ...] = ("owner",)
READERS: tuple[Role, ...] = ("owner", "viewer")
JUDGES: tuple[Role, ...] = ("owner", "adjudicator")
MAX_UPLOAD_BYTES, MAX_FORM_BYTES = 512 * 2**20, 8 * 2**20
MAX_UPLOADS = 1000


@dataclass(frozen=True)
class SignIn:
    member: Member
    folder: Path
    token: str = field(repr=False)

    @property
    def csrf(self) -> str:
        return hmac.new(self.token.encode(), b"csrf", "sha256").hexdigest()


class NotReadyError(Exception):
    """The study's clerk has yet to make the index."""


@dataclass(frozen=True)
class Visit:
    """A request about one folder, by someone whose role allows it."""

    request: Request
    key: str
    folder: Path
    sign_in: SignIn
    form: FormData
    _closing: ExitStack

    @property
    def member(self) -> Member:
        return self.sign_in.member

    @property
    def is_owner(self) -> bool:
        return self.member.role == "owner"

    @property
    def base(self) -> str:
        return f"{ROOT}/studies/{quote(self.key, safe='')}/"

    @cached_property
    def spool(self) -> Spool:
        spool: Spool = self.request.app.state.clerks.call(self.folder)
        return spool

    @cached_property
    def overview(self) -> Overview:
        return files.get(self.spool.overview) or Overview(None)

    @cached_property
    def index(self) -> Index:
        if (index := self._closing.enter_context(open_index(self.spool.index))) is None:
            raise NotReadyError
        return index

    def asked(self, name: str) -> str:
        return self.request.query_params.get(name, "").replace("\0", "")

    def place(self, name: str = "after") -> int:
        return position(self.request.query_params, name) or 0

    def text(self, name: str) -> str:
        """Return a field's text. Those of the same name each get a line."""
        texts = (value for value in self.form.getlist(name) if isinstance(value, str))
        return "\n".join(texts).replace("\r\n", "\n")

    def page(self, name: str, status: int = 200, /, **context: object) -> Response:
        has_study = is_study(self.folder)
        shows_steps = has_study and self.member.role in READERS
        done = files.get(self.spool.path(job, "state")) if (job := self.own_job("done")) else None
        return page(
            name,
            status,
            visit=self,
            study=self.folder.resolve().name if has_study else None,
            steps=list(next_steps(self.overview, self.is_owner)) if shows_steps else [],
            news=done and done.outcome.title,
            once=secrets.token_hex(8),
            **context,
        )

    def own_job(self, parameter: str) -> str | None:
        """Return the id that the address gives, if it is of a job by this same person."""
        id_ = self.request.path_params.get(parameter) or self.asked(parameter)
        job = files.get(self.spool.path(id_, "job")) if id_.isalnum() and len(id_) < 99 else None
        return id_ if job and job.by == self.member else None

    def redirect(self, path: str = "") -> Response:
        return redirect(self.base + path)


def cookie_name(folder: Path) -> str:
    return f"annotate_staff_{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:12]}"


def sign_in_to(request: Request, folder: Path) -> SignIn | None:
    """Return the request's best right to a folder: by its own link, or by the lab's."""
    lab: Path = request.app.state.lab

    def candidates() -> Iterator[SignIn]:
        for home in dict.fromkeys([folder, lab]):
            token = request.cookies.get(cookie_name(home))
            if token and (member := staff.signed_in(home, token)):
                yield SignIn(member, home, token)

    # A served study's viewers and adjudicators have no part in the studies made inside it.
    valid = (
        s
        for s in candidates()
        if s.folder == folder or s.member.role == "owner" or not is_study(lab)
    )
    return min(valid, key=lambda each: ROLES.index(each.member.role), default=None)


def study_route(
    method: str,
    path: str,
    handler: Callable[[Visit], Response],
    roles: Collection[Role],
    *,
    also_for_lab: bool = False,
) -> Route:
    """Make a route below a study's address. A POST needs the CSRF token."""

    def admit(request: Request) -> tuple[Path, SignIn]:
        key, lab = request.path_params["study"], request.app.state.lab
        folder = lab if key == OWN else folders(lab).get(key)
        # Only someone who may see every study learns which there are.
        if (
            sign_in := sign_in_to(request, folder or lab)
        ) is None or sign_in.member.role not in roles:
            raise HTTPException(403)
        if folder is None or not (also_for_lab or is_study(folder)):
            raise HTTPException(404)
        return folder, sign_in

    def respond(request: Request, folder: Path, sign_in: SignIn, form: FormData) -> Response:
        with ExitStack() as closing:
            visit = Visit(request, request.path_params["study"], folder, sign_in, form, closing)
            if method == "POST" and not matches(visit.text("csrf"), sign_in.csrf):
                raise HTTPException(403)
            try:
                return handler(visit)
            except NotReadyError:
                return visit.page("reading.html")

    async def endpoint(request: Request) -> Response:
        folder, sign_in = await run_in_threadpool(admit, request)
        check_size(request, MAX_UPLOAD_BYTES if sign_in.member.role == "owner" else MAX_FORM_BYTES)
        async with request.form(max_files=MAX_UPLOADS, max_part_size=MAX_FORM_BYTES) as form:
            return await run_in_threadpool(respond, request, folder, sign_in, form)

    return Route(f"/studies/{{study}}/{path}", endpoint, methods=[method])


def check_size(request: Request, most: int) -> None:
    size = request.headers.get("content-length", "0")
    if "transfer-encoding" in request.headers or len(size) > 12 or int(size) > most:
        raise HTTPException(413)
