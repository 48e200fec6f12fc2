"""What a study has done and received, as held in memory."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeVar

from annotate.errors import AnnotateError
from annotate.mturk.xml import parse_answers
from annotate.study.folder.items import Item
from annotate.study.folder.memory import Memory
from annotate.study.folder.pages import Page
from annotate.tasks.model import Task

T = TypeVar("T")
D = TypeVar("D")


@dataclass(frozen=True)
class Intention:
    """A request that changes something, written down before it is sent."""

    token: str
    operation: str
    subject: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Hit:
    token: str
    page: int
    hit_id: str | None
    """None until the endpoint's reply is recorded."""
    places: int
    """As first ordered; the market knows how many it has now."""
    reward: int
    closed: bool = False
    withdrawn: bool = False
    """Closed for good, so that its items could move to other pages."""
    terms: dict[str, Any] = field(default_factory=dict, hash=False)
    """The settings that it was published under, where known."""


class Assignment(NamedTuple):
    id: str
    hit_id: str
    worker: str
    status: str
    """Submitted, Approved or Rejected, when last seen."""
    accepted_at: float
    submitted_at: float
    answer: str
    """The QuestionFormAnswers document, exactly as it came."""
    erased: bool = False
    """Its worker has withdrawn: the answer is gone, and the account of pay stays."""
    paid_by_panel: bool = False
    """Its worker came from a panel that pays them, so the HIT's reward is nobody's pay."""

    def fields(self) -> dict[str, str]:
        try:
            return parse_answers(self.answer)
        except AnnotateError:
            return {}  # It stays in the ledger as it came, and gives no votes.

    @property
    def seconds(self) -> float:
        return self.submitted_at - self.accepted_at


class Assignments(dict[str, Assignment]):
    """Assignments by id, never changed in place. `updated` shares the groups that stay."""

    @cached_property
    def by_hit(self) -> dict[str | None, tuple[Assignment, ...]]:
        return _regrouped({}, self.values(), attrgetter("hit_id"))

    @cached_property
    def by_worker(self) -> dict[str, tuple[Assignment, ...]]:
        return _regrouped({}, self.values(), attrgetter("worker"))

    def updated(self, changed: Collection[Assignment]) -> "Assignments":
        if not changed:
            return self
        after = Assignments(self)
        after.update((assignment.id, assignment) for assignment in changed)
        after.by_hit = _regrouped(self.by_hit, changed, attrgetter("hit_id"))
        after.by_worker = _regrouped(self.by_worker, changed, attrgetter("worker"))
        return after


def _regrouped(
    groups: Mapping[Any, tuple[Assignment, ...]],
    changed: Iterable[Assignment],
    key: Callable[[Assignment], str],
) -> dict[Any, tuple[Assignment, ...]]:
    touched: dict[str, dict[str, Assignment]] = {}
    for assignment in changed:
        if (name := key(assignment)) not in touched:
            touched[name] = {earlier.id: earlier for earlier in groups.get(name, ())}
        touched[name][assignment.id] = assignment
    return {**groups, **{name: tuple(group.values()) for name, group in touched.items()}}


@dataclass(frozen=True)
class Bonus:
    token: str
    worker: str
    subject: str
    """The assignment, or the Prolific submission, that it is paid on."""
    amount: int
    fees: int
    reason: str
    kind: Literal["named", "top-up"]
    state: Literal["sending", "paid", "unknown"]
    recorded_at: float
    details: dict[str, Any] = field(default_factory=dict)
    """What it takes to find out whether a doubtful payment went through."""


@dataclass(frozen=True)
class Shift:
    """A Prolific submission: several HITs for one reward, which Prolific pays."""

    id: str
    worker: str | None
    """None while the participant has not reached the site."""
    status: str
    """Prolific's, when last seen."""
    reward: int
    fees: int
    seconds: float | None
    """From start to completion, by Prolific's clock."""
    earned: bool = False
    """Our site has seen it to its end, so it is to be paid."""


@dataclass(frozen=True)
class Rulings:
    """What the user decided by name, over the head of the accuracy rule."""

    keep: frozenset[str] = frozenset()
    drop: frozenset[str] = frozenset()
    pay: frozenset[str] = frozenset()
    """Workers and single assignments whose rejection is reversed."""
    reject: Mapping[str, str] = field(default_factory=dict)
    """Single assignments, each with the reason that its worker is given."""
    retire: frozenset[str] = frozenset()
    """Controls that count for and against nobody, and are no longer drawn."""
    final: frozenset[str] = frozenset()
    """Rejections that were found too old to reverse, which the user has been told."""

    def overridden_by(self, newer: "Rulings") -> "Rulings":
        return Rulings(
            keep=self.keep - newer.drop | newer.keep,
            drop=self.drop - newer.keep | newer.drop,
            pay=self.pay.difference(newer.reject) | newer.pay,
            reject={id_: why for id_, why in self.reject.items() if id_ not in newer.pay}
            | dict(newer.reject),
            retire=self.retire | newer.retire,
            final=self.final | newer.final,
        )


