"""Commands about workers: inviting them, paying them, hearing them and forgetting them."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import annotate
from annotate.cli.json_output import iso_time, to_plain
from annotate.cli.market import open_market
from annotate.cli.options import (
    HERE,
    AsFormat,
    BaseUrl,
    Database,
    Folder,
    MarketFolder,
    SheetFormat,
    Yes,
)
from annotate.cli.terminal import ask, command, print_err, print_json, print_out, print_raw
from annotate.errors import InputError
from annotate.messages import counted
from annotate.network import is_loopback
from annotate.tables.tabular import Tabular, text_table
from annotate.units import format_money, parse_cents, parse_seconds

if TYPE_CHECKING:
    from annotate.mturk.accounts import Account

_PRIVATE = "A link signs its holder in, and is shown only now. Send each to one person."
_for_staff = partial(typer.Option, rich_help_panel="Links to the dashboard")
_for_class = partial(typer.Option, rich_help_panel="One link for a whole class")

Requester = Annotated[str | None, typer.Option(help="Whose, on a shared market.")]


def invite(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FOLDER] NAME...", help="The folder, then the workers."),
    ] = None,
    base_url: BaseUrl = None,
    renew: Annotated[
        bool, typer.Option("--renew", help="Make a new link, and end the old one.")
    ] = False,
    locale: Annotated[str | None, typer.Option(help="Their country, as US or US-CA.")] = None,
    role: Annotated[
        Literal["owner", "adjudicator", "viewer"] | None, _for_staff(help="What they may do there.")
    ] = None,
    revoke: Annotated[bool, _for_staff("--revoke", help="End these people's links to it.")] = False,
    class_name: Annotated[str | None, _for_class("--class", help="The class's name.")] = None,
    places: Annotated[int | None, _for_class(min=1, help="How many may join.")] = None,
    expires: Annotated[str | None, _for_class(help="After how long. Default: 7d.")] = None,
    as_format: AsFormat = "text",
    database: Database = None,
) -> None:
    """Make one private link for each worker, for a class, or for the dashboard."""
    from annotate.home import apply_settings, are_colleagues, open_accounts, remote_endpoint

    folder, names = folder_and_names(words or [])
    if class_name is None and (places or expires or not names):
        raise InputError(
            f"Name the workers, as in {command('invite', folder, 'Ana', 'Ben')}, or make a "
            "class's link with --class NAME --places N."
        )
    if class_name is not None and (names or places is None):
        raise InputError("A class's link takes --class NAME --places N, and no workers' names.")
    if (role or revoke) and (class_name or locale or (role and revoke)):
        raise InputError("Links to the dashboard take names, and either --role or --revoke.")
    if revoke:
        annotate.Dashboard(folder).revoke(names)
        print_out(f"Ended {counted(len(names), 'link')} to the dashboard.")
        return
    if role:
        staff = annotate.Dashboard(folder).invite(names, role, base_url=base_url, renew=renew)
        links = [{"name": name, "worker_id": None, "url": url} for name, url in staff.items()]
        _print_links(links, _PRIVATE, as_format)
        return
    is_team = are_colleagues(folder, names)
    with open_accounts(folder, database) as market:
        print_err(*apply_settings(folder, market))
        if class_name is not None and places:
            seconds = parse_seconds(expires or "7d")
            url = market.invite_class(
                class_name,
                places=places,
                expires=seconds,
                base_url=base_url,
                locale=locale,
                renew=renew,
            )
            links = [{"name": class_name, "worker_id": None, "url": url}]
            note = f"Up to {places:,} people can join through it, for {expires or '7d'}."
        else:
            invited = market.invite(names, base_url=base_url, renew=renew or is_team, locale=locale)
            links = [asdict(invitation) for invitation in invited]
            note = _PRIVATE + " Their earlier links have ended." * is_team
    _print_links(links, note, as_format)
    if as_format == "text" and is_loopback(str(links[0]["url"])) and not remote_endpoint(folder):
        print_err(
            "This address opens only on this machine. For workers elsewhere, run "
            f"{command('serve', folder, '--host', '0.0.0.0')}, then invite them with --renew."
        )


def _print_links(links: list[dict[str, str | None]], note: str, as_format: str) -> None:
    if as_format == "json":
        print_json(links)
    else:
        rows = [(str(link["name"]), str(link["url"])) for link in links]
        print_out(text_table(["Name", "Link"], rows, "ll"))
        print_err(note)


def folder_and_names(words: list[str]) -> tuple[Path, list[str]]:
    def is_home(folder: Path) -> bool:
        return (folder / "study.toml").exists() or (folder / ".annotate").is_dir()

    names_only = not words or (is_home(HERE) and not is_home(Path(words[0])))
    folder, names = (HERE, words) if names_only else (Path(words[0]), words[1:])
    for name in names:
        if "," in name or (names_only and name == HERE.resolve().name):
            raise InputError(
                f"{name!r} does not look like one worker's name. Separate names with spaces, "
                "and leave out the folder when you are in it."
            )
    return folder, names


def payouts(
    folder: MarketFolder = HERE,
    as_format: SheetFormat = "text",
    record: Annotated[
        Path | None, typer.Option(help="Record as paid what this CSV from here says is owed.")
    ] = None,
    paid: Annotated[
        list[str] | None, typer.Option(help="Record that this worker was paid. May be repeated.")
    ] = None,
    amount: Annotated[
        str | None, typer.Option(help="With --paid, if not all that is owed.")
    ] = None,
    note: Annotated[str, typer.Option(help="Kept with the payments: how they were made.")] = "",
    requester: Requester = None,
    yes: Yes = False,
    database: Database = None,
) -> None:
    """List what each worker is owed, and record what has been paid. It moves no money."""
    from annotate.home import open_accounts, require_own_market
    from annotate.market.pay_sheet import payment_to, read_sheet

    if (record and paid) or (amount and not paid):
        raise InputError("Record payments with --record FILE, or with --paid NAME [--amount X].")
    cents = None if amount is None else parse_cents(amount)
    whose = {"requester": requester} if requester else {}
    if requester:
        require_own_market(folder, database, "--requester")
    with open_accounts(folder, database) as market:
        accounts = market.payouts(**whose)
        if not (record or paid):
            _print_accounts(accounts, requester, as_format)
            return
        named = list(dict.fromkeys(payment_to(accounts, worker, cents) for worker in paid or ()))
        payments = read_sheet(record) if record else named
        names = {p.worker: p.worker for p in payments} | {a.worker_id: a.name for a in accounts}
        rows = [(names[p.worker], format_money(p.amount, p.currency)) for p in payments]
        print_out(text_table(["Worker", "Paid"], rows, "lr"))
        ask("Record these as paid?", yes=yes)
        new = market.record_payments(payments, note=note, **whose)
    print_out(f"Recorded {counted(len(new), 'payment')}.")
    if repeated := [names[p.worker] for p in payments if p not in new]:
        print_err(
            f"Skipped, as this sheet is already recorded for them: {', '.join(repeated)}. "
            "Record a further payment with --paid."
        )


def _print_accounts(accounts: list["Account"], requester: str | None, as_format: str) -> None:
    from annotate.market.pay_sheet import AMOUNTS, owed_table, pay_sheet

    if as_format == "csv":
        print_raw(pay_sheet(accounts, requester).render("csv"))
    elif as_format == "json":
        print_json([to_plain(account, *AMOUNTS) for account in accounts])
    elif not accounts:
        print_out("Nobody has submitted any work.")
    else:
        print_raw(owed_table(accounts).render("text"))


def complaints(
    folder: MarketFolder = HERE,
    answer: Annotated[str | None, typer.Option(help="Close the complaint with this id.")] = None,
    reply: Annotated[str | None, typer.Option(help="What its worker is told.")] = None,
    requester: Requester = None,
    as_format: AsFormat = "text",
    database: Database = None,
) -> None:
    """List workers' appeals and reports of broken HITs, or answer one."""
    from annotate.home import is_study, require_own_market

    if (answer is None) != (reply is None):
        raise InputError("To answer a complaint, give both --answer ID and --reply TEXT.")
    whose = {"requester": requester} if requester else {}
    if requester:
        require_own_market(folder, database, "--requester")
    is_own = is_study(folder) and not (requester or database)
    home: AbstractContextManager[annotate.Market | annotate.Study]
    home = nullcontext(annotate.Study(folder)) if is_own else open_market(folder, database)
    with home as market:
        if answer is not None and reply is not None:
            before = market.complaints(**whose)
            gone = [each.name for each in before if each.id == answer and each.account_closed]
            market.answer_complaint(answer, reply, **whose)
            print_err(
                f"Closed. {gone[0]} has closed their account, so no reply can reach them."
                if gone
                else "The reply is in the worker's inbox."
            )
        unanswered = market.complaints(**whose)
    if as_format == "json":
        print_json([to_plain(complaint) for complaint in unanswered])
        return
    for each in unanswered:
        kind, about = "Broken HIT", f"HIT {each.hit_id}"
        if each.kind == "appeal":
            kind, about = "Appeal", counted(len(each.assignment_ids), "rejected HIT")
        author = f"{each.name} ({each.worker_id})"
        when = datetime.fromtimestamp(each.created_at, UTC)
        print_out(f"{each.id}: {kind}, {when:%Y-%m-%d %H:%M} UTC, by {author}, about {about}")
        print_out(*(f"    {line}" for line in each.text.splitlines()), "")
    print_out(f"{counted(len(unanswered), 'complaint')} open.")
    if unanswered:
        print_err(
            "Grant an appeal with `annotate review --reverse NAME`, or answer with "
            "--answer ID --reply TEXT."
        )


