"""Takes into the ledger the bonuses on the study's work that only the market knows.

They were paid by hand, by a copy of the study, or before its ledger was lost. Their tokens are no
guard against paying them again: Amazon forgets one after a day, and a top-up's changes with work.
"""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import count

from annotate.messages import tracked
from annotate.mturk.client import RefusalError
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.records import Bonus, Record
from annotate.study.ledger.store import Ledger
from annotate.study.pay.plan import named_token
from annotate.study.pay.sending import market_fees
from annotate.units import parse_cents


def adopt_bonuses(
    ledger: Ledger, endpoint: Endpoint, record: Record, workers: Container[str] | None
) -> list[str]:
    """Add the market's bonuses of `workers`, or of all, to the ledger and `record`; say so."""
    known = record.bonuses
    unmatched = Counter((bonus.worker, bonus.amount) for bonus in known.values())
    reasons = {(bonus.worker, bonus.amount, bonus.reason) for bonus in known.values()}
    listed = _listed(endpoint, record, workers)
    strays = []
    # Reasons can be erased, so they only say which of two equal amounts the ledger has.
    for bonus in sorted(listed, key=lambda b: (b.worker, b.amount, b.reason) not in reasons):
        unmatched[bonus.worker, bonus.amount] -= 1
        if unmatched[bonus.worker, bonus.amount] < 0:
            tokens = (f"{bonus.token}-{n}" if n else bonus.token for n in count())
            stray = replace(bonus, token=next(token for token in tokens if token not in known))
            known[stray.token] = stray
            strays.append(stray)
    if not strays:
        return []
    ledger.store_bonuses(strays)
    which = "a bonus" if len(strays) == 1 else f"{len(strays):,} bonuses"
    return [f"Recorded {which} that the market had paid and the ledger lacked."]


def _listed(endpoint: Endpoint, record: Record, workers: Container[str] | None) -> Iterator[Bonus]:
    work = {a.id: a for a in record.assignments.values() if workers is None or a.worker in workers}
    alike: Counter[tuple[str, int]] = Counter()
    for hit_id in tracked(
        sorted({a.hit_id for a in work.values()}), "Checking bonuses", endpoint.progress
    ):
        try:
            entries = list(endpoint.listed("ListBonusPayments", "BonusPayments", HITId=hit_id))
        except RefusalError as refusal:
            if not refusal.mentions("does not exist", "DoesNotExist", "Disposed"):
                raise
            continue
        for entry in entries:
            if (subject := entry["AssignmentId"]) not in work:
                continue
            worker, amount = work[subject].worker, parse_cents(entry["BonusAmount"])
            reason = " ".join(entry.get("Reason", "").split())
            yield Bonus(
                token=named_token(endpoint.settings.id, worker, amount, reason),
                worker=worker,
                subject=subject,
                amount=amount,
                fees=market_fees(endpoint, amount),
                reason=reason,
                kind="named",
                state="paid",
                recorded_at=endpoint.clock(),
                details={"before": alike[subject, amount]},
            )
            alike[subject, amount] += 1
