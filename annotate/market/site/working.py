"""The pages around a task: preview, accept, work, return and go on."""

import json
from typing import Any
from urllib.parse import urlencode

import sqlalchemy as sa
from starlette.responses import Response

from annotate.database.prepared import Prepared
from annotate.market.rules import (
    accounts,
    consent,
    drafts,
    guidelines,
    offers,
    project_pages,
    shares,
    shifts,
    work,
)
from annotate.market.rules.eligibility import WORKER, Standing
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema import questions as tables
from annotate.market.schema.work import ACCEPTED, RETURNED, assignments
from annotate.market.site.endpoints import Visit, account_route
from annotate.market.site.language import language_of, use_study_of
from annotate.market.site.questions import external_frame
from annotate.market.site.rendering import PRIVATE_HEADERS, origin, redirect
from annotate.market.site.way_in import advance_shift
from annotate.market.store import Row

_EXTERNAL_URL = sa.select(tables.questions.c.external_url).where(
    tables.questions.c.hit_seq == sa.bindparam("hit")
)
_OWN = work.WITH_TERMS.where(
    assignments.c.id == sa.bindparam("assignment"), assignments.c.worker_id == WORKER
)
_PLAIN = Prepared(_OWN)
# Each is all that its request reads of the assignment, since a statement is a round trip.
_FOR_PAGE = Prepared(
    _OWN.add_columns(drafts.STORED, guidelines.STORED, tables.questions.c.external_url)
    .add_columns(*project_pages.LANGUAGES_OF_TYPE)
    .join(tables.questions, tables.questions.c.hit_seq == assignments.c.hit_seq)
)
_FOR_STATE = Prepared(
    _OWN.with_only_columns(
        *assignments.c["seq", "status", "submitted_at", "deadline"],
        drafts.STORED,
        guidelines.STORED,
    )
)
_UNRECORDED = {Refusal.RECEIVED: Refusal.DIFFERENT, Refusal.LATE: Refusal.HELD_UP}


def preview_next(visit: Visit) -> Response:
    like = offers.find_type(visit.tx, visit.worker.id, visit.request.path_params["type"])
    hit = offers.next_hit(visit.tx, visit.worker.id, like)
    return redirect(f"/hits/{offers.hit_id_of(visit.tx, hit.hit_seq)}" if hit else "/?news=none")


def preview(visit: Visit) -> Response:
    tx, worker_id = visit.tx, visit.worker.id
    hit = offers.find_hit(tx, worker_id, visit.request.path_params["hit"])
    for assignment in work.in_progress(tx, worker_id):
        if assignment.hit_id == hit.hit_id:
            return redirect(f"/work/{assignment.id}")
    refusal = offers.hit_refusal(tx, worker_id, hit)
    only_looking = refusal is Refusal.NOT_QUALIFIED and not hit.expired
    if refusal and not (only_looking and Standing(tx, worker_id).may_preview(hit)):
        raise RefusedError(refusal)
    consent.require(tx, worker_id, hit)
    path = f"/task/{hit.hit_id}/{worker_id}/{accounts.preview_pass(tx, worker_id, hit.hit_id)}"
    external_url = tx.db.scalar(_EXTERNAL_URL, {"hit": hit.hit_seq})
    query = {"assignmentId": work.PREVIEW_ID, "hitId": hit.hit_id}
    # Someone else's site does not learn who is only looking.
    if not external_url:
        query |= _worker_and_site(visit)
    return _task_page(visit, "preview.html", path, external_url, query, hit=hit, refusal=refusal)


def accept(visit: Visit) -> Response:
    assignment_id = work.accept(visit.tx, visit.worker.id, visit.request.path_params["hit"])
    return redirect(f"/work/{assignment_id}")


def work_page(visit: Visit) -> Response:
    tx, assignment, asked = visit.tx, _read_own(visit, _FOR_PAGE), visit.request.query_params
    use_study_of(visit.request, tx, assignment)
    if assignment.status != ACCEPTED:
        ending = work.ENDINGS.get(assignment.status, Refusal.RECEIVED)
        # Only the browser knows of answers that never arrived.
        if ending in _UNRECORDED and "unrecorded" in asked:
            ending = _UNRECORDED[ending]
        return visit.page("ended.html", assignment=assignment, ending=ending)
    external_url = assignment.external_url
    query = {"assignmentId": assignment.id, "hitId": assignment.hit_id}
    # A task keeps nothing between HITs, so it cannot tell by itself when to offer its practice.
    if not external_url and "saved" not in asked and _is_new_to(visit, assignment.project):
        query["firstHit"] = "1"
    revised = guidelines.from_stored(assignment.guidelines)
    return _task_page(
        visit,
        "work.html",
        f"/task/{assignment.hit_id}",
        external_url,
        query | _worker_and_site(visit),
        assignment=assignment,
        shift=shifts.find(tx, visit.worker.id) if visit.worker.in_shift else None,
        saved="saved" in asked,
        guidelines=revised.version if revised else "",
        is_news=revised and guidelines.are_news(tx, revised, assignment),
        draft=json.dumps(drafts.from_stored(assignment.draft)),
        draft_limit=drafts.MAX_CHARACTERS,
    )


