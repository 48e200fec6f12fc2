"""Reads raw answers against the plan: who passes, and which votes count."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import Literal, NamedTuple

from annotate.study.folder.controls import Control, own_gold, shown_key
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import Item
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import QualitySettings
from annotate.study.ledger.prolific_terms import unpaid_shifts
from annotate.study.ledger.records import Assignment, Record, Rulings
from annotate.study.quality.rules import (
    ControlAnswer,
    check_honest_accuracy,
    current_verdict,
    grade_control,
    too_few,
)
from annotate.tasks.model import Task, answer_fields

Verdict = Literal["pass", "wait", "fail", "kept", "dropped"]

RECENT_CONTROLS = 20
Labels = Mapping[str, Sequence[str | None]]
"""One assignment's answers: for each question, the label at each position of its page."""


class Votes(NamedTuple):
    """One assignment's votes on one question."""

    question: str
    labels: dict[str, str]
    """By item id."""
    assignment: Assignment
    page: Page


@dataclass(frozen=True)
class WorkerScore:
    worker: str
    answers: tuple[ControlAnswer, ...]
    """The first answer to each distinct control, in the order given."""
    verdict: Verdict
    fails: bool
    """Fails the rule with enough evidence, whatever the user ruled."""
    slipping: bool
    """Passes overall, but not on the most recent controls."""
    unproven: bool
    """Has met controls, but too few for the rule to fail anyone on them."""
    votes: int
    """On items, in work that is neither rejected nor unpaid."""

    @cached_property
    def correct(self) -> int:
        return sum(answer.right for answer in self.answers)

    @property
    def counts(self) -> bool:
        return self.verdict in ("pass", "kept")


@dataclass(frozen=True)
class Scores:
    """Each worker's standing. The lists of single votes are made only when they are asked for."""

    record: Record
    workers: dict[str, WorkerScore]
    unpaid_workers: frozenset[str]
    """Their Prolific submission was returned, timed out or rejected, and not paid since."""

    @cached_property
    def votes(self) -> list[Votes]:
        """Each worker's first vote on each item, as submitted. None rejected or unpaid."""
        unpaid = self.unpaid_workers
        return self._votes(lambda a: a.status != "Rejected" and a.worker not in unpaid)

    @cached_property
    def hopeful(self) -> set[str]:
        """The workers whose votes will count if they recover. Nobody can after their shift."""
        gone = {shift.worker for shift in self.record.shifts.values() if shift.earned}
        waiting = {w.worker for w in self.workers.values() if w.verdict == "wait"}
        return waiting - gone - self.unpaid_workers

    def counted(self) -> list[Votes]:
        counting = {worker.worker for worker in self.workers.values() if worker.counts}
        return [vote for vote in self.votes if vote.assignment.worker in counting]

    def uncounted(self) -> list[Votes]:
        """Return the votes that are left out: of failing workers, rejected, or unpaid."""
        unpaid = self.unpaid_workers
        failing = [vote for vote in self.votes if not self.workers[vote.assignment.worker].counts]
        rejected = self._votes(lambda a: a.status == "Rejected" and a.worker not in unpaid)
        return failing + rejected + self._votes(lambda a: a.worker in unpaid)

    def _votes(self, is_wanted: Callable[[Assignment], bool]) -> list[Votes]:
        votes, seen = [], defaultdict[tuple[str, str], set[str]](set)
        wanted = filter(is_wanted, self.record.assignments.values())
        for work, page, labels in answered(self.record, wanted):
            for question, given in labels.items():
                earlier = seen[work.worker, question]
                first = {
                    id_: label
                    for position, id_ in page.item_ids.items()
                    if (label := given[position]) is not None and id_ not in earlier
                }
                if first:
                    earlier.update(first)
                    votes.append(Votes(question, first, work, page))
        return votes


def with_current_gold(record: Record, inputs: Inputs) -> Record:
    """Apply edits to the user's gold file: a corrected or deleted row rescores everyone."""
    quality = inputs.settings.quality
    has_own = bool(record.pages) and own_gold(quality.gold) is not None
    controls = inputs.controls if has_own or quality.honest_accuracy else []

    def refresh() -> dict[int, Page]:
        check_honest_accuracy(inputs, record)
        return _with_controls(record.pages, controls) if has_own else record.pages

    return replace(
        record, pages=record.memory.once("gold", (record.pages, controls, quality), refresh)
    )


