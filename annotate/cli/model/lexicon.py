"""Commands that put a lexicon of relations to work on entailment."""

from pathlib import Path
from typing import Annotated

import typer

from annotate.cli.options import TableFormat, comma_list, output_option
from annotate.cli.terminal import print_err, print_out, print_raw
from annotate.messages import counted

Lexicon = Annotated[
    Path, typer.Argument(help="Labelled pairs: an export, predictions, or a PPDB 2.0 file.")
]
Columns = Annotated[str | None, typer.Option(help="The phrases' columns. Default: p1,p2.")]
Label = Annotated[str | None, typer.Option(help="The label column.")]
Confidence = Annotated[str | None, typer.Option(help="The column for --min-confidence.")]
Least = Annotated[float | None, typer.Option(help="Keep pairs with at least this confidence.")]
Without = Annotated[str | None, typer.Option(help="Relations to leave out: A,B.")]


def axioms(
    lexicon: Lexicon,
    output: Annotated[Path, output_option(help="The Prolog file to write.")],
    wordnet: Annotated[
        Path | None, typer.Option(help="WordNet's folder, for base forms and parts of speech.")
    ] = None,
    without: Without = None,
    min_confidence: Least = None,
    columns: Columns = None,
    label: Label = None,
    confidence: Confidence = None,
) -> None:
    """Write a lexicon as Prolog axioms, in Nutcracker's format."""
    from annotate.models.entailment.lexicon_file import LexiconFile

    file = LexiconFile(
        lexicon, comma_list(columns), label, confidence, min_confidence, comma_list(without) or ()
    )
    facts, notes = file.export_axioms(output, wordnet=wordnet)
    print_err(*notes)
    kinds = ", ".join(f"{name} {count:,}" for name, count in facts.items() if count)
    why = kinds or "no synonym, hyponym or exclusion joins two different phrases"
    print_out(f"Wrote {counted(sum(facts.values()), 'axiom')} to {output}: {why}.")


def entail(
    lexicon: Lexicon,
    test: Annotated[Path, typer.Option(help="Entailment problems, such as SICK's test set.")],
    wordnet: Annotated[Path | None, typer.Option(help="WordNet's folder, as a rival.")] = None,
    without: Without = None,
    min_confidence: Least = None,
    as_format: TableFormat = "text",
    seed: Annotated[int, typer.Option(min=0, help="For the shuffled labels.")] = 0,
    columns: Columns = None,
    label: Label = None,
    confidence: Confidence = None,
) -> None:
    """Measure what a lexicon adds to a fixed entailment aligner, beside controls."""
    from annotate.models.entailment.lexicon_file import LexiconFile

    file = LexiconFile(
        lexicon, comma_list(columns), label, confidence, min_confidence, comma_list(without) or ()
    )
    worth = file.worth(test, wordnet=wordnet, seed=seed)
    print_err(*worth.notes)
    print_raw(worth.render(as_format))
