"""Bonuses for named workers, and top-ups to the target rate: shown, agreed to, and paid once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from annotate.errors import InputError, StudyError
from annotate.messages import Printable, tracked
from annotate.mturk.client import RefusalError
from annotate.stats.earnings import HOUR
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.study.hits.collect import collect
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.snapshot import Snapshot
from annotate.study.hits.spend import Spend, spend_of
from annotate.study.hits.worker_names import worker_ids
from annotate.study.ledger.records import Bonus
from annotate.study.ledger.store import Ledger
from annotate.study.pay.plan import named_bonuses, named_terms, top_up_target, top_ups
from annotate.study.pay.recovery import adopt_bonuses
from annotate.study.pay.sending import Payer
from annotate.tables.tabular import text_table
from annotate.units import format_money, format_rate


@dataclass(frozen=True)
class WorkerBonus:
    """One worker's bonus. Money is in cents."""

    worker_id: str
    name: str
    amount: int
    fees: int
    reason: str
    subject: str
    """The assignment, or the Prolific submission, that it is paid on."""
    seconds: float | None = None
    """Of a top-up: the working time that counts."""
    seconds_cut: float = 0
    hourly: int | None = None
    """Of a top-up: what that time has paid so far."""


@dataclass(frozen=True)
class Bonuses(Printable):
    """What is about to be paid or, once `applied`, has been."""

    payments: list[WorkerBonus]
    spend: Spend
    """The study's money afterwards."""
    repeated: list[WorkerBonus] = field(default_factory=list)
    """Asked for, but paid before."""
    unknown: list[WorkerBonus] = field(default_factory=list)
    """May or may not have been paid. Their workers get no other until they are settled."""
    refused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    applied: bool = False

    @property
    def fees(self) -> int:
        return sum(payment.fees for payment in self.payments)

    @property
    def cost(self) -> int:
        """The payments with their fees."""
        return sum(payment.amount for payment in self.payments) + self.fees

    def _lines(self) -> Iterator[str]:
        currency, lines = self.spend.currency, self.payments
        money = partial(format_money, currency=currency)
        columns = {
            "Worker": [line.name for line in lines],
            "Time": [_minutes(line.seconds) for line in lines],
            "Not counted": [_minutes(line.seconds_cut) for line in lines],
            "Hourly now": [
                "" if line.hourly is None else format_rate(line.hourly, currency) for line in lines
            ],
            "Bonus": [money(line.amount) for line in lines],
        }
        if shown := {title: cells for title, cells in columns.items() if any(cells)}:
            rows = zip(*shown.values(), strict=True)
            yield text_table(list(shown), rows, "l".ljust(len(shown), "r")) + "\n"
        yield from (f"Reason   {reason}" for reason in dict.fromkeys(line.reason for line in lines))
        fees = f", with {money(self.fees)} in fees" if self.fees else ""
        yield f"Cost     {money(self.cost)}{fees}"
        yield f"Budget   {money(self.spend.left)} of {money(self.spend.budget)} will be left"


Confirm = Callable[[Bonuses], bool] | None


def pay_named(
    ledger: Ledger,
    endpoint: Endpoint,
    names: Collection[str],
    amount: str,
    reason: str,
    confirm: Confirm = None,
) -> Bonuses:
    cents, reason = named_terms(amount, reason, endpoint.settings.pay.currency)
    if not names:
        raise InputError("Name the workers who get the bonus.")
    snapshot, payer = _collected(ledger, endpoint)
    roster, record = endpoint.names, payer.record
    ids = worker_ids(record, roster, [names] if isinstance(names, str) else names)
    workers = {worker: roster.get(worker, worker) for worker in ids}
    notes = adopt_bonuses(ledger, endpoint, record, workers)
    wanted = named_bonuses(endpoint.settings.id, record, workers, cents, reason, endpoint.clock())
    return _pay(snapshot, payer, wanted, notes, confirm)


def top_up(ledger: Ledger, endpoint: Endpoint, confirm: Confirm = None) -> Bonuses:
    top_up_target(endpoint.settings, ledger.read())
    snapshot, payer = _collected(ledger, endpoint)
    adopted = adopt_bonuses(ledger, endpoint, payer.record, None)
    wanted, notes = top_ups(endpoint.settings, payer.record, endpoint.clock())
    return _pay(snapshot, payer, wanted, [*adopted, *notes], confirm)


