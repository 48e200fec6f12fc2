"""Commands that turn votes into results, from a study or from result files."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import annotate
from annotate.cli.options import (
    HERE,
    KeepFormulas,
    TableFormat,
    comma_list,
    format_option,
    output_option,
)
from annotate.cli.terminal import ProgressBar, print_err, print_out, print_raw
from annotate.errors import InputError
from annotate.files import check_output, write_text

if TYPE_CHECKING:
    from annotate.reports.all_results import AllResults

Command = Callable[..., None]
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


def parse_merge(text: str) -> tuple[str, list[str]]:
    """Read `O,M=exclusion`. A label that holds a comma goes in double quotes."""
    listed, _, name = text.rpartition("=")
    try:
        labels = [label.strip() for label in next(csv.reader([listed], skipinitialspace=True))]
    except csv.Error:
        labels = []
    if not (labels and all(labels) and name.strip()):
        raise InputError(
            f"Cannot read the merge {text!r}. Write the labels, then their new name: O,M=exclusion."
        )
    return name.strip(), labels


_for_files = partial(typer.Option, rich_help_panel="Reading result files")


@dataclass(frozen=True)
class _Reading:
    """The argument and the options that say which votes to read."""

    sources: Annotated[
        list[Path] | None,
        typer.Argument(help="A study's folder, or result files. Default: the current folder."),
    ] = None
    merge: Annotated[
        list[str] | None, typer.Option(help="Join labels, as in O,M=exclusion. May be repeated.")
    ] = None
    question: Annotated[
        str | None, typer.Option(help="Only this question, if a study has several.")
    ] = None
    seed: Annotated[
        int | None, typer.Option(min=0, help="For ties and splits. Default: the study's, or 0.")
    ] = None
    kind: Annotated[
        Literal[
            "choice",
            "several",
            "number",
            "text",
            "spans",
            "boxes",
            "pairwise",
            "ranking",
            "best-worst",
        ]
        | None,
        _for_files(help="What an answer is. Default: choice, or a comparison's by its columns."),
    ] = None
    items: Annotated[Path | None, _for_files(help="The items' text or media, by their ids.")] = None
    item: Annotated[str | None, _for_files(help="The item column.")] = None
    worker: Annotated[str | None, _for_files(help="The worker column.")] = None
    label: Annotated[str | None, _for_files(help="The label column, or a glob.")] = None
    raters: Annotated[str | None, _for_files(help="A column for each rater: A,B,C.")] = None
    missing: Annotated[str | None, _for_files(help="Answers that are no vote: NA,NULL.")] = None
    gold: Annotated[
        Path | None, _for_files(help="Items and accepted labels; workers under 50% are left out.")
    ] = None

    @property
    def paths(self) -> list[Path]:
        return self.sources or [HERE]

    @property
    def study(self) -> Path | None:
        return self.paths[0] if len(self.paths) == 1 and self.paths[0].is_dir() else None

    def results(self, *, with_items: bool = True) -> "annotate.Results":
        merges: dict[str, list[str]] = {}
        for name, labels in map(parse_merge, self.merge or ()):
            merges.setdefault(name, []).extend(labels)
        if self.study:
            results = self._opened(self.study).results(self.question, seed=self.seed)
        else:
            results = self._of_files(with_items)
        results = results.merged(merges) if merges else results
        print_err(*results.notes)
        return results

    def everything(self, *, with_items: bool) -> "annotate.Results | AllResults":
        """Read every question of a study that has several, unless one is singled out."""
        if not self.study or self.question or self.merge:
            return self.results(with_items=with_items)
        found = self._opened(self.study).all_results(seed=self.seed)
        print_err(*found.notes)
        return found if len(found) > 1 else next(iter(found.values()))

    def output(self, chosen: Path | None, default_name: str) -> Path:
        if self.study:
            from annotate.study.folder.inputs import output_path

            return output_path(self.study, chosen, default_name)
        path = chosen or Path(default_name)
        if chosen is None and path.exists():
            raise InputError(f"{path} already exists. Name it, or another file, with -o.")
        return check_output(
            path, default_name, [*self.paths, *filter(None, [self.gold, self.items])]
        )

    def _opened(self, folder: Path) -> "annotate.Study":
        for flag in ("kind", "items", "item", "worker", "label", "raters", "missing", "gold"):
            if getattr(self, flag) is not None:
                raise InputError(f"--{flag} is for result files, and {folder} is a folder.")
        return annotate.Study(folder)

    def _of_files(self, with_items: bool) -> "annotate.Results":
        return annotate.Results.read(
            self.paths,
            item=self.item,
            worker=self.worker,
            label=self.label or self.question,
            raters=comma_list(self.raters),
            missing=comma_list(self.missing),
            gold=self.gold,
            seed=self.seed or 0,
            with_items=with_items,
            kind=self.kind,
            items=self.items,
        )


def _reads_votes(without: str = "") -> Callable[[Command], Command]:
    """Give a command the fields of `_Reading` as parameters, in place of its first one."""

    def decorate(command: Command) -> Command:
        fields = signature(_Reading).parameters.values()
        sources, *options = (field for field in fields if field.name != without)
        _, *own = signature(command).parameters.values()

        def run(**given: Any) -> None:
            reading = _Reading(**{p.name: given.pop(p.name) for p in (sources, *options)})
            command(reading, **given)

        parameters = [sources, *own, *options]
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


@_reads_votes()
def agreement(reading: _Reading, as_format: TableFormat = "text", level: Level = None) -> None:
    """Print Krippendorff's alpha with each kind's own measures, such as Fleiss κ per label."""
    found = reading.everything(with_items=False)
    if isinstance(found, annotate.Results):
        print_raw(found.agreement(level=level).render(as_format))
    else:
        print_raw(found.render_agreement(as_format, level=level))


@_reads_votes()
def export(
    reading: _Reading,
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
    selects_votes = reading.merge or reading.question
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


@_reads_votes(without="merge")
def rank(
    reading: _Reading,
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
        print_err(*formula_notes(inert))
        print_out(f"Wrote {path}.")
    else:
        print_raw(board.render(as_format, win_rates=win_rates))


@_reads_votes(without="seed")
def workers(reading: _Reading, as_format: TableFormat = "text") -> None:
    """Print each worker's votes, control accuracy, agreement, speed and verdict."""
    print_raw(reading.results(with_items=False).render_workers(as_format))


@_reads_votes()
def report(
    reading: _Reading,
    output: Annotated[Path | None, output_option(help="The HTML file.")] = None,
    method: Method = None,
    level: Level = None,
) -> None:
    """Write one page for a co-author: plots, disputed items, cost and a methods paragraph."""
    path = reading.output(output, "report.html")
    write_text(path, reading.results().report(method=method, level=level))
    print_out(f"Wrote {path}.")
