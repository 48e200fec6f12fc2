"""The command line. Each command parses, calls the library, and prints.

Commands, in the order of work: setup, gold, rehearsal, running, watching, recruiting, people,
bonuses, adjudication, results, audit, model/. For a server: market, hosting.
What commands share: options, reading (which votes), terminal, json_output, errors, address_space.
Help and the reference: help, summaries, examples, parameters.
"""

import atexit
import gc
import io
import sys
from typing import Any

import typer

from annotate.cli import (
    adjudication,
    audit,
    bonuses,
    gold,
    hosting,
    market,
    people,
    recruiting,
    rehearsal,
    results,
    running,
    setup,
    watching,
)
from annotate.cli.address_space import spare_capped_addresses
from annotate.cli.errors import explained
from annotate.cli.help import Command, Group, Overview
from annotate.cli.model.annotators import compare, estimate, label, mix
from annotate.cli.model.lexicon import axioms, entail, prove
from annotate.cli.model.probe import probe
from annotate.cli.model.relations import predict, train

app = typer.Typer(
    help="From a list of items to labels and agreement. Start with `annotate demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    cls=Overview,
    context_settings={"max_content_width": 100, "help_option_names": ["--help", "-h"]},
)

_PANELS: dict[str, list[Any]] = {
    "Prepare a study": [
        rehearsal.demo,
        setup.init,
        setup.add,
        setup.design,
        setup.preview,
        setup.translate,
        rehearsal.rehearse,
    ],
    "Run it": [
        running.publish,
        people.invite,
        recruiting.recruit,
        market.serve,
        running.status,
        running.collect,
        running.review,
        watching.watch,
        running.close,
    ],
    "Look after workers": [
        people.payouts,
        bonuses.bonus,
        people.complaints,
        people.consents,
        people.erase,
    ],
    "Get results": [
        results.agreement,
        results.rank,
        adjudication.adjudicate,
        results.export,
        results.workers,
        results.report,
    ],
    "Run a market": [
        market.keys,
        market.exec_,
        hosting.deploy,
        hosting.backup,
        hosting.restore,
        hosting.move,
    ],
    "Go on to models": [audit.audit],
}


def _add(parent: typer.Typer, commands: list[Any], panel: str | None = None) -> None:
    for command in commands:
        parent.command(command.__name__.rstrip("_"), cls=Command, rich_help_panel=panel)(command)


for _panel, _commands in _PANELS.items():
    _add(app, _commands, _panel)

_gold = typer.Typer(cls=Group, help="Make, inspect and retire gold controls.", no_args_is_help=True)
_add(_gold, [gold.list_, gold.retire, gold.promote, gold.build])
app.add_typer(_gold, name="gold", rich_help_panel="Prepare a study")

_model = typer.Typer(
    cls=Group,
    help="Label with models, check them against people, or train one.",
    no_args_is_help=True,
)
_add(_model, [label, compare, estimate, mix, train, predict, axioms, entail, prove, probe])
app.add_typer(_model, name="model", rich_help_panel="Go on to models")


def main() -> None:
    spare_capped_addresses()
    gc.set_threshold(200_000)  # By default, a large study spends a third of its time collecting.
    atexit.register(gc.freeze)  # Nor need it be taken apart at the end.
    for stream in (sys.stdout, sys.stderr):
        # On Windows a pipe's default encoding has no κ, and line ends in cells would change.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    with explained():
        # As an option of the app, it would make Typer import pydantic before any help.
        if sys.argv[1:] == ["--version"]:
            from importlib.metadata import version

            print(f"annotate-crowd {version('annotate-crowd')}")
            sys.exit(0)
        app(prog_name="annotate")
