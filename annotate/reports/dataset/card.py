"""The README.md of a folder of splits: a header for Hugging Face `datasets`, then the facts."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from annotate.messages import counted, named
from annotate.questions.source import AgreementTable, Source
from annotate.reports.adjudicated import COLUMNS, adjudication_sentences
from annotate.reports.methods_data import extent_sentences, stopping_sentences, task_sentences
from annotate.reports.methods_workers import worker_sentences
from annotate.reports.models.mixing import mix_sentences
from annotate.tables.tabular import SIMULATED, Tabular, escape_markdown
from annotate.tables.write import inert

_DTYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


def labelling(attrs: Mapping[Hashable, Any], source: Source) -> tuple[str, str]:
    """Return a question's column of labels in a training set, and the method that filled it."""
    if "methods" in attrs:
        return source.question, attrs["methods"][source.question]
    return "label", attrs.get("method", source.default_method)


def dataset_card(
    splits: Mapping[str, pd.DataFrame],
    sources: Sequence[Source],
    *,
    file_format: str,
    digests: Sequence[str],
    attrs: Mapping[Hashable, Any],
    group_by: str | None,
    inert_formulas: bool,
    notes: Sequence[str],
) -> str:
    """Write the card. Of the sources' notes only merges appear: the rest may name workers."""
    merges = [f"Merged {named(old)} into {new}." for new, old in sources[0].merges.items()]
    remarks = [f"- {escape_markdown(note)}" for note in (*merges, *notes)]
    blocks = [_header(splits, file_format, digests, inert_formulas)]
    for source in sources:
        label, method = labelling(attrs, source)
        agreement = source.agreement()
        described = source.describe(agreement, method)
        rule = [described.rule, *adjudication_sentences(source, method)]
        rule += map(escape_markdown, mix_sentences(source))
        labels = {name: rows[label].dropna() for name, rows in splits.items()}
        collection, is_first = _collection(source), source is sources[0]
        stratified = is_first and (source.classes or method == "mean")
        drawn = f"Drawn with seed {source.seed}{', and stratified by label' * bool(stratified)}."
        grouped = f" Items with the same {group_by} share a split." if group_by else ""
        whose = "Crowd and model" if source.mix else "Crowd"
        blocks += [
            f"# {whose} labels: {escape_markdown(source.question or 'label')}",
            f"**{SIMULATED}**" if source.simulated else "",
            f"{_summary(sum(map(len, labels.values())), agreement, source)} {' '.join(rule)}",
            'Load it with `datasets.load_dataset("path/to/this/folder")`.' * is_first,
            *(["## Collection", escape_markdown(collection)] if collection else []),
            "## Splits",
            escape_markdown(drawn + grouped),
            _split_table(labels, source.classes, method).render("markdown"),
            "## Columns",
            _columns(next(iter(splits.values())), described.columns, label, "methods" in attrs),
            "## Agreement",
            f"These figures cover every {'item' if source.early_stop else 'vote that counts'}, "
            f"also {'those' if source.early_stop else 'on items'} that the splits leave out."
            + described.caveat,
            agreement.render("markdown"),
        ]
    blocks += ["## Notes", "\n".join(remarks)] if remarks else []
    return "\n\n".join(filter(None, blocks)) + "\n"


def _header(
    splits: Mapping[str, pd.DataFrame],
    file_format: str,
    digests: Sequence[str],
    inert_formulas: bool,
) -> str:
    """Write the YAML header. It declares types, or a loader would read 007 as a number."""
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
        # One rating has no spread, and an order or a question without votes has no figures.
        empty = pd.concat(splits.values()).isna().any().tolist()
        gaps = [
            name
            for name, dtype, has_gap in zip(names, dtypes, empty, strict=True)
            if name == "sd" or has_gap or (dtype == "float64" and name.endswith(("_AB", "_BA")))
        ]
        if gaps:
            lines.append("  na_values:")
            lines += [f'    {name if name == "sd" else _quoted(name)}: [""]' for name in gaps]
    lines.append("  features:")  # under `dataset_info` they would apply only after parsing
    for name, dtype, column in zip(names, dtypes, sample, strict=True):
        cells = (
            c for rows in splits.values() if rows[column].dtype == object for c in rows[column]
        )
        shape = "sequence" if any(isinstance(cell, list) for cell in cells) else "dtype"
        lines += [f"  - name: {_quoted(name)}", f"    {shape}: {dtype}"]
    return "\n".join([*lines, "---"])


def _quoted(text: str) -> str:
    """Quote a YAML string on one line. Not as JSON, whose surrogate pairs YAML does not join.

    It holds no tag or link, since many viewers show the header as Markdown.
    """
    escaped = (c if c.isprintable() and c not in '"\\<>[' else f"\\U{ord(c):08x}" for c in text)
    return f'"{"".join(escaped)}"'


def _summary(rows: int, agreement: AgreementTable, source: Source) -> str:
    by = "" if agreement.workers is None else f" by {counted(agreement.workers, 'worker')}"
    votes = f"from {counted(agreement.votes, 'vote')}{by}"
    if source.both_orders:
        return f"{counted(rows, 'pair')}, judged in both orders, {votes}."
    return f"{counted(rows, 'item')}, {votes} on {counted(agreement.items, 'item')}."


def _collection(source: Source) -> str:
    sentences = [*task_sentences(source), *extent_sentences(source)]
    if source.early_stop:
        sentences += stopping_sentences(source.early_stop, set(source.votes["item"]))
    return " ".join([*sentences, *worker_sentences(source)])


def _split_table(
    splits: Mapping[str, "pd.Series[Any]"], labels: Sequence[str], method: str
) -> Tabular:
    rows = []
    if method == "mean":
        rows = [["Mean label", *(f"{part.mean():z.3f}" for part in splits.values())]]
    elif labels:
        counts = [part.value_counts().to_dict() for part in splits.values()]
        present = dict.fromkeys([*labels, *(label for count in counts for label in count)])
        rows = [[str(name), *(f"{count.get(name, 0):,}" for count in counts)] for name in present]
    totals = [["All items", *(f"{len(part):,}" for part in splits.values())]]
    return Tabular(["Label", *splits], rows, "l" + "r" * len(splits), totals=totals)


def _columns(sample: pd.DataFrame, own: Mapping[str, str], label: str, is_joined: bool) -> str:
    own = {**own, **COLUMNS, "short": "whether the item has fewer votes than were wanted"}
    if is_joined:
        own = {label if name == "label" else f"{label}_{name}": own[name] for name in own}
    meanings = {
        "item": "the item's id, which its own columns follow",
        **own,
        "simulated": "whether the workers were simulated",
    }
    listed = [name for name in meanings if name in sample.columns or name.endswith("_LABEL")]
    return "\n".join(f"- `{name}`: {meanings[name]}." for name in listed)
