"""Pays a bonus at most once: it is in the ledger before it is sent, and looked for after a doubt.

A market's bonus that is not found is sent again under its token. Prolific has no tokens and pays
late, so there a bonus that is not found stays "unknown" until it shows or the user settles it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from annotate.errors import EndpointError, UnavailableError
from annotate.mturk.client import RefusalError
from annotate.mturk.fees import amazon_fee
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.records import Bonus, Record
from annotate.study.ledger.store import Ledger
from annotate.units import decimal_text, parse_cents

if TYPE_CHECKING:
    from annotate.prolific import Prolific


def market_fees(endpoint: Endpoint, amount: int) -> int:
    return amazon_fee(amount, places=1) if endpoint.is_amazon else 0


@dataclass
class Payer:
    """Prices and sends bonuses, and keeps `record` in step with the ledger."""

    ledger: Ledger
    endpoint: Endpoint
    record: Record

    @contextmanager
    def _prolific(self) -> Iterator["Prolific"]:
        """Open Prolific's client, with its refusals raised as a market's are."""
        from annotate.prolific import Prolific, ProlificRefusalError

        try:
            with Prolific.from_environment() as prolific:
                yield prolific
        except ProlificRefusalError as error:
            raise RefusalError(str(error), code=str(error.status), message=str(error)) from error

    def reconcile(self) -> None:
        """Look for each bonus whose reply was never recorded."""
        for bonus in list(self.record.bonuses.values()):
            if bonus.state == "paid":
                continue
            try:
                arrived = self._has_arrived(bonus)
            except RefusalError:
                self.store(replace(bonus, state="unknown"))
                continue
            if arrived or self._on_prolific(bonus):
                self.store(replace(bonus, state="paid" if arrived else "unknown"))

    def is_paid_elsewhere(self, bonus: Bonus) -> bool:
        """Say whether Prolific shows a stray bonus of this amount. It keeps no reasons."""
        if not self._on_prolific(bonus):
            return False
        own = (b for b in self.record.bonuses.values() if b.worker == bonus.worker)
        return self._alike(bonus) > sum(b.amount == bonus.amount for b in own)

    def priced(self, bonus: Bonus) -> Bonus:
        """Add the bonus's fees. Prolific tells them when one is prepared, which pays nothing."""
        if not self._on_prolific(bonus):
            return replace(bonus, fees=market_fees(self.endpoint, bonus.amount))
        study = self.record.panels["prolific"]["study"]
        with self._prolific() as prolific:
            prepared = prolific.prepare_bonus(study, {bonus.subject: bonus.amount})
        if prepared.amount != bonus.amount or prepared.total < prepared.amount:
            raise EndpointError(
                f"Prolific priced a bonus of {decimal_text(bonus.amount)} as "
                f"{decimal_text(prepared.amount)}, or {decimal_text(prepared.total)} with fees. "
                "Nothing was paid. Pay it on Prolific's website, and report this."
            )
        details = {**bonus.details, "prepared": prepared.id}
        return replace(bonus, fees=prepared.total - bonus.amount, details=details)

    def pay(self, bonus: Bonus) -> Bonus:
        """Send a bonus, and return it as paid or unknown. A refused one is raised and forgotten."""
        if bonus.token not in self.record.bonuses:
            details = {**bonus.details, "before": self._alike_before(bonus)}
            bonus = self.store(replace(bonus, details=details))
        try:
            if self._on_prolific(bonus):
                if not self._send_to_prolific(bonus):
                    return self.store(replace(bonus, state="unknown"))
            else:
                self._send(bonus)
        except RefusalError:
            self.forget(bonus)
            raise
        return self.store(replace(bonus, state="paid"))

    def forget(self, bonus: Bonus) -> None:
        self.ledger.forget_bonuses([bonus.token])
        del self.record.bonuses[bonus.token]

    def _send_to_prolific(self, bonus: Bonus) -> bool:
        """Send a bonus once, and return whether it is known to be paid."""
        from annotate.prolific import ProlificBusyError

        try:
            with self._prolific() as prolific:
                prolific.pay_bonus(bonus.details["prepared"])
        except ProlificBusyError as error:
            message = f"Not paid. {error}"
            raise RefusalError(message, code="429", message=message) from error
        except UnavailableError:
            return False
        return True

    def _send(self, bonus: Bonus) -> None:
        try:
            self.endpoint.call(
                "SendBonus",
                WorkerId=bonus.worker,
                AssignmentId=bonus.subject,
                BonusAmount=decimal_text(bonus.amount),
                Reason=bonus.reason,
                UniqueRequestToken=bonus.token,
            )
        except RefusalError as refusal:
            if refusal.mentions("idempotency", "Duplicate", "already been processed"):
                return
            # The refusal may be of a retry, after a first try that was carried out.
            try:
                arrived = self._has_arrived(bonus)
            except RefusalError as error:
                raise EndpointError(f"{refusal} Then {error} Run the command again.") from error
            if not arrived:
                raise

    def _has_arrived(self, bonus: Bonus) -> bool:
        return self._alike(bonus) > int(bonus.details["before"])

    def _alike_before(self, bonus: Bonus) -> int:
        """Count earlier bonuses like this one. Lists lag, so the study's own always count."""
        own = [
            int(earlier.details["before"]) + 1
            for earlier in self.record.bonuses.values()
            if (earlier.subject, earlier.amount) == (bonus.subject, bonus.amount)
        ]
        return max([self._alike(bonus), *own])

    def _alike(self, bonus: Bonus) -> int:
        """Count the bonuses of this amount on this work. Reasons can be erased, so none counts."""
        if self._on_prolific(bonus):
            with self._prolific() as prolific:
                submission = prolific.submission(bonus.subject)
            return (submission.bonuses or ()).count(bonus.amount) if submission else 0
        paid = self.endpoint.listed(
            "ListBonusPayments", "BonusPayments", AssignmentId=bonus.subject
        )
        return sum(parse_cents(each["BonusAmount"]) == bonus.amount for each in paid)

    def _on_prolific(self, bonus: Bonus) -> bool:
        return bonus.subject in self.record.shifts

    def store(self, bonus: Bonus) -> Bonus:
        self.ledger.store_bonuses([bonus])
        self.record.bonuses[bonus.token] = bonus
        return bonus
