"""The command that has the crowd check a model's predictions."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import annotate
from annotate.cli.options import HERE, Folder, TableFormat, comma_list
from annotate.cli.terminal import ProgressBar, command, print_err, print_out, print_raw
from annotate.errors import InputError
from annotate.messages import counted

_drawing = partial(typer.Option, rich_help_panel="Drawing the sample")


def audit(
    folder: Folder = HERE,
    as_format: TableFormat = "text",
    rehearse: Annotated[
        bool, typer.Option("--rehearse", help="Print the table from simulated workers.")
    ] = False,
    predictions: Annotated[Path | None, _drawing(help="A table, or a PPDB 2.0 file.")] = None,
    size: Annotated[int | None, _drawing(help="Predictions for each label. Default: 1000.")] = None,
    columns: Annotated[str | None, _drawing(help="The phrases' columns. Default: p1,p2.")] = None,
    label: Annotated[str | None, _drawing(help="The label column.")] = None,
    confidence: Annotated[
        str | None, _drawing(help="The confidence column; higher is surer.")
    ] = None,
    votes: Annotated[int | None, _drawing(help="Good votes for each item. Default: 5.")] = None,
    reward: Annotated[str | None, _drawing(help="Pay for one HIT. Default: 0.40.")] = None,
    budget: Annotated[str | None, _drawing(help="A hard cap on all spending.")] = None,
    seed: Annotated[int | None, _drawing(help="For the sample. Default: 0.")] = None,
) -> None:
    """Draw a sample of a model's --predictions as a new study; later, print their precision."""
    flags: dict[str, Any] = {
        "size": size,
        "columns": comma_list(columns),
        "label": label,
        "confidence": confidence,
        "votes": votes,
        "reward": reward,
        "budget": budget,
        "seed": seed,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    if folder.is_file():
        drawing = command("audit", "NEW_FOLDER", "--predictions", folder)
        raise InputError(f"{folder} is a file, not a study. To draw a sample of it: {drawing}")
    if predictions is not None:
        if rehearse or as_format != "text":
            raise InputError("--format and --rehearse are for the table. Draw the sample first.")
        _draw(folder, predictions, given)
    elif given:
        raise InputError(f"--{next(iter(given))} is for drawing a sample, with --predictions FILE.")
    else:
        table = annotate.audit_precision(folder)
        if rehearse:
            with ProgressBar() as progress:
                results = annotate.rehearse(folder, progress=progress).results
            table = annotate.audit_precision(folder, results)
        if table.unlabelled:
            print_err(
                f"Still unlabelled: {table.unlabelled:,} of {counted(table.items, 'pair')}. "
                f"To see why: {command('status', folder)}"
            )
        print_raw(table.render(as_format))


def _draw(folder: Path, predictions: Path, given: dict[str, Any]) -> None:
    from annotate.study.folder.inputs import Inputs

    print_err(*annotate.draw_audit(folder, predictions, **given).notes)
    print_out(
        f"Made a study of {counted(len(Inputs(folder).items), 'pair')} in {folder.absolute()}",
        f"Run it like any other; its pay and budget are in {folder / 'study.toml'}.",
        f"Next: {command('publish', folder)}, and once it is labelled: {command('audit', folder)}",
    )
