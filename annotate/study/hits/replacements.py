"""Works out the places that would bring every item to its good votes, and orders them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from annotate.messages import tracked
from annotate.mturk.client import RefusalError
from annotate.mturk.fees import SURCHARGE_FROM
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import Settings
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.entry_test import failed_entry_test
from annotate.study.hits.orders import closed_type, order_hit, round_type
from annotate.study.hits.outbox import create_hit, expiries, request_token, send
from annotate.study.hits.snapshot import LiveHit, Snapshot
from annotate.study.ledger.records import Intention
from annotate.study.ledger.store import Ledger
from annotate.study.quality.coverage import PageCount, page_counts
from annotate.study.quality.scoring import Scores

_EXTEND = "CreateAdditionalAssignmentsForHIT"


@dataclass(frozen=True)
class Order:
    page: Page
    hits: Sequence[LiveHit]
    places: int
    cost: int
    follow_on: bool
    """It needs a new HIT."""
    closed_to: frozenset[str] | None = None
    """For a new page of items in doubt: everyone who has had one of them."""


@dataclass
class Budget:
    """The cents that a plan can still spend, and what it has had to go without."""

    left: int
    unaffordable_places: int = 0
    unaffordable_cost: int = 0

    def buy(self, wanted: int, each: int) -> int:
        """Take the cost of as many of the places as can be paid for, and return how many."""
        places = min(wanted, max(self.left, 0) // each) if each else wanted
        self.left -= places * each
        self.unaffordable_places += wanted - places
        self.unaffordable_cost += (wanted - places) * each
        return places


@dataclass(frozen=True)
class Replacements:
    orders: list[Order]
    reopen: list[LiveHit]
    unsent: list[LiveHit]
    """Follow-on HITs that an interrupted review left unfinished."""
    funds: Budget
    workers_needed: int
    """More people than the market now has who must join before every place can be filled."""
    withdraw: Sequence[LiveHit] = ()
    """Pages of items in doubt that no worker at hand may take. The next review packs them anew."""

    @property
    def has_work(self) -> bool:
        return bool(self.orders or self.reopen or self.unsent or self.withdraw)

    @property
    def places(self) -> int:
        return sum(order.places for order in self.orders)

    @property
    def cost(self) -> int:
        return sum(order.cost for order in self.orders)


class _Need(NamedTuple):
    """What one page that is still running lacks."""

    hits: Sequence[LiveHit]
    votes: int
    hopeful_votes: int
    """If every worker who waits for evidence recovers."""
    takers: int | None
    """The known workers who could still take it; None in an open crowd."""
    is_on_order: bool
    """Open places will bring all that it lacks."""


def plan_replacements(
    snapshot: Snapshot, scores: Scores, endpoint: Endpoint, blocked: Collection[str], funds: Budget
) -> Replacements:
    """Plan the places that items lack, for at most `funds`. Open places count as ordered."""
    record, needs = snapshot.record, _needs(snapshot, scores, endpoint, blocked)
    # A waiting worker can still recover, as long as there is other work to be had.
    hopeful = any(need.hopeful_votes and need.takers != 0 for need in needs)
    orders, reopen = [], []
    capped = endpoint.is_amazon or record.capped
    for need in (need for need in needs if not need.is_on_order):
        if not (missing := need.hopeful_votes if hopeful else need.votes):
            continue
        last = need.hits[-1]
        wanted, follow_on = _next_places(need.hits, missing, capped)
        reward = endpoint.settings.pay.reward if follow_on else last.hit.reward
        each = endpoint.place_cost(reward, wanted if follow_on else last.places)
        if places := funds.buy(wanted, each):
            page = record.pages[last.hit.page]
            orders.append(Order(page, need.hits, places, places * each, follow_on))
        if last.expired and not last.deleted and (last.unfilled or (places and not follow_on)):
            reopen.append(last)
    unsent = []
    if record.unsent and funds.left >= 0:
        unsent = [live for need in needs for live in need.hits[1:] if not live.hit.hit_id]
    lacking = [
        (n.hopeful_votes if hopeful else n.votes) - n.takers for n in needs if n.takers is not None
    ]
    return Replacements(orders, reopen, unsent, funds, max([0, *lacking]))


def _needs(
    snapshot: Snapshot, scores: Scores, endpoint: Endpoint, blocked: Collection[str]
) -> list[_Need]:
    record, free = snapshot.record, free_workers(snapshot, endpoint, blocked)
    counts = page_counts(endpoint.settings, scores)

    def need_of(hits: Sequence[LiveHit], count: PageCount) -> _Need | None:
        if (last := hits[-1]).hit.closed or not count.missing:
            return None
        takers = None if free is None else len(free) - len(free & _workers(hits))
        is_on_order = not last.expired and count.missing <= sum(h.unfilled for h in hits)
        return _Need(hits, count.missing, count.hopeful_missing, takers, is_on_order)

    hits = record.per_page("live by page", snapshot.hits)
    return list(filter(None, record.memory.each("needs", free, need_of, hits, counts)))


def order_replacements(
    replacements: Replacements, snapshot: Snapshot, ledger: Ledger, endpoint: Endpoint
) -> list[tuple[Intention, RefusalError]]:
    study = endpoint.settings.id
    expires = int(endpoint.clock()) + endpoint.settings.hits.lifetime
    for unsent in snapshot.record.unsent:
        if any(unsent.token == live.hit.token for live in replacements.unsent):
            create_hit(ledger, endpoint, unsent)
    requests = [_extension(study, order) for order in replacements.orders if not order.follow_on]
    requests += expiries(study, (live.hit.hit_id for live in replacements.reopen), at=expires)
    ledger.mark_hits([h.hit.token for h in replacements.withdraw], closed=True, withdrawn=True)
    requests += expiries(study, (live.hit.hit_id for live in replacements.withdraw), at=0)
    refused = send(ledger, endpoint, requests, "Ordering replacements")
    follow_ons = [order for order in replacements.orders if order.follow_on]
    type_for_voters = cache(partial(round_type, endpoint))
    for order in tracked(follow_ons, "Publishing follow-on HITs", endpoint.progress):
        page, earlier = order.page, order.hits
        if order.closed_to is None:
            type_id = closed_type(
                endpoint, page.task, f"page {page.number}", sorted(_workers(earlier))
            )
        else:
            type_id = type_for_voters(page.task, order.closed_to)
        order_hit(ledger, endpoint, page, type_id, order.places, earlier_hits=len(earlier))
    return refused


def _extension(study: str, order: Order) -> Intention:
    last = order.hits[-1]
    # One token for each size that a HIT grows from: a repeat cannot grow it twice.
    subject = f"{last.hit.hit_id} from {last.places}"
    request = {"HITId": last.hit.hit_id, "NumberOfAdditionalAssignments": order.places}
    token = request_token(study, _EXTEND, subject)
    return Intention(token, _EXTEND, subject, request | {"UniqueRequestToken": token})


def _next_places(hits: Sequence[LiveHit], missing: int, capped: bool) -> tuple[int, bool]:
    """Return how many places to add to this page now, and whether they need a new HIT."""
    last = hits[-1]
    wanted = missing - sum(live.unfilled for live in hits)
    if wanted <= 0 or last.hit.hit_id is None:
        return 0, False
    if last.deleted:
        return wanted, True
    if capped and last.places < SURCHARGE_FROM <= last.places + wanted:
        # Never two HITs of one page open at once: a worker could take both.
        return (SURCHARGE_FROM - 1 - last.places, False) if last.unfilled else (wanted, True)
    return wanted, False


def free_workers(
    snapshot: Snapshot, endpoint: Endpoint, blocked: Collection[str]
) -> set[str] | None:
    """Return everyone who may still work, or None in an open crowd."""
    if endpoint.roster is None or not endpoint.knows_everyone:
        return None
    unblocked = (worker for worker in endpoint.roster if worker not in blocked)
    failed = failed_entry_test(endpoint, snapshot.record.tasks)
    return under_limit(unblocked, snapshot, endpoint.settings) - failed


def under_limit(workers: Iterable[str], snapshot: Snapshot, settings: Settings) -> set[str]:
    limit = settings.hits.max_hits_per_worker
    work = snapshot.record.assignments.by_worker
    return {worker for worker in workers if limit is None or len(work.get(worker, ())) < limit}


def _workers(hits: Sequence[LiveHit]) -> set[str]:
    return {assignment.worker for live in hits for assignment in live.assignments}
