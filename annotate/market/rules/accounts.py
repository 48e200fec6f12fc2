"""Workers, their private links and their sign-ins. Tokens are stored only as hashes."""

import hashlib
import hmac
import math
import re
import secrets
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from annotate.database.prepared import Prepared
from annotate.errors import MarketError
from annotate.market.rules.locales import parse_locale
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema.base import LOCAL_REQUESTER, new_id
from annotate.market.schema.panels import shifts
from annotate.market.schema.people import class_links, sign_ins, workers
from annotate.market.schema.work import ABANDONED, ACCEPTED, assignments
from annotate.market.store import Row, Transaction
from annotate.messages import phrase

LARGEST_CLASS = 100_000

_LONGEST_NAME = 200
# A closed account goes by its receipt.
NAME = sa.func.coalesce(workers.c.receipt, workers.c.name).label("name")
_SIGNED_IN = Prepared(
    sa.select(workers.c.id, workers.c.name, shifts.c.seq.is_not(None))
    .select_from(sign_ins.join(workers).outerjoin(shifts))
    .where(sign_ins.c.token_hash == sa.bindparam("hash"))
)


@dataclass(frozen=True)
class Worker:
    id: str
    name: str
    in_shift: bool


@dataclass(frozen=True)
class Arrival:
    """Someone who came by a class link, and the token of their own link."""

    name: str
    token: str = field(repr=False)


def invite(
    tx: Transaction,
    names: Sequence[str],
    *,
    renew: bool,
    locale: str | None = None,
    inviter: str = LOCAL_REQUESTER,
) -> list[tuple[str, str, str]]:
    """Return each worker's name, id and link's path. Names that differ only in case are one.

    To `renew`, a worker's id also serves. A requester renews only those whom they invited.
    """
    if isinstance(names, str):
        raise MarketError(f"Pass a list of names, such as [{names!r}].")
    place = _inviters_locale(locale)
    links: dict[str, tuple[str, str, str]] = {}
    for name in map(_tidy, names):
        folded = fold(name)
        if folded in links:
            raise MarketError(f"{name!r} is named twice. Give every worker their own name.")
        token = new_token()
        by_id = sa.select(workers).filter_by(id=folded.upper(), closed_at=None)
        known = tx.db.execute(by_id).first() if renew else None
        if not known and (worker_id := _create(tx, name, token, place | {"invited_by": inviter})):
            links[folded] = (name, worker_id, f"/join/{token}")
            continue
        known = known or tx.db.execute(sa.select(workers).filter_by(folded_name=folded)).one()
        _check_inviter(name, known.invited_by, inviter)
        if not renew:
            raise MarketError(
                f"{known.name!r} is already invited, so no link was made. Use another name for "
                "another person, or --renew to replace this person's link."
            )
        tx.db.execute(
            workers.update().filter_by(id=known.id), place | {"link_hash": token_hash(token)}
        )
        _sign_out_everywhere(tx, known.id)
        links[folded] = (known.name, known.id, f"/join/{token}")
    return list(links.values())


def invite_class(
    tx: Transaction,
    name: str,
    *,
    limit: int,
    expires_at: float,
    locale: str | None = None,
    renew: bool = False,
    inviter: str = LOCAL_REQUESTER,
) -> str:
    """Return the path of a link by which `limit` people can each make an account.

    With `renew` it replaces the class's old link, and those who came by that count to the limit.
    """
    name = _tidy(name)
    if not 1 <= limit <= LARGEST_CLASS:
        raise MarketError(f"A class's places must be from 1 to {LARGEST_CLASS:,}, not {limit:,}.")
    if not tx.now < expires_at < math.inf:
        raise MarketError("A class link must expire at a time in the future.")
    _inviters_locale(locale)
    token = new_token()
    link = {
        "link_hash": token_hash(token),
        "places": limit,
        "expires_at": expires_at,
        "locale": locale,
    }
    named = {"folded_name": fold(name)}
    if known := tx.db.execute(sa.select(class_links).filter_by(**named)).first():
        _check_inviter(name, known.invited_by, inviter)
    if renew and known:
        tx.db.execute(class_links.update().filter_by(**named), link)
    elif not _insert_new(tx, class_links, link | named | {"name": name, "invited_by": inviter}):
        raise MarketError(
            f"The class {name!r} already has a link. Use another name for another class, or "
            "--renew to replace that link."
        )
    return f"/class/{token}"


