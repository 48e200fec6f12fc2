"""Reads raw answers against the plan: who passes, and which votes count."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from annotate.study.folder.controls import Control, own_gold, shown_key
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import Item
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import QualitySettings
from annotate.study.ledger.records import Assignment, Record, Rulings
from annotate.study.quality.rules import (
    ControlAnswer,
    check_rule,
    current_verdict,
    grade_control,
    too_few,
)
from annotate.study.quality.unpaid import unpaid_workers

Verdict = Literal["pass", "wait", "fail", "kept", "dropped"]

RECENT_CONTROLS = 20


class Vote(NamedTuple):
    item: str
    question: str
    label: str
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

    @property
    def correct(self) -> int:
        return sum(answer.right for answer in self.answers)

    @property
    def counts(self) -> bool:
        return self.verdict in ("pass", "kept")


@dataclass(frozen=True)
class Scores:
    workers: dict[str, WorkerScore]
    votes: list[Vote]
    """Each worker's first vote on each item, in the order submitted. None rejected or unpaid."""
    rejected_votes: list[Vote]
    unpaid_votes: list[Vote]
    """From Prolific submissions that were returned, timed out or rejected, and not paid since."""

    @property
    def unpaid_workers(self) -> set[str]:
        """None of their votes count, whatever their verdict."""
        return {vote.assignment.worker for vote in self.unpaid_votes}

    def counted(self) -> list[Vote]:
        return [vote for vote in self.votes if self.workers[vote.assignment.worker].counts]


def votes_per_item(votes: Iterable[Vote], pages: Iterable[Page]) -> list[int]:
    """For each item of these pages in turn, the votes on its least answered question."""
    have = Counter((vote.item, vote.question) for vote in votes)
    return [
        min(have[item.id, question] for question in page.task.question_names)
        for page in pages
        for item in page.items
    ]


def with_current_gold(record: Record, inputs: Inputs) -> Record:
    """Apply edits to the user's gold file: a corrected or deleted row rescores everyone."""
    check_rule(inputs, record)
    if own_gold(inputs.settings.quality.gold) is None or not record.pages:
        return record
    current = {control.id: control for control in inputs.controls}

    def refreshed(slot: Item | Control, page: Page) -> Item | Control:
        if isinstance(slot, Item) or (slot.source == "wordnet" and slot.id not in current):
            return slot
        edited = current.get(slot.id, replace(slot, accepts={}))
        # Nobody is marked on an answer that their version of the task did not offer.
        return edited if page.task.offers(edited.accepts, slot.shown) else slot

    pages = {
        number: replace(page, slots=tuple(refreshed(slot, page) for slot in page.slots))
        for number, page in record.pages.items()
    }
    return replace(record, pages=pages)


def score(record: Record, quality: QualitySettings) -> Scores:
    pages = {hit.hit_id: record.pages[hit.page] for hit in record.hits}
    controls: dict[str, dict[str, ControlAnswer]] = defaultdict(dict)
    votes: dict[tuple[str, str, str], Vote] = {}
    rejected: dict[tuple[str, str, str], Vote] = {}
    unpaid: dict[tuple[str, str, str], Vote] = {}
    owed = unpaid_workers(record)
    met: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for assignment in sorted(record.assignments.values(), key=lambda a: (a.submitted_at, a.id)):
        page, seen = pages[assignment.hit_id], controls[assignment.worker]
        if assignment.erased:
            continue
        kept = rejected if assignment.status == "Rejected" else votes
        if assignment.worker in owed:
            kept = unpaid
        posted = assignment.fields()
        for position, slot in enumerate(page.slots, 1):
            labels = page.task.read_answers(posted, position, slot.shown)
            if isinstance(slot, Control):
                void = quality.gold == "none" or slot.id in record.rulings.retire
                # Nobody is marked against an answer that their own vote may have made.
                own = slot.promoted and shown_key(slot.shown) in met[assignment.worker]
                if slot.accepts and not (void or own or slot.id in seen):
                    seen[slot.id] = grade_control(slot, labels, page.task)
            else:
                met[assignment.worker].add(shown_key(slot.shown))
                for question, label in labels.items():
                    vote = Vote(slot.id, question, label, assignment, page)
                    kept.setdefault((slot.id, question, assignment.worker), vote)
    workers = {
        worker: _judge(worker, tuple(seen.values()), quality, record.rulings)
        for worker, seen in controls.items()
    }
    return Scores(workers, list(votes.values()), list(rejected.values()), list(unpaid.values()))


def _judge(
    worker: str, answers: tuple[ControlAnswer, ...], quality: QualitySettings, rulings: Rulings
) -> WorkerScore:
    found = current_verdict(answers, quality)
    recent = current_verdict(answers[-RECENT_CONTROLS:], quality)
    # Any 20 controls may raise a doubt in the sequential test, so there it takes a failure.
    slipping = found == "pass" and (
        recent == "fail" if quality.rule == "sequential" else recent != "pass"
    )
    unproven = bool(answers) and too_few(answers, quality)
    verdict: Verdict = found
    if worker in rulings.keep:
        verdict = "kept"
    elif worker in rulings.drop:
        verdict = "dropped"
    return WorkerScore(worker, answers, verdict, found == "fail", slipping, unproven)
