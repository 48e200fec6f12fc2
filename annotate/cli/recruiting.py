"""The command that brings participants from a panel."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

import annotate
from annotate.cli.json_output import to_plain
from annotate.cli.options import HERE, BaseUrl, Folder, SheetFormat, Yes, comma_list
from annotate.cli.terminal import command, confirmed, print_err, print_json, print_out, print_raw
from annotate.errors import InputError
from annotate.messages import counted
from annotate.tables.tabular import Tabular

if TYPE_CHECKING:
    from annotate.study.recruiting.panel import Panel
    from annotate.study.recruiting.prolific_recruit import Recruitment

_prolific = partial(typer.Option, rich_help_panel="Prolific")
_any_panel = partial(typer.Option, rich_help_panel="Any other panel")


def recruit(
    folder: Folder = HERE,
    hits_per_shift: Annotated[
        int | None, typer.Option(min=1, help="The HITs that one participant does.")
    ] = None,
    base_url: BaseUrl = None,
    prolific: Annotated[bool, _prolific("--prolific", help="Publish a study there.")] = False,
    project: Annotated[
        str | None, _prolific(help="The id of the project, whose workspace pays.")
    ] = None,
    minutes: Annotated[
        int | None, _prolific(min=1, help="For a shift. Default: by a pilot.")
    ] = None,
    reward_per_shift: Annotated[str | None, _prolific(help="Default: its HITs' rewards.")] = None,
    filters: Annotated[
        list[str] | None, _prolific("--filter", help="Who may take part: ID=VALUE,...")
    ] = None,
    devices: Annotated[
        str | None, _prolific(help="Any of desktop,tablet,mobile. Default: all.")
    ] = None,
    content_warning: Annotated[str | None, _prolific(help="sensitive, explicit or none.")] = None,
    content_warning_details: Annotated[
        str | None, _prolific(help="What participants will see.")
    ] = None,
    places: Annotated[int | None, _any_panel(min=1, help="How many may take part.")] = None,
    parameter: Annotated[str | None, _any_panel(help="The URL parameter with their id.")] = None,
    code: Annotated[str | None, _any_panel(help="The completion code.")] = None,
    redirect: Annotated[
        str | None, _any_panel(help="Where to end; {participant} is their id.")
    ] = None,
    paid_by_panel: Annotated[
        bool | None,
        _any_panel("--paid-by-panel/--paid-here", help="Who pays for the work."),
    ] = None,
    is_open: Annotated[
        bool | None, _any_panel("--reopen/--close", help="Allow or stop arrivals.")
    ] = None,
    as_format: SheetFormat = "text",
    yes: Yes = False,
) -> None:
    """Bring participants from Prolific, or make an entry link for any other panel."""
    if not prolific:
        own = {
            "--project": project,
            "--minutes": minutes,
            "--reward-per-shift": reward_per_shift,
            "--filter": filters,
            "--devices": devices,
            "--content-warning": content_warning,
            "--content-warning-details": content_warning_details,
        }
        _refuse(own, "needs")
        panel = annotate.Study(folder).recruit(
            places=places,
            parameter=parameter,
            hits_per_shift=hits_per_shift,
            code=code,
            redirect=redirect,
            paid_by_panel=paid_by_panel,
            base_url=base_url,
            open=is_open,
        )
        if as_format == "json":
            print_json(to_plain(panel))
        elif as_format == "csv":
            print_raw(_participants(panel).render("csv"))
        else:
            print_out(*_panel(panel))
        print_err(*panel.notes)
        return

    others = {"--places": places, "--parameter": parameter, "--code": code, "--redirect": redirect}
    switches = {"--paid-by-panel/--paid-here": paid_by_panel, "--reopen/--close": is_open}
    _refuse({**others, **switches, "--format csv": as_format == "csv" or None}, "does not go with")
    chosen = _filters(filters or [])
    show = print_err if as_format == "json" else print_out
    told: list[str] = []

    def show_offer(offer: "Recruitment") -> None:
        show(str(offer))
        print_err(*(note for note in offer.notes if note not in told))
        told.extend(offer.notes)

    study = annotate.Study(folder)
    recruiting = partial(
        study.recruit_prolific,
        minutes=minutes,
        reward_per_shift=reward_per_shift,
        hits_per_shift=hits_per_shift,
        filters=chosen,
        project=project,
        devices=comma_list(devices) or (),
        content_warnings=comma_list(content_warning) or (),
        content_warning_details=content_warning_details,
        base_url=base_url,
    )
    done = confirmed(study, recruiting, show_offer, "Publish on Prolific?", yes)
    if done.applied:
        show(f"Published Prolific study {done.prolific_id}.")
        show(f"Next: keep the site up, and run {command('watch', folder)}")
    else:
        show(f"Prolific study {done.prolific_id} is already published.", str(done))
    print_err(*(note for note in done.notes if note not in told))
    if as_format == "json":
        offer = to_plain(done, "reward_per_shift", "cost", "fees", "hourly", "balance")
        print_json(offer | {"spend": done.spend.to_dict()})


def _refuse(options: Mapping[str, object], relation: str) -> None:
    for flag, value in options.items():
        if value is not None:
            raise InputError(f"{flag} {relation} --prolific. See `annotate recruit --help`.")


def _filters(given: list[str]) -> dict[str, list[str]]:
    filters: dict[str, list[str]] = {}
    for text in given:
        name, _, listed = text.partition("=")
        values = comma_list(listed)
        if not (name.strip() and values and all(values)):
            raise InputError(f"--filter {text!r} is not a filter. Write it as ID=VALUE,VALUE.")
        filters.setdefault(name.strip(), []).extend(values)
    return filters


def _panel(panel: "Panel") -> Iterator[str]:
    yield f"Link       {panel.url}?{panel.parameter}=ID{'' if panel.open else ' (closed)'}"
    yield f"Places     {panel.places:,}, each a shift of {counted(panel.hits_per_shift, 'HIT')}"
    yield f"Pay        {'by the panel' if panel.paid_by_panel else 'by the HIT, in `payouts`'}"
    if panel.code:
        yield f"Code       {panel.code}"
    if panel.redirect:
        yield f"Redirect   {panel.redirect}"
    if panel.shifts:
        yield ""
        yield _participants(panel).render("text")


def _participants(panel: "Panel") -> Tabular:
    rows = [
        [s.participant, s.worker_id, str(s.hits_done), "yes" if s.finished_at else "no", s.state]
        for s in panel.shifts
    ]
    return Tabular(["participant", "worker_id", "hits_done", "finished", "state"], rows, "llrll")
