"""Prices one Prolific study for the open HITs, and publishes it once."""

import math
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from annotate.errors import StudyError, UnavailableError
from annotate.messages import Printable, counted
from annotate.prolific import Prolific, ProlificBusyError, ProlificRefusalError
from annotate.prolific.client import Listing
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.settings import SETTINGS_FILE, Settings
from annotate.study.hits.collect import collect
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.snapshot import Snapshot
from annotate.study.hits.spend import Spend, spend_of
from annotate.study.ledger.copies import claim_study
from annotate.study.ledger.prolific_terms import MINIMUM_HOURLY, NO_BLOCKLIST, PANEL, Terms
from annotate.study.ledger.records import Record
from annotate.study.ledger.store import Ledger
from annotate.study.pay.hourly import target_hourly, usual_time
from annotate.study.recruiting.prolific_listing import (
    check_link,
    check_public,
    entry_of,
    listing_fields,
    with_devices,
    with_warning,
)
from annotate.study.recruiting.prolific_project import Destination, choose_destination
from annotate.study.recruiting.prolific_shifts import open_places, shifts_needed
from annotate.units import decimal_text, format_money, parse_cents

_USUAL_HITS = 5
_MINUTES_TO_READ = 1
_MOST_MINUTES = 600
_HIGHER_FEES = "This workspace's fees and tax are higher than Prolific's calculator gave."


@dataclass(frozen=True)
class Options:
    minutes: int | None
    reward: str | None
    hits_per_shift: int | None
    filters: Mapping[str, Sequence[str]]
    project: str | None
    devices: Sequence[str]
    content_warnings: Sequence[str]
    content_warning_details: str | None
    base_url: str | None


@dataclass(frozen=True)
class Recruitment(Printable):
    """The Prolific study that is about to be published, or has been. Money is in cents."""

    places: int
    hits_per_shift: int
    minutes: int
    reward_per_shift: int
    cost: int
    """Rewards and fees, if every place is filled."""
    base_url: str
    spend: Spend
    """The study's money afterwards."""
    notes: list[str]
    prolific_id: str | None = None
    """Of the study there, once published."""
    applied: bool = False
    """This call published it."""
    project: str | None = None
    """The Prolific project's id."""
    project_name: str | None = None
    """As in "Workspace / Project". None if the study was published before this call."""
    balance: int | None = None
    """What the workspace had available before this call published, if Prolific tells."""
    devices: list[str] = field(default_factory=list)
    content_warnings: list[str] = field(default_factory=list)
    content_warning_details: str = ""

    @property
    def fees(self) -> int:
        return self.cost - self.places * self.reward_per_shift

    @property
    def hourly(self) -> int:
        return self.reward_per_shift * 60 // self.minutes

    def _lines(self) -> Iterator[str]:
        money = partial(format_money, currency=self.spend.currency)
        reward = money(self.reward_per_shift)
        if project := self.project_name or self.project:
            balance = "" if self.balance is None else f", with {money(self.balance)} available"
            yield f"Project  {project}{balance}"
        yield f"Site     {self.base_url}"
        yield f"Devices  {', '.join(self.devices)}"
        warning = filter(None, [*self.content_warnings, self.content_warning_details])
        yield f"Warning  {': '.join(warning) or 'none'}"
        yield f"Shift    {counted(self.hits_per_shift, 'HIT')} in {counted(self.minutes, 'minute')}"
        yield f"Pay      {reward} a shift, which is {money(self.hourly)} an hour"
        yield (
            f"Cost     {money(self.cost)}: {counted(self.places, 'place')} at "
            f"{reward} and {money(self.fees)} in fees"
        )
        yield f"Budget   {money(self.spend.left)} of {money(self.spend.budget)} left after that"


