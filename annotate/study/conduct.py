"""How a study was run, as its reports must tell it: from what happened, not from its settings."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from annotate.provenance import Conduct, Entry, Extent, Typing, Wording
from annotate.study.folder.both_orders import row_id, row_ids
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.pages import Page, controls_on
from annotate.study.ledger.records import Record
from annotate.study.quality.scoring import Scores, Votes
from annotate.tasks.model import Task
from annotate.tasks.render import TYPING_FIELD
from annotate.tasks.sample_pages import page_text

_COUNTS = re.compile(" ".join(["([0-9]{1,9})"] * 5))


def conduct_of(
    inputs: Inputs,
    record: Record,
    scores: Scores,
    votes: Sequence[Votes],
    seen: Sequence[Votes] | None = None,
) -> Conduct:
    """Describe how the study was run. `votes` are those that count, on one question.

    If workers may skip it, `seen` has their votes on all questions, which show what was done.
    """
    tasks = list(dict.fromkeys(vote.page.task for vote in votes))
    absent = _absent(record, scores, {vote.assignment.worker for vote in votes})
    withdrawn = {worker for worker, why in absent.items() if why == "withdrawn"}
    # Two versions that differ only in a comment, or in another question, read the same.
    shown = dict.fromkeys((v.page.task, record.guiding(v.page.task, v.assignment)) for v in votes)
    wordings = {
        (_wording(task, guiding, votes[0].question), task.html_source, guiding.guidelines): None
        for task, guiding in shown
    }
    controls = controls_on(worked_pages(record))
    unscored = inputs.settings.quality.gold == "none"
    return Conduct(
        wordings=[wording for wording, *_ in wordings],
        entry=_entry(tasks, inputs.task),
        extent=_extent(inputs, record, seen or votes),
        absent=absent,
        failed_and_withdrew=len(withdrawn & _ruled_out(record)),
        rejected=sum(
            each.status == "Rejected"
            and scores.workers[each.worker].counts
            and absent.get(each.worker) not in ("withdrawn", "unpaid")
            for each in record.assignments.values()
        ),
        void_controls=len(
            {c.id for c in controls if unscored or not c.accepts or c.id in record.rulings.retire}
        ),
        typing=_typing(record),
    )


def _typing(record: Record) -> dict[str, Typing]:
    """Add up each worker's counts, from the HITs that were published with `count_typing`."""
    counted = defaultdict(list)
    for hit in record.hits:
        if hit.terms.get("count_typing") and not record.pages[hit.page].task.is_batch:
            for work in record.assignments.by_hit.get(hit.hit_id, ()):
                if not work.erased:
                    posted = _COUNTS.fullmatch(work.fields().get(TYPING_FIELD, ""))
                    counts = Typing(*map(int, posted.groups())) if posted else Typing(uncounted=1)
                    counted[work.worker].append(counts)
    return {worker: Typing(*map(sum, zip(*own, strict=True))) for worker, own in counted.items()}


def worked_pages(record: Record) -> list[Page]:
    worked = {assignment.hit_id for assignment in record.assignments.values()}
    return [record.pages[hit.page] for hit in record.hits if hit.hit_id in worked]


def _wording(task: Task, guiding: Task, name: str) -> Wording:
    """Return a question's wording, without a prompt or instructions that the template ignores."""

    def shown(variable: str, text: str) -> str:
        in_source = variable in task.html_source or text in task.html_source
        return text if in_source or " ".join(text.split()) in page_text(task) else ""

    question = next((question for question in task.questions if question.name == name), None)
    if question is None:  # a website template, which asks in its own words
        return Wording(task.title)
    return Wording(
        task.title,
        shown("prompt", question.prompt),
        shown("instructions", task.instructions) if guiding is task else guiding.instructions,
        tuple(question.labels.items()),
        len(task.questions),
        question.required,
        question.show_if,
        guiding.instructions_format,
    )


def _entry(answered: Sequence[Task], current: Task) -> Entry | None:
    if not (tests := [task.entry_test for task in answered if task.entry_test]):
        return None
    # An edit of the test also reaches the HITs that are out, and no page records it.
    marks = {(test.needed, test.questions) for test in (*tests, current.entry_test) if test}
    return Entry(
        everywhere=len(tests) == len(answered),
        mark=marks.pop() if len(marks) == 1 else None,
        retries=all(test.retry_after is not None for test in tests),
    )


def _extent(inputs: Inputs, record: Record, votes: Sequence[Votes]) -> Extent:
    pages = record.pages.values()
    published = {id_ for page in pages for id_ in row_ids(page.task, page.items)}
    unpublished = {item.id for item in inputs.items} - published - inputs.left_to_a_model
    pairs = any(page.task.both_orders for page in pages)
    answers = Counter(a.hit_id for a in record.assignments.values() if a.status != "Rejected")
    return Extent(
        unit="input row" if inputs.task.is_batch else "pair" if pairs else "item",
        total=len(published | unpublished),
        unpublished=len(unpublished),
        voted=len({row_id(vote.page.task, id_) for vote in votes for id_ in vote.labels}),
        waiting_hits=sum(not h.closed and answers[h.hit_id or ""] < h.places for h in record.hits),
    )


def _absent(record: Record, scores: Scores, voters: set[str]) -> dict[str, str]:
    present = [each for each in record.assignments.values() if not each.erased]
    remaining = {each.worker for each in present}
    accepted = {each.worker for each in present if each.status != "Rejected"}
    unpaid, absent = scores.unpaid_workers, {}
    for worker, judged in scores.workers.items():
        if worker not in remaining:
            absent[worker] = "withdrawn"
        elif judged.counts and worker in unpaid:
            absent[worker] = "unpaid"
        elif judged.counts and worker not in accepted:
            absent[worker] = "rejected"
        elif judged.counts and worker not in voters:
            absent[worker] = "no votes"
    return absent


def _ruled_out(record: Record) -> set[str]:
    """Return whom the rule alone blocked or rejected, which is all that outlasts a withdrawal."""
    rulings = record.rulings
    by_rule = record.rejected.difference(rulings.reject)
    work = record.assignments.values()
    rejected = {each.worker for each in work if each.status == "Rejected" and each.id in by_rule}
    return (rejected | record.blocked) - rulings.drop - rulings.keep
