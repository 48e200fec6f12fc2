"""A study's votes as a source for the reports, recomputed from the raw answers each time."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from annotate.errors import InputError, StudyError
from annotate.mturk.client import AMAZON
from annotate.mturk.fees import amazon_fee
from annotate.reports.archive import archive_source
from annotate.reports.output import write_table
from annotate.reports.source import EarlyStop, Payment, Screening, Source
from annotate.stats.stopping import votes_needed
from annotate.study.batch_results import batch_results
from annotate.study.both_orders import is_reversed, votes_each, with_reversed
from annotate.study.coverage import first_pages, stopping_of
from annotate.study.inputs import Inputs
from annotate.study.items import Item
from annotate.study.pay import paid_bonuses, paid_jobs
from annotate.study.record import Record
from annotate.study.rule import honest_accuracy
from annotate.study.scoring import Scores, Vote, score, with_current_gold
from annotate.study.settings import Settings
from annotate.study.task import Question, Task
from annotate.study.versions import Versions
from annotate.wording import counted


def study_source(inputs: Inputs, record: Record, question: str | None) -> Source:
    settings = inputs.settings
    tasks = dict.fromkeys([inputs.task, *(page.task for page in record.pages.values())])
    names = list(dict.fromkeys(q.name for task in tasks for q in task.questions))
    if question is None and len(names) == 1:
        question = names[0]
    if question is None or question not in names:
        raise StudyError(f"Name one of this study's questions with --question: {', '.join(names)}.")
    # As published: an edit that `publish` will refuse must not change the results.
    task = next((page.task for page in record.pages.values()), inputs.task)
    scores = score(with_current_gold(record, inputs), settings.quality)
    good = [vote for vote in scores.counted() if vote.question == question]
    votes = _frame(good)
    pages = [record.pages[n] for n in sorted({vote.page.number for vote in good}, reverse=True)]
    answered = list(dict.fromkeys(page.task for page in pages)) or list(tasks)
    versions = Versions(_asking(answered, question), _asking([inputs.task], question))
    # Names too: after a merge, the export finds the labels of a pair's rule by them.
    options = [o for version in (*versions.answered, *versions.current) for o in version.options]
    keys = {word: o.name for o in reversed(options) for word in (o.name, o.key)}
    left_out = _frame(
        vote
        for vote in (*scores.votes, *scores.rejected_votes)
        if vote.question == question and not scores.workers[vote.assignment.worker].counts
    )
    screening = _screening(inputs, scores)
    return Source(
        name=inputs.folder.resolve().name,
        question=question,
        votes=votes,
        left_out=left_out,
        items=_item_frame(inputs, record, task),
        shown=list(inputs.columns.values()),
        labels=versions.labels,
        keys=keys,
        abstentions=versions.abstentions,
        ordered=versions.ordered,
        scales=versions.scales,
        both_orders=task.both_orders,
        votes_wanted=votes_each(task, settings.hits.votes_per_item),
        early_stop=_early_stop(settings, record, question, votes),
        seed=settings.seed,
        screening=screening,
        payment=_payment(inputs, record),
        notes=[*_notes(question, record, scores), *versions.notes],
        no_votes=_no_votes(inputs.folder, screening) if votes.empty else None,
    )


def batch_source(inputs: Inputs, record: Record, question: str | None) -> Source:
    """A website template's questions are known only from its answers, as in any results file."""
    kept = {id_: a for id_, a in record.assignments.items() if a.worker not in record.rulings.drop}
    table = batch_results(replace(record, assignments=kept), {}, {}, now=0)
    name = inputs.folder.resolve().name
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "results.csv")
        write_table(table, path, inert_formulas=False)
        try:
            source = archive_source([path], label=question, seed=inputs.settings.seed)
        except InputError as error:
            message = str(error).replace(str(path), name).replace("--label", "--question")
            raise InputError(message) from error
    notes = [note.replace(str(path), name) for note in source.notes] + _unfinished(record)
    return replace(source, name=name, notes=notes, payment=_payment(inputs, record))


def _asking(tasks: Iterable[Task], name: str) -> list[Question]:
    return [question for task in tasks for question in task.questions if question.name == name]


def _no_votes(folder: Path, screening: Screening | None) -> StudyError:
    why = "`annotate status` says what to do next"
    if screening:
        why = "All answers so far are left out; `annotate review` shows why"
    return StudyError(f"{folder} has no votes yet. {why}.")


