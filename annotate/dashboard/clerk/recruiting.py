"""Actions that bring workers to a study."""

import re
from functools import partial

from annotate.dashboard.clerk.desk import Desk, Step
from annotate.dashboard.spool import Outcome
from annotate.errors import InputError
from annotate.home import are_colleagues, remote_endpoint
from annotate.messages import counted
from annotate.study.recruiting.prolific_recruit import Recruitment
from annotate.tables.tabular import Tabular
from annotate.units import format_money

_SHOWN_ONCE = "A link signs its holder in, and is shown only now. Send each to one person."


def invite(desk: Desk) -> Step:
    if not (names := desk.lines("names")):
        raise InputError("Write each worker's name on a line of its own.")
    renew = are_colleagues(desk.folder, names) or bool(desk.text("renew"))
    invited = desk.study.invite(names, base_url=_site(desk), renew=renew)
    return Outcome(
        "Invited workers",
        [f"Made {counted(len(invited), 'link')}."],
        notes=[_SHOWN_ONCE],
        links=[(each.name, each.url) for each in invited],
        workers=[each.worker_id for each in invited],
    )


def invite_class(desk: Desk) -> Step:
    name, places = desk.text("name"), desk.number("places") or 0
    url = desk.study.invite_class(name, places=places, base_url=_site(desk))
    line = f"Up to {places:,} people can join by its link, for a week."
    return Outcome("Invited a class", [line], links=[(name, url)])


def panel(desk: Desk) -> Step:
    """Make or change the link for any panel. With no changes, show it."""
    is_changed = any(map(desk.text, desk.job.form))
    link = desk.study.recruit(
        places=desk.number("places"),
        hits_per_shift=desk.number("hits_per_shift"),
        parameter=desk.text("parameter") or None,
        code=desk.text("code") or None,
        redirect=desk.text("redirect") or None,
        open={"open": True, "closed": False}.get(desk.text("state")),
        base_url=_site(desk) if is_changed else None,
    )
    shifts = [[s.participant, str(s.hits_done), s.state] for s in link.shifts]
    terms = (
        f"{counted(link.places, 'place')}, each a shift of {counted(link.hits_per_shift, 'HIT')}"
    )
    return Outcome(
        "The panel's link",
        [f"It is {'open' if link.open else 'closed'}, with {terms}."] * is_changed,
        [(name, text) for name, text in (("Terms", terms), ("Code", link.code)) if text],
        [Tabular(["Participant", "HITs", "State"], shifts, "lrl")],
        link.notes,
        [("Give the panel this link", f"{link.url}?{link.parameter}=ID")],
    )


def prolific(desk: Desk) -> Step:
    def describe(offer: Recruitment) -> Outcome:
        cost = format_money(offer.cost, offer.spend.currency)
        title = "Published on Prolific" if offer.applied else "Publish on Prolific"
        line = f"{counted(offer.places, 'place')}, for {cost} with fees."
        terms = (each.partition(" ") for each in str(offer).splitlines())
        return Outcome(title, [line], [(name, text) for name, _, text in terms], notes=offer.notes)

    filters = (line.partition("=") for line in desk.lines("filters"))
    recruiting = partial(
        desk.study.recruit_prolific,
        minutes=desk.number("minutes"),
        reward_per_shift=desk.text("reward") or None,
        hits_per_shift=desk.number("hits_per_shift"),
        filters={name.strip(): re.findall(r"[^,\s]+", values) for name, _, values in filters},
        project=desk.text("project") or None,
        devices=desk.lines("devices"),
        content_warnings=desk.lines("content_warning"),
        content_warning_details=desk.text("content_warning_details") or None,
        base_url=_site(desk),
    )
    return desk.propose(recruiting, describe, "Publish on Prolific")


def _site(desk: Desk) -> str | None:
    return None if remote_endpoint(desk.folder) else desk.job.origin


ACTIONS = invite, invite_class, panel, prolific
