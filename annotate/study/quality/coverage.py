"""How many good votes each item has, and how many more its stopping rule wants."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotate.errors import StudyError
from annotate.messages import counted
from annotate.stats.stopping import Ballot, Stopping, votes_needed
from annotate.study.folder.both_orders import row_id, votes_each
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.memory import Memory
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import SETTINGS_FILE, Settings
from annotate.study.ledger.records import Assignment, Record
from annotate.study.quality.scoring import Labels, Scores, Votes, answered
from annotate.tasks.model import Task


class Coverage(NamedTuple):
    votes: int
    """Good votes on the item's least answered question, not counting any past the cap."""
    needed: int
    """More votes to buy before looking again."""


def stopping_of(settings: Settings, tasks: Collection[Task]) -> Stopping:
    """Return the rule in force. Tasks that cannot stop early always get all their votes."""
    hits = settings.hits
    rule = "fixed" if any(task.why_no_early_stop for task in tasks) else hits.stopping
    cap = min((votes_each(t, hits.votes_per_item) for t in tasks), default=hits.votes_per_item)
    stopping = Stopping(rule, cap, hits.confidence)
    return stopping if stopping.first_votes < stopping.cap else Stopping("fixed", stopping.cap)


def first_places(inputs: Inputs) -> int:
    """Return the places that a new HIT starts with."""
    rule = inputs.settings.hits.stopping
    if rule != "fixed" and (why := inputs.task.why_no_early_stop):
        raise StudyError(
            f'{inputs.folder / SETTINGS_FILE}: stopping = "{rule}" cannot be used, as {why}. '
            'Set stopping = "fixed".'
        )
    return stopping_of(inputs.settings, [inputs.task]).first_votes


def stopping_notes(inputs: Inputs) -> list[str]:
    stopping = stopping_of(inputs.settings, [inputs.task])
    if stopping.rule == "fixed":
        return []
    each = "each order of a pair" if inputs.task.both_orders else "each item"
    return [
        f"This buys the first {stopping.first_votes} votes on {each}. `annotate review` then "
        f"orders more for the items in doubt, up to {stopping.cap}, so leave room in the budget."
    ]


def coverage(
    settings: Settings, pages: Sequence[Page], votes: Iterable[Votes]
) -> dict[str, Coverage]:
    """Count what each item on `pages` has and needs, given all the votes that count.

    An item is done when each question is that every worker must answer.
    """
    stopping = stopping_of(settings, {page.task for page in pages})
    ballots: dict[str, list[Ballot]] = defaultdict(list)
    for question, labels, work, _ in votes:
        ballots[question] += [(item, work.worker, label) for item, label in labels.items()]
    asked: dict[str, list[str]] = defaultdict(list)
    for page in first_pages(pages):
        for name in page.task.counted_questions:
            asked[name] += [item.id for item in page.items]
    covered: dict[str, Coverage] = {}
    for name, items in asked.items():
        have = Counter(item for item, _, _ in ballots[name])
        wanted = votes_needed(stopping, items, ballots[name], random_state=settings.seed)
        for item, needed in wanted.items():
            so_far = covered.get(item, Coverage(stopping.cap, 0))
            covered[item] = Coverage(min(so_far.votes, have[item]), max(so_far.needed, needed))
    return covered


@dataclass(frozen=True, eq=False)
class PageCount:
    """The good votes on one page, for a study that wants the same number on every item."""

    page: Page
    labels: list[Labels]
    votes: list[int]
    """For each item, on its least answered question."""
    wanted: int
    missing: int
    """What the worst-served item lacks."""
    hopeful_missing: int
    """The same, if every worker who waits for evidence recovers."""

    def patterns(self) -> Counter[tuple[str, tuple[str, ...]]]:
        """Count the items by question and sorted labels."""
        return Counter(
            (question, tuple(sorted(filter(None, (each[question][n] for each in self.labels)))))
            for question in (self.labels[0] if self.labels else ())
            for n in self.page.item_ids
            if question
        )


class VoteCount(NamedTuple):
    good: int
    """Not counting any surplus."""
    needed: int
    short: Collection[str]
    """The ids in items.csv of all that needs more votes."""


def has_fixed_votes(settings: Settings, pages: Sequence[Page], memory: Memory) -> bool:
    """Say whether every item is on one page, and wants a fixed number of votes."""

    def check() -> bool:
        is_fixed = stopping_of(settings, {page.task for page in pages}).rule == "fixed"
        return is_fixed and len(first_pages(pages)) == len(pages)

    return memory.once("plain", (settings, pages), check)


def single_pages(settings: Settings, record: Record) -> frozenset[int]:
    """Return the numbers of the pages that a team's `overlap` leaves to one annotator."""

    def find() -> frozenset[int]:
        first_places = {hit.page: hit.places for hit in reversed(record.hits)}
        return frozenset(page for page, places in first_places.items() if places == 1)

    is_shared = settings.team.overlap == 1
    return frozenset() if is_shared else record.memory.once("single", record.hits, find)


