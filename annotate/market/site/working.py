"""The pages around a task: preview, accept, work, return and go on."""

from urllib.parse import urlencode

import sqlalchemy as sa
from starlette.responses import JSONResponse, Response

from annotate.database.prepared import Prepared
from annotate.market.rules import accounts, consent, drafts, offers, shares, shifts, work
from annotate.market.rules.eligibility import Standing
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema import questions as tables
from annotate.market.schema.work import ACCEPTED, RETURNED
from annotate.market.site import shift
from annotate.market.site.endpoints import Visit, account_route, origin
from annotate.market.site.questions import external_frame
from annotate.market.site.rendering import PRIVATE_HEADERS, redirect
from annotate.market.store import Row

_EXTERNAL_URL = sa.select(tables.questions.c.external_url).where(
    tables.questions.c.hit_seq == sa.bindparam("hit")
)
_WITH_DRAFT = Prepared(
    _EXTERNAL_URL.add_columns(
        sa.select(tables.drafts.c.content)
        .where(tables.drafts.c.assignment_seq == sa.bindparam("assignment"))
        .scalar_subquery()
    )
)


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


def take_next(visit: Visit) -> Response:
    if visit.worker.in_shift:
        return shift.advance(visit.tx, visit.worker.id, may_wait="finish" not in visit.form)
    type_id = visit.form.get("type")
    like = offers.find_type(visit.tx, visit.worker.id, type_id) if type_id else None
    return _to_work(work.accept_next(visit.tx, visit.worker.id, like), otherwise="none")


def work_page(visit: Visit) -> Response:
    assignment = _own_assignment(visit)
    if assignment.status != ACCEPTED:
        ending = work.ENDINGS.get(assignment.status)
        return visit.page("ended.html", assignment=assignment, ending=ending)
    ids = {"hit": assignment.hit_seq, "assignment": assignment.seq}
    external_url, draft = _WITH_DRAFT.first(visit.tx.db, **ids)
    query = {"assignmentId": assignment.id, "hitId": assignment.hit_id}
    # A task keeps nothing between HITs, so it cannot tell by itself when to offer its practice.
    arriving = not external_url and "saved" not in visit.request.query_params
    if arriving and shares.taken(visit.tx.db, visit.worker.id, assignment.project) == 1:
        query["firstHit"] = "1"
    return _task_page(
        visit,
        "work.html",
        f"/task/{assignment.hit_id}",
        external_url,
        query | _worker_and_site(visit),
        assignment=assignment,
        shift=shifts.find(visit.tx, visit.worker.id) if visit.worker.in_shift else None,
        saved="saved" in visit.request.query_params,
        draft=draft or "{}",
        draft_limit=drafts.MAX_CHARACTERS,
    )


def save_draft(visit: Visit) -> Response:
    assignment, draft = _own_assignment(visit), visit.form.get("draft", "")
    if len(draft) > drafts.MAX_CHARACTERS:
        return Response(status_code=413)
    return Response(status_code=204 if drafts.save(visit.tx, assignment.seq, draft) else 409)


def work_state(visit: Visit) -> Response:
    """Tell the work page the assignment's state, since it does not trust its frame's word."""
    assignment = _own_assignment(visit)
    state = {
        "held": assignment.status == ACCEPTED,
        "submitted": assignment.submitted_at is not None,
        "secondsLeft": assignment.deadline - visit.tx.now,
    }
    return JSONResponse(state, headers=PRIVATE_HEADERS)


def continue_work(visit: Visit) -> Response:
    """Accept the next HIT after a submission, unless the worker asked to stop."""
    assignment = _own_assignment(visit)
    if assignment.submitted_at is None:
        return redirect(f"/work/{assignment.id}")
    if "stop" in visit.form:
        return redirect("/?news=stopped")
    if visit.worker.in_shift:
        return shift.advance(visit.tx, visit.worker.id, query="?saved")
    following = work.accept_next(visit.tx, visit.worker.id, assignment)
    return _to_work(following, otherwise="finished", query="?saved")


def give_back(visit: Visit) -> Response:
    assignment = _own_assignment(visit)
    if not work.give_back(visit.tx, assignment) and assignment.status != RETURNED:
        return redirect(f"/work/{assignment.id}")
    drafts.discard(visit.tx, assignment.seq)
    if "another" in visit.form:
        another = work.accept_next(visit.tx, visit.worker.id, assignment, skip=assignment.hit_seq)
        return _to_work(another, otherwise="returned")
    return redirect("/?news=returned")


def _to_work(assignment_id: str | None, *, otherwise: str, query: str = "") -> Response:
    return redirect(f"/work/{assignment_id}{query}" if assignment_id else f"/?news={otherwise}")


def _own_assignment(visit: Visit) -> Row:
    return work.find(visit.tx, visit.request.path_params["assignment"], visit.worker.id)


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
        return visit.page(name, frame_url=f"{path}?{urlencode(query)}", external=None, **context)
    own_origins = [origin(visit.request), str(visit.request.base_url)]
    external = external_frame(external_url, query, own_origins)
    page = visit.page(name, frame_url=external.url, external=external, **context)
    # 'self' too, because the frame ends by posting its form here.
    page.headers["Content-Security-Policy"] += f"; frame-src 'self' {external.origin}"
    return page


ROUTES = [
    account_route("POST", "/next", take_next),
    account_route("GET", "/work/{assignment}", work_page),
    account_route("GET", "/work/{assignment}/state", work_state),
    account_route("POST", "/work/{assignment}/draft", save_draft),
    account_route("POST", "/work/{assignment}/continue", continue_work),
    account_route("POST", "/work/{assignment}/return", give_back),
    account_route("GET", "/preview/{type}", preview_next),
    account_route("GET", "/hits/{hit}", preview),
    account_route("POST", "/hits/{hit}/accept", accept),
]
