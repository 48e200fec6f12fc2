"""The adjudicator's queue: the most disputed item that nobody else is looking at."""

from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from annotate.dashboard.pages.cases import Case, chosen_question
from annotate.dashboard.pages.visit import JUDGES, Visit, study_route
from annotate.errors import InputError, StudyError
from annotate.market.site.endpoints import position
from annotate.study.folder.settings import load_settings
from annotate.study.journal import decisions
from annotate.study.journal.store import writing


def queue(visit: Visit) -> Response:
    """Show the item that the address names, or else claim the next."""
    if visit.asked("item"):
        return _page(visit, Case.asked(visit))
    question = chosen_question(visit)
    waiting = ((item, question) for item in visit.index.queue(question, visit.place()))
    claimed = decisions.claim(visit.folder, visit.member.name, waiting)
    return _page(visit, claimed and Case.find(visit, *claimed))


def _page(visit: Visit, case: Case | None, problem: str = "") -> Response:
    return visit.page(
        "queue.html",
        409 if problem else 200,
        case=case,
        history=case.history() if case else [],
        problem=problem,
        shows_votes=_shows_votes(visit),
        last=decisions.last_decision(visit.folder, visit.member.name),
        questions=visit.index.fact("questions"),
        question=chosen_question(visit),
    )


def _shows_votes(visit: Visit) -> bool:
    return load_settings(visit.folder).adjudication.show_votes


def queue_frame(visit: Visit) -> Response:
    """Ask the question. Spans and boxes start from the decision, or else the combined answer."""
    case, start = Case.asked(visit), ""
    if (question := case.question) and question.drawn_field:
        written = next((each.answer for each in case.history()[-1:]), None) or case.row["label"]
        if answer := written and question.parse(written, case.shown):
            start = question.describe(answer).key
    return case.frame(case.alike() if _shows_votes(visit) else [], start)


def decide(visit: Visit) -> Response:
    case = Case.asked(visit)
    if case.question is None or not case.row["published"]:
        raise HTTPException(404)
    is_taken_back = bool(visit.text("take_back"))
    try:
        answer = (
            None if is_taken_back else case.question.read_answer(visit.text("answer"), case.shown)
        )
        with writing(visit.folder) as db:
            decisions.decide(
                db,
                (case.row["id"], case.question.name),
                answer,
                note=visit.text("note").strip(),
                by=visit.member.name,
                saw_votes=_shows_votes(visit),
                after=position({"seen": visit.text("seen")}, "seen") or 0,
            )
    except (InputError, StudyError) as error:
        return _page(visit, case, str(error))
    onward = urlencode({"question": case.question.name, "after": visit.place()})
    return visit.redirect(f"queue?{case.query if is_taken_back else onward}")


ROUTES = [
    study_route("GET", "queue", queue, JUDGES),
    study_route("POST", "queue", decide, JUDGES),
    study_route("GET", "queue/frame", queue_frame, JUDGES),
]
