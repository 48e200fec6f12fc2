"""A closer look: the items, each with every answer, and the workers, each with their record."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from annotate.dashboard.pages.cases import Case, chosen_question
from annotate.dashboard.pages.visit import READERS, Visit, study_route
from annotate.dashboard.views import FILTERS
from annotate.study.journal import decisions

_MARKS_PLOTTED = 200


def name_of(visit: Visit, number: int) -> str:
    """Return a worker's name, or to a viewer their pseudonym."""
    worker = visit.index.worker(number) if visit.is_owner else None
    return str(worker["name"]) if worker else f"Worker {number}"


def items(visit: Visit) -> Response:
    question, only = chosen_question(visit), visit.asked("only")
    rows = visit.index.items(
        question,
        only=only if only in FILTERS else "",
        label=visit.asked("label"),
        text=visit.asked("q").strip(),
        after=visit.place(),
    )
    decided = decisions.standing(visit.folder, [row["id"] for row in rows])
    words = {
        row["id"]: Case(visit, row).words(decision.answer)
        for row in rows
        if (decision := decided.get((row["id"], question)))
    }
    questions = visit.index.fact("questions")
    return visit.page(
        "items.html", rows=rows, decided=words, questions=questions, question=question
    )


def item(visit: Visit) -> Response:
    case = Case.asked(visit)
    return visit.page(
        "item.html",
        case=case,
        names={vote.worker: name_of(visit, vote.worker) for vote in case.votes},
        history=case.history(),
        questions=visit.index.fact("questions"),
    )


def item_frame(visit: Visit) -> Response:
    case = Case.asked(visit)
    answers: list[tuple[str, str | None]] = []
    if (history := case.history()) and (decision := history[-1]).answer:
        answers.append((f"Decided by {decision.by}", decision.answer))
    if case.question and case.question.drawn_field:
        answers.append(("The votes, combined", case.row["label"]))
    for vote in case.votes:
        answers.append(
            (name_of(visit, vote.worker) + " (left out)" * (not vote.counts), vote.posted)
        )
    return case.frame(answers)


def workers(visit: Visit) -> Response:
    name = visit.asked("q").strip() if visit.is_owner else ""
    return visit.page(
        "workers.html", rows=visit.index.workers(visit.asked("verdict"), name, visit.place())
    )


def worker(visit: Visit) -> Response:
    number = visit.request.path_params["number"]
    if number >= 2**31 or (row := visit.index.worker(number)) is None:
        raise HTTPException(404)
    return visit.page(
        "worker.html",
        worker=row,
        name=name_of(visit, number),
        marks=visit.index.marks(number, _MARKS_PLOTTED),
        rows=visit.index.work(number, visit.place()),
        pass_mark=visit.index.fact("pass_mark"),
        in_doubt=row["id"] in visit.index.fact("bonuses_in_doubt"),
    )


ROUTES = [
    study_route("GET", "items", items, READERS),
    study_route("GET", "item", item, READERS),
    study_route("GET", "item/frame", item_frame, READERS),
    study_route("GET", "workers", workers, READERS),
    study_route("GET", "workers/{number:int}", worker, READERS),
]
