"""Prices one Prolific study for the open HITs, and publishes it once."""

import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from annotate.errors import StudyError, UnavailableError
from annotate.money import decimal_text, format_money, parse_cents
from annotate.prolific import Listing, Prolific, ProlificRefusalError
from annotate.study.collect import Snapshot, collect
from annotate.study.copies import claim_study
from annotate.study.endpoint import Endpoint
from annotate.study.inputs import Inputs
from annotate.study.ledger import Ledger
from annotate.study.pay import target_hourly, usual_time
from annotate.study.prolific_listing import check_link, check_public, entry_of, listing_fields
from annotate.study.prolific_shifts import open_places, shifts_needed
from annotate.study.prolific_terms import MINIMUM_HOURLY, NO_BLOCKLIST, PANEL, Terms
from annotate.study.record import Record
from annotate.study.settings import SETTINGS_FILE, Settings
from annotate.study.spend import Spend, spend_of
from annotate.wording import counted

_USUAL_HITS = 5
_MINUTES_TO_READ = 1
_MOST_MINUTES = 600


@dataclass(frozen=True)
class Wishes:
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
class Recruitment:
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

    @property
    def fees(self) -> int:
        return self.cost - self.places * self.reward_per_shift

    @property
    def hourly(self) -> int:
        return self.reward_per_shift * 60 // self.minutes


def recruit(
    inputs: Inputs,
    ledger: Ledger,
    endpoint: Endpoint,
    wishes: Wishes,
    confirm: Callable[[Recruitment], bool] | None,
) -> Recruitment:
    settings = inputs.settings
    with Prolific.from_environment() as prolific:
        snapshot, _ = collect(ledger, endpoint, None)
        terms = _known_terms(snapshot.record, settings)
        if terms.status != "UNPUBLISHED":
            frozen = "Its terms are frozen. `annotate review` or `watch` adds the places needed."
            return _described(terms, spend_of(snapshot, endpoint), [frozen], terms.study)
        _check_ready(snapshot)
        _check_only_one(prolific, terms, settings)
        site = endpoint.site(wishes.base_url)
        check_public(site, prolific_is_local=prolific.is_local)
        _check_currency(prolific.account_currency(), settings)
        terms, notes = _shift(replace(terms, site=site), snapshot, settings, wishes)
        each = math.ceil(prolific.cost(terms.reward, terms.places) / terms.places)
        terms = replace(terms, fees=each - terms.reward)
        offer = _described(terms, _spend_with(terms, snapshot, endpoint), notes, None)
        if confirm and not confirm(offer):
            return offer

        claim_study(inputs, ledger)
        terms = _draft(prolific, terms, inputs, wishes, ledger)
        try:
            terms = _publish(prolific, terms, ledger, endpoint)
        except (ProlificRefusalError, StudyError):
            # Known not to be published, so the HITs go back to the invited workers.
            if prolific.study(str(terms.study)).status == "UNPUBLISHED":
                endpoint.put_entry(entry_of(terms, is_open=False))
                _store(ledger, replace(terms, ordered=False))
            raise
    if terms.group is None:
        notes = [*notes, NO_BLOCKLIST]
    return replace(offer, notes=notes, prolific_id=terms.study, applied=True)


def _known_terms(record: Record, settings: Settings) -> Terms:
    if PANEL in record.panels:
        return Terms(**record.panels[PANEL])
    name = _name_start(settings) + secrets.token_hex(6)
    return Terms(name, token=secrets.token_hex(20), code=secrets.token_hex(4).upper())


def _name_start(settings: Settings) -> str:
    return f"annotate {settings.id} "


def _described(terms: Terms, spend: Spend, notes: list[str], study: str | None) -> Recruitment:
    cost = terms.places * terms.place_cost
    shift = terms.hits_per_shift, terms.minutes, terms.reward
    return Recruitment(terms.places, *shift, cost, terms.site, spend, notes, study)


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
    for listing in prolific.studies_named(_name_start(settings)):
        if listing.status != "UNPUBLISHED" and listing.id != terms.study:
            raise StudyError(
                f"Prolific already has study {listing.id} for these HITs, and this ledger does "
                "not know it. Nothing was published. Work in the copy of the folder that "
                "recruited, or restore .annotate/ledger.sqlite. Failing that, settle and stop "
                "that study on Prolific, and change how its internal name begins."
            )


def _check_currency(account: str | None, settings: Settings) -> None:
    currency = settings.pay.currency
    if currency not in MINIMUM_HOURLY or account not in (None, currency):
        raise StudyError(
            f"This study counts its money in {currency}, and your Prolific account pays in "
            f"{account or 'GBP or USD'}. Set `currency` in {SETTINGS_FILE} to the account's, and "
            "check `reward` and `budget`. Nothing was published."
        )


