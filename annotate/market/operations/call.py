"""What all operations share: the caller, paging, request tokens and MTurk's documented limits."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from annotate.errors import InputError
from annotate.market.faults import does_not_exist, invalid_value
from annotate.market.schema.requesters import request_tokens
from annotate.market.store import Row, Transaction
from annotate.units import parse_cents

Json = dict[str, Any]
Query = sa.Select[*tuple[Any, ...]]

DAY = 86_400
REQUESTER = sa.bindparam("requester", type_=sa.Text)
ID = sa.bindparam("wanted", type_=sa.Text)

_DEFAULT_PAGE_SIZE = 10
_PAGE_TOKEN = re.compile(r"after-([0-9]{1,10})")
_LAST_SEQ = 2**31 - 1
_TOKEN_SUBJECT = sa.select(request_tokens.c.subject).where(
    request_tokens.c.requester_id == REQUESTER,
    request_tokens.c.purpose == sa.bindparam("purpose"),
    request_tokens.c.token == sa.bindparam("token"),
)


@dataclass(frozen=True)
class Call(Transaction):
    """One requester's transaction."""

    requester_id: str

    def run(self, statement: sa.Executable, **parameters: object) -> sa.CursorResult[Any]:
        """Execute a statement with `REQUESTER` bound to the caller."""
        return self.db.execute(statement, {"requester": self.requester_id, **parameters})

    def require(self, kind: str, id_: str, query: sa.Executable) -> Row:
        """Return the row that a query finds with `ID` bound, or refuse as MTurk does."""
        if (row := self.run(query, wanted=id_).first()) is None:
            raise does_not_exist(kind, id_)
        return row

    def insert(self, table: sa.Table, **values: object) -> sa.CursorResult[Any]:
        """Insert a row that belongs to the caller."""
        return self.db.execute(table.insert(), {"requester_id": self.requester_id, **values})


def paged(query: Query, seq: sa.Column[int]) -> Query:
    """Prepare a query that selects `seq` for `page`."""
    size = sa.bindparam("size", type_=sa.Integer)
    return query.where(seq > sa.bindparam("after")).order_by(seq).limit(size)


def page(
    call: Call,
    request: Json,
    query: Query,
    name: str,
    describe: Callable[[Row], Json],
    **parameters: object,
) -> Json:
    """Return one page of a list. As on MTurk, only an empty page lacks a NextToken."""
    token = _PAGE_TOKEN.fullmatch(request.get("NextToken", "after-0"))
    if not token or int(token[1]) > _LAST_SEQ:
        raise invalid_value("NextToken", request["NextToken"])
    size = request.get("MaxResults", _DEFAULT_PAGE_SIZE)
    rows = call.run(query, after=int(token[1]), size=size, **parameters).all()
    reply: Json = {"NumResults": len(rows), name: [describe(row) for row in rows]}
    if rows:
        reply["NextToken"] = f"after-{rows[-1].seq}"
    return reply


def spend_token(call: Call, request: Json, purpose: str, subject: str) -> str | None:
    """Record the request's token with its effect; for a repeat, return the first one's subject."""
    earlier, token = earlier_subject(call, request, purpose), request.get("UniqueRequestToken")
    if earlier is None and token is not None:
        call.insert(request_tokens, purpose=purpose, token=token, subject=subject)
    return earlier


def earlier_subject(call: Call, request: Json, purpose: str) -> str | None:
    token = request.get("UniqueRequestToken")
    return call.run(_TOKEN_SUBJECT, purpose=purpose, token=token).scalar() if token else None


def number(request: Json, name: str, low: int, high: int, *, default: int = 0) -> int:
    value: int = request.get(name, default)
    if not low <= value <= high:
        raise invalid_value(name, value, f"It must be from {low} to {high}.")
    return value


def text(request: Json, name: str, longest: int, *, required: bool = False) -> str:
    value: str = request.get(name, "")
    if len(value) > longest:
        raise invalid_value(name, value, f"It may hold {longest} characters.")
    if required and not value.strip():
        raise invalid_value(name, value, "It must not be blank.")
    return value


def cents(request: Json, name: str) -> int:
    try:
        return parse_cents(request[name])
    except InputError as error:
        raise invalid_value(name, request[name], "It is too large.") from error
