"""The study's money: paid, waiting for a decision, and held for open places."""

from collections import Counter
from dataclasses import dataclass

from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.snapshot import LiveHit, Snapshot
from annotate.study.ledger.prolific_terms import PAID, UNDECIDED, UNDER_WAY, free_places, terms_of
from annotate.study.ledger.records import Assignment, Record
from annotate.units import format_money


@dataclass(frozen=True)
class Spend:
    """A study's money, in cents with fees. Rejected work costs nothing."""

    approved: int
    undecided: int
    reserved: int
    budget: int
    currency: str

    @property
    def committed(self) -> int:
        return self.approved + self.undecided + self.reserved

    @property
    def left(self) -> int:
        return self.budget - self.committed

    def __str__(self) -> str:
        approved, undecided, reserved, budget = (
            format_money(cents, self.currency)
            for cents in (self.approved, self.undecided, self.reserved, self.budget)
        )
        return f"{approved} approved, {undecided} undecided, {reserved} reserved; budget {budget}"

    def to_dict(self) -> dict[str, float | str]:
        """Return the amounts in units of the currency, as all JSON output has money.

        >>> study.status().spend.to_dict()["approved"]
        2.4
        """
        names = ("approved", "undecided", "reserved", "left", "budget")
        return {**{name: getattr(self, name) / 100 for name in names}, "currency": self.currency}


def assignment_cost(
    assignment: Assignment, live: LiveHit, record: Record, endpoint: Endpoint
) -> int:
    """Return what the work costs if it is paid: nothing, where Prolific pays by the shift."""
    if record.shifts or terms_of(record):
        return 0 if assignment.worker in record.shift_workers else live.hit.reward
    return endpoint.place_cost(live.hit.reward, live.places)


def spend_of(snapshot: Snapshot, endpoint: Endpoint) -> Spend:
    record = snapshot.record

    def costs(live: LiveHit) -> Counter[str]:
        cents = Counter(open=endpoint.place_cost(live.hit.reward, live.places) * live.unfilled)
        for assignment in live.assignments:
            cents[assignment.status] += assignment_cost(assignment, live, record, endpoint)
        return cents

    payers = endpoint.paid_by_shift, bool(record.shifts or terms_of(record)), record.shift_workers
    cents = record.memory.total("spend", payers, snapshot.hits, costs).copy()
    for bonus in record.bonuses.values():
        cents["Approved"] += bonus.amount + bonus.fees
    for shift in record.shifts.values():
        for kind, statuses in (("Approved", PAID), ("Submitted", UNDECIDED), ("open", UNDER_WAY)):
            if shift.status in statuses:
                cents[kind] += shift.reward + shift.fees
    if (terms := terms_of(record)) and not terms.stopped:
        cents["open"] += free_places(record, terms) * terms.place_cost
    pay = endpoint.settings.pay
    return Spend(cents["Approved"], cents["Submitted"], cents["open"], pay.budget, pay.currency)
