"""The sheet of what workers are owed, which comes back as the record of what was paid."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from annotate.errors import InputError, MarketError
from annotate.messages import located
from annotate.mturk.accounts import Account, Payment
from annotate.tables.tabular import Tabular
from annotate.units import amount_text, format_money, parse_cents

AMOUNTS = ("earned", "paid", "owed", "undecided")

# Only with cents after it is a mark sure to be for thousands: 1,250.40, 1.250,40 or 1 250,40.
_GROUPED = re.compile(r"[0-9]{1,3}([.,'’\s])[0-9]{3}(?:\1[0-9]{3})*(?!\1)[.,][0-9]{1,2}")


def owed_table(accounts: Sequence[Account]) -> Tabular:
    """Tabulate the accounts for reading, with a total in each currency."""

    def row(name: str, currency: str, some: Sequence[Account]) -> list[str]:
        sums = (sum(getattr(account, amount) for account in some) for amount in AMOUNTS)
        return [name, *(format_money(cents, currency) for cents in sums)]

    totals = [
        row("Total", currency, [account for account in accounts if account.currency == currency])
        for currency in sorted({account.currency for account in accounts})
    ]
    rows = [row(account.name, account.currency, [account]) for account in accounts]
    return Tabular(["Worker", *map(str.capitalize, AMOUNTS)], rows, "lrrrr", totals=totals)


def pay_sheet(accounts: Sequence[Account], requester: str | None) -> Tabular:
    """Tabulate the accounts as the sheet that `read_sheet` takes back."""

    def row(account: Account) -> list[str]:
        who, currency = account.worker_id, account.currency
        amounts = (amount_text(getattr(account, amount), currency) for amount in AMOUNTS)
        return [account.name, who, currency, *amounts, reference_of(account, requester)]

    columns = ["name", "worker_id", "currency", *AMOUNTS, "reference"]
    return Tabular(columns, list(map(row, accounts)), "l" * len(columns))


def reference_of(account: Account, requester: str | None = None) -> str:
    """Name an account as it stands, so that recording the same payment twice adds nothing."""
    state = f"{account.worker_id} {account.currency} {account.earned} {account.paid} {requester}"
    return f"ref-{hashlib.sha256(state.encode()).hexdigest()[:10]}"


def read_sheet(path: Path) -> list[Payment]:
    """Read each row's `owed` as a payment. Rows may be deleted, and amounts lowered."""
    from annotate.tables.read import read_table

    needed = ("worker_id", "owed", "currency", "reference")
    table = read_table(path, expect=needed)
    columns = [column for column in map(table.find, needed) if column]
    if len(columns) < len(needed):
        raise InputError(
            f"{path} needs the columns {', '.join(needed)}. Start from the file that "
            "`annotate payouts --format csv` prints."
        )
    payments = []
    for row, cells in table.records():
        worker, owed, currency, reference = (cells[column].strip() for column in columns)
        with located(f"{path}, row {row}"):
            amount = _cents(owed)
        if amount and not (worker and reference):
            raise InputError(
                f"{path}, row {row}: the worker_id or the reference is empty. Restore it, or "
                "delete the row if it is a total."
            )
        if amount:
            payments.append(Payment(worker, amount, currency.upper(), reference))
    return payments


def _cents(owed: str) -> int:
    if grouped := _GROUPED.fullmatch(owed):
        owed = owed.replace(grouped[1], "")
    # With one or two digits after it, a comma is a decimal one and not a thousands mark.
    whole, comma, rest = owed.rpartition(",")
    return parse_cents(f"{whole}.{rest}" if comma and len(rest) < 3 else owed or "0")


def payment_to(accounts: Sequence[Account], worker: str, amount: int | None) -> Payment:
    """Return a payment of all that this worker is owed, or of `amount` of it."""
    owed = [
        a
        for a in accounts
        if a.owed and worker.casefold() in (a.name.casefold(), a.worker_id.casefold())
    ]
    if not owed:
        raise MarketError(f"Nothing is owed to {worker!r}. `annotate payouts` lists who is owed.")
    if len(owed) > 1:
        raise MarketError(f"{worker!r} is owed several currencies. Record them with --record FILE.")
    (account,) = owed
    cents = account.owed if amount is None else amount
    return Payment(account.worker_id, cents, account.currency)
