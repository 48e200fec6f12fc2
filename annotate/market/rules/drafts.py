"""Answers that are not submitted yet, kept so that a reload or a restart loses nothing.

A draft maps each of a page's inputs to its state. Tabs and devices send only what they change.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from annotate.database.prepared import Prepared
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema.questions import drafts
from annotate.market.schema.work import IN_PROGRESS, assignments
from annotate.market.store import Transaction

MAX_CHARACTERS = 400_000

_TIMES = "@times"
_SEQ = sa.bindparam("assignment", type_=sa.Integer)
_LOCK_HELD = (
    sa.select(assignments.c.seq).where(assignments.c.seq == _SEQ, IN_PROGRESS).with_for_update()
)
_CONTENT = Prepared(sa.select(drafts.c.content).where(drafts.c.assignment_seq == _SEQ))
_REPLACE = drafts.update().where(drafts.c.assignment_seq == _SEQ)
_DISCARD = Prepared(drafts.delete().where(drafts.c.assignment_seq == _SEQ))
_DISCARD_ENDED = drafts.delete().where(
    drafts.c.assignment_seq.in_(
        sa.select(drafts.c.assignment_seq)
        .where(~sa.exists().where(assignments.c.seq == drafts.c.assignment_seq, IN_PROGRESS))
        .with_for_update(skip_locked=True)
        .correlate(None)
    )
)


def read(tx: Transaction, assignment_seq: int) -> dict[str, Any]:
    return _stored(tx, assignment_seq)[0]


def merge(
    tx: Transaction, assignment_seq: int, changes: Mapping[str, Any], made_at: Mapping[str, Any]
) -> bool:
    """Keep the latest state of each input, if the assignment is still in progress.

    `made_at` says when a change was made, since a device that was offline sends its own late.
    """
    if tx.db.execute(_LOCK_HELD, {"assignment": assignment_seq}).first() is None:
        return False
    states, times = _stored(tx, assignment_seq)
    for name, state in changes.items():
        at = min(tx.now, at) if isinstance(at := made_at.get(name), int | float) else tx.now
        if at >= times.get(name, 0):
            states[name], times[name] = state, at
    content = json.dumps(states | {_TIMES: times}, separators=(",", ":"))
    if len(content) > MAX_CHARACTERS:
        raise RefusedError(Refusal.TOO_LARGE)
    if not tx.db.execute(_REPLACE, {"assignment": assignment_seq, "content": content}).rowcount:
        tx.db.execute(drafts.insert(), {"assignment_seq": assignment_seq, "content": content})
        discard_ended(tx)
    return True


def parse(text: str) -> dict[str, Any]:
    """Read a JSON object that a browser sent. Anything else counts as an empty one."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(text, parse_constant=str), dict):
            return parsed
    return {}


def discard(tx: Transaction, assignment_seq: int) -> None:
    _DISCARD.change(tx.db, assignment=assignment_seq)


def discard_ended(tx: Transaction) -> None:
    """Drop the drafts of assignments that ended some other way, such as by running out of time."""
    tx.db.execute(_DISCARD_ENDED)


def _stored(tx: Transaction, assignment_seq: int) -> tuple[dict[str, Any], dict[str, float]]:
    stored = _CONTENT.first(tx.db, assignment=assignment_seq)
    states = parse(stored.content) if stored else {}
    return states, states.pop(_TIMES, {})