def find_class(tx: Transaction, class_token: str) -> str:
    """Return the name of the class that a link can still admit someone to."""
    link = tx.db.execute(
        sa.select(class_links).filter_by(link_hash=token_hash(class_token))
    ).first()
    if link is None:
        raise RefusedError(Refusal.BAD_LINK)
    if link.expires_at <= tx.now:
        raise RefusedError(Refusal.CLASS_EXPIRED)
    if link.arrivals >= link.places:
        raise RefusedError(Refusal.CLASS_FULL)
    return str(link.name)


def join_class(tx: Transaction, class_token: str, name: str, form_secret: str) -> Arrival:
    """Make an account. The form's secret, from `new_token`, lets a double click find it again."""
    name = _tidy(name)
    this_link = sa.select(class_links).filter_by(link_hash=token_hash(class_token))
    tx.db.execute(this_link.with_for_update()).close()
    if not re.fullmatch("[0-9a-f]{40}", form_secret):
        form_secret = new_token()
    token = token_hash(f"{class_token} {form_secret} {fold(name)}")[:40]
    if known := tx.db.scalar(sa.select(workers.c.name).filter_by(link_hash=token_hash(token))):
        return Arrival(known, token)
    find_class(tx, class_token)
    link = tx.db.execute(this_link).one()
    if not _create(
        tx, name, token, _inviters_locale(link.locale) | {"invited_by": link.invited_by}
    ):
        raise MarketError(
            phrase(
                "Someone has joined under that name. If it was you, open your private link. If "
                "not, add something to tell you apart, such as a middle name."
            )
        )
    one_more = class_links.update().values(arrivals=class_links.c.arrivals + 1)
    tx.db.execute(one_more.filter_by(link_hash=token_hash(class_token)))
    return Arrival(name, token)


def create_participant(tx: Transaction, name: str) -> str:
    """Make an account that has no private link. If the name is taken, it gets a suffix."""
    suffix = ""
    while not (worker_id := _create(tx, _tidy(name + suffix), new_token(), {})):
        suffix = f" {new_id(4)}"
    return worker_id


def lock(tx: Transaction, worker: str) -> Row:
    """Find a worker by name, id or receipt, and queue other changes to their account."""
    folded = fold(_tidy(worker))
    wanted = _has_code(folded) | (workers.c.folded_name == folded)
    query = sa.select(workers).where(wanted).order_by(workers.c.folded_name == folded)
    account = tx.db.execute(query.with_for_update()).first()
    if account is None:
        raise MarketError(
            f"No worker has the name, id or receipt {worker!r}. `annotate payouts` lists those "
            "who have worked."
        )
    return account


def profile(tx: Transaction, worker_id: str) -> Row:
    return tx.db.execute(sa.select(workers).filter_by(id=worker_id)).one()


def describe(tx: Transaction, worker_id: str, *, locale: str, adult: bool) -> None:
    """Record what workers say of themselves. A locale from their inviter stands."""
    own = workers.update().filter_by(id=worker_id, closed_at=None)
    place = _place(locale) if locale else {"country": None, "subdivision": None}
    tx.db.execute(own.filter_by(locale_from_inviter=False), place)
    tx.db.execute(own.values(adult=adult or None))


def receipt(worker: Row) -> str:
    """Return the code that will stand for a worker's name. They can note it before they close."""
    digits = token_hash(f"receipt {worker.id} {worker.link_hash}").upper()
    return str(worker.receipt or f"R-{digits[:4]}-{digits[4:8]}-{digits[8:12]}-{digits[12:16]}")


def receipt_holder(tx: Transaction, code: str) -> str | None:
    holder: str | None = tx.db.scalar(sa.select(workers.c.id).filter_by(receipt=code.upper()))
    return holder


def forget(tx: Transaction, worker: Row) -> None:
    """Close an account: nothing in its row says whose it was, and nothing signs in to it."""
    blank = dict.fromkeys(("country", "subdivision", "adult"))
    closed = {"name": "Withdrawn", "receipt": receipt(worker), "closed_at": tx.now}
    # Both columns are unique. No name folds to upper case, and no token has this hash.
    unusable = {"folded_name": worker.id, "link_hash": new_token()}
    tx.db.execute(workers.update().filter_by(id=worker.id), blank | closed | unusable)
    tx.db.execute(sign_ins.delete().filter_by(worker_id=worker.id))