def consents(folder: Folder = HERE, as_format: SheetFormat = "text") -> None:
    """List each worker's answer to the study's consent page."""
    header = ["worker_id", "answer", "answered_at", "withdrawn_at", "text_version", "name"]
    rows = []
    for each in annotate.Study(folder).consents():
        times = iso_time(each.answered_at), iso_time(each.withdrawn_at)
        rows.append([each.worker_id, each.state, *times, each.text_version, each.name])
    if as_format == "json":
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        cells = [[cell or "" for cell in row] for row in rows]
        print_raw(Tabular(header, cells, "llllll").render(as_format))


def erase(
    folder: MarketFolder,
    name: Annotated[str, typer.Argument(help="The worker's name or id.")],
    yes: Yes = False,
    database: Database = None,
) -> None:
    """Erase a worker's answers and identity, at their request. What they are owed stays."""
    from annotate.home import require_own_market

    require_own_market(folder, database, "erasing a worker")
    with open_market(folder, database) as market:
        print_out(
            f"This erases every answer by {name}, and approves their undecided work, for good."
        )
        ask("Erase?", yes=yes)
        receipt = market.erase_worker(name)
    print_out(f"Erased. Give them this receipt, which now stands for them in payouts: {receipt}")
    print_err("Each study erases its own copy at its next `annotate collect`.")
