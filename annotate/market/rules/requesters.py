"""Requesters and their access keys."""

import re
import secrets
from dataclasses import dataclass, field

import sqlalchemy as sa

from annotate.errors import MarketError
from annotate.market.rules.pay import allowance
from annotate.market.schema.base import LOCAL_REQUESTER, new_id
from annotate.market.schema.requesters import access_keys, requesters
from annotate.market.store import Transaction

DEFAULT_BALANCE = 1_000_000

_MAX_BALANCE = 10**14
_LAPSED_LEASE_KEPT = 7 * 86_400
_NAME = re.compile(r"\w[\w .@'-]{0,63}")
_SIGNER = sa.select(access_keys.c.requester_id, access_keys.c.secret).where(
    access_keys.c.id == sa.bindparam("key"),
    access_keys.c.secret.is_not(None),
    access_keys.c.expires_at.is_(None) | (access_keys.c.expires_at > sa.bindparam("now")),
)


@dataclass(frozen=True)
class Key:
    """A new key. `balance` is the cents that its requester can still spend; None is no limit."""

    requester: str
    access_key_id: str
    secret_access_key: str = field(repr=False)
    balance: int | None


@dataclass(frozen=True)
class KeyInfo:
    requester: str
    access_key_id: str
    created_at: float
    revoked: bool
    balance: int | None


@dataclass(frozen=True)
class Signer:
    requester_id: str
    secret: str = field(repr=False)


def create_key(tx: Transaction, *, name: str | None, balance: int | None) -> Key:
    """Make a key for a new requester, or one more for a known one, resetting their `balance`."""
    name = f"requester-{new_id(6).lower()}" if name is None else name.strip()
    _check(name, balance)
    allowance.lock(tx, name)
    if not _is_known(tx, name):
        opening = DEFAULT_BALANCE if balance is None else balance
        tx.db.execute(requesters.insert(), {"id": name, "balance": opening})
    elif balance is not None:
        allowance.reset(tx, name, balance)
    return _add_key(tx, name, expires_at=None)


def lease_key(tx: Transaction, requester: str, *, seconds: float) -> Key:
    """Make an unlisted key that lapses unless renewed, so a killed program leaves none usable."""
    if not (_NAME.fullmatch(requester) and _is_known(tx, requester)):
        raise MarketError(
            f"No requester is named {requester[:70]!r}. `annotate keys DIR --list` shows their "
            "names, and `annotate keys DIR --requester NAME` makes one."
        )
    allowance.lock(tx, requester)
    long_lapsed = access_keys.c.expires_at < tx.now - _LAPSED_LEASE_KEPT
    tx.db.execute(access_keys.delete().where(long_lapsed))
    return _add_key(tx, requester, expires_at=tx.now + seconds)


def renew_key(tx: Transaction, access_key_id: str, *, seconds: float) -> None:
    """Extend a lease, even one that lapsed while its computer slept."""
    lease = sa.and_(access_keys.c.id == access_key_id, access_keys.c.expires_at.is_not(None))
    tx.db.execute(access_keys.update().where(lease).values(expires_at=tx.now + seconds))


def list_keys(tx: Transaction) -> list[KeyInfo]:
    key = access_keys.c
    listed = sa.select(key.requester_id, key.id, key.created_at, key.secret.is_(None))
    keys = tx.db.execute(listed.where(key.expires_at.is_(None)).order_by(key.seq)).all()
    balances = {name: allowance.available(tx, name) for name in {key[0] for key in keys}}
    return [
        KeyInfo(name, key_id, created_at, bool(revoked), balances[name])
        for name, key_id, created_at, revoked in keys
    ]


def revoke_key(tx: Transaction, access_key_id: str) -> None:
    """Refuse the key from now on. Its requester's HITs and other keys are untouched."""
    revoke = access_keys.update().where(access_keys.c.id == access_key_id).values(secret=None)
    if not (access_key_id.isalnum() and tx.db.execute(revoke).rowcount):
        # Not echoed, because it may be a secret pasted by mistake.
        raise MarketError("No key has that access key id. `annotate keys DIR --list` shows them.")


def delete_key(tx: Transaction, access_key_id: str) -> None:
    """Forget a short-lived key, if it is still there."""
    tx.db.execute(access_keys.delete().where(access_keys.c.id == access_key_id))


def signer(tx: Transaction, access_key_id: str) -> Signer | None:
    row = tx.db.execute(_SIGNER, {"key": access_key_id, "now": tx.now}).first()
    return Signer(*row) if row else None


def _is_known(tx: Transaction, name: str) -> bool:
    return tx.db.scalar(sa.select(requesters.c.id).where(requesters.c.id == name)) is not None


def _add_key(tx: Transaction, name: str, *, expires_at: float | None) -> Key:
    # The lengths of Amazon's, which some clients check, with a prefix that Amazon does not issue.
    key_id, secret = f"ANNO{new_id(16)}", secrets.token_hex(20)
    times = {"created_at": tx.now, "expires_at": expires_at}
    tx.db.execute(
        access_keys.insert(), {"id": key_id, "requester_id": name, "secret": secret} | times
    )
    return Key(name, key_id, secret, allowance.settle(tx, name))


def _check(name: str, balance: int | None) -> None:
    if not _NAME.fullmatch(name):
        raise MarketError(
            f"{name[:70]!r} cannot be a requester's name. Use 1 to 64 letters, digits, spaces and "
            "the marks . @ ' - _, starting with a letter or a digit."
        )
    if name.casefold() == LOCAL_REQUESTER and (name != LOCAL_REQUESTER or balance is not None):
        raise MarketError(
            f'"{LOCAL_REQUESTER}" is the folder\'s own requester, which has no allowance. Write it '
            "in lower case with no balance, or choose another name."
        )
    if balance is not None and not 0 <= balance <= _MAX_BALANCE:
        raise MarketError(f"A balance must be from 0 to {_MAX_BALANCE // 100:,}.")