def new_token() -> str:
    return secrets.token_hex(20)


def sign_in(tx: Transaction, link_token: str) -> str | None:
    """Return a new sign-in token for the owner of a link."""
    owner = sa.select(workers.c.id).where(workers.c.link_hash == token_hash(link_token))
    worker_id = tx.db.scalar(owner.with_for_update())
    if worker_id is None:
        return None
    token = secrets.token_hex(32)
    add_sign_in(tx, worker_id, token)
    return token


def add_sign_in(tx: Transaction, worker_id: str, token: str) -> None:
    values = {"token_hash": token_hash(token), "worker_id": worker_id, "created_at": tx.now}
    tx.db.execute(sign_ins.insert(), values)


def signed_in(tx: Transaction, token: str) -> Worker | None:
    row = _SIGNED_IN.first(tx.db, hash=token_hash(token))
    return Worker(*row) if row else None


def sign_out(tx: Transaction, token: str) -> None:
    tx.db.execute(sign_ins.delete().filter_by(token_hash=token_hash(token)))


def preview_pass(tx: Transaction, worker_id: str, hit_id: str) -> str | None:
    """Return the secret that lets a sandboxed frame, which has no cookie, show this one HIT."""
    key = tx.db.scalar(sa.select(workers.c.link_hash).where(workers.c.id == worker_id))
    return hmac.new(key.encode(), hit_id.encode(), "sha256").hexdigest() if key else None


def token_hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _check_inviter(name: str, invited_by: str | None, inviter: str) -> None:
    if inviter not in (LOCAL_REQUESTER, invited_by):
        raise MarketError(
            f"Someone else has invited {name!r} to this market. Their link opens your work too, "
            "and whoever runs the market can renew it. For anyone else, use another name."
        )


def _sign_out_everywhere(tx: Transaction, worker_id: str) -> None:
    """End all sign-ins, and give each unfinished HIT a new id: the id alone can submit it."""
    tx.db.execute(sign_ins.delete().filter_by(worker_id=worker_id))
    unfinished = assignments.c.status.in_((ACCEPTED, ABANDONED))
    own = sa.select(assignments.c.seq).filter_by(worker_id=worker_id).where(unfinished)
    for seq in tx.db.scalars(own).all():
        tx.db.execute(assignments.update().filter_by(seq=seq).where(unfinished), {"id": new_id()})


def _create(tx: Transaction, name: str, token: str, place: dict[str, object]) -> str | None:
    """Return the new worker's id, or None if the name is taken."""
    if tx.db.scalar(sa.select(workers.c.id).where(_has_code(fold(name)))):
        raise MarketError(
            phrase("{name} is a worker's id or receipt. Use a name.", name=repr(name))
        )
    worker_id = f"A{new_id(13)}"
    row = {"id": worker_id, "name": name, "folded_name": fold(name), "link_hash": token_hash(token)}
    return worker_id if _insert_new(tx, workers, row | place) else None


def _has_code(code: str) -> sa.ColumnElement[bool]:
    return (workers.c.id == code.upper()) | (workers.c.receipt == code.upper())


def _insert_new(tx: Transaction, table: sa.Table, row: Mapping[str, object]) -> bool:
    try:
        with tx.db.begin_nested():
            tx.db.execute(table.insert(), row)
    except sa.exc.IntegrityError:
        return False
    return True


def _inviters_locale(locale: str | None) -> dict[str, object]:
    return {} if locale is None else _place(locale) | {"locale_from_inviter": True}


def _place(locale: str) -> dict[str, object]:
    country, subdivision = parse_locale(locale)
    return {"country": country, "subdivision": subdivision}


def fold(name: str) -> str:
    """Return a key that look-alike names share, whatever their case, width or hidden marks."""
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def _tidy(name: str) -> str:
    tidy = unicodedata.normalize("NFC", " ".join(name.split()))
    unreadable = any(unicodedata.category(character) in ("Cc", "Cs") for character in tidy)
    if unreadable or len(tidy) > _LONGEST_NAME or not fold(tidy):
        raise MarketError(
            phrase(
                "{name} cannot be a name. Use 1 to {most} visible characters.",
                name=repr(name[:40]),
                most=_LONGEST_NAME,
            )
        )
    return tidy
