"""The README.md of a folder of splits: a header for Hugging Face `datasets`, then the facts."""

from collections.abc import Mapping, Sequence

import pandas as pd

from annotate.messages import counted
from annotate.reports.agreement import Agreement
from annotate.reports.directions import ONE_WAY, rule_sentence
from annotate.reports.kappa_table import agreement_table
from annotate.reports.merging import merge_notes
from annotate.reports.methods import numbering
from annotate.reports.methods_data import extent_sentences, stopping_sentences, task_sentences
from annotate.reports.methods_workers import worker_sentences
from annotate.reports.scales import scale
from annotate.reports.source import Source
from annotate.tables.tabular import SIMULATED, Tabular, escape_markdown
from annotate.tables.write import inert

_METHODS = {
    "majority": "the label with the most votes",
    "dawid-skene": "the likeliest label under a Dawid–Skene model of each worker's errors",
    "blend": "the likeliest label under the mean of vote shares, Dawid–Skene, BWA and EBCC",
    "mean": "the mean of the ratings",
}
_ORDERS = {
    "label_AB": "the label from the votes on the pair as it stands",
    "label_BA": "the label from the votes on the pair with its sentences swapped",
}
_DIRECTIONS = {
    "label": "the two orders' labels, combined",
    "p_LABEL": "each label's probability in each order, ending in `_AB` or `_BA`",
    "votes": "the votes that count; `votes_LABEL_AB` and `votes_LABEL_BA` break them down",
    "agreement": "the share of the votes that went to their own order's label",
    "tied": "whether either order's label was drawn from equals",
    ONE_WAY: "whether just one order is a contradiction, which logic does not allow",
}
_DTYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


