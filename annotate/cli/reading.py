"""The options that say which votes a command reads."""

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
    comma_list,
)
from annotate.cli.terminal import command, print_err
from annotate.errors import InputError
from annotate.files import check_output, is_amti_batch, potato_files

if TYPE_CHECKING:
    from annotate.reports.all_results import AllResults

Command = Callable[..., None]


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
_for_models = partial(typer.Option, rich_help_panel="Models")
_OF_MODELS = "predictions", "model", "max_error"


@dataclass(frozen=True)
class Reading:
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
    starred: Annotated[
        bool | None, _for_files(help="Whether Label Studio's ground-truth annotations are votes.")
    ] = None
    order: Annotated[
        str | None, _for_files(help="The labels of a scale, lowest first: never,often,always.")
    ] = None
    gold: Annotated[
        Path | None, _for_files(help="Items and accepted labels; workers under 50% are left out.")
    ] = None
    adjudicated: Annotated[
        Path | None, _for_files(help="Items and the labels that an adjudicator decided on.")
    ] = None
    predictions: Annotated[
        Path | None, _for_models(help="Models' answers: item, answer; perhaps model, confidence.")
    ] = None
    model: Annotated[str | None, _for_models(help="Which, if there are several.")] = None
    max_error: Annotated[
        float | None,
        _for_models(help="Add the model's surest labels, with at most this share of errors."),
    ] = None

    @property
    def paths(self) -> list[Path]:
        return self.sources or [HERE]

    @property
    def study(self) -> Path | None:
        path, *others = self.paths
        is_results = others or not path.is_dir() or is_amti_batch(path) or potato_files(path)
        return None if is_results else path

    def results(self, *, with_items: bool = True) -> "annotate.Results":
        merges: dict[str, list[str]] = {}
        for name, labels in map(parse_merge, self.merge or ()):
            merges.setdefault(name, []).extend(labels)
        if self.study:
            results = self._opened(self.study).results(self.question, seed=self.seed)
        else:
            results = self._of_files(with_items)
            results = results.adjudicated(self.adjudicated) if self.adjudicated else results
        if self.predictions:
            results = results.with_predictions(self.predictions, model=self.model)
        results = results.merged(merges) if merges else results
        if self.max_error is not None:
            results = results.mixed(self.model, max_error=self.max_error)
        print_err(*results.notes)
        return results

    def everything(self, *, with_items: bool) -> "annotate.Results | AllResults":
        """Read every question of a study that has several, unless one is singled out."""
        if (
            not self.study
            or self.question
            or self.merge
            or self.predictions
            or self.max_error is not None
        ):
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
            path,
            default_name,
            [
                *self.paths,
                *filter(None, [self.gold, self.items, self.adjudicated, self.predictions]),
            ],
        )

    def _opened(self, folder: Path) -> "annotate.Study":
        if self.adjudicated:
            raise InputError(
                "A study keeps its decisions. Give it the sheet first: "
                + command("adjudicate", folder, "--from", self.adjudicated)
            )
        for flag, value in vars(self).items():
            if value is not None and flag not in (
                "sources",
                "merge",
                "question",
                "seed",
                *_OF_MODELS,
            ):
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
            order=comma_list(self.order),
            starred=self.starred,
        )


def reads_votes(*without: str, with_models: bool = False) -> Callable[[Command], Command]:
    """Give a command the fields of `Reading` as parameters, in place of its first one."""

    without += () if with_models else _OF_MODELS

    def decorate(function: Command) -> Command:
        fields = signature(Reading).parameters.values()
        sources, *options = (field for field in fields if field.name not in without)
        _, *own = signature(function).parameters.values()

        def run(**given: Any) -> None:
            reading = Reading(**{p.name: given.pop(p.name) for p in (sources, *options)})
            function(reading, **given)

        parameters = [sources, *own, *options]
        run.__name__, run.__doc__ = function.__name__, function.__doc__
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate
