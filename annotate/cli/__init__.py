"""The command line. Each command parses, calls the library, and prints."""

import gc
import io
import sys
from collections.abc import Callable
from typing import Any

import typer

from annotate.cli import (
    audit,
    bonuses,
    gold,
    market,
    people,
    recruiting,
    rehearsal,
    results,
    running,
    setup,
    watching,
)
from annotate.cli.errors import explained
from annotate.cli.help import Command, Group
from annotate.cli.model.lexicon import axioms, entail
from annotate.cli.model.probe import probe
from annotate.cli.model.relations import predict, train

app = typer.Typer(
    help="From a list of items to crowd labels and agreement tables. Start with `annotate demo`.",
    epilog="`annotate --version` shows the version.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    cls=Group,
    context_settings={"max_content_width": 100, "help_option_names": ["--help", "-h"]},
)

_Command = Callable[..., None]

_PANELS: dict[str, list[Any]] = {
    "Prepare a study": [rehearsal.demo, setup.init, setup.add, setup.preview, rehearsal.rehearse],
    "Run it": [
        running.publish,
        running.status,
        running.collect,
        running.review,
        watching.watch,
        running.close,
    ],
    "Look after workers": [
        people.invite,
        recruiting.recruit,
        people.payouts,
        bonuses.bonus,
        people.complaints,
        people.consents,
        people.erase,
    ],
    "Get results": [results.agreement, results.export, results.workers, results.report],
    "Run a market": [market.serve, market.keys, market.exec_, market.backup],
    "Go on to models": [audit.audit],
}
# Each group's panel, summary and commands.
_GROUPS: dict[str, tuple[str, str, list[_Command]]] = {
    "gold": (
        "Prepare a study",
        "Make, inspect and retire gold controls.",
        [gold.list_, gold.retire, gold.promote, gold.build],
    ),
    "model": (
        "Go on to models",
        "Train and apply models on labelled pairs.",
        [train, predict, axioms, entail, probe],
    ),
}


def _add(parent: typer.Typer, command: _Command, panel: str | None = None) -> None:
    parent.command(command.__name__.rstrip("_"), cls=Command, rich_help_panel=panel)(command)


for _panel, _commands in _PANELS.items():
    for _command in _commands:
        _add(app, _command, _panel)
for _name, (_panel, _summary, _commands) in _GROUPS.items():
    _group = typer.Typer(cls=Group, help=_summary, no_args_is_help=True)
    for _command in _commands:
        _add(_group, _command)
    app.add_typer(_group, name=_name, rich_help_panel=_panel)


def main() -> None:
    gc.set_threshold(200_000)  # By default, a large study spends a third of its time collecting.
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