def _shift(
    terms: Terms, snapshot: Snapshot, settings: Settings, wishes: Wishes
) -> tuple[Terms, list[str]]:
    demand, quality, pay = open_places(snapshot), settings.quality, settings.pay
    controls = 0 if quality.gold == "none" else quality.controls_per_hit
    to_judge = math.ceil(quality.min_controls / controls) if controls else 0
    size = _size(wishes.hits_per_shift, to_judge, sum(map(bool, demand)), settings)
    notes = []
    if size < to_judge:
        notes.append(
            f"A shift holds {counted(size * controls, 'control')}, fewer than min_controls = "
            f"{quality.min_controls}: poor votes are left out and replaced, but nobody is blocked."
        )
    time = usual_time(snapshot.record, snapshot.published_pages())
    piloted = math.ceil(time * size / 60_000) + _MINUTES_TO_READ if time else None
    minutes = piloted if wishes.minutes is None else wishes.minutes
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
    reward = reward if wishes.reward is None else parse_cents(wishes.reward)
    if reward < (least := math.ceil(MINIMUM_HOURLY[pay.currency] * minutes / 60)):
        paid, hourly, minimum = (
            format_money(cents, pay.currency)
            for cents in (reward, reward * 60 // minutes, MINIMUM_HOURLY[pay.currency])
        )
        raise StudyError(
            f"{paid} for a shift of {counted(minutes, 'minute')} is {hourly} an hour, and "
            f"Prolific's minimum is {minimum}. "
            f"Give --reward-per-shift {decimal_text(least)} or more."
        )
    if any(page.task.entry_test for page in snapshot.published_pages()):
        notes.append(
            "The entry test is part of the shift, so allow for it in --minutes. Whoever fails it "
            "is asked to return the study unpaid: check that Prolific's rules allow your test."
        )
    if not wishes.filters:
        notes.append("Anyone on Prolific can take part, in any language. See --filter.")
    places = shifts_needed(demand, size)
    return replace(terms, hits_per_shift=size, minutes=minutes, reward=reward, places=places), notes


def _size(wished: int | None, to_judge: int, hits: int, settings: Settings) -> int:
    """By default, enough HITs to judge a worker, and so many that the last shifts are not idle."""
    most = settings.hits.max_hits_per_worker
    if wished is None:
        rounds = max(hits // max(to_judge, _USUAL_HITS), 1)
        return min(math.ceil(hits / rounds), most or hits)
    if not 1 <= wished <= (most or wished):
        limit = f"from 1 to max_hits_per_worker = {most}" if most else "1 or more"
        raise StudyError(f"A shift of {wished} HITs is not possible. Give a number {limit}.")
    return wished


def _spend_with(terms: Terms, snapshot: Snapshot, endpoint: Endpoint) -> Spend:
    """The places take over from the rewards of the HITs that nobody has accepted."""
    spend, cost = spend_of(snapshot, endpoint), terms.places * terms.place_cost
    accepted = sum(live.in_progress * live.hit.reward for live in snapshot.hits)
    spend = replace(spend, reserved=accepted + cost)
    if spend.left < 0:
        cost_text, lacking = (format_money(c, spend.currency) for c in (cost, -spend.left))
        raise StudyError(
            f"{counted(terms.places, 'place')} on Prolific would cost {cost_text} with fees. "
            f"Nothing was published. Raise `budget` in {SETTINGS_FILE} by {lacking}, and by more "
            "to leave room for replacements."
        )
    return spend


def _draft(
    prolific: Prolific, terms: Terms, inputs: Inputs, wishes: Wishes, ledger: Ledger
) -> Terms:
    """The one draft, with these terms. Prolific has no idempotency key, so its name is ours."""
    if terms.group is None:
        with suppress(ProlificRefusalError):  # Our own site's block is the one relied on.
            terms = replace(terms, group=prolific.create_group(f"Blocked by {terms.internal_name}"))
    _store(ledger, terms)
    chosen = {
        "project": wishes.project,
        "device_compatibility": list(wishes.devices),
        "content_warnings": list(wishes.content_warnings),
        "content_warning_details": wishes.content_warning_details,
    }
    fields = listing_fields(inputs, terms, wishes.filters) | {k: v for k, v in chosen.items() if v}
    if found := _find(prolific, terms):
        if found.status != "UNPUBLISHED":
            # Published by hand, on the terms of an earlier run.
            raise StudyError(
                f'The draft "{terms.internal_name}" was published on Prolific itself, so its link '
                "is closed. Stop it there and change its internal name, then try again."
            )
        listing = prolific.update_study(found.id, fields)
    else:
        try:
            listing = prolific.create_study(fields)
        except UnavailableError:
            if not (found := _find(prolific, terms)):
                raise
            listing = found
    terms = _store(ledger, replace(terms, study=listing.id))
    _check_currency(prolific.study_currency(listing.id), inputs.settings)
    return terms


def _find(prolific: Prolific, terms: Terms) -> Listing | None:
    named = prolific.studies_named(terms.internal_name)
    return min(named, key=lambda listing: listing.status == "UNPUBLISHED", default=None)


def _publish(prolific: Prolific, terms: Terms, ledger: Ledger, endpoint: Endpoint) -> Terms:
    terms = _store(ledger, replace(terms, ordered=True, stopped=False))
    endpoint.put_entry(entry_of(terms))
    check_link(terms)
    listing = prolific.move_study(str(terms.study), "PUBLISH")
    return _store(ledger, replace(terms, status=listing.status))


def _store(ledger: Ledger, terms: Terms) -> Terms:
    ledger.store_panel(PANEL, asdict(terms))
    return terms
