"""Buys votes in rounds, for a study that stops early: new pages of the items still in doubt.

Nobody votes twice on an item. It moves to a new page only when every HIT that shows it is full
or ended with nobody at work, so its voters are final, and the new HIT is closed to them all.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from annotate.mturk.fees import SURCHARGE_FROM
from annotate.study.folder.controls import Control
from annotate.study.folder.pages import Page, control_kinds, page_of
from annotate.study.folder.settings import Settings
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.repack import Doubt, Pack, repack
from annotate.study.hits.replacements import Budget, Order, Replacements, free_workers, under_limit
from annotate.study.hits.snapshot import LiveHit, Snapshot
from annotate.study.quality.coverage import coverage, first_pages, has_fixed_votes
from annotate.study.quality.rules import controls_to_draw
from annotate.study.quality.scoring import Scores
from annotate.tasks.model import Task


@dataclass(frozen=True)
class _Offer:
    """A HIT that can still bring votes."""

    live: LiveHit
    doubts: list[Doubt]
    voters: set[str]
    """Everyone who has had one of its items, and so cannot take it."""
    takers: int | None
    """The known workers who may take it; None in an open crowd."""


def buys_in_rounds(snapshot: Snapshot, settings: Settings) -> bool:
    """Say whether the study stops early, or once did: an old HIT could bring second votes."""
    return not has_fixed_votes(settings, snapshot.published_pages(), snapshot.record.memory)


def plan_round(
    snapshot: Snapshot, scores: Scores, endpoint: Endpoint, blocked: Collection[str], funds: Budget
) -> Replacements:
    """Plan new pages for at most `funds`. Items on an open HIT wait for it."""
    record, settings = snapshot.record, endpoint.settings
    pages = {page.number: page for page in snapshot.published_pages()}
    hits = [live for live in snapshot.hits if live.hit.page in pages]
    doubts = _doubts(hits, pages, scores, settings)
    free = free_workers(snapshot, endpoint, blocked)
    passing = (w.worker for w in scores.workers.values() if w.counts and w.worker not in blocked)
    active = frozenset(
        under_limit(passing, snapshot, settings) if free is None else free & {*passing}
    )

    def takers(voters: Collection[str]) -> int | None:
        return None if free is None else len(free) - len(free.intersection(voters))

    offers = []
    for live in (live for live in hits if live.unfilled):
        on_page = [doubts[item.id] for item in pages[live.hit.page].items]
        voters = {worker for doubt in on_page for worker in doubt.voters}
        offers.append(_Offer(live, [d for d in on_page if d.needed], voters, takers(voters)))
    taken = {item.id for offer in offers for item in pages[offer.live.hit.page].items}
    running = {item.id for h in hits if not h.hit.closed for item in pages[h.hit.page].items}
    wanted = [d for id_, d in doubts.items() if d.needed and id_ in running and id_ not in taken]

    first = {page.number for page in first_pages(pages.values())}
    withdraw = [o.live for o in offers if o.live.hit.page not in first and _stranded(o, active)]
    useful = [o for o in offers if o.doubts and not o.live.hit.closed and o.live not in withdraw]
    busy = bool(withdraw) or any(o.live.in_progress or o.takers != 0 for o in useful)
    hopeful = scores.hopeful
    waiting = {id_ for v in scores.votes if v.assignment.worker in hopeful for id_ in v.labels}
    packs = _worth_ordering(wanted, waiting, active, settings.hits.items_per_hit, busy=busy)

    unsent = [h for h in hits if not h.hit.hit_id and h.hit.page not in first and funds.left >= 0]
    lacking = [o.live.unfilled - o.takers for o in useful if o.takers is not None]
    orders: list[Order] = []
    kinds: dict[Task, list[list[Control]]] = {}
    for pack in packs:
        needed = _places(pack, active)
        each = endpoint.place_cost(settings.pay.reward, needed)
        if (left := takers(pack.voters)) is not None:
            lacking.append(needed - left)
        if places := funds.buy(needed, each):
            task, items = pack.doubts[0].task, [doubt.item for doubt in pack.doubts]
            if task not in kinds:
                controls = controls_to_draw(endpoint.inputs, record, task)
                kinds[task] = control_kinds(controls, settings.seed)
            page = page_of(max(record.pages) + len(orders) + 1, items, kinds[task], task, settings)
            orders.append(Order(page, (), places, places * each, True, closed_to=pack.voters))
    reopen = [o.live for o in useful if o.live.expired and not o.live.deleted]
    return Replacements(orders, reopen, unsent, funds, max([0, *lacking]), withdraw)


def _doubts(
    hits: Sequence[LiveHit], pages: Mapping[int, Page], scores: Scores, settings: Settings
) -> dict[str, Doubt]:
    covered = coverage(settings, list(pages.values()), scores.counted())
    voters: dict[str, set[str]] = defaultdict(set)
    for live in hits:
        for item in pages[live.hit.page].items:
            voters[item.id].update(assignment.worker for assignment in live.assignments)
    return {
        item.id: Doubt(
            item, page.task, covered[item.id].needed, frozenset(voters[item.id]), page.is_reversed
        )
        for page in first_pages(pages.values())
        for item in page.items
    }


def _worth_ordering(
    doubts: Sequence[Doubt],
    waiting: Collection[str],
    active: frozenset[str],
    size: int,
    *,
    busy: bool,
) -> list[Pack]:
    """Keep only full pages while other work goes on: more items will come to fill the rest.

    Items with a vote that is `waiting` for evidence come last, as its worker may yet recover.
    """
    for chosen in ([d for d in doubts if d.item.id not in waiting], doubts):
        packs = repack(chosen, active, size)
        full = [pack for pack in packs if len(pack.doubts) == size]
        if full or busy:
            return full
    return packs


def _places(pack: Pack, active: frozenset[str]) -> int:
    """Count the places that each item is sure to need, and that the workers at hand can fill."""
    needed = min(doubt.needed for doubt in pack.doubts)
    return min(needed, len(active - pack.voters) or needed, SURCHARGE_FROM - 1)


def _stranded(offer: _Offer, active: frozenset[str]) -> bool:
    """Say whether no active worker may take the page, though one could answer some items."""
    idle = offer.live.hit.hit_id is not None and not offer.live.in_progress
    return idle and active <= offer.voters and any(active - d.voters for d in offer.doubts)
