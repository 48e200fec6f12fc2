"""How many good votes each item has, and how many more its stopping rule wants."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from annotate.errors import StudyError
from annotate.messages import counted
from annotate.stats.stopping import Ballot, Stopping, votes_needed
from annotate.study.folder.both_orders import row_id, votes_each
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import SETTINGS_FILE, Settings
from annotate.study.quality.scoring import Vote
from annotate.tasks.model import Task


class Coverage(NamedTuple):
    votes: int
    """Good votes on the item's least answered question, not counting any past the cap."""
    needed: int
    """More votes to buy before looking again."""

    @property
    def done(self) -> bool:
        return not self.needed


def stopping_of(settings: Settings, tasks: Collection[Task]) -> Stopping:
    """Tasks that cannot stop early get all their votes, also if the setting changes mid-study."""
    hits = settings.hits
    rule = "fixed" if any(task.why_no_early_stop for task in tasks) else hits.stopping
    cap = min((votes_each(t, hits.votes_per_item) for t in tasks), default=hits.votes_per_item)
    stopping = Stopping(rule, cap, hits.confidence)
    return stopping if stopping.first_votes < stopping.cap else Stopping("fixed", stopping.cap)


def first_places(inputs: Inputs) -> int:
    """The places that a new HIT starts with."""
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
    settings: Settings, pages: Sequence[Page], votes: Iterable[Vote]
) -> dict[str, Coverage]:
    """By the id of each item on `pages`, given all the votes that count.

    A worker answers all of an item's questions, so it is done when each of them is.
    """
    stopping = stopping_of(settings, {page.task for page in pages})
    ballots: dict[str, list[Ballot]] = defaultdict(list)
    for vote in votes:
        ballots[vote.question].append((vote.item, vote.assignment.worker, vote.label))
    asked: dict[str, list[str]] = defaultdict(list)
    for page in first_pages(pages):
        for name in page.task.question_names:
            asked[name] += [item.id for item in page.items]
    found: dict[str, Coverage] = {}
    for name, items in asked.items():
        have = Counter(item for item, _, _ in ballots[name])
        wanted = votes_needed(stopping, items, ballots[name], random_state=settings.seed)
        for item, needed in wanted.items():
            so_far = found.get(item, Coverage(stopping.cap, 0))
            found[item] = Coverage(min(so_far.votes, have[item]), max(so_far.needed, needed))
    return found


def short_rows(pages: Sequence[Page], covered: Mapping[str, Coverage]) -> set[str]:
    """The ids in items.csv of all that is on these pages and needs more votes."""
    return {row_id(p.task, item.id) for p in pages for item in p.items if not covered[item.id].done}


def short_notes(settings: Settings, pages: Sequence[Page], votes: Iterable[Vote]) -> list[str]:
    """What ending the study now would leave undone on these pages."""
    short = len(short_rows(pages, coverage(settings, pages, votes)))
    stopping = stopping_of(settings, {page.task for page in pages})
    state = f"with fewer than {stopping.cap} good votes" if stopping.rule == "fixed" else "in doubt"
    state += " in one order or both" * any(page.task.both_orders for page in pages)
    note = (
        f"{counted(short, 'item')} will end {state}. "
        "`annotate review --reopen` can order the rest later."
    )
    return [note] if short else []


def first_pages(pages: Iterable[Page]) -> list[Page]:
    """The pages that `publish` made: all but those that show earlier pages' items again."""
    seen: set[str] = set()
    first = []
    for page in pages:
        if new := {item.id for item in page.items} - seen:
            seen |= new
            first.append(page)
    return first
