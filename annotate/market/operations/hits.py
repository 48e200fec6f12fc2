"""Creating, describing, extending and deleting HITs."""

import sqlalchemy as sa

from annotate.errors import InputError
from annotate.market.faults import (
    bad_xml,
    invalid_value,
    repeated_token,
    request_error,
    unsupported,
    wrong_state,
)
from annotate.market.operations.call import (
    DAY,
    ID,
    REQUESTER,
    Call,
    Json,
    number,
    page,
    paged,
    spend_token,
    text,
)
from annotate.market.operations.hit_types import create_hit_type, require_hit_type, usable_hit_type
from annotate.market.operations.qualification_types import require_type
from annotate.market.rules import shares
from annotate.market.rules.pay import allowance
from annotate.market.rules.requirements import SYSTEM_NAMES
from annotate.market.schema.base import new_id
from annotate.market.schema.questions import questions
from annotate.market.schema.work import (
    FILLS_A_PLACE,
    IN_PROGRESS,
    assignments,
    hit_types,
    hits,
    submissions,
)
from annotate.market.store import Row
from annotate.messages import counted
from annotate.mturk.extension import present
from annotate.mturk.xml import UnsupportedQuestionError, check_question
from annotate.units import decimal_text

MAX_QUESTION_BYTES = 4 * 2**20
_MAX_PLACES = 1_000_000_000
_REVIEW_YOURSELF = "Read the answers with ListAssignmentsForHIT, and approve or reject them."
_NO_LAYOUTS = (
    "Layouts were kept on Amazon's website. Send the page as a Question, or give its HTML to "
    "`annotate init --mturk-template`."
)
_UNSUPPORTED = {
    "AssignmentReviewPolicy": _REVIEW_YOURSELF,
    "HITReviewPolicy": _REVIEW_YOURSELF,
    "HITLayoutId": _NO_LAYOUTS,
    "HITLayoutParameters": _NO_LAYOUTS,
}


def _count(condition: sa.ColumnElement[bool]) -> sa.ScalarSelect[int]:
    of_this_hit = sa.and_(assignments.c.hit_seq == hits.c.seq, FILLS_A_PLACE)
    return sa.select(sa.func.count()).where(of_this_hit, condition).scalar_subquery()


_OWN = hits.c.requester_id == REQUESTER
_DESCRIBED = (
    sa.select(
        hits,
        *hit_types.c["title", "description", "keywords", "reward", "duration"],
        *hit_types.c["auto_approval_delay", "requirements"],
        questions.c.xml,
        _count(IN_PROGRESS).label("pending"),
        _count(assignments.c.decided_at.is_not(None)).label("completed"),
    )
    .select_from(hits.join(hit_types).join(questions))
    .where(_OWN)
)
_DESCRIBE_ONE = _DESCRIBED.where(hits.c.id == ID)
_DESCRIBE_PAGE = paged(_DESCRIBED.where(~hits.c.deleted), hits.c.seq)
_REVIEWABLE_PAGE = _DESCRIBE_PAGE.where(
    hits.c.expired | (hits.c.free_places == 0),
    _count(IN_PROGRESS) == 0,
    hits.c.reviewing == sa.bindparam("reviewing"),
)
_FIND = sa.select(hits).where(_OWN, hits.c.id == ID, ~hits.c.deleted)
_LOCK = _FIND.with_for_update()


def create_hit(call: Call, request: Json) -> Json:
    return create_hit_with_hit_type(call, request | create_hit_type(call, request))


