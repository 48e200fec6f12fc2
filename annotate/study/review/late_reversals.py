"""Rejections that should be reversed and no longer can be. A bonus pays for that work instead."""

import shlex
from collections import defaultdict
from collections.abc import Iterable

from annotate.messages import counted
from annotate.mturk.client import REVERSIBLE_DAYS
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.snapshot import Snapshot
from annotate.study.ledger.records import Assignment, Record
from annotate.units import amount_text, format_money


def too_late(reversals: Iterable[Assignment], snapshot: Snapshot, now: float) -> list[Assignment]:
    deleted = {live.hit.hit_id for live in snapshot.hits if live.deleted}
    return [
        a
        for a in reversals
        if now > a.submitted_at + REVERSIBLE_DAYS * 86_400
        or a.id in snapshot.record.rulings.final
        or a.hit_id in deleted
    ]


def bonus_offers(late: Iterable[Assignment], record: Record, endpoint: Endpoint) -> list[str]:
    rewards, owed = {hit.hit_id: hit.reward for hit in record.hits}, defaultdict(list)
    for assignment in late:
        owed[assignment.worker].append(rewards[assignment.hit_id])
    currency, offers = endpoint.settings.pay.currency, []
    for worker, cents in owed.items():
        name = endpoint.names.get(worker, worker)
        offer = (
            f"{counted(len(cents), 'rejection')} of {name}'s cannot be reversed: a market allows "
            f"that for {REVERSIBLE_DAYS} days after submission, and while the HIT exists. Those "
            "votes stay out."
        )
        if sum(cents):
            bonus = ["annotate", "bonus", str(endpoint.inputs.folder), name]
            bonus += ["--amount", amount_text(sum(cents), currency)]
            bonus += ["--reason", f"Pay for {counted(len(cents), 'rejected HIT')}"]
            offer += f" To pay the {format_money(sum(cents), currency)}: {shlex.join(bonus)}"
        offers.append(offer)
    return offers
