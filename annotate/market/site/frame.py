"""What a task's frame loads and posts. None of it reads the worker's cookie."""

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import Response

from annotate.database.prepared import Prepared
from annotate.errors import InputError
from annotate.market.rules import accounts, drafts, offers, work
from annotate.market.rules.eligibility import Standing
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema.questions import questions
from annotate.market.schema.work import ACCEPTED, assignments
from annotate.market.site.assets import retarget, with_task_script
from annotate.market.site.endpoints import Fields, matches, open_route, origin
from annotate.market.site.questions import form_page
from annotate.market.site.rendering import frame_notice, framed
from annotate.market.store import Row, Store
from annotate.mturk.question_form import form_answers_xml, parse_form, read_answers
from annotate.mturk.xml import EXTERNAL_QUESTION, QUESTION_FORM, answers_xml, checked_question_html

_QUESTION = sa.select(*questions.c["kind", "xml"]).where(questions.c.hit_seq == sa.bindparam("hit"))
_ASSIGNED = assignments.join(questions, questions.c.hit_seq == assignments.c.hit_seq)
_BY_ID = assignments.c.id == sa.bindparam("assignment")
_TASK = Prepared(
    sa.select(assignments.c.status, *questions.c["kind", "xml"])
    .select_from(_ASSIGNED)
    .where(_BY_ID)
)
_RULES = Prepared(
    sa.select(
        assignments.c.seq,
        assignments.c.status,
        sa.case((questions.c.kind == QUESTION_FORM, questions.c.xml)).label("form"),
    )
    .select_from(_ASSIGNED)
    .where(_BY_ID)
)


def task(request: Request, _fields: Fields, store: Store) -> Response:
    """Serve a HIT's page to whoever knows the id of an assignment in progress on it."""
    assignment_id = request.query_params.get("assignmentId", "")
    with store.read() as tx:
        assignment = _TASK.first(tx.db, assignment=assignment_id)
    if assignment is None:
        raise RefusedError(Refusal.PREVIEW if assignment_id == work.PREVIEW_ID else Refusal.UNKNOWN)
    if assignment.status in work.ENDINGS:
        raise RefusedError(work.ENDINGS[assignment.status])
    if assignment.status != ACCEPTED:
        return _already_received()
    return _show(request, assignment, assignment_id)


def preview(request: Request, _fields: Fields, store: Store) -> Response:
    hit_id, worker_id, given = (request.path_params[name] for name in ("hit", "worker", "pass"))
    with store.read() as tx:
        expected = accounts.preview_pass(tx, worker_id, hit_id)
        if expected is None or not matches(given, expected):
            raise RefusedError(Refusal.UNKNOWN)
        hit = offers.find_hit(tx, worker_id, hit_id)
        if not Standing(tx, worker_id).may_preview(hit):
            raise RefusedError(Refusal.BLOCKED if hit.blocked else Refusal.NOT_QUALIFIED)
        question = tx.db.execute(_QUESTION, {"hit": hit.hit_seq}).one()
    return _show(request, question, work.PREVIEW_ID)


def submit(request: Request, fields: Fields, store: Store) -> Response:
    """Take a task's form as MTurk does: from query and body, with repeats joined by "|"."""
    values: dict[str, list[str]] = {}
    posted = [*request.query_params.multi_items(), *fields]
    for name, value in posted:
        values.setdefault(name, []).append(value)
    assignment_id = next(filter(None, values.pop("assignmentId", [])), "")
    values.pop("hitId", None)
    answers = {name: "|".join(parts) for name, parts in values.items()}
    xml = answers_xml(answers) if answers else None
    with store.write() as tx:
        assignment = _RULES.first(tx.db, assignment=assignment_id)
        if assignment and assignment.form and assignment.status == ACCEPTED:
            form = parse_form(assignment.form)
            try:
                xml = form_answers_xml(form, read_answers(form, posted))
            except InputError as fault:
                return framed(form_page(form, assignment_id, values, str(fault)), 400)
        is_first = work.submit(tx, assignment_id, xml)
        if assignment and is_first:
            drafts.discard(tx, assignment.seq)
    return frame_notice("Submitted", "Your answers are saved.") if is_first else _already_received()


def _show(request: Request, question: Row, assignment_id: str) -> Response:
    if question.kind == EXTERNAL_QUESTION:
        return frame_notice("Not found", "This task is on the requester's own site.", 404)
    if question.kind == QUESTION_FORM:
        return framed(with_task_script(form_page(parse_form(question.xml), assignment_id)))
    html = retarget(checked_question_html(question.xml), origin(request))
    return framed(with_task_script(html))


def _already_received() -> Response:
    message = "Your answers were already received, and they are safe. There is nothing more to do."
    return frame_notice("Already received", message)


ROUTES = [
    open_route("POST", "/mturk/externalSubmit", submit),
    open_route("GET", "/task/{hit}", task),
    open_route("GET", "/task/{hit}/{worker}/{pass}", preview),
]