def create_hit_with_hit_type(call: Call, request: Json) -> Json:
    hit_id = new_id()
    if earlier := spend_token(call, request, "hit", hit_id):
        raise request_error("HitAlreadyExists", f'The HIT with ID "{earlier}" already exists.')
    for name, advice in _UNSUPPORTED.items():
        if request.get(name):
            raise unsupported(f"the parameter {name}", advice)
    usable_hit_type(call, request["HITTypeId"])
    question = _question(request)
    places = number(request, "MaxAssignments", 1, _MAX_PLACES, default=1)
    inserted = call.insert(
        hits,
        id=hit_id,
        type_id=request["HITTypeId"],
        annotation=text(request, "RequesterAnnotation", 255) or None,
        created_at=call.now,
        expires_at=call.now + number(request, "LifetimeInSeconds", 30, 365 * DAY),
        places=places,
        free_places=places,
    )
    assert inserted.inserted_primary_key is not None
    (seq,) = inserted.inserted_primary_key
    call.db.execute(questions.insert(), {"hit_seq": seq} | question)
    allowance.hold(call, call.requester_id, seq)
    return get_hit(call, {"HITId": hit_id})


def get_hit(call: Call, request: Json) -> Json:
    return {"HIT": _describe(call.require("HIT", request["HITId"], _DESCRIBE_ONE))}


def list_hits(call: Call, request: Json) -> Json:
    return page(call, request, _DESCRIBE_PAGE, "HITs", _describe)


def list_reviewable_hits(call: Call, request: Json) -> Json:
    query = _REVIEWABLE_PAGE
    if "HITTypeId" in request:
        query = query.where(hits.c.type_id == require_hit_type(call, request["HITTypeId"]).id)
    reviewing = request.get("Status") == "Reviewing"
    return page(call, request, query, "HITs", _describe, reviewing=reviewing)


def list_hits_for_qualification_type(call: Call, request: Json) -> Json:
    type_id = request["QualificationTypeId"]
    if type_id not in SYSTEM_NAMES:
        require_type(call, type_id)
    # Nothing else in a type's requirements is long enough to pass for an id.
    asks_for_it = sa.cast(hit_types.c.requirements, sa.Text).contains(f'"{type_id}"')
    return page(call, request, _DESCRIBE_PAGE.where(asks_for_it), "HITs", _describe)


def update_hit_review_status(call: Call, request: Json) -> None:
    hit = find_hit(call, request["HITId"], lock=True)
    needed = "Reviewing" if request.get("Revert") else "Reviewable"
    if (status := get_hit(call, request)["HIT"]["HITStatus"]) != needed:
        raise wrong_state("HIT", needed, status)
    _update(call, hit, reviewing=needed == "Reviewable")


def update_hit_type_of_hit(call: Call, request: Json) -> None:
    """Give a HIT another type. Work is paid by type, so accepted work pins reward and project."""
    hit = find_hit(call, request["HITId"], lock=True)
    old, new = require_hit_type(call, hit.type_id), usable_hit_type(call, request["HITTypeId"])
    is_taken = hit.free_places < hit.places
    same_pay = (new.reward, new.currency) == (old.reward, old.currency)
    if is_taken and not (same_pay and new.project_id == old.project_id):
        changed = "reward" if new.project_id == old.project_id else "project"
        message = (
            f"Workers have accepted this HIT, so its {changed} cannot change. Choose a HIT type "
            f"with the same {changed}, or expire the HIT and create another."
        )
        raise request_error("InvalidHITState", message)
    _update(call, hit, type_id=new.id)
    _move_submissions(call, hit, new.id)


def update_expiration_for_hit(call: Call, request: Json) -> None:
    """Expire the HIT at once for a time in the past, or reopen it until one in the future."""
    hit = find_hit(call, request["HITId"], lock=True)
    expired = request["ExpireAt"] <= call.now
    expires_at = min(call.now, hit.expires_at) if expired else request["ExpireAt"]
    reviewing = hit.reviewing and (expired or not hit.free_places)
    _update(call, hit, expires_at=expires_at, expired=expired, reviewing=reviewing)


