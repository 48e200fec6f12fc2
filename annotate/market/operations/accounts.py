"""What a requester can do for their own workers as the operator can for all: invite, and pay."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from annotate.errors import InputError, MarketError
from annotate.market.faults import request_error
from annotate.market.operations.call import Call, Json, earlier_subject, spend_token
from annotate.market.rules import accounts
from annotate.market.rules.pay import payouts
from annotate.mturk.accounts import Payment


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (InputError, MarketError) as error:
        raise request_error("InvalidParameterValue", str(error)) from error


@_as_refusal()
def invite_workers(call: Call, request: Json) -> Json:
    links = accounts.invite(
        call,
        request["Names"],
        renew=request.get("Renew", False),
        locale=request.get("Locale"),
        inviter=call.requester_id,
    )
    members = ("Name", "WorkerId", "Path")
    return {"Invitations": [dict(zip(members, link, strict=True)) for link in links]}


@_as_refusal()
def invite_class(call: Call, request: Json) -> Json:
    path = accounts.invite_class(
        call,
        request["Name"],
        limit=request["Places"],
        expires_at=call.now + request["LifetimeInSeconds"],
        locale=request.get("Locale"),
        renew=request.get("Renew", False),
        inviter=call.requester_id,
    )
    return {"Path": path}


def list_accounts(call: Call, _request: Json) -> Json:
    described = [
        {name.title().replace("_", ""): value for name, value in vars(account).items()}
        for account in payouts.accounts(call, requester=call.requester_id)
    ]
    return {"NumResults": len(described), "Accounts": described}


@_as_refusal()
def record_payments(call: Call, request: Json) -> Json:
    if earlier := earlier_subject(call, request, "payments"):
        return {"Recorded": json.loads(earlier)}
    recorded = [
        payouts.record_payment(
            call,
            Payment(each["Worker"], each["Amount"], each["Currency"], each.get("Reference")),
            note=request.get("Note", ""),
            requester=call.requester_id,
        )
        for each in request["Payments"]
    ]
    spend_token(call, request, "payments", json.dumps(recorded))
    return {"Recorded": recorded}
