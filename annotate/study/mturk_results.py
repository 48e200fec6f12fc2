"""The results file of MTurk's requester website."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

from annotate.errors import StudyError
from annotate.study.folder.controls import Control
from annotate.study.folder.pages import Page
from annotate.study.ledger.records import Assignment, Hit, Record
from annotate.tasks.model import answer_field
from annotate.units import format_money

_DAY = 86_400
_WINDOWS = {
    "LifetimeApprovalRate": float("inf"),
    "Last30DaysApprovalRate": 30 * _DAY,
    "Last7DaysApprovalRate": 7 * _DAY,
}

Details = Mapping[str, Mapping[str, Any]]
"""What the market says of each HIT and assignment, by id. Without it those cells are blank."""


def batch_results(
    record: Record, details: Details, order: Mapping[str, int], now: float, currency: str = "USD"
) -> pd.DataFrame:
    """Return a row of text for each assignment, by its first item's `order`, without controls."""
    hits, work = record.hits_by_id, record.assignments.by_worker
    rates = {worker: _approval_rates(work[worker], now) for worker in work}

    def place(assignment: Assignment) -> tuple[int, str, float]:
        first = record.pages[hits[assignment.hit_id].page].items[0]
        return order.get(first.id, len(order)), assignment.hit_id, assignment.submitted_at

    rows = []
    for assignment in sorted(record.assignments.values(), key=place):
        hit = hits[assignment.hit_id]
        page = record.pages[hit.page]
        rows.append(
            _hit_cells(hit, page, details.get(assignment.hit_id, {}), currency)
            | _assignment_cells(assignment, details.get(assignment.id, {}))
            | rates[assignment.worker]
            | _inputs(page)
            | _answers(page, assignment)
        )
    if not rows:
        raise StudyError("No work has been submitted yet. `annotate status` says what to do next.")
    frame = pd.DataFrame(rows, dtype=str).fillna("")
    answers = sorted(name for name in frame.columns if name.startswith("Answer."))
    others = [name for name in frame.columns if not name.startswith("Answer.")]
    return frame[others + answers].assign(Approve="", Reject="")


def _hit_cells(hit: Hit, page: Page, known: Mapping[str, Any], currency: str) -> dict[str, str]:
    return {
        "HITId": str(hit.hit_id),
        "HITTypeId": known.get("HITTypeId", ""),
        "Title": page.task.title,
        "Description": page.task.description,
        "Keywords": page.task.keywords,
        "Reward": format_money(hit.reward, currency).replace(",", ""),
        "CreationTime": _time(known.get("CreationTime")),
        "MaxAssignments": str(known.get("MaxAssignments", hit.places)),
        "RequesterAnnotation": hit.token,
        "AssignmentDurationInSeconds": str(known.get("AssignmentDurationInSeconds", "")),
        "AutoApprovalDelayInSeconds": str(known.get("AutoApprovalDelayInSeconds", "")),
        "Expiration": _time(known.get("Expiration")),
        "NumberOfSimilarHITs": "",
        "LifetimeInSeconds": "",
    }


def _assignment_cells(assignment: Assignment, known: Mapping[str, Any]) -> dict[str, str]:
    return {
        "AssignmentId": assignment.id,
        "WorkerId": assignment.worker,
        "AssignmentStatus": assignment.status,
        "AcceptTime": _time(datetime.fromtimestamp(assignment.accepted_at, UTC)),
        "SubmitTime": _time(datetime.fromtimestamp(assignment.submitted_at, UTC)),
        "AutoApprovalTime": _time(known.get("AutoApprovalTime")),
        "ApprovalTime": _time(known.get("ApprovalTime")),
        "RejectionTime": _time(known.get("RejectionTime")),
        "RequesterFeedback": known.get("RequesterFeedback", ""),
        "WorkTimeInSeconds": str(round(assignment.seconds)),
    }


def _approval_rates(work: Sequence[Assignment], now: float) -> dict[str, str]:
    """Write a worker's rates within this study, as in "100% (12/12)"."""
    rates = {}
    for name, window in _WINDOWS.items():
        statuses = Counter(a.status for a in work if now - a.submitted_at <= window)
        approved, decided = statuses["Approved"], statuses["Approved"] + statuses["Rejected"]
        rates[name] = f"{100 * approved // max(decided, 1)}% ({approved}/{decided})"
    return rates


def _inputs(page: Page) -> dict[str, str]:
    if page.task.is_batch:
        return {f"Input.{name}": text for name, text in page.items[0].shown.items()}
    return {
        f"Input.{name}_{position}": text
        for position, slot in enumerate(page.slots, 1)
        if not isinstance(slot, Control)
        for name, text in {"id": slot.id, **slot.shown}.items()
    }


def _answers(page: Page, assignment: Assignment) -> dict[str, str]:
    controls = {
        answer_field(question.name, position + 1)
        for position, _ in page.controls
        for question in page.task.questions
    }
    # The website wrote {} for a field left empty, and old analysis scripts look for that.
    return {
        f"Answer.{name}": value or "{}"
        for name, value in assignment.fields().items()
        if name not in controls
    }


def _time(moment: datetime | None) -> str:
    """Write a time in Pacific time, which scripts written for the website's files parse."""
    if moment is None:
        return ""
    return moment.astimezone(ZoneInfo("America/Los_Angeles")).strftime("%a %b %d %H:%M:%S %Z %Y")
