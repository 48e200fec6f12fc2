"""The `model probe` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli.model.relations import embedding_name
from annotate.cli.options import TableFormat, comma_list
from annotate.cli.terminal import ProgressBar, print_err, print_raw


def probe(
    train: Annotated[list[Path], typer.Argument(help="Tables of labelled pairs, to be joined.")],
    target: Annotated[str, typer.Option(help="The column to predict.")],
    test: Annotated[
        Path | None, typer.Option(help="The pairs to score on. Default: cross-validate.")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(help="The sentence columns: A,B. Default: by their usual names.")
    ] = None,
    kind: Annotated[
        Literal["regression", "classification"] | None,
        typer.Option(help="Default: regression if the target holds numbers."),
    ] = None,
    wordnet: Annotated[
        Path | None, typer.Option(help="WordNet's folder, for its relations and its glosses.")
    ] = None,
    corpus: Annotated[
        list[Path] | None,
        typer.Option(help="Text for LSA, in place of the glosses. May be repeated."),
    ] = None,
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Also fit the stacked model with MiniLM.")
    ] = False,
    embedding_model: Annotated[
        str | None, typer.Option(help="In place of MiniLM: an ONNX model's name or folder.")
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Search for the stepwise model's settings. Slow.")
    ] = False,
    folds: Annotated[int | None, typer.Option(min=2, help="Without --test. Default: 5.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For folds, LSA and boosting.")] = 0,
    format: TableFormat = "text",
) -> None:
    """Show how far shallow methods get on labelled sentence pairs."""
    from annotate import models

    with ProgressBar() as progress:
        result = models.probe(
            train,
            target,
            test=test,
            columns=comma_list(columns),
            kind=kind,
            wordnet=wordnet,
            corpus=corpus or (),
            embeddings=embedding_name(embeddings, embedding_model),
            search=search,
            folds=folds,
            seed=seed,
            progress=progress,
        )
    print_raw(result.render(format))
    if format == "csv":  # It has no place for notes.
        print_err(*result.remarks())