def recruit(
    ledger: Ledger,
    endpoint: Endpoint,
    options: Options,
    confirm: Callable[[Recruitment], bool] | None,
) -> Recruitment:
    """Price the Prolific study, confirm it, and publish it unless it already is."""
    inputs, settings, currency = endpoint.inputs, endpoint.settings, endpoint.settings.pay.currency
    with Prolific.from_environment() as prolific:
        snapshot, _ = collect(ledger, endpoint)
        known = _known_terms(snapshot.record, settings)
        terms = with_devices(known, options.devices)
        terms = with_warning(terms, options.content_warnings, options.content_warning_details)
        if known.status != "UNPUBLISHED":
            _check_unchanged(known, terms, options.project)
            frozen = "Its terms are frozen. `annotate review` or `watch` adds the places needed."
            offer = _described(known, spend_of(snapshot, endpoint), [frozen])
            return replace(offer, prolific_id=known.study)
        _check_ready(snapshot)
        site = endpoint.site(options.base_url)
        check_public(site, prolific_is_local=prolific.is_local)
        wanted = terms.project if options.project is None else options.project
        destination = choose_destination(prolific, wanted)
        project = destination.project
        if project.workspace != terms.workspace:  # A blocklist stays behind with its workspace.
            terms = replace(terms, workspace=project.workspace, group=None)
        terms = replace(terms, site=site, project=project.id)
        _check_only_one(prolific, terms, settings)
        destination.check_currency(destination.funds.currency, currency)
        terms, notes = _plan_shift(terms, snapshot, settings, options)
        each = math.ceil(prolific.cost(terms.reward, terms.places) / terms.places)
        terms = replace(terms, fees=each - terms.reward)
        is_same_offer = known.reward == terms.reward and known.project == terms.project
        if is_same_offer and known.fees > terms.fees:
            terms, notes = replace(terms, fees=known.fees), [*notes, _HIGHER_FEES]
        offer = _offer(terms, destination, snapshot, endpoint, notes)
        if confirm and not confirm(offer):
            return offer

        claim_study(inputs, ledger)
        terms = _draft(prolific, terms, inputs, options, ledger)
        price = prolific.price(str(terms.study))
        destination.check_currency(price.currency, currency)
        if (each := math.ceil(round(terms.reward * price.markup, 4))) > terms.place_cost:
            terms = ledger.store_terms(replace(terms, fees=each - terms.reward))
            offer = _offer(terms, destination, snapshot, endpoint, [*notes, _HIGHER_FEES])
            if confirm and not confirm(offer):
                return offer
        try:
            terms = _publish(prolific, terms, ledger, endpoint)
        except (ProlificRefusalError, ProlificBusyError, StudyError):
            # Known not to be published, so the HITs go back to the invited workers.
            if prolific.study(str(terms.study)).status == "UNPUBLISHED":
                endpoint.put_entry(entry_of(terms, is_open=False))
                ledger.store_terms(replace(terms, ordered=False))
            raise
    notes = offer.notes if terms.group else [*offer.notes, NO_BLOCKLIST]
    return replace(offer, notes=notes, prolific_id=terms.study, applied=True)


def _known_terms(record: Record, settings: Settings) -> Terms:
    if PANEL in record.panels:
        return Terms(**record.panels[PANEL])
    name = _name_start(settings) + secrets.token_hex(6)
    return Terms(name, token=secrets.token_hex(20), code=secrets.token_hex(4).upper())


def _name_start(settings: Settings) -> str:
    return f"annotate {settings.id} "