def create_additional_assignments_for_hit(call: Call, request: Json) -> None:
    hit = find_hit(call, request["HITId"], lock=True)
    if spend_token(call, request, "assignments", hit.id):
        raise repeated_token(request["UniqueRequestToken"])
    more = number(request, "NumberOfAdditionalAssignments", 1, _MAX_PLACES - hit.places)
    grown = {"places": hits.c.places + more, "free_places": hits.c.free_places + more}
    _update(call, hit, **grown, reviewing=hit.reviewing and hit.expired)


def delete_hit(call: Call, request: Json) -> None:
    """Hide the HIT from its requester. Workers keep their record of it, and their pay."""
    hit = call.run(_LOCK, wanted=request["HITId"]).first()
    described = get_hit(call, request)["HIT"]
    if hit is None or described["HITStatus"] not in ("Reviewing", "Reviewable"):
        raise wrong_state("HIT", "Reviewing, Reviewable", described["HITStatus"])
    if undecided := hit.places - hit.free_places - described["NumberOfAssignmentsCompleted"]:
        message = f"Approve or reject this HIT's {counted(undecided, 'assignment')} first."
        raise request_error("InvalidHITState", message)
    _update(call, hit, deleted=True, expired=True)


def find_hit(call: Call, hit_id: str, *, lock: bool = False) -> Row:
    """Return the caller's HIT, unless it has been deleted."""
    return call.require("HIT", hit_id, _LOCK if lock else _FIND)


def _update(call: Call, hit: Row, **values: object) -> None:
    call.db.execute(hits.update().where(hits.c.seq == hit.seq).values(values))
    allowance.hold(call, call.requester_id, hit.seq)


def _move_submissions(call: Call, hit: Row, type_id: str) -> None:
    """Move the HIT's submissions to its new type's tally, which a project's limit reads."""
    submitters = sa.select(assignments.c.worker_id).where(
        assignments.c.hit_seq == hit.seq, FILLS_A_PLACE, ~IN_PROGRESS
    )
    tallies = submissions.update().where(submissions.c.type_id == hit.type_id)
    for worker_id in call.db.scalars(submitters).all():
        theirs = tallies.where(submissions.c.worker_id == worker_id)
        call.db.execute(theirs.values(total=submissions.c.total - 1))
        shares.count_submission(call, worker_id, type_id)


def _question(request: Json) -> Json:
    question = text(request, "Question", MAX_QUESTION_BYTES, required=True)
    if len(question.encode()) > MAX_QUESTION_BYTES:
        raise invalid_value("Question", question, f"It may hold {MAX_QUESTION_BYTES} bytes.")
    try:
        checked = check_question(question)
    except UnsupportedQuestionError as error:
        raise unsupported("this Question", str(error)) from error
    except InputError as error:
        raise bad_xml(error) from error
    return {"xml": question, "external_url": checked.external_url}


def _status(hit: Row) -> str:
    if hit.deleted:
        return "Disposed"
    if hit.free_places and not hit.expired:
        return "Assignable"
    if hit.pending:
        return "Unassignable"
    return "Reviewing" if hit.reviewing else "Reviewable"


def _describe(hit: Row) -> Json:
    return present(
        HITId=hit.id,
        HITTypeId=hit.type_id,
        HITGroupId=hit.type_id,
        CreationTime=hit.created_at,
        Title=hit.title,
        Description=hit.description,
        Question=hit.xml,
        Keywords=hit.keywords or None,
        HITStatus=_status(hit),
        MaxAssignments=hit.places,
        Reward=decimal_text(hit.reward),
        AutoApprovalDelayInSeconds=hit.auto_approval_delay,
        Expiration=hit.expires_at,
        AssignmentDurationInSeconds=hit.duration,
        RequesterAnnotation=hit.annotation,
        QualificationRequirements=hit.requirements,
        HITReviewStatus="NotReviewed",
        NumberOfAssignmentsPending=hit.pending,
        NumberOfAssignmentsAvailable=hit.free_places,
        NumberOfAssignmentsCompleted=hit.completed,
    )
