"""Hands an action to a study's clerk, shows what it would do, and takes the confirmation."""

import hmac
import json
import shutil
import time
from pathlib import PureWindowsPath
from urllib.parse import urljoin

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from annotate.dashboard import spool as files
from annotate.dashboard.lab import OWN
from annotate.dashboard.pages.visit import OWNER, READERS, Visit, study_route
from annotate.dashboard.spool import Job, State
from annotate.errors import InputError
from annotate.files import cannot_write
from annotate.market.site.rendering import PRIVATE_HEADERS, origin, redirect

_PATIENCE_SECONDS = 1.5


def submit(visit: Visit, action: str, form: dict[str, str] | None = None) -> Response:
    """Make a job. The same form, sent again, leads to the same one."""
    uploads = [
        (n, f) for n, f in visit.form.multi_items() if isinstance(f, UploadFile) and f.filename
    ]
    if form is None:
        form = {name: visit.text(name) for name in visit.form if name not in ("csrf", "once")}
        # Only a file that is sent can be named.
        form |= dict.fromkeys(form.keys() & {"items", "gold", "sheet"}, "")
        form |= {name: _file_name(upload) for name, upload in uploads}
    sent = json.dumps([visit.text("once"), action, form, [upload.size for _, upload in uploads]])
    id_ = hmac.new(visit.sign_in.token.encode(), sent.encode(), "sha256").hexdigest()[:32]
    if not visit.spool.path(id_, "job").exists():
        for _, upload in uploads:
            path = visit.spool.path(id_, "files") / _file_name(upload)
            try:
                path.parent.mkdir(exist_ok=True)
                with path.open("wb") as copy:
                    shutil.copyfileobj(upload.file, copy)
            except OSError as error:
                raise cannot_write(path, error) from error
        files.put(
            visit.spool.path(id_, "job"),
            Job(id_, action, form, visit.member, origin(visit.request)),
        )
    return visit.redirect(f"jobs/{id_}")


def _file_name(upload: UploadFile) -> str:
    name = PureWindowsPath(upload.filename or "").name
    if name.strip(".") == "" or "\0" in name:
        raise InputError("A file has no usable name. Rename it.")
    return name


def act(visit: Visit) -> Response:
    action = visit.request.path_params["action"]
    # The whole text of study.toml could name any file, or send the server's keys anywhere.
    if action == "save_settings" or (action == "create" and visit.key != OWN):
        raise HTTPException(403)
    return submit(visit, action)


def download(visit: Visit) -> Response:
    return submit(visit, "download")


def job_page(visit: Visit) -> Response:
    if (id_ := visit.own_job("job")) is None:
        return visit.page("job.html", 404, state=None)
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while (state := _state(visit, id_)).phase == "working" and time.monotonic() < give_up:
        time.sleep(0.02)
    goes_to = state.outcome.goes_to and urljoin(visit.base, state.outcome.goes_to)
    if state.phase == "done" and goes_to and not state.outcome.notes:
        return redirect(f"{goes_to}?done={id_}")
    return visit.page("job.html", state=state, id=id_, goes_to=goes_to)


def _state(visit: Visit, id_: str) -> State:
    state: State = files.get(visit.spool.path(id_, "state")) or State("working")
    is_confirmed = state.phase == "asking" and visit.spool.path(id_, "yes").exists()
    return State("working") if is_confirmed else state


def confirm(visit: Visit) -> Response:
    """Agree to a plan. The clerk carries each out once, however often this comes."""
    if (id_ := visit.own_job("job")) and _state(visit, id_).phase == "asking":
        visit.spool.path(id_, "yes").touch()
    return job_page(visit) if id_ is None else visit.redirect(f"jobs/{id_}")


def job_file(visit: Visit) -> Response:
    name = (id_ := visit.own_job("job")) and _state(visit, id_).outcome.download
    if not (id_ and name and (path := visit.spool.download(id_) / name).exists()):
        return visit.page("job.html", 404, state=None)
    headers = PRIVATE_HEADERS | {"Content-Security-Policy": "sandbox"}
    return FileResponse(path, headers=headers, media_type="application/octet-stream", filename=name)


ROUTES = [
    study_route("POST", "actions/{action}", act, OWNER, also_for_lab=True),
    study_route("POST", "download", download, READERS),
    study_route("GET", "jobs/{job}", job_page, READERS, also_for_lab=True),
    study_route("POST", "jobs/{job}", confirm, OWNER, also_for_lab=True),
    study_route("GET", "jobs/{job}/file", job_file, READERS),
]
