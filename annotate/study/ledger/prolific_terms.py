"""The terms on which a study recruits on Prolific, and what its submissions mean for it."""

import math
from collections import Counter
from dataclasses import dataclass, field

from annotate.study.ledger.records import Record, Shift

PANEL = "prolific"
MINIMUM_HOURLY = {"GBP": 600, "USD": 800}
DEVICES = ("desktop", "tablet", "mobile")
NO_BLOCKLIST = (
    "Prolific refused the blocklist group. Failing participants are still blocked on your site, "
    "but not from your later studies on Prolific."
)

PAID = ("APPROVED", "PARTIALLY APPROVED")
UNDECIDED = ("AWAITING REVIEW", "UNKNOWN")
UNDER_WAY = ("RESERVED", "ACTIVE")


@dataclass(frozen=True)
class Terms:
    """One Prolific study. Money is in cents, for one place."""

    internal_name: str
    """Finds the draft again if the reply with its id is lost."""
    token: str
    code: str
    site: str = ""
    hits_per_shift: int = 0
    minutes: int = 0
    reward: int = 0
    fees: int = 0
    places: int = 0
    study: str | None = None
    status: str = "UNPUBLISHED"
    """Prolific's when last seen, as `places` is."""
    ordered: bool = False
    """We have set out to publish it. Until then it is a draft, which changes nothing."""
    stopped: bool = False
    """By `close`."""
    behind: bool = False
    """Answers came in during the last look, so their places still seemed open."""
    group: str | None = None
    """The blocklist."""
    barred: list[str] | None = None
    """The submissions whose participants are on it."""
    bonuses_seen: dict[str, int] = field(default_factory=dict)
    """By submission, for those that went unpaid: the bonuses that Prolific shows, from anyone."""
    project: str | None = None
    """None for a study that left the choice to Prolific; `workspace` too."""
    workspace: str | None = None
    devices: list[str] = field(default_factory=lambda: list(DEVICES))
    content_warnings: list[str] = field(default_factory=list)
    content_warning_details: str = ""

    @property
    def place_cost(self) -> int:
        return self.reward + self.fees

    @property
    def is_running(self) -> bool:
        return self.status in ("PUBLISHING", "SCHEDULED", "ACTIVE", "PAUSED")


@dataclass(frozen=True)
class ShiftCounts:
    open: int
    """Places that a participant can still take."""
    active: int
    """Started, and still to be finished or approved. Not those left to a person."""
    done: int


def terms_of(record: Record) -> Terms | None:
    """Return the study's terms on Prolific, or None if it does not recruit there."""
    terms = Terms(**record.panels[PANEL]) if PANEL in record.panels else None
    return terms if terms and terms.ordered else None


def free_places(record: Record, terms: Terms) -> int:
    """Count the places left. A returned, timed-out or rejected submission frees its own."""
    held = sum(s.status in (*PAID, *UNDECIDED, *UNDER_WAY) for s in record.shifts.values())
    return max(terms.places - held, 0)


def is_due(shift: Shift) -> bool:
    """Say whether our own records show the shift as earned. The shared code proves nothing."""
    return shift.status == "AWAITING REVIEW" and shift.earned


def shift_counts(record: Record) -> ShiftCounts | None:
    if (terms := terms_of(record)) is None:
        return None
    shifts = record.shifts.values()
    return ShiftCounts(
        open=free_places(record, terms) if terms.is_running else 0,
        active=sum(shift.status in UNDER_WAY or is_due(shift) for shift in shifts),
        done=sum(shift.status in PAID for shift in shifts),
    )


def unpaid_shifts(record: Record) -> dict[str, int]:
    """Return the cents that each returned, timed-out or rejected submission still lacks.

    Bonuses pay for it too, once they reach its HITs' share of the reward.
    """
    if (terms := terms_of(record)) is None:
        return {}
    done = Counter(assignment.worker for assignment in record.assignments.values())
    sent = Counter[str]()
    for bonus in record.bonuses.values():
        if bonus.state == "paid":
            sent[bonus.subject] += bonus.amount
    lacking = {}
    for shift in record.shifts.values():
        hits = done[shift.worker or ""]
        if hits and shift.status not in (*PAID, *UNDECIDED, *UNDER_WAY):
            share = math.ceil(shift.reward * hits / terms.hits_per_shift)
            worth = shift.reward if shift.earned else min(share, shift.reward)
            # Ours show on Prolific too, but only after some minutes.
            paid = max(sent[shift.id], terms.bonuses_seen.get(shift.id, 0))
            if paid < worth:
                lacking[shift.id] = worth - paid
    return lacking
