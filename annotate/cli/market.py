"""Commands that run a marketplace, in a study's folder or in any other."""

import socket
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

import annotate
from annotate.cli.json_output import to_plain
from annotate.cli.options import HERE, AsFormat, Database, MarketFolder
from annotate.cli.terminal import command, print_err, print_json, print_out
from annotate.errors import InputError, StorageError
from annotate.messages import counted
from annotate.tables.tabular import text_table
from annotate.units import format_money, parse_cents


def open_market(folder: Path, database: str | None, *, create: bool = False) -> "annotate.Market":
    from annotate import home

    if create and not (database or folder.is_dir()):
        print_err(f"Starting a new market in {folder}.")
    if endpoint := home.remote_endpoint(folder):
        print_err(f'This study publishes to "{endpoint}", not to the market in its own folder.')
    return home.open_market(folder, database, create=create)


def serve(
    folder: MarketFolder = HERE,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    base_url: Annotated[
        str | None, typer.Option(help="The public address, behind a proxy: https://label.example.")
    ] = None,
    processes: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
    log_requests: Annotated[
        bool, typer.Option("--log/--no-log", help="Log each request to stderr.")
    ] = True,
    owner_link: Annotated[
        bool, typer.Option(help="Print a link to the dashboard, which lasts a day.")
    ] = True,
    database: Database = None,
) -> None:
    """Run the dashboard, the worker site and the requester API, until Ctrl-C."""
    from annotate.dashboard.pages.app import mount
    from annotate.home import apply_settings, remote_endpoint
    from annotate.market import serve as serve_market
    from annotate.study.journal.staff import operator_link

    def announce(url: str) -> None:
        everywhere = host in ("0.0.0.0", "::")
        named = f"http://{socket.gethostname()}:{url.rpartition(':')[2]}" if everywhere else url
        market.base_url = base_url or named
        # Nothing follows the address: terminals take a full stop for part of the link.
        print_out(f"Until Ctrl-C, the worker site and the MTurk API are at {url}")
        if owner_link:
            with suppress(StorageError):  # A folder that cannot be written has no dashboard.
                path = operator_link(market.folder)
                print_out(f"Your dashboard: {market.base_url if base_url else url}{path}")
        print_err(f"Workers sign in by link: {command('invite', folder, 'NAME...')}")

    with open_market(folder, database, create=True) as market:
        if not remote_endpoint(folder):
            print_err(*apply_settings(folder, market))
        serve_market(
            market,
            host=host,
            port=port,
            base_url=base_url,
            processes=processes,
            log_requests=log_requests,
            on_ready=announce,
            mount=mount,
        )


def keys(
    folder: MarketFolder = HERE,
    requester: Annotated[
        str | None, typer.Option(help="A name; a known one gets another key.")
    ] = None,
    balance: Annotated[
        str | None, typer.Option(help="What the requester may spend. Default: 10000.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the keys.")] = False,
    revoke: Annotated[str | None, typer.Option(help="End the key with this id.")] = None,
    as_format: AsFormat = "text",
    database: Database = None,
) -> None:
    """Make a requester with API keys and a spending allowance; list or revoke keys."""
    if (listing or revoke) and (requester or balance or (listing and revoke)):
        raise InputError("Make, list or revoke keys, one at a time.")
    if balance is not None:
        parse_cents(balance)  # Before a new market is made.
    with open_market(folder, database, create=not (listing or revoke)) as market:
        if revoke:
            market.revoke_key(revoke)
            print_out(f"Revoked {revoke}.")
        elif listing:
            _list_keys(market, as_format)
        else:
            key = market.create_key(requester, balance=balance)
            if as_format == "json":
                print_json(to_plain(key, "balance"))
            else:
                print_out(f"ANNOTATE_ACCESS_KEY_ID={key.access_key_id}")
                print_out(f"ANNOTATE_SECRET_ACCESS_KEY={key.secret_access_key}")
                print_err(
                    f"Requester {key.requester!r}; allowance: {_allowance(key.balance)}. "
                    "The secret is shown only now."
                )


def _list_keys(market: "annotate.Market", as_format: str) -> None:
    listed = market.keys()
    if as_format == "json":
        print_json([to_plain(key, "balance") for key in listed])
        return
    rows = [
        (
            key.requester,
            key.access_key_id,
            f"{datetime.fromtimestamp(key.created_at, UTC):%Y-%m-%d}",
            "revoked" if key.revoked else "active",
            _allowance(key.balance),
        )
        for key in listed
    ]
    print_out(text_table(["Requester", "Access key id", "Made", "State", "Balance"], rows, "llllr"))


def _allowance(cents: int | None) -> str:
    return "no limit" if cents is None else format_money(cents)


def exec_(
    words: Annotated[
        list[str], typer.Argument(metavar="[FOLDER] -- COMMAND...", help="The script to run.")
    ],
    requester: Annotated[str, typer.Option(help="Whose HITs and allowance to use.")] = "local",
    url: Annotated[str | None, typer.Option(help="This market's server, if one runs.")] = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve on this port meanwhile.")
    ] = None,
    database: Database = None,
) -> None:
    """Run an old MTurk script unedited, with its requests sent to this market."""
    from annotate.market.redirect.new_work import latest_hit, work_since
    from annotate.market.redirect.running import run_redirected

    # The parser drops the --, and only that tells a folder from a program.
    own = len(words) - len(sys.argv[sys.argv.index("--") + 1 :]) if "--" in sys.argv else -1
    if own not in (0, 1) or not words[own:]:
        raise InputError("Put -- before the command: annotate exec FOLDER -- python script.py")
    folder = Path(words[0]) if own else HERE
    with open_market(folder, database, create=True) as market:
        latest = latest_hit(market)
        status = run_redirected(
            market, words[own:], requester=requester, url=url, port=port, tell=print_err
        )
        made = work_since(market, latest, requester)
    if made.open_hits:
        print_err(
            f"The command opened {counted(made.open_hits, 'HIT')}, on this market only.",
            *made.warnings,
            f"Next: {command('invite', folder, 'NAME...')}, then {command('serve', folder)}",
        )
    raise typer.Exit(status)