def score(record: Record, quality: QualitySettings) -> Scores:
    """Judge each worker whose work has changed since this process last did."""
    rulings = record.rulings
    unpaid = frozenset(filter(None, (record.shifts[id_].worker for id_ in unpaid_shifts(record))))
    graded: dict[object, ControlAnswer] = {}

    def grade(
        control: Control, given: Sequence[tuple[str, str | None]], task: Task
    ) -> ControlAnswer:
        if (key := (id(control), given, task.version)) not in graded:
            labels = {question: label for question, label in given if label is not None}
            graded[key] = grade_control(control, labels, task)
        return graded[key]

    def judge(work: Sequence[Assignment]) -> WorkerScore:
        worker, controls = work[0].worker, dict[str, ControlAnswer]()
        items: list[Item] = []
        voted: dict[str, set[str]] = defaultdict(set)
        for assignment, page, labels in answered(record, work):
            for position, slot in page.controls if quality.gold != "none" else ():
                if slot.id in controls or slot.id in rulings.retire or not slot.accepts:
                    continue
                # Nobody is marked against an answer that their own vote may have made.
                if not (slot.promoted and _was_item(slot, [*items, *page.slots[:position]])):
                    given = tuple([(question, row[position]) for question, row in labels.items()])
                    if (answer := grade(slot, given, page.task)).given:
                        controls[slot.id] = answer
            items += page.items
            if assignment.status != "Rejected" and worker not in unpaid:
                for question, row in labels.items():
                    ids = page.item_ids
                    if None in row:
                        ids = {n: id_ for n, id_ in ids.items() if row[n] is not None}
                    if question or not page.task.questions:
                        voted[question].update(ids.values())
        votes = sum(map(len, voted.values()))
        return _judge(worker, tuple(controls.values()), votes, quality, rulings)

    work = list(record.assignments.by_worker.values())
    basis = quality, record.pages, unpaid, rulings.keep, rulings.drop, rulings.retire
    workers = record.memory.each("scores", basis, judge, work)
    return Scores(record, {worker.worker: worker for worker in workers}, unpaid)


def answered(
    record: Record, work: Iterable[Assignment]
) -> Iterator[tuple[Assignment, Page, Labels]]:
    """Yield those that are not erased in the order submitted, each with its page and labels."""
    hits, parsed = record.hits_by_id, record.memory.once("labels", (), dict[str, Labels])
    for assignment in sorted(work, key=attrgetter("submitted_at", "id")):
        if assignment.erased:
            parsed.pop(assignment.id, None)
            continue
        page = record.pages[hits[assignment.hit_id].page]
        if assignment.id not in parsed:
            parsed[assignment.id] = _labels(page, assignment)
        yield assignment, page, parsed[assignment.id]


def _was_item(control: Control, earlier: Iterable[Item | Control]) -> bool:
    texts = (shown_key(slot.shown) for slot in earlier if isinstance(slot, Item))
    return shown_key(control.shown) in texts


def _with_controls(pages: dict[int, Page], controls: Sequence[Control]) -> dict[int, Page]:
    current = {control.id: control for control in controls}

    def refreshed(slot: Item | Control, page: Page) -> Item | Control:
        if isinstance(slot, Item) or (slot.source == "wordnet" and slot.id not in current):
            return slot
        edited = current.get(slot.id, replace(slot, accepts={}))
        # Nobody is marked on an answer that their version of the task did not offer.
        return edited if page.task.offers(edited.accepts, slot.shown) else slot

    edited = {
        number: replace(page, slots=tuple(refreshed(slot, page) for slot in page.slots))
        for number, page in pages.items()
    }
    return pages if edited == pages else edited


def _labels(page: Page, assignment: Assignment) -> Labels:
    """Read the labels by the page's version of the task."""
    if page.task.is_batch:  # A website template asks its own, so the assignment is the vote.
        return {"": ["answered"]}
    posted, task = assignment.fields(), page.task
    labels: dict[str, list[str | None]] = {}
    for question in task.questions:
        texts = map(posted.get, answer_fields(question.name, len(page.slots)), repeat(""))
        row = list(map(question.parse, texts, page.shown))
        if question.show_if:  # What a page posts for a hidden follow-up is no answer.
            earlier = ({name: given[n] for name, given in labels.items()} for n in range(len(row)))
            row = [
                a if task.is_asked(question, e) else None for a, e in zip(row, earlier, strict=True)
            ]
        labels[question.name] = row
    if task.counted_questions == [""]:
        labels[""] = ["answered"] * len(page.slots)
    return labels


def _judge(
    worker: str,
    answers: tuple[ControlAnswer, ...],
    votes: int,
    quality: QualitySettings,
    rulings: Rulings,
) -> WorkerScore:
    by_rule = current_verdict(answers, quality)
    recent = current_verdict(answers[-RECENT_CONTROLS:], quality)
    # Any 20 controls may raise a doubt in the sequential test, so there it takes a failure.
    slipping = by_rule == "pass" and (
        recent == "fail" if quality.rule == "sequential" else recent != "pass"
    )
    unproven = bool(answers) and too_few(answers, quality)
    verdict: Verdict = by_rule
    if worker in rulings.keep:
        verdict = "kept"
    elif worker in rulings.drop:
        verdict = "dropped"
    return WorkerScore(worker, answers, verdict, by_rule == "fail", slipping, unproven, votes)
