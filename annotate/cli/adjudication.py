"""The command that hands disputed items to an expert, and takes their decisions."""

from pathlib import Path
from typing import Annotated

import typer

import annotate
from annotate.cli.options import HERE, Folder, output_option
from annotate.cli.terminal import command, print_err, print_out
from annotate.errors import InputError
from annotate.messages import counted


def adjudicate(
    folder: Folder = HERE,
    sheet: Annotated[
        Path | None, typer.Option("--from", help="Decisions: the columns item, label and note.")
    ] = None,
    by: Annotated[str, typer.Option(help="Whose decisions they are.")] = "adjudicator",
    output: Annotated[
        Path | None, output_option(help="The sheet to fill in. Default: out/disputes.csv.")
    ] = None,
    question: Annotated[
        str | None, typer.Option(help="Only this question, if a study has several.")
    ] = None,
) -> None:
    """Write the disputed items as a sheet, or take an expert's decisions from one."""
    from annotate.reports.export import write_file
    from annotate.study.folder.inputs import output_path

    study = annotate.Study(folder)
    if sheet and output:
        raise InputError("Write a sheet with -o, or take one with --from, one at a time.")
    if sheet:
        done = study.adjudicate(sheet, by=by, question=question)
        print_err(*done.notes)
        replaced = f", replacing {done.replaced:,}" * bool(done.replaced)
        repeated = f"; {done.repeated:,} stood already" * bool(done.repeated)
        print_out(f"Stored {counted(done.decided, 'decision')}{replaced}{repeated}.")
        print_out(f"Next: {command('export', folder)}")
        return
    path = output_path(folder, output, "disputes.csv")
    if path.exists():
        raise InputError(
            f"{path} may hold someone's decisions. Delete it, or name another with -o."
        )
    written = write_file(study.disputes(question), path, "disputed item", keep_formulas=False)
    asked = ["--question", question] if question else []
    print_out(
        f"Wrote {written.contents} to {path}, the most disputed first. Fill in `label`.",
        f"Next: {command('adjudicate', folder, '--from', path, *asked)}",
    )
