"""Commands that turn votes into results, from a study or from result files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from annotate.cli.options import HERE, KeepFormulas, comma_list
from annotate.cli.terminal import ProgressBar, print_err, print_out, print_raw
from annotate.errors import InputError
from annotate.messages import counted

if TYPE_CHECKING:
    import pandas as pd

    from annotate import Results

_FILES = "Reading result files"

Sources = Annotated[
    list[Path] | None,
    typer.Argument(help="A study's folder, or result files. Default: the current folder."),
]
Question = Annotated[str | None, typer.Option(help="Which question, if a study has several.")]
Merge = Annotated[
    list[str] | None, typer.Option(help="Join labels, as in O,M=exclusion. May be repeated.")
]
Seed = Annotated[
    int | None, typer.Option(min=0, help="For ties and splits. Default: the study's, or 0.")
]
Item = Annotated[str | None, typer.Option(help="The item column.", rich_help_panel=_FILES)]
Worker = Annotated[str | None, typer.Option(help="The worker column.", rich_help_panel=_FILES)]
Label = Annotated[
    str | None, typer.Option(help="The label column, or a glob.", rich_help_panel=_FILES)
]
Raters = Annotated[
    str | None, typer.Option(help="A column for each rater: A,B,C.", rich_help_panel=_FILES)
]
Missing = Annotated[
    str | None, typer.Option(help="Answers that are no vote: NA,NULL.", rich_help_panel=_FILES)
]
Gold = Annotated[
    Path | None,
    typer.Option(
        help="Items and accepted labels; workers under 50% are left out.", rich_help_panel=_FILES
    ),
]
Method = Annotated[
    Literal["majority", "dawid-skene", "blend", "mean"] | None,
    typer.Option(
        help="How votes become a label. Default: majority; blend after confident stopping; "
        "mean for relatedness."
    ),
]
Level = Annotated[
    Literal["nominal", "ordinal", "interval"] | None,
    typer.Option(help="For Krippendorff's alpha. Default: nominal, or ordinal for a scale."),
]
TableFormat = Annotated[
    Literal["text", "markdown", "latex", "csv", "json"],
    typer.Option("--format", help="How to print the table."),
]


@dataclass(frozen=True)
class _Reading:
    sources: list[Path] | None
    question: str | None
    item: str | None
    worker: str | None
    label: str | None
    raters: str | None
    missing: str | None
    gold: Path | None
    merge: list[str] | None
    seed: int | None = None

    @property
    def paths(self) -> list[Path]:
        return self.sources or [HERE]

    @property
    def study(self) -> Path | None:
        return self.paths[0] if len(self.paths) == 1 and self.paths[0].is_dir() else None

    def results(self, *, with_items: bool = True) -> "Results":
        from annotate.reports.merging import parse_merge

        merges: dict[str, list[str]] = {}
        for name, labels in map(parse_merge, self.merge or ()):
            merges.setdefault(name, []).extend(labels)
        results = self._of_study(self.study) if self.study else self._of_files(with_items)
        results = results.merged(merges) if merges else results
        print_err(*results.notes)
        return results

    def output(self, chosen: Path | None, default_name: str) -> Path:
        from annotate.files import check_output

        if self.study:
            from annotate.study.folder.inputs import output_path

            return output_path(self.study, chosen, default_name)
        path = chosen or Path(default_name)
        if chosen is None and path.exists():
            raise InputError(f"{path} already exists. Name it, or another file, with -o.")
        return check_output(path, default_name, [*self.paths, *filter(None, [self.gold])])

    def _of_study(self, folder: Path) -> "Results":
        from annotate import Study

        for flag in ("item", "worker", "label", "raters", "missing", "gold"):
            if getattr(self, flag) is not None:
                raise InputError(f"--{flag} is for result files, and {folder} is a folder.")
        return Study(folder).results(self.question, seed=self.seed)

    def _of_files(self, with_items: bool) -> "Results":
        from annotate import Results

        return Results.read(
            self.paths,
            item=self.item,
            worker=self.worker,
            label=self.label or self.question,
            raters=comma_list(self.raters),
            missing=comma_list(self.missing),
            gold=self.gold,
            seed=self.seed or 0,
            with_items=with_items,
        )


def agreement(
    sources: Sources = None,
    as_format: TableFormat = "text",
    level: Level = None,
    merge: Merge = None,
    question: Question = None,
    seed: Seed = None,
    item: Item = None,
    worker: Worker = None,
    label: Label = None,
    raters: Raters = None,
    missing: Missing = None,
    gold: Gold = None,
) -> None:
    """Print Fleiss κ for each label and overall, with intervals and Krippendorff's alpha."""
    reading = _Reading(sources, question, item, worker, label, raters, missing, gold, merge, seed)
    print_raw(reading.results(with_items=False).agreement(level=level).render(as_format))