def save_draft(visit: Visit) -> Response:
    """Merge a page's changes. One that says when it made them is told the state in return."""
    assignment, changes = _read_own(visit, _FOR_STATE), visit.form.get("draft", "")
    if len(changes) > drafts.MAX_CHARACTERS:
        raise RefusedError(Refusal.TOO_LARGE)
    times = drafts.parse(visit.form.get("times", ""))
    draft = drafts.merge(visit.tx, assignment, drafts.parse(changes), times)
    if not times:
        return Response(status_code=409 if draft is None else 204)
    return work_state(visit) if draft is None else _state(visit, assignment, draft)


def work_state(visit: Visit) -> Response:
    """Tell the work page the assignment's state, since it does not trust its frame's word."""
    assignment = _read_own(visit, _FOR_STATE)
    return _state(visit, assignment, drafts.from_stored(assignment.draft))


def newest_guidelines(visit: Visit) -> Response:
    revised = guidelines.from_stored(_read_own(visit, _FOR_STATE).guidelines)
    html = json.dumps(revised.html if revised else "")
    return Response(html, headers=PRIVATE_HEADERS, media_type="application/json")


def continue_work(visit: Visit) -> Response:
    """Accept the next HIT after a submission, unless the worker asked to stop."""
    assignment = _read_own(visit)
    if assignment.submitted_at is None:
        return redirect(f"/work/{assignment.id}")
    if "stop" in visit.form:
        return redirect("/?news=stopped")
    if visit.worker.in_shift:
        return advance_shift(visit.tx, visit.worker.id, query="?saved")
    following = work.accept_next(visit.tx, visit.worker.id, assignment)
    return _to_work(following, otherwise="finished", query="?saved")


def ask_to_give_back(visit: Visit) -> Response:
    assignment = _read_own(visit)
    if assignment.status != ACCEPTED:
        return redirect(f"/work/{assignment.id}")
    return visit.account_page("return.html", assignment=assignment)


def give_back(visit: Visit) -> Response:
    assignment = _read_own(visit)
    if not work.give_back(visit.tx, assignment) and assignment.status != RETURNED:
        return redirect(f"/work/{assignment.id}")
    drafts.discard(visit.tx, assignment.seq)
    if "another" in visit.form:
        another = work.accept_next(visit.tx, visit.worker.id, assignment, skip=assignment.hit_seq)
        return _to_work(another, otherwise="returned")
    return redirect("/?news=returned")


def _state(visit: Visit, assignment: Row, draft: dict[str, Any]) -> Response:
    state = {
        "held": assignment.status == ACCEPTED,
        "submitted": assignment.submitted_at is not None,
        "secondsLeft": assignment.deadline - visit.tx.now,
        "draft": draft,
    }
    if revised := guidelines.from_stored(assignment.guidelines):
        state["guidelines"] = revised.version
    # As ASCII, since a script's strings may hold half of a surrogate pair.
    return Response(json.dumps(state), headers=PRIVATE_HEADERS, media_type="application/json")


def _to_work(assignment_id: str | None, *, otherwise: str, query: str = "") -> Response:
    return redirect(f"/work/{assignment_id}{query}" if assignment_id else f"/?news={otherwise}")


def _is_new_to(visit: Visit, project_id: str) -> bool:
    is_first = shares.taken(visit.tx.db, visit.worker.id, project_id) == 1
    return is_first and not project_pages.has_introduction(visit.tx, project_id)


def _read_own(visit: Visit, query: Prepared = _PLAIN) -> Row:
    assignment_id = visit.request.path_params["assignment"]
    own: Row | None = query.first(visit.tx.db, assignment=assignment_id, worker=visit.worker.id)
    if own is None:
        raise work.not_found(assignment_id)
    return own


def _worker_and_site(visit: Visit) -> dict[str, str]:
    return {"workerId": visit.worker.id, "turkSubmitTo": origin(visit.request)}


def _task_page(
    visit: Visit,
    name: str,
    path: str,
    external_url: str | None,
    query: dict[str, str],
    **context: object,
) -> Response:
    if not external_url:
        query = query | {"language": language_of(visit.request).code}
        return visit.page(name, frame_url=f"{path}?{urlencode(query)}", external=None, **context)
    own_origins = [origin(visit.request), str(visit.request.base_url)]
    external = external_frame(external_url, query, own_origins)
    page = visit.page(name, frame_url=external.url, external=external, **context)
    # 'self' too, because the frame ends by posting its form here.
    page.headers["Content-Security-Policy"] += f"; frame-src 'self' {external.origin}"
    return page


ROUTES = [
    account_route("GET", "/work/{assignment}", work_page),
    account_route("GET", "/work/{assignment}/state", work_state),
    account_route("GET", "/work/{assignment}/guidelines", newest_guidelines),
    account_route("POST", "/work/{assignment}/draft", save_draft, access="write one assignment"),
    account_route("POST", "/work/{assignment}/continue", continue_work, access="take a place"),
    account_route("GET", "/work/{assignment}/return", ask_to_give_back),
    account_route("POST", "/work/{assignment}/return", give_back),
    account_route("GET", "/preview/{type}", preview_next),
    account_route("GET", "/hits/{hit}", preview),
    account_route("POST", "/hits/{hit}/accept", accept),
]
