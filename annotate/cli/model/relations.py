"""The commands that train and apply the relation classifier, and the flags for its resources."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from annotate.cli.options import AsFormat, KeepFormulas, comma_list, format_option, output_option
from annotate.cli.terminal import ProgressBar, print_err, print_json, print_out, print_raw
from annotate.errors import InputError
from annotate.messages import counted
from annotate.tables.tabular import text_table

_resource = partial(typer.Option, rich_help_panel="Resources")

Parses = Annotated[list[Path] | None, _resource(help="A CoNLL-U file or folder. May be repeated.")]
Ppdb = Annotated[list[Path] | None, _resource(help="A PPDB file, or a list of neighbours.")]
Translations = Annotated[list[Path] | None, _resource(help="A table of translations.")]
WordNetFolder = Annotated[Path | None, _resource(help="A WordNet 3.0 folder.")]
Embeddings = Annotated[bool, _resource("--embeddings", help="Use MiniLM, from the hub.")]
EmbeddingModel = Annotated[
    str | None, _resource(help="In place of MiniLM: a name on the hub, or a folder.")
]


def embedding_name(embeddings: bool, embedding_model: str | None) -> str | None:
    from annotate.models.embeddings import MINILM

    return embedding_model or (MINILM if embeddings else None)


def train(
    labels: Annotated[Path, typer.Argument(help="An export, or any table of pairs and labels.")],
    output: Annotated[Path | None, output_option(help="Save the model here, as JSON.")] = None,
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
        Literal["text", "markdown", "latex", "json"], format_option(help="How to print the tables.")
    ] = "text",
) -> None:
    """Train a classifier of phrase relations, and show how well it does on unseen pairs."""
    from annotate.files import check_output
    from annotate.models import Resources, train_relations, write_model
    from annotate.models.relations.tables import tables

    embedder = embedding_name(embeddings, embedding_model)
    given = Resources(parses or (), ppdb or (), translations or (), wordnet, embedder)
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


def predict(
    model: Annotated[Path, typer.Argument(help="A file from `annotate model train -o`.")],
    pairs: Annotated[Path, typer.Argument(help="A table of pairs or a PPDB file, gzipped or not.")],
    output: Annotated[Path, output_option(help="A .csv, .tsv, .jsonl or .parquet file.")],
    columns: Annotated[str | None, typer.Option(help="The two phrases' columns, as A,B.")] = None,
    parses: Parses = None,
    ppdb: Ppdb = None,
    translations: Translations = None,
    wordnet: WordNetFolder = None,
    embeddings: Embeddings = False,
    embedding_model: EmbeddingModel = None,
    keep_formulas: KeepFormulas = False,
    as_format: AsFormat = "text",
) -> None:
    """Label pairs, each with a confidence. Give the resources that the model was trained with."""
    from annotate.models import Resources, predict_relations

    embedder = embedding_name(embeddings, embedding_model)
    done = predict_relations(
        model,
        pairs,
        output,
        Resources(parses or (), ppdb or (), translations or (), wordnet, embedder),
        columns=comma_list(columns),
        keep_formulas=keep_formulas,
        progress=lambda _step, count, _total: print_err(f"Labelled {counted(count, 'pair')}."),
    )
    print_err(*done.notes)
    if done.syntactic:
        print_err(f"Syntactic rules, labelled as plain words and marked: {done.syntactic:,}.")
    if done.inert:
        print_err(
            f"Put an apostrophe before {counted(done.inert, 'cell')} that a spreadsheet would run "
            "as a formula. To keep them, pass --keep-formulas or write .jsonl or .parquet."
        )
    total = sum(done.labels.values())
    if as_format == "json":
        print_json({"pairs": total, "labels": done.labels, "syntactic": done.syntactic})
        return
    counts = [(label, f"{count:,}") for label, count in done.labels.items()]
    print_out(
        text_table(["Label", "Pairs"], counts, "lr"), f"Wrote {counted(total, 'pair')} to {output}."
    )
