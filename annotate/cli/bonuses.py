"""`annotate bonus`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import annotate
from annotate.cli.options import Yes
from annotate.cli.people import folder_and_names
from annotate.cli.terminal import ProgressBar, command, confirmed, print_err, print_out
from annotate.errors import EndpointError, InputError
from annotate.messages import counted
from annotate.units import format_money

if TYPE_CHECKING:
    from annotate.study.pay.bonuses import Bonuses

_in_doubt = partial(typer.Option, rich_help_panel="Settle a bonus in doubt")


def bonus(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FOLDER] NAME...", help="The study's folder, then the workers."),
    ] = None,
    amount: Annotated[str | None, typer.Option(help="For each of them, such as 1.50.")] = None,
    reason: Annotated[str | None, typer.Option(help="What they are told.")] = None,
    top_up: Annotated[
        bool, typer.Option("--top-up", help="Bring everyone's pay up to the target hourly rate.")
    ] = False,
    paid: Annotated[str | None, _in_doubt(help="This worker did get it.")] = None,
    unpaid: Annotated[str | None, _in_doubt(help="This worker did not get it.")] = None,
    yes: Yes = False,
) -> None:
    """Show the cost, ask, and pay named workers a bonus or top everyone up to the target rate."""
    folder, names = folder_and_names(words or [])
    named = [bool(names), amount is not None, reason is not None]
    if any(named) + top_up + bool(paid) + bool(unpaid) != 1 or any(named) != all(named):
        example = command("bonus", folder, "Ana", "--amount", "1.50", "--reason", "Thank you")
        raise InputError(
            f"Name workers, an amount and a reason, as in {example}. Or give just one of "
            "--top-up, --paid NAME and --unpaid NAME."
        )
    study = annotate.Study(folder)
    if name := paid or unpaid:
        study.settle_bonus(name, paid=bool(paid))
        again = "" if paid else " To pay it, run the command that first sent it again."
        print_out(f"The bonus for {name} is recorded as {'paid' if paid else 'not paid'}.{again}")
        return
    told: list[str] = []

    def show(plan: "Bonuses") -> None:
        print_out(str(plan))
        told.extend(plan.notes)
        print_err(*plan.notes)

    with ProgressBar() as progress:
        if amount is None or reason is None:
            paying = partial(study.top_up, progress=progress)
        else:
            paying = partial(study.bonus, names, amount, reason, progress=progress)
        done = confirmed(study, paying, show, "Pay?", yes)
    print_out(*_outcome(done, top_up))
    print_err(*(note for note in done.notes if note not in told))
    if trouble := [*_refusals(done), *_doubts(done, folder)]:
        raise EndpointError("\n".join(trouble))


def _outcome(done: "Bonuses", top_up: bool) -> Iterator[str]:
    if done.payments:
        total = format_money(done.cost - done.fees, done.spend.currency)
        workers = {payment.worker_id for payment in done.payments}
        yield f"Granted {total} to {counted(len(workers), 'worker')}."
    if done.repeated:
        yield (
            f"Already paid, so not again: {', '.join(line.name for line in done.repeated)}. "
            "To pay a second bonus, give another --reason."
        )
    if top_up and not (done.payments or done.unknown or done.refused):
        yield "Nobody is due a top-up. To pay more, raise target_hourly, or name the workers."


def _refusals(done: "Bonuses") -> Iterator[str]:
    if done.refused:
        yield "These were refused, and not paid. Mend the cause, then run the command again."
        yield from done.refused[:10]
    if more := len(done.refused[10:]):
        yield f"... and {more:,} more"


def _doubts(done: "Bonuses", folder: Path) -> Iterator[str]:
    for line in done.unknown:
        paid = command("bonus", folder, "--paid", line.name)
        unpaid = command("bonus", folder, "--unpaid", line.name)
        amount = format_money(line.amount, done.spend.currency)
        yield (
            f"It is not known whether {line.name} got {amount}. "
            "It counts against the budget, and they get no other bonus until it is settled. Run "
            "this again in some minutes, which looks for it and never sends it twice. If it stays "
            f"in doubt, look at {line.subject} on the website, then run one of:\n"
            f"  {paid}\n  {unpaid}"
        )
