"""The requester's balance, and bonuses. The market records what is owed and moves no money."""

import sqlalchemy as sa

from annotate.market.faults import invalid_value, repeated_token, wrong_state
from annotate.market.operations.call import (
    ID,
    REQUESTER,
    Call,
    Json,
    cents,
    page,
    paged,
    spend_token,
    text,
)
from annotate.market.rules import inbox
from annotate.market.rules.pay import allowance
from annotate.market.schema.requesters import bonuses
from annotate.market.schema.work import CURRENCY, FILLS_A_PLACE, assignments, hit_types, hits
from annotate.market.store import Row
from annotate.messages import phrase
from annotate.units import decimal_text

_NO_LIMIT = "1000000000.00"

# Deleted HITs are included: scripts often tidy up first and pay bonuses later.
_OWN = hits.c.requester_id == REQUESTER
_ASSIGNMENT = (
    sa.select(*assignments.c["id", "worker_id", "submitted_at"], CURRENCY)
    .select_from(assignments.join(hits).join(hit_types))
    .where(_OWN, assignments.c.id == ID)
)
_HIT = sa.select(hits.c.seq).where(_OWN, hits.c.id == ID)
_BONUSES = sa.select(bonuses).join_from(bonuses, assignments)


def get_account_balance(call: Call, _request: Json) -> Json:
    balance = allowance.settle(call, call.requester_id)
    return {"AvailableBalance": _NO_LIMIT if balance is None else decimal_text(balance)}


def send_bonus(call: Call, request: Json) -> None:
    assignment = call.require("Assignment", request["AssignmentId"], _ASSIGNMENT)
    if spend_token(call, request, "bonus", assignment.id):
        raise repeated_token(request["UniqueRequestToken"])
    if assignment.worker_id != request["WorkerId"]:
        rule = f"Assignment {assignment.id} is not this worker's."
        raise invalid_value("WorkerId", request["WorkerId"], rule)
    if assignment.submitted_at is None:
        raise wrong_state("Assignment", "Submitted,Approved,Rejected")
    amount = cents(request, "BonusAmount")
    if not amount:
        raise invalid_value("BonusAmount", request["BonusAmount"], "It must be at least 0.01.")
    reason = text(request, "Reason", 4096, required=True)
    allowance.spend(call, call.requester_id, amount)
    call.insert(
        bonuses,
        worker_id=assignment.worker_id,
        assignment_id=assignment.id,
        amount=amount,
        reason=reason,
        granted_at=call.now,
    )
    money = f"{assignment.currency} {decimal_text(amount)}"
    subject = phrase("A bonus for you: {amount}", amount=money)
    inbox.send(call, call.requester_id, assignment.worker_id, subject, reason)


def list_bonus_payments(call: Call, request: Json) -> Json:
    if ("HITId" in request) == ("AssignmentId" in request):
        rule = "Give either HITId or AssignmentId, and not both."
        raise invalid_value("HITId", request.get("HITId", "null"), rule)
    if "AssignmentId" in request:
        assignment = call.require("Assignment", request["AssignmentId"], _ASSIGNMENT)
        chosen = bonuses.c.assignment_id == assignment.id
    else:
        hit = call.require("HIT", request["HITId"], _HIT)
        chosen = sa.and_(assignments.c.hit_seq == hit.seq, FILLS_A_PLACE)
    query = paged(_BONUSES.where(chosen), bonuses.c.seq)
    return page(call, request, query, "BonusPayments", _describe)


def _describe(bonus: Row) -> Json:
    return {
        "WorkerId": bonus.worker_id,
        "BonusAmount": decimal_text(bonus.amount),
        "AssignmentId": bonus.assignment_id,
        "Reason": bonus.reason,
        "GrantTime": bonus.granted_at,
    }