def dataset_card(
    splits: Mapping[str, pd.DataFrame],
    source: Source,
    *,
    file_format: str,
    digests: Sequence[str],
    method: str,
    group_by: str | None,
    inert_formulas: bool,
    notes: Sequence[str],
) -> str:
    """Of the source's own notes only the merges appear: the rest may name files or workers."""
    agreement = agreement_table(source)
    sample = next(iter(splits.values()))
    grouped = f" Items with the same {group_by} share a split." if group_by else ""
    merges = merge_notes(source.merges)
    remarks = [f"- {escape_markdown(note)}" for note in (*merges, *notes)]
    collection = _collection(source)
    winning = "blend" if source.default_method == "blend" else "majority"
    blocks = [
        _header(splits, file_format, digests, inert_formulas),
        f"# Crowd labels: {escape_markdown(source.question or 'label')}",
        f"**{SIMULATED}**" if source.simulated else "",
        _summary(sum(map(len, splits.values())), agreement, source, method),
        'Load it with `datasets.load_dataset("path/to/this/folder")`.',
        *(["## Collection", escape_markdown(collection)] if collection else []),
        "## Splits",
        escape_markdown(f"Drawn with seed {source.seed}, and stratified by label.{grouped}"),
        _split_table(splits, list(agreement.labels), method).render("markdown"),
        "## Columns",
        _columns(sample, method, source),
        "## Agreement",
        f"These figures cover every {'item' if source.early_stop else 'vote that counts'}, also "
        f"{'those' if source.early_stop else 'on items'} that the splits leave out."
        + (f" N and ties are by {winning}, not by {method}." if method != winning else ""),
        agreement.render("markdown"),
        *(["## Notes", "\n".join(remarks)] if remarks else []),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _header(
    splits: Mapping[str, pd.DataFrame],
    file_format: str,
    digests: Sequence[str],
    inert_formulas: bool,
) -> str:
    """Types are declared, or a loader would read 007 as a number and NA as missing."""
    lines = ["---", "configs:", "- config_name: default"]
    # `datasets` caches by this header and the folder's name, and would serve an earlier export.
    lines += [f"  description: SHA-256 {' '.join(d[:16] for d in digests)}", "  data_files:"]
    for name in splits:
        lines += [f"  - split: {name}", f"    path: {name}.{file_format}"]
    sample = next(iter(splits.values()))
    names = [inert(n) if inert_formulas and file_format == "csv" else n for n in map(str, sample)]
    dtypes = [_DTYPES.get(dtype.kind, "string") for dtype in sample.dtypes]
    if file_format == "csv":
        lines += ["  keep_default_na: false", "  float_precision: round_trip"]
        # One rating has no spread, and an order without votes has no figures.
        gaps = [
            name
            for name, dtype in zip(names, dtypes, strict=True)
            if name == "sd" or (dtype == "float64" and name.endswith(("_AB", "_BA")))
        ]
        if gaps:
            lines.append("  na_values:")
            lines += [f'    {name if name == "sd" else _quoted(name)}: [""]' for name in gaps]
    lines.append("  features:")  # under `dataset_info` they would apply only after parsing
    for name, dtype in zip(names, dtypes, strict=True):
        lines += [f"  - name: {_quoted(name)}", f"    dtype: {dtype}"]
    return "\n".join([*lines, "---"])


def _quoted(text: str) -> str:
    """A YAML string on one line. Not JSON, whose surrogate pairs YAML does not join.

    It holds no tag or link, since many viewers show the header as Markdown.
    """
    escaped = (c if c.isprintable() and c not in '"\\<>[' else f"\\U{ord(c):08x}" for c in text)
    return f'"{"".join(escaped)}"'


def _summary(rows: int, agreement: Agreement, source: Source, method: str) -> str:
    by = "" if agreement.workers is None else f" by {counted(agreement.workers, 'worker')}"
    text = (
        f"{counted(rows, 'item')}, from {counted(agreement.votes, 'vote')}{by} on "
        f"{counted(agreement.items, 'item')}. Each item's label is {_METHODS[method]}."
    )
    if source.both_orders:
        text = (
            f"{counted(rows, 'pair')}, judged in both orders, from "
            f"{counted(agreement.votes, 'vote')}{by}. Each order's label is {_METHODS[method]}. "
            + escape_markdown(rule_sentence(source))
        )
    if method == "mean" and (counting := numbering(scale(source))):
        text += escape_markdown(f" Ratings were averaged{counting}.")
    return text


def _collection(source: Source) -> str:
    sentences = [*task_sentences(source), *extent_sentences(source)]
    if source.early_stop:
        sentences += stopping_sentences(source.early_stop, set(source.votes["item"]))
    return " ".join([*sentences, *worker_sentences(source)])


def _split_table(splits: Mapping[str, pd.DataFrame], labels: Sequence[str], method: str) -> Tabular:
    if method == "mean":
        rows = [["Mean label", *(f"{part['label'].mean():z.3f}" for part in splits.values())]]
    else:
        counts = [part["label"].value_counts().to_dict() for part in splits.values()]
        present = dict.fromkeys([*labels, *(label for count in counts for label in count)])
        rows = [[str(name), *(f"{count.get(name, 0):,}" for count in counts)] for name in present]
    totals = [["All items", *(f"{len(part):,}" for part in splits.values())]]
    return Tabular(["Label", *splits], rows, "l" + "r" * len(splits), totals=totals)


def _columns(sample: pd.DataFrame, method: str, source: Source) -> str:
    modelled = method in ("dawid-skene", "blend")
    soft = "the model's probability, often too sure" if modelled else "its share of the votes"
    meanings = {
        "item": "the item's id, which its own columns follow",
        "label": _METHODS[method],
        "sd": "the ratings' standard deviation, missing for one rating",
        "p_LABEL": f"for each label, {soft}",
        "votes": "the votes that count, and in `votes_LABEL` those for each label",
        "agreement": "the share of the votes that went to "
        + ("the commonest answer" if method == "mean" else "`label`"),
        "tied": "whether the label was drawn from equals, by the seed and the item's id",
        "cannot_tell": 'whether "I cannot tell" won',
        "short": "whether the item has fewer votes than were wanted",
        "simulated": "whether the workers were simulated",
    }
    if source.both_orders:
        meanings |= _ORDERS if source.ordered else _ORDERS | _DIRECTIONS
    listed = [name for name in meanings if name in sample.columns or name == "p_LABEL"]
    return "\n".join(f"- `{name}`: {meanings[name]}." for name in listed)
