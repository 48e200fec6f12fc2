"""Reads a study's shifts from Prolific and the market, and carries out a plan for them."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from annotate.errors import UnavailableError
from annotate.mturk.extension import MarketShift
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.prolific_terms import (
    PANEL,
    UNDECIDED,
    UNDER_WAY,
    Terms,
    terms_of,
    unpaid_shifts,
)
from annotate.study.ledger.records import Record, Shift
from annotate.study.ledger.store import Ledger
from annotate.study.recruiting.prolific_shifts import ShiftPlan

if TYPE_CHECKING:
    from annotate.prolific import Prolific

_JUST_COME = ("ACTIVE", None)


def with_shifts(record: Record, endpoint: Endpoint, ledger: Ledger | None) -> Record:
    """Add the shifts to a record. Fetch the answers first, so that each one's shift is known."""
    if (terms := terms_of(record)) is None or terms.study is None:
        return record
    endpoint.paid_by_shift = True
    unsettled = any(shift.status in (*UNDER_WAY, *UNDECIDED) for shift in record.shifts.values())
    stays = {s.submission: s for s in endpoint.shifts() if s.entry == PANEL and s.submission}
    is_over = terms.stopped and not unsettled and stays.keys() <= record.shifts.keys()
    if is_over and not os.environ.get("PROLIFIC_TOKEN"):
        return record
    from annotate.prolific import Prolific, ProlificRefusalError

    with Prolific.from_environment() as prolific:
        try:
            listing = prolific.study(terms.study)
        except ProlificRefusalError as refusal:
            if refusal.status == 404 and terms.status == "UNPUBLISHED":
                return record  # Someone deleted the draft.
            raise
        before = record.shifts
        shifts = _shifts_now(prolific, terms, before, stays)
        record, seen = replace(record, shifts=shifts), dict(terms.bonuses_seen)
        # A person may have paid for the work on Prolific's own site, and lists show no bonuses.
        for submission in filter(None, map(prolific.submission, unpaid_shifts(record))):
            seen[submission.id] = sum(submission.bonuses or ())
    fetched = Counter(assignment.worker for assignment in record.assignments.values())
    behind = any(stay.hits_done > fetched[stay.worker_id] for stay in stays.values())
    terms = replace(terms, status=listing.status, places=listing.places, behind=behind)
    terms = replace(terms, stopped=terms.stopped and not terms.is_running, bonuses_seen=seen)
    if ledger:
        ledger.store_shifts(s for s in shifts.values() if s != before.get(s.id))
        ledger.store_terms(terms)
    return replace(record, panels={**record.panels, PANEL: asdict(terms)})


def _shifts_now(
    prolific: "Prolific",
    terms: Terms,
    before: Mapping[str, Shift],
    stays: Mapping[str, MarketShift],
) -> dict[str, Shift]:
    states = {s.id: (s.status, s.seconds) for s in prolific.submissions(str(terms.study))}
    shifts = dict(before)
    for id_ in {**states, **stays}:
        stay, known = stays.get(id_), shifts.get(id_)
        # A list that is read in pages can miss a row.
        status, seconds = states.get(id_, (known.status, known.seconds) if known else _JUST_COME)
        shift = known or Shift(id_, None, status, terms.reward, terms.fees, seconds)
        shifts[id_] = replace(shift, status=status, seconds=seconds)
        if stay:
            finished = stay.finished_at is not None or stay.hits_done >= terms.hits_per_shift
            shifts[id_] = replace(shifts[id_], worker=stay.worker_id, earned=finished)
    return shifts


def apply_shifts(plan: ShiftPlan, ledger: Ledger) -> list[str]:
    """Carry out the plan, and return what Prolific refused. A repeat is harmless."""
    if not plan.has_work and plan.barred is None:
        return []
    from annotate.prolific import Prolific, ProlificRefusalError

    record = ledger.read()
    terms = terms_of(record)
    assert terms
    assert terms.study
    study, refused = terms.study, []
    with Prolific.from_environment() as prolific:
        try:
            if plan.stop:
                terms = _stop(prolific, terms)
            elif plan.places:
                total = {"total_available_places": terms.places + plan.places}
                listing = prolific.update_study(study, total)
                terms = replace(terms, status=listing.status, places=listing.places, stopped=False)
        except ProlificRefusalError as refusal:
            refused.append(str(refusal))
        ledger.store_terms(terms)
        for submission in plan.approve:
            try:
                prolific.approve(submission)
                ledger.store_shifts([replace(record.shifts[submission], status="APPROVED")])
            except ProlificRefusalError as refusal:
                refused.append(str(refusal))
        if plan.barred is not None:
            try:
                _keep_blocklist(prolific, terms, set(plan.barred))
                terms = replace(terms, barred=sorted(plan.barred))
            except ProlificRefusalError:
                terms = replace(terms, group=None)  # Our own site's block is the one relied on.
            ledger.store_terms(terms)
    return refused


def _stop(prolific: "Prolific", terms: Terms) -> Terms:
    if terms.status != "UNPUBLISHED":  # A draft recruits nobody, and may have been deleted.
        terms = replace(terms, status=prolific.stop_study(str(terms.study)).status)
    if terms.is_running:
        # Ending the HITs now would pay every participant for finding no work.
        raise UnavailableError(
            f"The study is still {terms.status.lower()} on Prolific, which has not let it stop. "
            "Run `annotate close` again in a minute."
        )
    return replace(terms, stopped=True)


def _keep_blocklist(prolific: "Prolific", terms: Terms, barred: set[str]) -> None:
    listed = set(terms.barred or ())
    for change, submissions in (
        (prolific.add_to_group, barred - listed),
        (prolific.remove_from_group, listed - barred),
    ):
        if terms.group and submissions:
            known = filter(None, map(prolific.submission, submissions))
            change(terms.group, [submission.participant for submission in known])
