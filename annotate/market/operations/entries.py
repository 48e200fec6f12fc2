"""Entry links for a panel's participants, and the shifts that began at them."""

import re
from urllib.parse import urlsplit

import sqlalchemy as sa

from annotate.market.faults import invalid_value, request_error
from annotate.market.operations.call import Call, Json, number, page, paged
from annotate.market.operations.projects import NAMED_PROJECT, scope
from annotate.market.rules import accounts, shifts
from annotate.market.schema import panels
from annotate.market.schema.base import new_id
from annotate.market.schema.people import projects, workers
from annotate.market.store import Row
from annotate.mturk.extension import present

_LONGEST_SHIFT = 1000
_FORMS = {
    "Name": (r"[\w.-]{1,40}", "Use up to 40 letters, digits, dots, - or _."),
    "Parameter": (r"[A-Za-z0-9_.-]{1,64}", "Use up to 64 letters, digits, dots, - or _."),
    "Code": (r"[!-~]{1,100}", "Use up to 100 ASCII characters, with no spaces."),
    "ProlificStudy": (r"[0-9a-f]{24}", "Prolific's ids are 24 hexadecimal digits."),
}
_TOKEN = re.compile(r"[A-Za-z0-9_-]{20,128}")
_URL_TEXT = re.compile(r"(?:[A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=%|-]|\{participant\}){1,2000}")

_SHIFTS = paged(
    sa.select(panels.shifts, panels.entries.c.name, workers.c.receipt)
    .select_from(panels.shifts.join(panels.entries).join(projects).join(workers))
    .where(NAMED_PROJECT),
    panels.shifts.c.seq,
)


def put_entry(call: Call, request: Json) -> None:
    entries, settings = panels.entries, _settings(request)
    key = {"project_id": scope(call, request), "name": request["Name"]}
    entry_id = call.db.scalar(sa.select(entries.c.id).filter_by(**key))
    owner = call.db.scalar(sa.select(entries.c.id).filter_by(link_hash=settings["link_hash"]))
    if owner not in (None, entry_id):
        raise request_error("InvalidParameterValue", "Another entry link has that Token.")
    if entry_id:
        call.db.execute(entries.update().filter_by(id=entry_id).values(settings))
    else:
        call.db.execute(entries.insert(), key | settings | {"id": new_id()})


def list_shifts(call: Call, request: Json) -> Json:
    def describe(shift: Row) -> Json:
        return present(
            EntryName=shift.name,
            Participant=shift.participant or shift.receipt,
            Submission=shift.submission,
            WorkerId=shift.worker_id,
            StartTime=shift.started_at,
            FinishTime=shift.finished_at,
            HITsDone=shift.hits_done,
            State=shifts.state(shift, call.now),
            PaidByPanel=shift.paid_by_panel,
        )

    return page(call, request, _SHIFTS, "Shifts", describe, wanted=request["ProjectName"])


def _settings(request: Json) -> Json:
    for member, (form, rule) in _FORMS.items():
        if member in request and not re.fullmatch(form, request[member]):
            raise invalid_value(member, request[member], rule)
    if not _TOKEN.fullmatch(request["Token"]):
        message = "Token must be 20 to 128 letters, digits, - or _."
        raise request_error("InvalidParameterValue", message)
    if "Code" not in request and "Redirect" not in request:
        raise request_error("InvalidParameterValue", "A shift must end in a Code or a Redirect.")
    if "Redirect" in request and not _is_web_address(request["Redirect"]):
        rule = (
            "Write a whole http:// or https:// address, with no spaces. After the host, "
            "{participant} stands for the participant's id."
        )
        raise invalid_value("Redirect", request["Redirect"], rule)
    return {
        "link_hash": accounts.token_hash(request["Token"]),
        "parameter": request["Parameter"],
        "places": number(request, "Places", 1, accounts.LARGEST_CLASS),
        "hits_per_shift": number(request, "HITsPerShift", 1, _LONGEST_SHIFT),
        "code": request.get("Code"),
        "redirect": request.get("Redirect"),
        "prolific_study": request.get("ProlificStudy"),
        "paid_by_panel": request["PaidByPanel"],
        "open": request["Open"],
    }


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        whole = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        return False
    return bool(whole and _URL_TEXT.fullmatch(text) and "{" not in url.netloc)
