"""`annotate model predict`."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli.model.train import (
    EmbeddingModel,
    Embeddings,
    Parses,
    Ppdb,
    Translations,
    WordNetFolder,
    resources,
)
from annotate.cli.options import AsFormat, Format, KeepFormulas, comma_list
from annotate.cli.terminal import print_err, print_json, print_out
from annotate.messages import counted
from annotate.tables.tabular import text_table


def predict(
    model: Annotated[Path, typer.Argument(help="A file from `annotate model train -o`.")],
    pairs: Annotated[Path, typer.Argument(help="A table of pairs or a PPDB file, gzipped or not.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv, .tsv, .jsonl or .parquet file.")
    ],
    columns: Annotated[
        str | None, typer.Option(help="The two phrases' columns, as A,B.", show_default="p1,p2")
    ] = None,
    parses: Parses = None,
    ppdb: Ppdb = None,
    translations: Translations = None,
    wordnet: WordNetFolder = None,
    embeddings: Embeddings = False,
    embedding_model: EmbeddingModel = None,
    keep_formulas: KeepFormulas = False,
    as_format: AsFormat = Format.TEXT,
) -> None:
    """Label pairs, each with a confidence. Give the resources that the model was trained with."""
    from annotate.models import predict_relations

    done = predict_relations(
        model,
        pairs,
        output,
        resources(parses, ppdb, translations, wordnet, embeddings, embedding_model),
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
    if as_format is Format.JSON:
        print_json({"pairs": total, "labels": done.labels, "syntactic": done.syntactic})
        return
    counts = [(label, f"{count:,}") for label, count in done.labels.items()]
    print_out(
        text_table(["Label", "Pairs"], counts, "lr"), f"Wrote {counted(total, 'pair')} to {output}."
    )
