"""The market of one folder: its requester API, and what its operator can do."""

import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from annotate.errors import MarketError
from annotate.files import MARKET_FILE, PRIVATE, AnyPath, private_folder, write_text
from annotate.market.copying import move_market
from annotate.market.rules import accounts, consent, requesters
from annotate.market.rules.pay import payouts
from annotate.market.schema.base import LOCAL_REQUESTER
from annotate.market.store import Store
from annotate.mturk.accounts import Account, Invitation, Payment
from annotate.mturk.extension import Complaint, Extension
from annotate.units import parse_cents

_ADDRESS_FILE = "address"
_DEFAULT_ADDRESS = "http://127.0.0.1:8000"


class Market:
    """The marketplace kept in `folder/.annotate/market.sqlite`. All deadlines follow `clock`.

    With `database`, or else ANNOTATE_DATABASE_URL, it is kept at that postgresql:// URL. An empty
    `database` means the folder's file whatever the environment says.

    >>> with annotate.Market("new-market") as new:
    ...     new.payouts()
    []
    """

    def __init__(
        self,
        folder: AnyPath,
        *,
        database: str | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.folder = Path(folder).absolute()
        self.clock = clock
        self.database = (
            os.environ.get("ANNOTATE_DATABASE_URL", "") if database is None else database
        )
        location = self.database or private_folder(self.folder) / MARKET_FILE
        self.store = Store(location, lambda: self.clock())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the database, as the end of a `with` block does.

        >>> market.close()
        """
        self.store.close()

    def client(self, requester: str = LOCAL_REQUESTER) -> Any:
        """Return a boto3 `mturk` client that opens no socket, by default as the folder's requester.

        >>> market.client().list_hits()["NumResults"]
        2
        """
        from annotate.market.wire.in_process import in_process_client

        if requester == LOCAL_REQUESTER:
            return in_process_client(lambda target, body: self.handle(target, body))
        if not any(key.requester == requester for key in self.keys()):
            raise MarketError(f"No requester is named {requester!r}. See `annotate keys --list`.")
        return in_process_client(lambda target, body: self.handle(target, body, requester))

    def handle(
        self, target: str, body: bytes, requester_id: str = LOCAL_REQUESTER
    ) -> tuple[int, bytes]:
        """Answer one API request: X-Amz-Target and a JSON body in, a status and JSON out."""
        from annotate.market.wire.dispatch import dispatch

        return dispatch(self.store, target, body, requester_id)

    @property
    def base_url(self) -> str:
        """Where links point unless told: the address at which the site was last served."""
        return served_at(self.folder)

    @base_url.setter
    def base_url(self, url: str) -> None:
        write_text(private_folder(self.folder) / _ADDRESS_FILE, site_origin(url))

    def invite(
        self,
        names: Sequence[str],
        *,
        base_url: str | None = None,
        renew: bool = False,
        locale: str | None = None,
    ) -> list[Invitation]:
        """Give every name a private link, or none if any is refused.

        With `renew`, someone already invited keeps their account and gets a new link; their old
        link and its sign-ins stop working. `locale`, such as "US-CA", is for locale requirements.

        >>> market.invite(["Dee"], base_url="https://tasks.example.org")[0].url
        'https://tasks.example.org/join/...'
        """
        origin = site_origin(base_url or self.base_url)
        with self.store.write() as tx:
            links = accounts.invite(tx, names, renew=renew, locale=locale)
        return [Invitation(name, worker, origin + path) for name, worker, path in links]

    def invite_class(
        self,
        name: str,
        *,
        places: int,
        expires: int = 7 * 86_400,
        base_url: str | None = None,
        locale: str | None = None,
        renew: bool = False,
    ) -> str:
        """Make one link by which `places` people can join, until it `expires` in so many seconds.

        `renew` ends the class's old link.

        >>> market.invite_class("Semantics 101", places=30)
        'http://127.0.0.1:8000/class/...'
        """
        origin = site_origin(base_url or self.base_url)
        with self.store.write() as tx:
            expires_at = tx.now + expires
            path = accounts.invite_class(
                tx, name, limit=places, expires_at=expires_at, locale=locale, renew=renew
            )
        return origin + path

    def create_key(
        self, requester: str | None = None, *, balance: str | None = None
    ) -> requesters.Key:
        """Make a requester who may spend a `balance` such as "500", or a known one's next key.

        >>> market.create_key("lab", balance="500").balance
        50000
        """
        cents = None if balance is None else parse_cents(balance)
        with self.store.write() as tx:
            return requesters.create_key(tx, name=requester, balance=cents)

    def keys(self) -> list[requesters.KeyInfo]:
        """List every requester's keys, without their secrets.

        >>> key = market.create_key("lab")
        >>> [each.requester for each in market.keys()]
        ['lab']
        """
        with self.store.read() as tx:
            return requesters.list_keys(tx)

    def revoke_key(self, access_key_id: str) -> None:
        """Refuse all further requests that are signed with this key.

        >>> market.revoke_key(market.create_key("lab").access_key_id)
        >>> market.keys()[0].revoked
        True
        """
        with self.store.write() as tx:
            requesters.revoke_key(tx, access_key_id)

    def payouts(self, *, requester: str | None = None) -> list[Account]:
        """Return what each worker has earned, been paid and is owed, in cents.

        >>> {account.name: account.owed for account in market.payouts()}
        {'Ana': 80, 'Ben': 80, 'Cy': 80}
        """
        with self.store.read() as tx:
            return payouts.accounts(tx, requester=requester)

    def record_payments(
        self, payments: Sequence[Payment], *, note: str = "", requester: str | None = None
    ) -> list[Payment]:
        """Record money that was paid outside the market, all or none. Returns the new ones.

        >>> new = market.record_payments([annotate.types.Payment("Ana", 50, "USD")])
        >>> market.payouts()[0].owed
        30
        """
        with self.store.write() as tx:
            return [
                payment
                for payment in payments
                if payouts.record_payment(tx, payment, note=note, requester=requester)
            ]

    def complaints(self, *, requester: str = LOCAL_REQUESTER) -> list[Complaint]:
        """List the open appeals, and reports of broken HITs.

        >>> [(each.name, each.text) for each in market.complaints()]
        [('Ana', 'The page is blank.')]
        """
        return Extension(self.client(requester)).complaints()

    def answer_complaint(
        self, complaint_id: str, reply: str, *, requester: str = LOCAL_REQUESTER
    ) -> None:
        """Close a complaint, with a message to its worker.

        >>> market.answer_complaint(market.complaints()[0].id, "Thank you. It works now.")
        >>> market.complaints()
        []
        """
        from annotate.mturk.client import Caller

        client = self.client(requester)
        answer = partial(Extension(client).answer_complaint, complaint_id, reply)
        Caller(client, "The market").patiently("AnswerComplaint", answer)

    def erase_worker(self, worker: str) -> str:
        """Erase a worker's answers and identity. Returns the receipt under which they are paid.

        >>> receipt = market.erase_worker("Cy")
        >>> {account.name for account in market.payouts()} == {"Ana", "Ben", receipt}
        True
        """
        with self.store.write() as tx:
            return consent.erase_worker(tx, worker)

    def backup(self, path: AnyPath) -> None:
        """Copy a SQLite market, consistently, while it is in use.

        >>> market.backup("market-copy.sqlite")
        """
        self.store.database.backup(Path(path))

    def move(self, database: str) -> None:
        """Move a SQLite market into the empty PostgreSQL database at this URL, whole or not at all.

        The file then refuses every use, also by a server that is still running on it.

        >>> market.move("lab.sqlite")
        Traceback (most recent call last):
        annotate.errors.StorageError: The database's address is not a PostgreSQL URL...
        """
        move_market(self.store.database, database)


def served_at(folder: Path) -> str:
    path = folder / PRIVATE / _ADDRESS_FILE
    return path.read_text(encoding="utf-8").strip() if path.is_file() else _DEFAULT_ADDRESS


def site_origin(base_url: str) -> str:
    """Return the scheme and host of a site's address, or refuse one that has more."""
    try:
        url = urlsplit(base_url.strip())
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            origin = f"{url.scheme}://{url.netloc}"
            if url.geturl().rstrip("/") == origin:
                return origin
    except ValueError:
        pass
    raise MarketError(
        f"{base_url!r} is not the address of a site. Write it like https://label.example.org or "
        "http://127.0.0.1:8000, with no path."
    )
