"""`annotate watch` and its live view."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import annotate
from annotate.cli.options import HERE, Folder, TrustGold, Yes
from annotate.cli.terminal import ask, command, print_out
from annotate.errors import EndpointError
from annotate.messages import counted, printable
from annotate.units import format_money, parse_seconds

if TYPE_CHECKING:
    from rich.live import Live

    from annotate.study.watch import Mandate, Round

_BAR_WIDTH = 30


def watch(
    folder: Folder = HERE,
    every: Annotated[str, typer.Option(help="The pause between rounds, such as 5m.")] = "10s",
    top_up: Annotated[
        bool, typer.Option("--top-up", help="At the end, pay bonuses up to the target rate.")
    ] = False,
    trust_gold: TrustGold = False,
    yes: Yes = False,
) -> None:
    """Ask once, then collect, review and replace until the study is done or the budget is spent."""

    def confirm(mandate: "Mandate") -> bool:
        print_out(*_mandate(mandate))
        return ask("Go ahead, with no more questions?", yes=yes)

    with _View() as view:
        last = annotate.Study(folder).watch(
            every=parse_seconds(every),
            top_up=top_up,
            trust_gold=trust_gold,
            confirm=confirm,
            on_round=view.show,
        )
    print_out(*_ending(last, folder))
    if last.bonuses and (last.bonuses.refused or last.bonuses.unknown):
        why = "".join(f"{refusal} " for refusal in last.bonuses.refused[:1])
        again = command("bonus", folder, "--top-up")
        raise EndpointError(f"Not every top-up is paid. {why}To go on, run {again}")


def _ending(last: "Round", folder: Path) -> Iterator[str]:
    status = last.status
    if last.state == "short":
        short = counted(status.published_items - status.complete_items, "item")
        why = "" if last.obstacles else " The HITs are closed: see `annotate review --reopen`."
        yield f"Stopped with {short} short of votes.{why}"
        return
    if status.spend.undecided:
        yield "Done: every published item has its votes."
        yield f"Some submissions are yours to decide on Prolific: see {command('status', folder)}"
    else:
        yield "Done: every published item has its votes, and no work is undecided."
    if left := status.items - status.published_items:
        yield f"Next: {command('publish', folder)} for the other {counted(left, 'item')}"
    else:
        yield f"Next: {command('export', folder)} and {command('agreement', folder)}"


def _mandate(mandate: "Mandate") -> Iterator[str]:
    from annotate.study.status import progress_lines

    status = mandate.status
    yield from progress_lines(status)
    yield ""
    yield "With no more questions, this will:"
    yield from (f"- {promise}" for promise in mandate.promises)
    if left := status.items - status.published_items:
        yield f"It leaves the {counted(left, 'unpublished item')} to `annotate publish`."
    if status.endpoint in ("local", "lab"):
        yield "Workers need `annotate serve` to be running too."


def _progress(round_: "Round") -> Iterator[str]:
    from annotate.study.status import progress_lines

    status = round_.status
    filled = _BAR_WIDTH * status.votes // max(status.votes_wanted, 1)
    yield f"Progress      [{'#' * filled:.<{_BAR_WIDTH}}]"
    yield from progress_lines(status)
    for question, kappa in round_.kappa.items():
        which = f" ({question})" if len(round_.kappa) > 1 else ""
        yield f"Fleiss κ      {'n/a' if kappa is None else f'{kappa:.2f}'}{which}"
    if status.complaints:
        yield f"{counted(len(status.complaints), 'complaint')} to answer: `annotate complaints`."
    yield from round_.obstacles
    if round_.trouble:
        yield f"Will try again: {round_.trouble.splitlines()[0]}"


def _actions(round_: "Round") -> Iterator[str]:
    from annotate.study.review.summary import action_lines

    for review in round_.reviews:
        for worker in review.workers:
            if "block" in worker.actions:
                yield f"{worker.name} has {worker.correct} of {worker.controls} controls right."
        yield from action_lines(review)
    if round_.bonuses and round_.bonuses.payments:
        cost = format_money(round_.bonuses.cost, round_.status.spend.currency)
        yield f"Top up {counted(len(round_.bonuses.payments), 'worker')}: {cost}."


class _View(AbstractContextManager["_View"]):
    """What was done scrolls by. The standing is redrawn on a terminal, and logged as it changes."""

    def __init__(self) -> None:
        self._live: Live | None = None
        self._shown: list[str] = []
        self._warned: set[str] = set()

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def show(self, round_: "Round") -> None:
        warnings = set(round_.warnings) - self._warned
        self._warned |= warnings
        news, standing = [*_actions(round_), *sorted(warnings)], list(_progress(round_))
        now = time.strftime("%H:%M:%S")
        if not sys.stdout.isatty():
            news += [line for line in standing if line not in self._shown]
            self._shown = standing
            for line in news:
                print_out(f"{now} {line}")
            return
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            self._live = Live(auto_refresh=False)
            self._live.start()
        for line in news:
            self._live.console.print(Text(f"{now} {printable(line)}"))
        footer = [f"Looked at {now}. Ctrl-C is safe at any time."] * (round_.state == "running")
        self._live.update(Text("\n".join(map(printable, ["", *standing, *footer]))), refresh=True)
