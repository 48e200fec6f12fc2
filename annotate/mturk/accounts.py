"""The extension's operations on workers' accounts: inviting them, and what they are owed."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from annotate.mturk.extension import present

if TYPE_CHECKING:
    from annotate.mturk.client import Caller


@dataclass(frozen=True)
class Invitation:
    """A worker's private link. Only its hash is kept, so it cannot be shown again."""

    name: str
    worker_id: str
    url: str = field(repr=False)


@dataclass(frozen=True)
class Account:
    """One worker's cents in one currency. A closed account's `name` is its receipt.

    `earned` is approved rewards and bonuses. `undecided` awaits review, and is not yet owed.
    """

    name: str
    worker_id: str
    currency: str
    earned: int
    paid: int
    owed: int
    undecided: int


@dataclass(frozen=True)
class Payment:
    worker: str
    """A name or a worker id."""
    amount: int
    currency: str = "USD"
    reference: str | None = None
    """A payment with a reference that the worker already has is not recorded again."""


def invite(
    market: "Caller", site: str, names: Sequence[str], *, renew: bool, locale: str | None
) -> list[Invitation]:
    reply = market.call("InviteWorkers", **present(Names=names, Renew=renew, Locale=locale))
    return [Invitation(i["Name"], i["WorkerId"], site + i["Path"]) for i in reply["Invitations"]]


def invite_class(
    market: "Caller",
    site: str,
    name: str,
    *,
    places: int,
    expires: int,
    renew: bool,
    locale: str | None,
) -> str:
    terms = present(Name=name, Places=places, LifetimeInSeconds=expires, Renew=renew, Locale=locale)
    return site + str(market.call("InviteClass", **terms)["Path"])


def payouts(market: "Caller") -> list[Account]:
    members = ("Name", "WorkerId", "Currency", "Earned", "Paid", "Owed", "Undecided")
    accounts = market.call("ListAccounts")["Accounts"]
    return [Account(*(account[member] for member in members)) for account in accounts]


def record_payments(market: "Caller", payments: Sequence[Payment], note: str) -> list[Payment]:
    listed = [
        present(Worker=p.worker, Amount=p.amount, Currency=p.currency, Reference=p.reference)
        for p in payments
    ]
    token = secrets.token_hex(16)  # The request is sent again if its reply is lost.
    reply = market.call("RecordPayments", Payments=listed, Note=note, UniqueRequestToken=token)
    return [payment for payment, is_new in zip(payments, reply["Recorded"], strict=True) if is_new]
