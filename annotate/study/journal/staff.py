"""The people who may open a folder's dashboard. Links and sign-ins are stored hashed."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import sqlalchemy as sa

from annotate.errors import InputError, StudyError
from annotate.messages import printable, suggestion
from annotate.study.journal.store import read, sign_ins, staff, writing

Role = Literal["owner", "adjudicator", "viewer"]
ROLES: tuple[Role, ...] = get_args(Role)
JOIN = "/dashboard/join/"
OPERATOR = "The server's owner"

_LONGEST_NAME = 100
_OPERATOR_LINK_SECONDS = 86_400
_MEMBER = sa.select(staff.c.name, staff.c.role)


class Member(NamedTuple):
    name: str
    role: Role


def invite(folder: Path, names: Sequence[str], role: Role, *, renew: bool) -> dict[str, str]:
    """Return each name's link's path, or make none. A renewed link signs its old holder out."""
    if isinstance(names, str) or role not in ROLES:
        raise InputError(f"Give a list of names, and one of the roles {', '.join(ROLES)}.")
    paths = {}
    with writing(folder) as db:
        for name in (" ".join(name.split()) for name in names):
            if not 0 < len(name) <= _LONGEST_NAME or printable(name) != name:
                raise InputError(
                    f"{name[:40]!r} cannot be a name. Use 1 to 100 visible characters."
                )
            if _remove(db, name) and not renew:
                raise StudyError(
                    f"{name!r} is already invited, so no link was made. Use another name for "
                    "another person, or --renew to replace this person's link and role."
                )
            paths[name] = _add(db, name, role, None)
    return paths


def operator_link(folder: Path) -> str:
    """Renew the link that a server prints. It lasts a day, in case it lands in a log."""
    with writing(folder) as db:
        return _add(db, OPERATOR, "owner", time.time() + _OPERATOR_LINK_SECONDS)


def revoke(folder: Path, names: Sequence[str]) -> None:
    known = [member.name for member in members(folder)]
    with writing(folder) as db:
        for name in names:
            if not _remove(db, " ".join(name.split())):
                fix = suggestion(name, known) if known else "Nobody has one."
                raise StudyError(f"{name!r} has no link to the dashboard of {folder}. {fix}")


def members(folder: Path) -> list[Member]:
    return [Member(*row) for row in read(folder, _MEMBER.order_by(staff.c.folded_name))]


def sign_in(folder: Path, link_token: str) -> str | None:
    """Return a new token for a cookie, if this is a good link to the folder."""
    invited = sa.select(staff.c.folded_name).filter_by(link_hash=_hash(link_token))
    invited = invited.where(staff.c.link_ends_at.is_(None) | (staff.c.link_ends_at > time.time()))
    if not read(folder, invited):
        return None
    token = secrets.token_hex(20)
    with writing(folder) as db:
        row = invited.add_columns(sa.literal(_hash(token)))
        db.execute(sign_ins.insert().from_select(["member", "token_hash"], row))
    return token


def signed_in(folder: Path, token: str) -> Member | None:
    query = _MEMBER.join(sign_ins).where(sign_ins.c.token_hash == _hash(token))
    return next((Member(*row) for row in read(folder, query)), None)


def sign_out(folder: Path, token: str) -> None:
    with writing(folder) as db:
        db.execute(sign_ins.delete().filter_by(token_hash=_hash(token)))


def _add(db: sa.Connection, name: str, role: Role, ends_at: float | None) -> str:
    token = secrets.token_hex(20)
    link = {"role": role, "link_hash": _hash(token), "link_ends_at": ends_at}
    if not db.execute(staff.update().filter_by(folded_name=name.casefold()), link).rowcount:
        db.execute(staff.insert(), link | {"folded_name": name.casefold(), "name": name})
    return JOIN + token


def _remove(db: sa.Connection, name: str) -> bool:
    return bool(db.execute(staff.delete().filter_by(folded_name=name.casefold())).rowcount)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
