"""Who is let in by an entry link. An id in a URL proves nothing, so alone it opens no account."""

import re

import sqlalchemy as sa

from annotate.market.rules import accounts, shifts
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema import panels
from annotate.market.schema.people import workers
from annotate.market.schema.work import hit_types
from annotate.market.store import Row, Transaction

# Brackets and the like mark a placeholder that the panel did not fill in, which all would share.
_PARTICIPANT = re.compile(r"[^%$#{}<>\[\]]{1,128}")
# So do the word in our own example of a link, and what scripts write for a missing value.
_NO_IDS = ("", "id", "none", "null", "undefined")
_OF_PROJECT = hit_types.c.project_id == panels.entries.c.project_id
_ENTRY = sa.select(
    panels.entries,
    sa.select(sa.func.min(hit_types.c.title)).where(_OF_PROJECT).scalar_subquery().label("title"),
)


def find_entry(tx: Transaction, link_token: str) -> Row:
    wanted = panels.entries.c.link_hash == accounts.token_hash(link_token)
    entry = tx.db.execute(_ENTRY.where(wanted)).first()
    if entry is None:
        raise RefusedError(Refusal.BAD_ENTRY)
    return entry


def participant_id(given: str, parameter: str) -> str:
    participant = given.strip()
    readable = participant.isprintable() and "\ufffd" not in participant
    is_unfilled = accounts.fold(participant) in (*_NO_IDS, accounts.fold(parameter))
    if is_unfilled or not (readable and _PARTICIPANT.fullmatch(participant)):
        raise RefusedError(Refusal.NO_PARTICIPANT)
    return participant


def earlier_shift(
    tx: Transaction, entry: Row, participant: str, submission: str | None
) -> Row | None:
    folded = accounts.fold(participant)
    same_id = panels.shifts.c.folded_participant.in_([folded, shifts.erased_id(entry.id, folded)])
    own = same_id | (panels.shifts.c.submission == submission) if submission else same_id
    query = sa.select(panels.shifts, workers.c.receipt).join_from(panels.shifts, workers)
    return tx.db.execute(query.where(panels.shifts.c.entry_id == entry.id, own)).first()


def require_room(tx: Transaction, entry: Row) -> None:
    """Refuse an arrival at a closed or full link. Whoever Prolific vouches for has a place."""
    if entry.prolific_study:
        return
    if not entry.open:
        raise RefusedError(Refusal.ENTRY_CLOSED)
    used, held = shifts.holders(tx, entry.id)
    if used + held >= entry.places:
        raise RefusedError(Refusal.ENTRY_FULL if used >= entry.places else Refusal.ENTRY_BUSY)


def admit(
    tx: Transaction, link_token: str, participant: str, submission: str | None, sign_in_token: str
) -> str:
    """Begin a shift, or find the one of this browser, and return its worker's id.

    Pass a `submission` only if Prolific has just called it active: it resumes its shift anywhere.
    """
    shifts.lock_entry(tx, find_entry(tx, link_token).id)
    entry = find_entry(tx, link_token)
    known = accounts.signed_in(tx, sign_in_token)
    earlier = earlier_shift(tx, entry, participant, submission)
    if earlier is None:
        require_room(tx, entry)
        worker_id = _begin(tx, entry, participant, submission)
    elif earlier.submission != submission:
        raise RefusedError(Refusal.TOOK_PART)
    elif earlier.receipt and submission:
        return str(earlier.worker_id)
    elif earlier.receipt:  # A receipt claims pay, so an unverified id must not lead to it.
        raise RefusedError(Refusal.ACCOUNT_CLOSED)
    elif submission:
        worker_id = earlier.worker_id
        shifts.hold(tx, worker_id)
    elif known:
        return known.id
    else:
        raise RefusedError(Refusal.OTHER_BROWSER)
    if not known:
        accounts.add_sign_in(tx, worker_id, sign_in_token)
    return worker_id


def _begin(tx: Transaction, entry: Row, participant: str, submission: str | None) -> str:
    worker_id = accounts.create_participant(tx, f"{participant} ({entry.name})")
    shift = {
        "entry_id": entry.id,
        "worker_id": worker_id,
        "participant": participant,
        "folded_participant": accounts.fold(participant),
        "submission": submission,
        "hits_wanted": entry.hits_per_shift,
        "paid_by_panel": entry.paid_by_panel,
        "state": "working",
        "started_at": tx.now,
        "held_until": tx.now + shifts.IDLE_SECONDS,
    }
    tx.db.execute(panels.shifts.insert(), shift)
    return worker_id
