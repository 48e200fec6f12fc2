"""Simulated workers who sign in, take HITs and submit them over HTTP."""

import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from annotate.market import Market
from annotate.messages import Progress, tracked
from annotate.mturk.accounts import Invitation
from annotate.questions.question import Key, Question, Truth
from annotate.rehearsal.habits import Habit, habit_of
from annotate.rehearsal.visitor import Visitor
from annotate.study.folder.both_orders import is_reversed, row_id
from annotate.study.folder.controls import Control
from annotate.study.folder.items import Item
from annotate.study.folder.pages import Page
from annotate.study.ledger.store import read_record
from annotate.tasks.model import Task, answer_field

_HITS_BETWEEN_REVIEWS = 5
_HITS_PER_WORKER = 25
# Under a pass mark that nobody meets, rejections would free the budget for ever.
_MOST_ARRIVALS = 10


@dataclass(frozen=True)
class Member:
    invitation: Invitation
    habit: Habit


class SimulatedClock:
    """Stands still except while a simulated worker thinks."""

    def __init__(self) -> None:
        self.now = float(int(time.time()))

    def __call__(self) -> float:
        return self.now


@dataclass
class Crowd:
    """Simulated workers. `truth` is by item id and question; what it lacks is made up."""

    market: Market
    site: str
    clock: SimulatedClock
    ledger_folder: Path
    truth: Mapping[tuple[str, str], Truth]
    careless: float
    seed: int
    time_allowed: int
    members: list[Member] = field(default_factory=list)

    def finish_study(
        self, review: Callable[[], object], places: int, votes: int, progress: Progress | None
    ) -> None:
        """Work in rounds, with a review after each, until no newcomer finds anything to do."""
        first = max(2 * votes, -(-places // _HITS_PER_WORKER))
        self._recruit(first)
        newcomers_have_looked = False
        while True:
            if self._work(progress):
                review()
                newcomers_have_looked = False
            elif newcomers_have_looked or len(self.members) >= _MOST_ARRIVALS * first:
                return
            else:
                self._recruit(votes)
                newcomers_have_looked = True

    def _recruit(self, count: int) -> None:
        numbers = range(len(self.members) + 1, len(self.members) + count + 1)
        habits = [habit_of(number, self.careless, self.seed) for number in numbers]
        names = [f"simulated-{habit.kind}-{n}" for n, habit in zip(numbers, habits, strict=True)]
        invitations = self.market.invite(names, base_url=self.site)
        for invitation, habit in zip(invitations, habits, strict=True):
            self.members.append(Member(invitation, habit))

    def _work(self, progress: Progress | None) -> int:
        record = read_record(self.ledger_folder)
        pages = {hit.hit_id: record.pages[hit.page] for hit in record.hits}
        submitted = 0
        start = end = self.clock.now
        for member in tracked(self.members, "Simulated workers", progress):
            self.clock.now = start  # They work side by side.
            with Visitor(member.invitation.url) as visitor:
                for _ in range(_HITS_BETWEEN_REVIEWS):
                    if (job := visitor.accept_next()) is None:
                        break
                    page = pages[job.hit_id]
                    seconds = member.habit.seconds(len(page.slots))
                    self.clock.now += min(seconds, self.time_allowed - 1)
                    visitor.submit(job, self._answers(page, member.habit))
                    submitted += 1
            end = max(end, self.clock.now)
        self.clock.now = end
        return submitted

    def _answers(self, page: Page, habit: Habit) -> dict[str, str]:
        posted = {}
        for position, slot in enumerate(page.slots, 1):
            for question in page.task.questions:
                key = self._key(slot, page.task, question, habit)
                answer = habit.answer(page.task.name, question, key, slot.shown)
                posted[answer_field(question.name, position)] = question.describe(answer).key
        return posted

    def _key(self, slot: Item | Control, task: Task, question: Question, habit: Habit) -> Key:
        if isinstance(slot, Control) and question.name in slot.accepts:
            return slot.accepts[question.name]
        row = row_id(task, slot.id)
        truth = self.truth.get((row, question.name)) if isinstance(slot, Item) else None
        if truth is None:
            chance = random.Random(f"{self.seed} {row} {question.name}")
            truth = question.invent_truth(slot.shown, chance)
        return [question.aim(truth, habit.chance, is_reversed=is_reversed(task, slot.id))]
