"""Rejections that should be reversed and no longer can be. A bonus pays for that work instead."""

import shlex
from collections.abc import Sequence

from annotate.messages import counted, phrase
from annotate.mturk.client import REVERSIBLE_DAYS
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.snapshot import Snapshot
from annotate.study.ledger.records import Assignment, Assignments, Record
from annotate.units import amount_text, format_money

_SHORT_ID = 6


def too_late(reversals: Sequence[Assignment], snapshot: Snapshot, now: float) -> list[Assignment]:
    deleted = {live.hit.hit_id for live in snapshot.hits if live.deleted} if reversals else ()
    return [
        a
        for a in reversals
        if now > a.submitted_at + REVERSIBLE_DAYS * 86_400
        or a.id in snapshot.record.rulings.final
        or a.hit_id in deleted
    ]


def bonus_offers(late: Sequence[Assignment], record: Record, endpoint: Endpoint) -> list[str]:
    """Say for each worker what stands, and give the command that pays for what no bonus has."""
    currency, offers = endpoint.settings.pay.currency, []
    for worker, work in Assignments((a.id, a) for a in late).by_worker.items():
        name = endpoint.names.get(worker, worker)
        offer = (
            f"{counted(len(work), 'rejection')} of {name}'s cannot be reversed: a market allows "
            f"that for {REVERSIBLE_DAYS} days after submission, and while the HIT exists. Those "
            "votes stay out."
        )
        bonuses = [bonus for bonus in record.bonuses.values() if bonus.worker == worker]
        if bonuses:
            earlier = format_money(sum(bonus.amount for bonus in bonuses), currency)
            offer += f" They have had {earlier} in bonuses."
        # The reason names the work, so that no two offers are one bonus, and none repeats another.
        unpaid = [a for a in work if not any(a.id[:_SHORT_ID] in b.reason for b in bonuses)]
        if cents := sum(record.hits_by_id[assignment.hit_id].reward for assignment in unpaid):
            ids = " ".join(a.id[:_SHORT_ID] for a in unpaid)
            reason = phrase("Pay for rejected work {ids}", ids=ids)
            bonus = ["annotate", "bonus", str(endpoint.inputs.folder), name]
            bonus += ["--amount", amount_text(cents, currency), "--reason", reason[:4096]]
            offer += f" To pay the {format_money(cents, currency)}: {shlex.join(bonus)}"
        offers.append(offer)
    return offers