def _offer(
    terms: Terms, destination: Destination, snapshot: Snapshot, endpoint: Endpoint, notes: list[str]
) -> Recruitment:
    """Describe the order, or refuse it unless both the budget and the workspace can pay."""
    spend, cost = spend_of(snapshot, endpoint), terms.places * terms.place_cost
    # The places stand in for the rewards of the HITs that nobody has accepted yet.
    accepted = sum(live.in_progress * live.hit.reward for live in snapshot.hits)
    spend = replace(spend, reserved=accepted + cost)
    if spend.left < 0:
        cost_text, lacking = (format_money(c, spend.currency) for c in (cost, -spend.left))
        raise StudyError(
            f"{counted(terms.places, 'place')} on Prolific would cost {cost_text} with fees. "
            f"Nothing was published. Raise `budget` in {SETTINGS_FILE} by {lacking}, and by more "
            "to leave room for replacements."
        )
    destination.check_balance(cost, spend.currency)
    offer = _described(terms, spend, notes)
    return replace(offer, project_name=destination.name, balance=destination.funds.available)


def _described(terms: Terms, spend: Spend, notes: list[str]) -> Recruitment:
    return Recruitment(
        places=terms.places,
        hits_per_shift=terms.hits_per_shift,
        minutes=terms.minutes,
        reward_per_shift=terms.reward,
        cost=terms.places * terms.place_cost,
        base_url=terms.site,
        spend=spend,
        notes=notes,
        project=terms.project,
        devices=terms.devices,
        content_warnings=terms.content_warnings,
        content_warning_details=terms.content_warning_details,
    )


def _check_unchanged(published: Terms, wished: Terms, project: str | None) -> None:
    """Refuse new terms for a published study, or a user could believe them in force."""
    moved = project and published.project and project.strip() != published.project
    if moved or wished != published:
        raise StudyError(
            f"Prolific study {published.study} is already published, so its project, devices and "
            "content warning are fixed. Nothing was changed. To end it, run `annotate close`."
        )


def _check_ready(snapshot: Snapshot) -> None:
    record = snapshot.record
    if record.unsent or not any(open_places(snapshot)):
        raise StudyError(
            "Recruiting needs HITs with open places. Run `annotate publish` first, or `annotate "
            "review` if they have expired."
        )
    if any(terms["entry"]["open"] for name, terms in record.panels.items() if name != PANEL):
        raise StudyError(
            "Another panel's entry link is open, and Prolific keeps the HITs for its own "
            "participants. Run `annotate recruit --close` first."
        )


def _check_only_one(prolific: Prolific, terms: Terms, settings: Settings) -> None:
    for listing in prolific.studies_named(_name_start(settings), str(terms.project)):
        if listing.status != "UNPUBLISHED" and listing.id != terms.study:
            raise StudyError(
                f"Prolific already has study {listing.id} for these HITs, and this ledger does "
                "not know it. Nothing was published. Work in the copy of the folder that "
                "recruited, or restore .annotate/ledger.sqlite. Failing that, settle and stop "
                "that study on Prolific, and change how its internal name begins."
            )


def _plan_shift(
    terms: Terms, snapshot: Snapshot, settings: Settings, options: Options
) -> tuple[Terms, list[str]]:
    demand, quality, pay = open_places(snapshot), settings.quality, settings.pay
    controls = 0 if quality.gold == "none" else quality.controls_per_hit
    to_judge = math.ceil(quality.min_controls / controls) if controls else 0
    size = _shift_size(options.hits_per_shift, to_judge, sum(map(bool, demand)), settings)
    notes = []
    if size < to_judge:
        notes.append(
            f"A shift holds {counted(size * controls, 'control')}, fewer than min_controls = "
            f"{quality.min_controls}: poor votes are left out and replaced, but nobody is blocked."
        )
    time = usual_time(snapshot.record, snapshot.published_pages())
    piloted = math.ceil(time * size / 60_000) + _MINUTES_TO_READ if time else None
    minutes = piloted if options.minutes is None else options.minutes
    if minutes is None or not 1 <= minutes <= _MOST_MINUTES:
        raise StudyError(
            f"How long does a shift of {counted(size, 'HIT')} take, instructions included? Give "
            f"--minutes, from 1 to {_MOST_MINUTES}, or have someone do a few HITs as a pilot first."
        )
    if piloted and minutes < piloted:
        notes.append(
            f"The pilot suggests {piloted} minutes, and Prolific judges pay on real times."
        )
    target = target_hourly(settings, snapshot.record) or 0
    reward = max(size * pay.reward, math.ceil(target * minutes / 60))
    reward = reward if options.reward is None else parse_cents(options.reward)
    if reward < (least := math.ceil(MINIMUM_HOURLY[pay.currency] * minutes / 60)):
        money = partial(format_money, currency=pay.currency)
        raise StudyError(
            f"{money(reward)} for a shift of {counted(minutes, 'minute')} is "
            f"{money(reward * 60 // minutes)} an hour, and Prolific's minimum is "
            f"{money(MINIMUM_HOURLY[pay.currency])}. "
            f"Give --reward-per-shift {decimal_text(least)} or more."
        )
    if any(page.task.entry_test for page in snapshot.published_pages()):
        notes.append(
            "The entry test is part of the shift, so allow for it in --minutes. Whoever fails it "
            "is asked to return the study unpaid: check that Prolific's rules allow your test."
        )
    if not options.filters:
        notes.append("Anyone on Prolific can take part, in any language. See --filter.")
    places = shifts_needed(demand, size)
    return replace(terms, hits_per_shift=size, minutes=minutes, reward=reward, places=places), notes