def settle_bonus(ledger: Ledger, endpoint: Endpoint, name: str, *, paid: bool) -> WorkerBonus:
    """Take the user's word on a bonus in doubt, unless it has shown up meanwhile."""
    record = ledger.read()
    (worker,) = worker_ids(record, endpoint.names, [name])
    doubtful = [b for b in record.bonuses.values() if b.worker == worker and b.state != "paid"]
    if not doubtful:
        raise StudyError(f"No bonus for {name} is in doubt, so there is nothing to settle.")
    bonus, payer = doubtful[0], Payer(ledger, endpoint, record)
    if paid:
        payer.store(replace(bonus, state="paid"))
    else:
        payer.reconcile()
        if record.bonuses[bonus.token].state == "paid":
            raise StudyError(f"The bonus for {name} has arrived, and is now recorded as paid.")
        payer.forget(bonus)
    return _shown(bonus, endpoint)


def _collected(ledger: Ledger, endpoint: Endpoint) -> tuple[Snapshot, Payer]:
    """Collect, and return a payer that keeps the snapshot's bonuses in step with the ledger's."""
    snapshot, _ = collect(ledger, endpoint)
    payer = Payer(ledger, endpoint, snapshot.record)
    payer.reconcile()
    return snapshot, payer


def _pay(
    snapshot: Snapshot, payer: Payer, wanted: Sequence[Bonus], notes: list[str], confirm: Confirm
) -> Bonuses:
    endpoint, known = payer.endpoint, payer.record.bonuses
    notes = [*snapshot.warnings(endpoint), *notes]

    def summary(payments: Sequence[Bonus]) -> Bonuses:
        unknown = [_shown(b, endpoint) for b in known.values() if b.state == "unknown"]
        shown = [_shown(bonus, endpoint) for bonus in payments]
        return Bonuses(shown, spend_of(snapshot, endpoint), repeated, unknown, refused, notes)

    earlier = [known[bonus.token] for bonus in wanted if bonus.token in known]
    repeated = [_shown(bonus, endpoint) for bonus in earlier if bonus.state == "paid"]
    unfinished = [bonus for bonus in known.values() if bonus.state == "sending"]
    if unfinished:
        names = ", ".join(_shown(bonus, endpoint).name for bonus in unfinished)
        notes.append(
            f"This finishes an interrupted bonus for {names}. To drop it instead, use "
            "`annotate bonus --unpaid NAME`."
        )
    # Two bonuses in doubt for one worker could not be told apart.
    held = {bonus.worker for bonus in known.values() if bonus.state == "unknown"}
    new: list[Bonus] = []
    refused: list[str] = []
    for bonus in tracked(wanted, "Pricing bonuses", endpoint.progress):
        if bonus.token not in known and bonus.worker not in held:
            try:
                if payer.is_paid_elsewhere(bonus):
                    refused.append(
                        f"{_shown(bonus, endpoint).name}: such a bonus was already paid, but not "
                        "from this ledger. To pay more, give a bonus by name, of another amount."
                    )
                else:
                    new.append(payer.priced(bonus))
            except RefusalError as refusal:
                refused.append(f"{_shown(bonus, endpoint).name}: {refusal}")

    if any(bonus.subject in payer.record.shifts for bonus in new):
        notes.append("Prolific pays within minutes, and does not pass the reason on.")
    plan, cost = summary([*unfinished, *new]), sum(bonus.amount + bonus.fees for bonus in new)
    _check_affordable(endpoint.inputs, plan.spend, cost)
    plan = replace(plan, spend=replace(plan.spend, approved=plan.spend.approved + cost))
    if not plan.payments or (confirm and not confirm(plan)):
        return plan

    paid = []
    for bonus in tracked([*unfinished, *new], "Paying bonuses", endpoint.progress):
        try:
            if payer.pay(bonus).state != "paid":
                # Or an outage would leave every one of them in doubt.
                notes.append("Stopped at the bonus in doubt. Run this again to pay any others.")
                break
            paid.append(bonus)
        except RefusalError as refusal:
            refused.append(f"{_shown(bonus, endpoint).name}: {refusal}")
    return replace(summary(paid), applied=True)


def _check_affordable(inputs: Inputs, spend: Spend, cost: int) -> None:
    if cost > max(spend.left, 0):
        money = partial(format_money, currency=spend.currency)
        raise StudyError(
            f"The bonuses would cost {money(cost)}, and the budget of {money(spend.budget)} has "
            f"{money(max(spend.left, 0))} left. None was paid. Raise `budget` in "
            f"{inputs.folder / SETTINGS_FILE} by {money(cost - spend.left)}."
        )


def _shown(bonus: Bonus, endpoint: Endpoint) -> WorkerBonus:
    name = endpoint.names.get(bonus.worker, bonus.worker)
    shown = WorkerBonus(bonus.worker, name, bonus.amount, bonus.fees, bonus.reason, bonus.subject)
    if bonus.kind == "named":
        return shown
    time, cut, pay = (bonus.details[key] for key in ("counted", "cut", "pay"))
    return replace(shown, seconds=time / 1000, seconds_cut=cut / 1000, hourly=pay * HOUR // time)


def _minutes(seconds: float | None) -> str:
    if not seconds:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes:,}m {rest:02d}s"
