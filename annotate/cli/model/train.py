"""The command that trains the relation classifier, and the flags that name its resources."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from annotate.cli.options import comma_list
from annotate.cli.terminal import ProgressBar, print_err, print_json, print_raw
from annotate.errors import InputError

if TYPE_CHECKING:
    from annotate.models.relations.resources import Resources

_PANEL = "Resources"

Parses = Annotated[
    list[Path] | None,
    typer.Option(help="A CoNLL-U file or folder. May be repeated.", rich_help_panel=_PANEL),
]
Ppdb = Annotated[
    list[Path] | None,
    typer.Option(help="A PPDB file, or a list of neighbours.", rich_help_panel=_PANEL),
]
Translations = Annotated[
    list[Path] | None, typer.Option(help="A table of translations.", rich_help_panel=_PANEL)
]
WordNetFolder = Annotated[
    Path | None, typer.Option(help="A WordNet 3.0 folder.", rich_help_panel=_PANEL)
]
Embeddings = Annotated[
    bool, typer.Option("--embeddings", help="Use MiniLM, from the hub.", rich_help_panel=_PANEL)
]
EmbeddingModel = Annotated[
    str | None,
    typer.Option(
        help="In place of MiniLM: a name on the hub, or a folder.", rich_help_panel=_PANEL
    ),
]


def embedding_name(embeddings: bool, embedding_model: str | None) -> str | None:
    from annotate.models.embeddings import MINILM

    return embedding_model or (MINILM if embeddings else None)


def resources(
    parses: list[Path] | None,
    ppdb: list[Path] | None,
    translations: list[Path] | None,
    wordnet: Path | None,
    embeddings: bool,
    embedding_model: str | None,
) -> "Resources":
    from annotate.models import Resources

    name = embedding_name(embeddings, embedding_model)
    return Resources(parses or (), ppdb or (), translations or (), wordnet, name)


def train(
    labels: Annotated[Path, typer.Argument(help="An export, or any table of pairs and labels.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Save the model here, as JSON.")
    ] = None,
    columns: Annotated[str | None, typer.Option(help="The phrases' columns: A,B.")] = None,
    label: Annotated[str | None, typer.Option(help="The label column.")] = None,
    drop_ties: Annotated[
        bool, typer.Option("--drop-ties", help="Leave out the pairs that an export marks as tied.")
    ] = False,
    split_exclusion: Annotated[
        bool, typer.Option("--split-exclusion", help="Keep antonym and alternation apart.")
    ] = False,
    weighting: Annotated[
        Literal["balanced", "sqrt", "none"], typer.Option(help="How much rare labels weigh.")
    ] = "balanced",
    extras: Annotated[bool, typer.Option(help="Use features beyond the paper's.")] = True,
    ablation: Annotated[bool, typer.Option(help="Measure what each group adds.")] = True,
    folds: Annotated[int, typer.Option(min=2, max=100, help="For cross-validation.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="For the folds and the lexical split.")] = 0,
    parses: Parses = None,
    ppdb: Ppdb = None,
    translations: Translations = None,
    wordnet: WordNetFolder = None,
    embeddings: Embeddings = False,
    embedding_model: EmbeddingModel = None,
    as_format: Annotated[
        Literal["text", "markdown", "latex", "json"],
        typer.Option("--format", help="How to print the tables."),
    ] = "text",
) -> None:
    """Train a classifier of phrase relations, and show how well it does on unseen pairs."""
    given = resources(parses, ppdb, translations, wordnet, embeddings, embedding_model)
    from annotate.files import check_output
    from annotate.models import train_relations, write_model
    from annotate.models.relations.tables import tables

    if output:
        check_output(output, "model.json", [labels, *given.files()])
        if output.is_dir():  # Better said now than after the training.
            raise InputError(f"{output} is a folder. Name a file, such as {output / 'model.json'}.")
    with ProgressBar() as progress:
        training = train_relations(
            labels,
            given,
            columns=comma_list(columns),
            label=label,
            drop_ties=drop_ties,
            split_exclusion=split_exclusion,
            extras=extras,
            weighting=weighting,
            folds=folds,
            ablation=ablation,
            seed=seed,
            progress=progress,
        )
    print_err(*training.notes)
    if as_format == "json":
        print_json(training.to_dict())
    else:
        print_raw("\n\n".join(table.render(as_format) for table in tables(training)))
    if output:
        write_model(training.model, output)
        print_err(f"Saved the model to {output}.")