def page_counts(settings: Settings, scores: Scores) -> list[PageCount]:
    """Count the votes on each of the record's pages, again only where they have changed."""
    record = scores.record
    single = single_pages(settings, record)

    def count(
        page: Page, hits: Sequence[Sequence[Assignment]], left_out: dict[str, bool] | None
    ) -> PageCount:
        left_out = left_out or {}
        kept = (a for work in hits for a in work if a.status != "Rejected")
        first = {a.worker: labels for a, _, labels in reversed(list(answered(record, kept)))}
        good = [labels for worker, labels in first.items() if worker not in left_out]
        hoped_for = [labels for worker, labels in first.items() if left_out.get(worker)]
        wanted = 1 if page.number in single else votes_each(page.task, settings.hits.votes_per_item)
        votes = _votes_per_item(page, good)
        hopeful = _votes_per_item(page, good + hoped_for) if hoped_for else votes
        return PageCount(
            page, good, votes, wanted, max(wanted - min(votes), 0), max(wanted - min(hopeful), 0)
        )

    def count_all() -> list[PageCount]:
        left_out: dict[int, dict[str, bool]] = defaultdict(dict)  # and whether they may recover
        hits, by_hit = record.hits_by_id, record.assignments.by_hit
        for worker, work in record.assignments.by_worker.items():
            if worker in scores.unpaid_workers or not scores.workers[worker].counts:
                for assignment in work:
                    left_out[hits[assignment.hit_id].page][worker] = worker in scores.hopeful
        on_pages = record.per_page("work by page", record.per_hit(by_hit, ()))
        columns = list(record.pages.values()), on_pages, list(map(left_out.get, record.pages))
        return record.memory.each("page counts", settings, count, *columns)

    basis = settings, record.pages, scores.workers, scores.hopeful, record.assignments.by_hit
    return record.memory.once("all page counts", basis, count_all)


def vote_count(settings: Settings, pages: Sequence[Page], scores: Scores) -> VoteCount:
    """Count the good votes on these pages' items, and those still needed."""
    memory = scores.record.memory
    if not has_fixed_votes(settings, pages, memory):
        basis = settings, pages, scores.workers, scores.record.assignments.by_hit
        return memory.once(
            "votes in rounds", basis, lambda: _count_in_rounds(settings, pages, scores)
        )
    counts = page_counts(settings, scores)
    if len(pages) < len(counts):
        numbers = {page.number for page in pages}
        counts = [count for count in counts if count.page.number in numbers]
    cap = stopping_of(settings, scores.record.tasks).cap

    def sums(count: PageCount) -> dict[str, int]:
        wanted = min(cap, count.wanted)
        good = sum([min(votes, wanted) for votes in count.votes])
        return {"good": good, "needed": wanted * len(count.votes) - good}

    def short(count: PageCount) -> dict[str, int]:
        page = count.page
        pairs = zip(page.items, count.votes, strict=True) if count.missing else ()
        return {row_id(page.task, item.id): 1 for item, votes in pairs if votes < cap}

    total = memory.total("votes", cap, counts, sums)
    return VoteCount(total["good"], total["needed"], memory.total("short", cap, counts, short))


def short_notes(settings: Settings, pages: Sequence[Page], scores: Scores) -> list[str]:
    """Say what ending the study now would leave undone on these pages."""
    short = len(vote_count(settings, pages, scores).short)
    stopping = stopping_of(settings, {page.task for page in pages})
    state = f"with fewer than {stopping.cap} good votes" if stopping.rule == "fixed" else "in doubt"
    if any(page.task.both_orders for page in pages):
        state += " in one order or both"
    note = (
        f"{counted(short, 'item')} will end {state}. "
        "`annotate review --reopen` can order the rest later."
    )
    return [note] if short else []


def _count_in_rounds(settings: Settings, pages: Sequence[Page], scores: Scores) -> VoteCount:
    items = coverage(settings, pages, scores.counted())
    short = {row_id(p.task, item.id) for p in pages for item in p.items if items[item.id].needed}
    good, needed = sum(c.votes for c in items.values()), sum(c.needed for c in items.values())
    return VoteCount(good, needed, short)


def _votes_per_item(page: Page, labels: Sequence[Labels]) -> list[int]:
    questions = page.task.counted_questions
    if not any(None in each[question] for each in labels for question in questions):
        return [len(labels)] * len(page.items)
    return [
        min(sum(each[question][n] is not None for each in labels) for question in questions)
        for n in page.item_ids
    ]


def first_pages(pages: Iterable[Page]) -> list[Page]:
    """Return the pages that `publish` made: not those that show earlier pages' items again."""
    seen: set[str] = set()
    first = []
    for page in pages:
        if new := {item.id for item in page.items} - seen:
            seen |= new
            first.append(page)
    return first
