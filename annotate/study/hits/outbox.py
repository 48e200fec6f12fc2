"""Sends requests so that a crash or a lost reply never repeats their effect.

Each is committed to the ledger, sent outside any transaction, and marked done. An order for a
HIT that is left unfinished is found on the market or sent again as it was. Anything else is
worked out afresh from the market's state by the next review.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from annotate.messages import tracked
from annotate.mturk.client import RefusalError
from annotate.study.folder.digest import digest
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.records import Intention, Record
from annotate.study.ledger.store import Ledger

_DECIDED = {"ApproveAssignment": "Approved", "RejectAssignment": "Rejected"}


def request_token(study_id: str, operation: str, subject: object) -> str:
    return f"annotate-{digest(study_id, operation, subject)[:48]}"


def hit_mark(study_id: str) -> str:
    """Return how the tokens of a study's HITs begin, by which it knows them with no ledger."""
    return f"annotate-{digest(study_id)[:12]}-"


def intention(study_id: str, operation: str, subject: str, **parameters: Any) -> Intention:
    return Intention(request_token(study_id, operation, subject), operation, subject, parameters)


def expiries(study_id: str, hit_ids: Iterable[str | None], at: int) -> list[Intention]:
    """Return the requests that make these HITs expire at this time; 0 is at once."""
    operation = "UpdateExpirationForHIT"
    return [intention(study_id, operation, id_, HITId=id_, ExpireAt=at) for id_ in hit_ids if id_]


def recovered_record(ledger: Ledger, endpoint: Endpoint) -> Record:
    """Read the record, first finding HITs whose reply was lost: Amazon keeps tokens a day."""
    record = ledger.read()
    if not record.unsent:
        return record
    for order in record.unsent:
        if hit_id := _find_hit(endpoint, order.token):
            ledger.hit_created(order.token, hit_id)
    return ledger.read()


def create_hit(ledger: Ledger, endpoint: Endpoint, order: Intention) -> None:
    """Send an order that the ledger already holds."""
    try:
        hit_id = endpoint.call(order.operation, **order.parameters)["HIT"]["HITId"]
    except RefusalError as refusal:
        named = re.search(r'"(\w+)" already exists', refusal.message)
        hit_id = named[1] if named else _find_hit(endpoint, order.token)
        if hit_id is None:
            if not refusal.mentions("HitAlreadyExists"):
                # Or the same refused request would be sent for ever, whatever the user mends.
                ledger.withdraw_hit(order.token)
            raise
    ledger.hit_created(order.token, hit_id)


def send(
    ledger: Ledger, endpoint: Endpoint, intentions: Sequence[Intention], step: str
) -> list[tuple[Intention, RefusalError]]:
    """Send them all, and return those refused: one refusal must not hold up others' pay."""
    ledger.intend(intentions)
    refused = []
    for request in tracked(intentions, step, endpoint.progress):
        status, carried_out = _DECIDED.get(request.operation), True
        try:
            endpoint.call(request.operation, **request.parameters)
        except RefusalError as refusal:
            if status:
                # Decisions carry no token; the assignment shows whether this one was a repeat.
                wanted, status = status, _status_of(endpoint, request.subject)
                carried_out = status == wanted
            else:
                carried_out = refusal.mentions("idempotency", "Duplicate", "already been processed")
            if not carried_out:
                refused.append((request, refusal))
        ledger.finish(request, status, carried_out=carried_out)
    return refused


def _find_hit(endpoint: Endpoint, token: str) -> str | None:
    hits = endpoint.listed("ListHITs", "HITs")
    return next((hit["HITId"] for hit in hits if hit.get("RequesterAnnotation") == token), None)


def _status_of(endpoint: Endpoint, assignment_id: str) -> str | None:
    try:
        reply = endpoint.call("GetAssignment", AssignmentId=assignment_id)
    except RefusalError:
        return None
    return str(reply["Assignment"]["AssignmentStatus"])