def export(
    sources: Sources = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help=".csv, .tsv, .jsonl or .parquet; for --split a folder."
        ),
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
        Literal["csv", "jsonl", "parquet", "mturk"] | None,
        typer.Option(
            "--format", help="Of split files (default jsonl), or mturk: the website's results CSV."
        ),
    ] = None,
    votes: Annotated[
        bool, typer.Option("--votes", help="Write the single votes, under pseudonyms.")
    ] = False,
    keep_formulas: KeepFormulas = False,
    merge: Merge = None,
    question: Question = None,
    seed: Seed = None,
    item: Item = None,
    worker: Worker = None,
    label: Label = None,
    raters: Raters = None,
    missing: Missing = None,
    gold: Gold = None,
) -> None:
    """Write the training set: each item with its text, label and soft labels."""
    from annotate.reports.dataset.splits import parse_shares

    reading = _Reading(sources, question, item, worker, label, raters, missing, gold, merge, seed)
    shaped = (
        split or min_agreement is not None or drop_abstentions or method not in (None, "majority")
    )
    if as_format == "mturk":
        if shaped or votes or merge or question or not reading.study:
            raise InputError("--format mturk writes all of a study's answers. Give it only -o.")
        _export_mturk(reading.study, reading.output(output, "results.csv"), keep_formulas)
        return
    if votes and shaped:
        raise InputError("--votes writes every vote that counts. Leave out the flags for labels.")
    if group_by and not split:
        raise InputError("--group-by needs --split, such as --split 80/10/10.")
    if as_format and not split and output and output.suffix.lower() != f".{as_format}":
        raise InputError(f"A file's format follows its name. End {output} with .{as_format}.")
    shares = parse_shares(split) if split else ()
    name = "dataset" if split else f"{'votes' if votes else 'labels'}.{as_format or 'csv'}"
    path = reading.output(output, name)
    results = reading.results(with_items=not votes)
    if votes:
        table = results.single_votes()
    else:
        table = results.labels(
            method=method, min_agreement=min_agreement, drop_abstentions=drop_abstentions
        )
    print_err(*table.attrs.get("notes", ()))
    if split:
        written = results.write_splits(
            table,
            path,
            shares=shares,
            group_by=group_by,
            format=as_format or "jsonl",
            keep_formulas=keep_formulas,
        )
        print_err(*written.notes)
        print_out(
            f"Wrote {', '.join(f'{n:,} {part}' for part, n in written.rows.items())} to {path}."
        )
        return
    _write(table, path, "vote" if votes else "item", keep_formulas)


def _export_mturk(folder: Path, path: Path, keep_formulas: bool) -> None:
    from annotate import Study

    with ProgressBar() as progress:
        table = Study(folder).mturk_results(progress=progress)
    _write(table, path, "assignment", keep_formulas)
    print_err("This file names workers by their real ids. Do not publish it.")


def _write(table: "pd.DataFrame", path: Path, row: str, keep_formulas: bool) -> None:
    from annotate.tables.write import write_table

    if inert := write_table(table, path, inert_formulas=not keep_formulas):
        print_err(
            f"Put an apostrophe before {counted(inert, 'cell')} that a spreadsheet would run as a "
            "formula. To keep them as typed, pass --keep-formulas or write .jsonl or .parquet."
        )
    print_out(f"Wrote {counted(len(table), row)} to {path}.")


def workers(
    sources: Sources = None,
    as_format: TableFormat = "text",
    merge: Merge = None,
    question: Question = None,
    item: Item = None,
    worker: Worker = None,
    label: Label = None,
    raters: Raters = None,
    missing: Missing = None,
    gold: Gold = None,
) -> None:
    """Print each worker's votes, control accuracy, agreement, speed and verdict."""
    reading = _Reading(sources, question, item, worker, label, raters, missing, gold, merge)
    print_raw(reading.results(with_items=False).render_workers(as_format))


def report(
    sources: Sources = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The HTML file.")] = None,
    method: Method = None,
    level: Level = None,
    merge: Merge = None,
    question: Question = None,
    seed: Seed = None,
    item: Item = None,
    worker: Worker = None,
    label: Label = None,
    raters: Raters = None,
    missing: Missing = None,
    gold: Gold = None,
) -> None:
    """Write one page for a co-author: plots, disputed items, cost and a methods paragraph."""
    from annotate.files import write_text

    reading = _Reading(sources, question, item, worker, label, raters, missing, gold, merge, seed)
    path = reading.output(output, "report.html")
    write_text(path, reading.results().report(method=method, level=level))
    print_out(f"Wrote {path}.")
