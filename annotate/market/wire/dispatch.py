"""Turns one request into one operation in one transaction."""

import json

from annotate.market.faults import (
    MAX_REQUEST_BYTES,
    ApiError,
    excerpt,
    request_error,
    too_large,
    unsupported,
)
from annotate.market.operations import OPERATIONS, UNSUPPORTED
from annotate.market.operations.call import Call, Json
from annotate.market.rules.pay import allowance
from annotate.market.store import Store, Transaction
from annotate.market.wire.validation import validated
from annotate.mturk.session import service_model
from annotate.units import decimal_text

# Reading the balance also settles it, so that the next reading is quick.
_WRITING_READS = ("GetAccountBalance",)


def dispatch(store: Store, target: str, body: bytes, requester_id: str) -> tuple[int, bytes]:
    try:
        name = _operation_name(target)
        request = validated(name, _decode(body))
        reply = store.run(lambda tx: _perform(tx, requester_id, name, request), write=_writes(name))
    except ApiError as error:
        return error.status, json.dumps(error.body).encode()
    return 200, json.dumps(reply or {}).encode()


def _writes(name: str) -> bool:
    return name in _WRITING_READS or not name.startswith(("Get", "List"))


def _perform(tx: Transaction, requester_id: str, name: str, request: Json) -> Json | None:
    if _writes(name):
        # One requester's changes run in turn, which keeps its balance, tokens and names right.
        allowance.lock(tx, requester_id)
    try:
        return OPERATIONS[name](Call(tx.db, tx.now, requester_id), request)
    except allowance.InsufficientFundsError as error:
        raise request_error(
            "InsufficientFunds",
            "This Requester has insufficient funds in their account to complete this transaction. "
            f"It needs {decimal_text(error.needed)}, and {decimal_text(error.available)} is "
            "available. Whoever runs this market can raise the allowance with `annotate keys`.",
        ) from error


def _operation_name(target: str) -> str:
    model = service_model()
    prefix, _, name = target.partition(".")
    if prefix != model["metadata"]["targetPrefix"] or name not in model["operations"]:
        raise ApiError("UnknownOperationException", f"Unknown operation {excerpt(target)!r}.")
    if name not in OPERATIONS:
        raise unsupported(f"the operation {name}", UNSUPPORTED.get(name, ""))
    return name


def _decode(body: bytes) -> object:
    if len(body) > MAX_REQUEST_BYTES:
        raise too_large()
    try:
        return json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise ApiError("SerializationException", "The request's body is not JSON.") from error
