"""What a task's frame loads and posts. None of it reads the worker's cookie."""

import math
from collections.abc import Mapping

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import Response

from annotate.database.prepared import Prepared
from annotate.errors import InputError
from annotate.market.rules import (
    accounts,
    drafts,
    guidelines,
    offers,
    outages,
    project_pages,
    qualifying,
    work,
)
from annotate.market.rules.eligibility import Standing
from annotate.market.rules.refusals import Refusal, RefusedError
from annotate.market.schema.questions import questions
from annotate.market.schema.work import ABANDONED, ACCEPTED, assignments, hit_types, hits
from annotate.market.site.assets import retarget, with_task_scripts
from annotate.market.site.endpoints import Fields, matches, open_route
from annotate.market.site.language import language_of, use_study, use_study_of
from annotate.market.site.rendering import frame_notice, framed, origin, render
from annotate.market.store import Row, Store, Transaction
from annotate.mturk.extension import INTRODUCTION
from annotate.mturk.question_form import Form, form_answers_xml, parse_form, read_answers
from annotate.mturk.xml import EXTERNAL_QUESTION, QUESTION_FORM, answers_xml, checked_question_html

_QUESTION = sa.select(*questions.c["kind", "xml"]).where(questions.c.hit_seq == sa.bindparam("hit"))
_ASSIGNED = assignments.join(questions, questions.c.hit_seq == assignments.c.hit_seq)
_BY_ID = assignments.c.id == sa.bindparam("assignment")
_TASK = Prepared(
    sa.select(assignments.c.status, *questions.c["kind", "xml"], guidelines.STORED)
    .add_columns(*project_pages.LANGUAGES_OF_TYPE)
    .select_from(_ASSIGNED.join(hits, hits.c.seq == assignments.c.hit_seq).join(hit_types))
    .where(_BY_ID)
)
_FORM = sa.select(questions.c.xml).where(
    questions.c.hit_seq == assignments.c.hit_seq, questions.c.kind == QUESTION_FORM
)
_WITH_FORM = Prepared(
    work.WITH_TERMS.add_columns(_FORM.scalar_subquery().label("form"))
    .add_columns(*project_pages.LANGUAGES_OF_TYPE)
    .where(_BY_ID)
)


def task(request: Request, _fields: Fields, store: Store) -> Response:
    """Serve a HIT's page to whoever knows the id of an assignment in progress on it."""
    assignment_id = request.query_params.get("assignmentId", "")
    with store.read() as tx:
        assignment = _TASK.first(tx.db, assignment=assignment_id)
        use_study_of(request, tx, assignment)
    if assignment is None:
        raise work.not_found(assignment_id)
    if assignment.status in work.ENDINGS:
        raise RefusedError(work.ENDINGS[assignment.status])
    if assignment.status != ACCEPTED:
        return frame_notice(request, Refusal.RECEIVED)
    return _show(request, assignment, assignment_id, guidelines.from_stored(assignment.guidelines))


def preview(request: Request, _fields: Fields, store: Store) -> Response:
    hit_id, worker_id, given = (request.path_params[name] for name in ("hit", "worker", "pass"))
    with store.read() as tx:
        _check_pass(tx, given, worker_id, hit_id)
        use_study(request, tx, hit=hit_id)
        hit = offers.find_hit(tx, worker_id, hit_id)
        if not Standing(tx, worker_id).may_preview(hit):
            raise RefusedError(Refusal.BLOCKED if hit.blocked else Refusal.NOT_QUALIFIED)
        question = tx.db.execute(_QUESTION, {"hit": hit.hit_seq}).one()
        revised = guidelines.of_hit(tx, hit.hit_seq)
    return _show(request, question, work.PREVIEW_ID, revised)


def introduction(request: Request, _fields: Fields, store: Store) -> Response:
    project_id, worker_id, given = (request.path_params[n] for n in ("project", "worker", "pass"))
    with store.read() as tx:
        _check_pass(tx, given, worker_id, project_id)
        use_study(request, tx, project=project_id)
        html = project_pages.content(tx, project_id, INTRODUCTION)
    if html is None:
        raise RefusedError(Refusal.UNKNOWN)
    return _with_scripts(request, html)


def qualification_test(request: Request, _fields: Fields, store: Store) -> Response:
    """Serve a test's own page, only while the worker's time for it runs."""
    type_id, worker_id, given = (request.path_params[n] for n in ("type", "worker", "pass"))
    with store.read() as tx:
        _check_pass(tx, given, worker_id, type_id)
        use_study(request, tx, qualification=type_id)
        test = qualifying.current_test(tx, worker_id, type_id)
    if test is None:
        raise RefusedError(Refusal.UNKNOWN)
    return _with_scripts(request, parse_form(test.xml).page)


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
        assignment = _WITH_FORM.first(tx.db, assignment=assignment_id)
        use_study_of(request, tx, assignment)
        if assignment is None:
            raise work.not_found(assignment_id)
        if assignment.form:
            form = parse_form(assignment.form)
            try:
                xml = form_answers_xml(form, read_answers(form, posted))
            except InputError as fault:
                if assignment.status == ACCEPTED:
                    page = _form_page(request, form, assignment_id, values, str(fault))
                    return _with_scripts(request, page, 400)
                xml = None
        if xml and assignment.status == ABANDONED:
            if not outages.admit_held_up(tx, assignment_id, _made_at(request)):
                return frame_notice(request, Refusal.HELD_UP, 409)
            assignment = work.find(tx, assignment_id)
        if work.submit_found(tx, assignment, xml):
            drafts.discard(tx, assignment.seq)
            return frame_notice(request, None)
        is_repeat = xml in (None, work.recorded_answers(tx, assignment.seq))
    return frame_notice(request, Refusal.RECEIVED if is_repeat else Refusal.DIFFERENT)


def _made_at(request: Request) -> float:
    """Return when the worker submitted, by the site's clock, as their browser reports it."""
    try:
        return float(request.headers.get("submitted-at", "inf"))
    except ValueError:
        return math.inf


def _check_pass(tx: Transaction, given: str, worker_id: str, subject: str) -> None:
    expected = accounts.preview_pass(tx, worker_id, subject)
    if expected is None or not matches(given, expected):
        raise RefusedError(Refusal.UNKNOWN)


def _show(
    request: Request, question: Row, assignment_id: str, revised: guidelines.Guidelines | None
) -> Response:
    if question.kind == EXTERNAL_QUESTION:
        raise RefusedError(Refusal.UNKNOWN)
    if question.kind == QUESTION_FORM:
        return _with_scripts(request, _form_page(request, parse_form(question.xml), assignment_id))
    html = retarget(checked_question_html(question.xml), origin(request))
    return _with_scripts(request, revised.put_in(html) if revised else html)


def _form_page(
    request: Request,
    form: Form,
    assignment_id: str,
    values: Mapping[str, list[str]] | None = None,
    fault: str = "",
) -> str:
    shown = {"form": form, "values": values or {}, "assignment": assignment_id, "fault": fault}
    return render(language_of(request), "question_form.html", **shown)


def _with_scripts(request: Request, html: str, status: int = 200) -> Response:
    return framed(with_task_scripts(html, language_of(request).script_phrases), status)


ROUTES = [
    open_route("POST", "/mturk/externalSubmit", submit, access="write one assignment"),
    open_route("GET", "/task/introduction/{project}/{worker}/{pass}", introduction),
    open_route("GET", "/task/test/{type}/{worker}/{pass}", qualification_test),
    open_route("GET", "/task/{hit}", task),
    open_route("GET", "/task/{hit}/{worker}/{pass}", preview),
]