def _early_stop(
    settings: Settings, record: Record, question: str, votes: pd.DataFrame
) -> EarlyStop | None:
    pages = record.published_pages()
    stopping, first = stopping_of(settings, {page.task for page in pages}), first_pages(pages)
    if stopping.rule == "fixed" and len(first) == len(pages):
        return None
    ballots = list(zip(votes["item"], votes["worker"], votes["label"], strict=True))
    needed = votes_needed(stopping, set(votes["item"]), ballots, random_state=settings.seed)
    in_doubt = frozenset(item for item, more in needed.items() if more)
    if stopping.rule == "fixed" and not in_doubt:
        return None
    # The rule may have changed on the way, and with it the votes that items started with.
    started = {hit.page: hit.places for hit in reversed(record.hits)}
    common = min([stopping.first_votes, *(max(started[page.number], 2) for page in first)])
    return EarlyStop(stopping, common, in_doubt)


def _frame(votes: Iterable[Vote]) -> pd.DataFrame:
    frame = pd.DataFrame(
        [
            (
                vote.item,
                vote.assignment.worker,
                vote.label,
                vote.question,
                vote.assignment.submitted_at,
                vote.page.task.version,
                vote.assignment.seconds / len(vote.page.slots),
            )
            for vote in votes
        ],
        columns=["item", "worker", "label", "question", "submitted_at", "task_version", "seconds"],
    )
    return frame.assign(submitted_at=pd.to_datetime(frame["submitted_at"], unit="s", utc=True))


def _item_frame(inputs: Inputs, record: Record, task: Task) -> pd.DataFrame:
    """Published items in the file's order. Other columns may change; what workers saw may not."""
    published = {item.id: item for page in record.pages.values() for item in page.items}
    rows = {}
    for item in with_reversed(task, inputs.items):
        if was := published.get(item.id):
            rows[item.id] = {**item.cells, **_seen(inputs, was)}
    for id_, item in published.items():
        if id_ not in rows:
            seen = _seen(inputs, item) if is_reversed(task, id_) else {}
            rows[id_] = {**item.cells, **seen}
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype=str).fillna("")


def _seen(inputs: Inputs, item: Item) -> dict[str, str]:
    return {inputs.columns[f]: text for f, text in item.shown.items() if f in inputs.columns}


def _screening(inputs: Inputs, scores: Scores) -> Screening | None:
    quality = inputs.settings.quality
    answers = pd.DataFrame(
        [(w.worker, a.control.kind, a.right) for w in scores.workers.values() for a in w.answers],
        columns=["worker", "kind", "correct"],
    )
    verdicts = {worker.worker: worker.verdict for worker in scores.workers.values()}
    if answers.empty and set(verdicts.values()) <= {"pass"}:
        return None
    honest = None
    if quality.rule == "sequential":
        honest = {
            answer.control.kind: honest_accuracy(answer.control, answer.task, quality)
            for worker in scores.workers.values()
            for answer in worker.answers
        }
    return Screening(
        answers,
        verdicts,
        quality.min_accuracy,
        quality.min_controls,
        quality.controls_per_hit,
        honest_accuracy=honest,
    )


def _payment(inputs: Inputs, record: Record) -> Payment:
    jobs = paid_jobs(record)
    shifts = [record.shifts[job.id] for job in jobs if job.id in record.shifts]
    fees = sum(shift.fees for shift in shifts)
    fees += sum(bonus.fees for bonus in record.bonuses.values() if bonus.state == "paid")
    if inputs.settings.market.endpoint in AMAZON:
        places = {hit.hit_id: hit.places for hit in record.hits}
        fees += sum(amazon_fee(j.reward, places[record.assignments[j.id].hit_id]) for j in jobs)
    rows = [(job.worker, job.reward, job.milliseconds / 1000, job.size) for job in jobs]
    frame = pd.DataFrame(rows, columns=["worker", "reward", "seconds", "size"])
    return Payment(frame, inputs.settings.pay.currency, fees, paid_bonuses(record), len(shifts))


def _notes(question: str, record: Record, scores: Scores) -> list[str]:
    notes = [
        f"Read the question {question!r} from {counted(len(record.assignments), 'assignment')}."
    ]
    if failing := sum(not worker.counts for worker in scores.workers.values()):
        notes.append(f"Left out the votes of {counted(failing, 'worker')} who did not pass.")
    if rejected := sum(
        assignment.status == "Rejected" and scores.workers[assignment.worker].counts
        for assignment in record.assignments.values()
    ):
        notes.append(f"Left out {counted(rejected, 'other rejected assignment')}.")
    return notes + _unfinished(record)


def _unfinished(record: Record) -> list[str]:
    """Results never ask the market, so a pilot's table could pass for the whole study's."""
    answers = Counter(a.hit_id for a in record.assignments.values() if a.status != "Rejected")
    waiting = sum(not hit.closed and answers[hit.hit_id or ""] < hit.places for hit in record.hits)
    if not waiting:
        return []
    return [
        f"{counted(waiting, 'HIT')} still lacked answers when last collected. "
        "`annotate collect` fetches any that have come since."
    ]
