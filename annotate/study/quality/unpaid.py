"""Work on our site that Prolific does not pay for, because its submission ended unapproved."""

import math
from collections import Counter

from annotate.study.ledger.prolific_terms import PAID, UNDECIDED, UNDER_WAY, terms_of
from annotate.study.ledger.records import Record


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


def unpaid_workers(record: Record) -> frozenset[str]:
    """Return the workers whose votes are left out until they are paid."""
    return frozenset(filter(None, (record.shifts[id_].worker for id_ in unpaid_shifts(record))))
