"""Recruiting from any panel that can put a participant's id in a link."""

import math
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from annotate.errors import StudyError
from annotate.mturk.client import RefusalError
from annotate.mturk.extension import Entry, ShiftState
from annotate.study.folder.inputs import Inputs
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.replacements import Replacements
from annotate.study.hits.snapshot import Snapshot
from annotate.study.ledger.prolific_terms import terms_of
from annotate.study.ledger.records import Record
from annotate.study.ledger.store import Ledger
from annotate.study.recruiting.prolific_shifts import open_places, shifts_needed
from annotate.study.steps import Step

UNVERIFIED = (
    "Arrivals are unverified: anyone who has the link can make up an id. Pay only those whose id "
    "is both in this study's list and in the panel's own."
)

_NAME = "panel"
_NO_LINK = "This study has no entry link yet. To make one, give its --places."
_DEFAULT = Entry(_NAME, token="", parameter="participant", places=0, hits_per_shift=5)


@dataclass(frozen=True)
class PanelShift:
    """One participant's stay. `finished_at` is set once they have earned the completion code."""

    participant: str
    worker_id: str
    started_at: float
    finished_at: float | None
    hits_done: int
    state: ShiftState


@dataclass(frozen=True)
class Panel:
    """A study's entry link, and those who came by it. Nobody has checked their ids.

    The panel adds `?parameter=ID` to `url`.
    """

    url: str = field(repr=False)
    parameter: str
    places: int
    hits_per_shift: int
    code: str | None = field(repr=False)
    redirect: str | None = field(repr=False)
    paid_by_panel: bool
    open: bool
    shifts: list[PanelShift]
    notes: list[str]


def recruit(
    ledger: Ledger, endpoint: Endpoint, changes: Mapping[str, Any], base_url: str | None = None
) -> Panel:
    """Make the entry link, or change it. `changes` are fields of `Entry`."""
    inputs, record = endpoint.inputs, ledger.read()
    known = _stored(record)
    if known is None and "places" not in changes:
        raise StudyError(_NO_LINK)
    address = endpoint.site(base_url) if base_url else record.panels.get(_NAME, {}).get("base_url")
    entry = replace(known or _new_entry(inputs, record), **changes)
    entry = replace(entry, code=entry.code or None, redirect=entry.redirect or None)
    if not entry.code and not entry.redirect:
        entry = replace(entry, code=secrets.token_hex(4).upper())
    _check(inputs, record, entry)
    # The market first: a link is shown only once both have it, and a rerun replaces it by name.
    _put(endpoint, entry)
    ledger.store_panel(_NAME, {"entry": asdict(entry), "base_url": address})
    return panel(ledger.read(), endpoint)


def panel(record: Record, endpoint: Endpoint) -> Panel:
    entry = _stored(record)
    if entry is None:
        raise StudyError(_NO_LINK)
    site = endpoint.site(record.panels[_NAME]["base_url"])
    shifts = [
        PanelShift(s.participant, s.worker_id, s.started_at, s.finished_at, s.hits_done, s.state)
        for s in endpoint.shifts()
        if s.entry == _NAME
    ]
    return Panel(
        url=site + entry.path,
        parameter=entry.parameter,
        places=entry.places,
        hits_per_shift=entry.hits_per_shift,
        code=entry.code,
        redirect=entry.redirect,
        paid_by_panel=entry.paid_by_panel,
        open=entry.open,
        shifts=shifts,
        notes=_notes(record, entry, site),
    )


def close_link(ledger: Ledger, endpoint: Endpoint) -> None:
    """Stop arrivals, if the study has an entry link. Each would be owed a code for no work."""
    record = ledger.read()
    if entry := _stored(record):
        closed = replace(entry, open=False)
        _put(endpoint, closed)
        ledger.store_panel(_NAME, record.panels[_NAME] | {"entry": asdict(closed)})


def link_obstacles(
    snapshot: Snapshot, replacements: Replacements, endpoint: Endpoint
) -> list[Step]:
    """Say so if HITs are waiting, and nobody more can come to them by the entry link."""
    record = snapshot.record
    entry = _stored(record)
    if entry is None or terms_of(record):
        return []
    needed = shifts_needed(open_places(snapshot, replacements), entry.hits_per_shift)
    shifts = [shift for shift in endpoint.shifts() if shift.entry == _NAME] if needed else []
    used = sum(shift.finished_at is not None for shift in shifts)
    is_full = used >= entry.places
    if not needed or (entry.open and not is_full) or any(s.state == "working" for s in shifts):
        return []
    places = used + needed if used + needed > entry.places else 0
    return [Step("enlarge_link" if entry.open else "reopen_link", needed, places)]


def _stored(record: Record) -> Entry | None:
    return Entry(**record.panels[_NAME]["entry"]) if _NAME in record.panels else None


def _new_entry(inputs: Inputs, record: Record) -> Entry:
    most = inputs.settings.hits.max_hits_per_worker or _DEFAULT.hits_per_shift
    pages = {hit.page for hit in record.hits if not hit.closed}
    hits_per_shift = min(most, _DEFAULT.hits_per_shift, len(pages) or 1)
    return replace(_DEFAULT, token=secrets.token_hex(20), hits_per_shift=hits_per_shift)


def _check(inputs: Inputs, record: Record, entry: Entry) -> None:
    if not entry.open:
        return
    if all(hit.closed for hit in record.hits):
        raise StudyError(
            "This study has no open HITs, so everyone who arrived would get the completion code "
            "for no work. Run `annotate publish` first."
        )
    if terms_of(record):
        raise StudyError(
            "This study recruits on Prolific, which keeps its HITs for Prolific's participants. "
            "For another panel, make another study with `annotate init`."
        )
    limit = inputs.settings.hits.max_hits_per_worker
    if limit and entry.hits_per_shift > limit:
        raise StudyError(
            f"A shift of {entry.hits_per_shift} HITs is more than max_hits_per_worker = {limit} in "
            f"{inputs.folder / 'study.toml'}. Shorten the shift, or raise that limit."
        )


def _put(endpoint: Endpoint, entry: Entry) -> None:
    try:
        endpoint.put_entry(entry)
    except RefusalError as error:
        raise StudyError(f"The entry link was not changed. {error}") from error


def _notes(record: Record, entry: Entry, site: str) -> list[str]:
    notes = [UNVERIFIED]
    if not entry.open:
        return notes
    if not site.startswith("https:"):
        notes.append(
            f"The link is on {site}. For participants elsewhere, serve the site at a public "
            "https address and give that as --base-url."
        )
    live = [hit.places for hit in record.hits if not hit.closed]
    # Nobody does a HIT twice, so the fullest HIT also sets a floor.
    needed = max(math.ceil(sum(live) / entry.hits_per_shift), *live, 0)
    if entry.places < needed:
        notes.append(f"The published HITs need about {needed} shifts, and the link has fewer.")
    elif entry.places > needed and not record.assignments:  # Later, replacements need more.
        notes.append(
            f"The published HITs fill about {needed} shifts. Whoever arrives after the work has "
            "run out still gets the completion code."
        )
    return notes
