"""Commands that turn votes into results, from a study or from result files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import annotate
from annotate.cli.options import (
    KeepFormulas,
    TableFormat,
    format_option,
    output_option,
)
from annotate.cli.reading import Reading, reads_votes
from annotate.cli.terminal import ProgressBar, print_err, print_out, print_raw
from annotate.errors import InputError
from annotate.files import write_text

Method = Annotated[
    Literal[
        "majority", "dawid-skene", "blend", "mean",
        "median", "weighted", "words", "central", "none", "sequence", "reliability", "borda",
    ] | None,
    typer.Option(
        help="How votes become a label. Default for a choice: majority; blend after confident "
        "stopping; mean for relatedness. The last eight are for other kinds."
    ),
]  # fmt: skip
Level = Annotated[
    Literal["nominal", "ordinal", "interval"] | None,
    typer.Option(help="For Krippendorff's alpha. Default: nominal, or ordinal for a scale."),
]


@reads_votes()
def agreement(
    reading: Reading,
    as_format: TableFormat = "text",
    level: Level = None,
    by: Annotated[
        Literal["pair", "version"] | None,
        typer.Option(help="A row for each pair of raters, or each version of the task."),
    ] = None,
) -> None:
    """Print Krippendorff's alpha with each kind's own measures, such as Fleiss κ per label."""
    if by:
        from annotate.reports.breakdown import render_breakdown

        table = reading.results(with_items=False).agreement_by(by, level=level)
        print_raw(render_breakdown(table, as_format))
    elif isinstance(found := reading.everything(with_items=False), annotate.Results):
        print_raw(found.agreement(level=level).render(as_format))
    else:
        print_raw(found.render_agreement(as_format, level=level))


@reads_votes(with_models=True)
def export(
    reading: Reading,
    output: Annotated[
        Path | None, output_option(help=".csv, .tsv, .jsonl or .parquet; for --split a folder.")
    ] = None,
    method: Method = None,
    min_agreement: Annotated[
        float | None, typer.Option(min=0, max=1, help="Keep items with at least this agreement.")
    ] = None,
    drop_abstentions: Annotated[
        bool, typer.Option("--drop-abstentions", help='Drop items that "I cannot tell" won.')
    ] = False,
    split: Annotated[
        str | None, typer.Option(help="Train, validation and test shares: 80/10/10.")
    ] = None,
    group_by: Annotated[
        str | None, typer.Option(help="Items equal in this column share a split.")
    ] = None,
    as_format: Annotated[
        Literal[
            "csv",
            "jsonl",
            "parquet",
            "mturk",
            "conll",
            "hf-tokens",
            "hf-audio",
            "coco",
            "yolo",
            "preferences",
        ]
        | None,
        format_option(
            help="Of split files (default jsonl); a trainer's own; or mturk, the website's results."
        ),
    ] = None,
    votes: Annotated[
        bool, typer.Option("--votes", help="Write the single votes, under pseudonyms.")
    ] = False,
    keep_formulas: KeepFormulas = False,
) -> None:
    """Write the training set: each item with its text, label and soft labels."""
    from annotate.reports.export import Export, write_file

    labels = (method, min_agreement, drop_abstentions, split)
    selects_votes = reading.merge or reading.question or reading.max_error is not None
    if as_format != "mturk":
        request = Export(*labels, group_by, as_format, votes, keep_formulas)
        path = reading.output(output, request.default_name)
        written = request.write(reading.everything(with_items=not votes), path)
    elif Export(*labels).shapes_labels or votes or selects_votes or not reading.study:
        raise InputError("--format mturk writes all of a study's answers. Give it only -o.")
    else:
        path = reading.output(output, "results.csv")
        with ProgressBar() as progress:
            table = annotate.Study(reading.study).mturk_results(progress=progress)
        written = write_file(table, path, "assignment", keep_formulas)
        written.notes.append("This file names workers by their real ids. Do not publish it.")
    print_err(*written.notes)
    print_out(f"Wrote {written.contents} to {path}.")


@reads_votes("merge", "adjudicated")
def rank(
    reading: Reading,
    as_format: TableFormat = "text",
    output: Annotated[
        Path | None,
        output_option(help="A table (.csv, .tex, .md, .json) or a plot (.pdf, .png, .svg)."),
    ] = None,
    win_rates: Annotated[
        bool, typer.Option("--win-rates", help="Give each pair's record in place of the scores.")
    ] = False,
    keep_formulas: KeepFormulas = False,
) -> None:
    """Rank the candidates of a comparison, with intervals, win rates and workers' biases."""
    from annotate.questions.leaderboard import RENDERED
    from annotate.reports.dataset.splits import formula_notes

    path = output and reading.output(output, "")
    if path and as_format not in (
        "text",
        RENDERED.get(path.suffix.lower(), path.suffix.lower()[1:]),
    ):
        raise InputError(f"A file's format follows its name. Leave out --format, or rename {path}.")
    found = reading.everything(with_items=True)
    board = (found if isinstance(found, annotate.Results) else found.ranked()).leaderboard()
    if path or as_format == "csv":
        print_err(*board.notes)
    if path:
        inert = board.write(path, win_rates=win_rates, keep_formulas=keep_formulas)
        print_err(*formula_notes(inert, board.table))
        print_out(f"Wrote {path}.")
    else:
        print_raw(board.render(as_format, win_rates=win_rates))


@reads_votes("seed", "adjudicated")
def workers(reading: Reading, as_format: TableFormat = "text") -> None:
    """Print each worker's votes, control accuracy, agreement, speed and verdict."""
    print_raw(reading.results(with_items=False).render_workers(as_format))


@reads_votes(with_models=True)
def report(
    reading: Reading,
    output: Annotated[Path | None, output_option(help="The HTML file.")] = None,
    method: Method = None,
    level: Level = None,
) -> None:
    """Write one page for a co-author: plots, disputed items, cost and a methods paragraph."""
    path = reading.output(output, "report.html")
    write_text(path, reading.results().report(method=method, level=level))
    print_out(f"Wrote {path}.")
