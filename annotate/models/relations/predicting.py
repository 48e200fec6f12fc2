"""Labels a file of pairs of any size, a batch at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from annotate.errors import InputError
from annotate.files import AnyPath, check_output
from annotate.messages import Progress
from annotate.models.relations.model_file import read_model
from annotate.models.relations.resources import Resources
from annotate.readers.corpora.pairs import Pair, read_pairs
from annotate.tables.frames import AnyTable, table_path
from annotate.tables.grid import free_names
from annotate.tables.write import write_rows
from annotate.wordnet.garbage import collection_paused

# Each batch goes through every resource once, so larger is faster; this many take about 100 MB.
BATCH_PAIRS = 50_000
_BATCH_CHARACTERS = 2**26

_COLUMNS = {"p1": str, "p2": str, "label": str, "confidence": float, "syntactic": bool}


@dataclass(frozen=True)
class Predictions:
    """What `predict_relations` wrote."""

    labels: dict[str, int]
    """How many pairs got each of the model's labels."""
    syntactic: int
    inert: int
    """Cells that got an apostrophe, so that a spreadsheet will not run them."""
    notes: list[str]


def predict_relations(
    model: AnyPath,
    pairs: AnyTable,
    output: AnyPath,
    resources: Resources,
    *,
    columns: Sequence[str] | None = None,
    keep_formulas: bool = False,
    progress: Progress | None = None,
) -> Predictions:
    """Write each pair with its label and the model's probability for it, in the file's order.

    `resources` are those that the model was trained with. `output` is written whole or not at
    all. `progress` is told how many pairs are done, and a total of 0, as that is not known.

    >>> from annotate.models import Resources, predict_relations
    >>> predict_relations("model.json", "labelled.csv", "out.csv", Resources()).labels
    {'antonym': 31, 'hyponym': 29}
    """
    model, pairs, output = Path(model), table_path(pairs, "pairs"), Path(output)
    check_output(output, "", [model, pairs, *resources.files()])
    trained, source = read_model(model), read_pairs(pairs, columns)
    others = free_names(source.others, _COLUMNS)
    notes = [
        f"The input's column {old!r} is kept as {new!r}."
        for old, new in zip(source.others, others, strict=True)
        if old != new
    ]
    labels, syntactic = Counter(dict.fromkeys(trained.labels, 0)), 0

    def rows() -> Iterator[tuple[object, ...]]:
        nonlocal syntactic
        groups = trained.open(resources)
        while batch := _batch(source.rows):
            with collection_paused():
                predicted, confidences = trained.predict(batch, groups)
            labels.update(predicted)
            for pair, label, confidence in zip(batch, predicted, confidences.tolist(), strict=True):
                syntactic += pair.syntactic
                yield pair.p1, pair.p2, label, round(confidence, 6), pair.syntactic, *pair.others
            batch.clear()
            if progress:
                progress("Labelling pairs", labels.total(), 0)
        if not labels.total():
            raise InputError(f"{pairs} has a header and no pairs. Put one on each row below it.")

    header = _COLUMNS | dict.fromkeys(others, str)
    inert = write_rows(header, rows(), output, inert_formulas=not keep_formulas)
    if trained.simulated:
        notes.append("The model learnt from simulated workers, so these labels mean nothing.")
    return Predictions(dict(labels), syntactic, inert, [*source.notes, *notes])


def _batch(pairs: Iterator[Pair]) -> list[Pair]:
    batch, size = [], 0
    for pair in islice(pairs, BATCH_PAIRS):
        batch.append(pair)
        size += len(pair.p1) + len(pair.p2) + sum(map(len, pair.others))
        size += len(pair.rule.features) if pair.rule else 0
        if size > _BATCH_CHARACTERS:
            break
    return batch