class Revision(NamedTuple):
    """From this time on, every page shows the guidelines of this task."""

    at: float
    task: Task


@dataclass(frozen=True)
class Origin:
    """Where and as what the study's HITs were published. It is empty until there are any."""

    endpoint: str | None = None
    last_hit: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """The `id`, `currency` and `columns` that were last in force."""
    has_costs: bool = False
    """There is work, or places on Prolific, that the currency prices."""


@dataclass(frozen=True)
class Record:
    pages: dict[int, Page] = field(default_factory=dict)
    hits: list[Hit] = field(default_factory=list)
    assignments: Assignments = field(default_factory=Assignments)
    rulings: Rulings = field(default_factory=Rulings)
    origin: Origin = field(default_factory=Origin)
    capped: bool = False
    """The endpoint has refused to grow a HIT past nine places."""
    unsent: list[Intention] = field(default_factory=list)
    """Orders for HITs whose reply was never recorded."""
    rejected: frozenset[str] = frozenset()
    """Assignments that this study set out to reject, so not those rejected by other means."""
    blocked: frozenset[str] = frozenset()
    """Workers that this study set out to block, and has not unblocked since."""
    bonuses: dict[str, Bonus] = field(default_factory=dict)
    panels: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The terms on which each panel was recruited, by its name."""
    shifts: dict[str, Shift] = field(default_factory=dict)
    revisions: Sequence[Revision] = ()
    memory: Memory = field(default_factory=Memory, compare=False, repr=False)

    @cached_property
    def shift_workers(self) -> frozenset[str]:
        """The workers whom Prolific pays by the shift, and not by each HIT's reward."""
        return frozenset(shift.worker for shift in self.shifts.values() if shift.worker)

    @property
    def hits_by_id(self) -> dict[str, Hit]:
        hits = self.hits
        return self.memory.once("hits", hits, lambda: {h.hit_id: h for h in hits if h.hit_id})

    @property
    def tasks(self) -> list[Task]:
        """The versions of the task that were published, the oldest first."""
        tasks = (page.task for page in self.pages.values())
        return self.memory.once("tasks", self.pages, lambda: list(dict.fromkeys(tasks)))

    @property
    def items(self) -> dict[str, Item]:
        """The published items, by id."""
        return {item.id: item for page in self.pages.values() for item in page.items}

    def per_hit(self, by_id: Mapping[Any, T], default: D) -> list[T | D]:
        """Look up each of `hits` by its id."""
        ids = self.memory.once("hit ids", self.hits, lambda: [hit.hit_id for hit in self.hits])
        return list(map(by_id.get, ids, repeat(default)))

    def per_page(self, name: str, per_hit: Sequence[T]) -> list[list[T]]:
        """Group a value for each of `hits` into a list for each of `pages`."""
        pages = self.memory.once("hit pages", self.hits, lambda: [hit.page for hit in self.hits])
        return list(map(self.memory.grouped(name, pages, per_hit).__getitem__, self.pages))

    def published_pages(self, in_progress: Collection[int] = ()) -> list[Page]:
        """Return all but the pages that were closed with no answer, whose items are free again."""
        answered = self.assignments.by_hit
        closed = self.memory.once("closed", self.hits, lambda: [h for h in self.hits if h.closed])
        gone = {hit.page for hit in closed if hit.hit_id not in answered}
        if not gone:
            return list(self.pages.values())
        gone -= {hit.page for hit in self.hits if not hit.closed or hit.hit_id in answered}
        return [page for n, page in self.pages.items() if n not in gone or n in in_progress]

    def guiding(self, task: Task, work: Assignment) -> Task:
        """Return the task whose guidelines a page of `task` showed when the work was submitted."""
        for at, revised in reversed(self.revisions):
            if at <= work.submitted_at:
                return task if revised.guidelines == task.guidelines else revised
        return task

    def with_assignments(self, changed: Collection[Assignment]) -> "Record":
        return replace(self, assignments=self.assignments.updated(changed))