def _shift_size(wished: int | None, to_judge: int, hits: int, settings: Settings) -> int:
    """Choose a shift's HITs: enough to judge a worker, and so that the last are not idle."""
    most = settings.hits.max_hits_per_worker
    if wished is None:
        rounds = max(hits // max(to_judge, _USUAL_HITS), 1)
        return min(math.ceil(hits / rounds), most or hits)
    if not 1 <= wished <= (most or wished):
        limit = f"from 1 to max_hits_per_worker = {most}" if most else "1 or more"
        raise StudyError(f"A shift of {wished} HITs is not possible. Give a number {limit}.")
    return wished


def _draft(
    prolific: Prolific, terms: Terms, inputs: Inputs, options: Options, ledger: Ledger
) -> Terms:
    """Find or make the one draft. Prolific has no idempotency key, so it is known by name."""
    if terms.group is None:
        with suppress(ProlificRefusalError):  # Our own site's block is the one relied on.
            name = f"Blocked by {terms.internal_name}"
            terms = replace(terms, group=prolific.create_group(name, str(terms.workspace)))
    ledger.store_terms(terms)
    fields = listing_fields(inputs, terms, options.filters)
    if draft := _find(prolific, terms):
        if draft.status != "UNPUBLISHED":
            # Published by hand, on the terms of an earlier run.
            raise StudyError(
                f'The draft "{terms.internal_name}" was published on Prolific itself, so its link '
                "is closed. Stop it there and change its internal name, then try again."
            )
        # An update could neither clear a field nor be sure to move it to another workspace.
        prolific.delete_draft(draft.id)
    elif terms.study:  # Perhaps in the project of an earlier run.
        with suppress(ProlificRefusalError):
            prolific.delete_draft(terms.study)
    try:
        listing = prolific.create_study(fields)
    except UnavailableError:
        if not (draft := _find(prolific, terms)):
            raise
        listing = draft
    return ledger.store_terms(replace(terms, study=listing.id))


def _find(prolific: Prolific, terms: Terms) -> Listing | None:
    named = prolific.studies_named(terms.internal_name, str(terms.project))
    return min(named, key=lambda listing: listing.status == "UNPUBLISHED", default=None)


def _publish(prolific: Prolific, terms: Terms, ledger: Ledger, endpoint: Endpoint) -> Terms:
    terms = ledger.store_terms(replace(terms, ordered=True, stopped=False))
    endpoint.put_entry(entry_of(terms))
    check_link(terms)
    listing = prolific.move_study(str(terms.study), "PUBLISH")
    return ledger.store_terms(replace(terms, status=listing.status))
