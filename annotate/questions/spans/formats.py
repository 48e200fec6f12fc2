"""Spans as tokens with BIO tags, as trainers of taggers read them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.questions.source import Files
from annotate.questions.spans.analysis import SpansAnalysis
from annotate.questions.spans.shape import Spans, read_spans
from annotate.questions.spans.tokens import tokens, touched
from annotate.questions.tables import repeated


class _Tagged(NamedTuple):
    id: str
    tokens: list[str]
    ner_tags: list[str]


def conll(source: SpansAnalysis, splits: Mapping[str, pd.DataFrame]) -> Files:
    """A token and its tag on each line, and an empty line after each item."""
    tagged, notes = _tag_splits(source, splits)
    files = {
        f"{name}.conll": "".join(
            "".join(f"{token}\t{tag}\n" for token, tag in zip(words, tags, strict=True)) + "\n"
            for _, words, tags in rows
        )
        for name, rows in tagged.items()
    }
    return Files([(path, text.encode()) for path, text in files.items()], notes)


def hf_tokens(source: SpansAnalysis, splits: Mapping[str, pd.DataFrame]) -> Files:
    """A folder for `datasets.load_dataset`, whose card numbers the tags."""
    tagged, notes = _tag_splits(source, splits)
    names = ["O", *(f"{part}-{name}" for name in _tag_names(source).values() for part in "BI")]
    features = [
        {"name": "id", "dtype": "string"},
        {"name": "tokens", "sequence": "string"},
        {"name": "ner_tags", "sequence": {"class_label": {"names": names}}},
    ]
    paths = [{"split": name, "path": f"{name}.jsonl"} for name in tagged]
    header = {
        "configs": [{"config_name": "default", "data_files": paths}],
        "dataset_info": {"features": features},
    }
    who = "simulated workers" if source.simulated else "workers"
    files = {
        f"{name}.jsonl": _json_lines(row._asdict() for row in rows) for name, rows in tagged.items()
    }
    # JSON is also YAML.
    files["README.md"] = (
        f"---\n{_json_lines([header])}---\n\nSpans that {who} marked, as tokens with BIO tags.\n"
    )
    return Files([(path, text.encode()) for path, text in files.items()], notes)


def _json_lines(rows: Iterable[object]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _tag_names(source: SpansAnalysis) -> dict[str, str]:
    names = {label: "_".join(label.split()) for label in source.label_names}
    if twice := repeated(names.values()):
        raise InputError(f"Two labels would both be the tag {twice!r}. Rename one.")
    return names


def _tag_splits(
    source: SpansAnalysis, splits: Mapping[str, pd.DataFrame]
) -> tuple[dict[str, list[_Tagged]], list[str]]:
    names, lost = _tag_names(source), 0
    tagged: dict[str, list[_Tagged]] = {name: [] for name in splits}
    for name, rows in splits.items():
        for item, label in zip(rows["item"], rows["label"], strict=True):
            if (text := source.texts.get(item)) is None:
                raise InputError(
                    f"Item {item} has no text to cut into tokens. Pass --items with a table that "
                    "has the columns item and text."
                )
            spans = read_spans(label, text)
            words, tags = _tag(text, spans, names)
            lost += len(spans) - sum(tag.startswith("B-") for tag in tags)
            if words:
                tagged[name].append(_Tagged(str(item), words, tags))
    note = (
        f"Left out {counted(lost, 'span')}: BIO tags cannot hold one that overlaps a longer one, "
        "or that is only space. JSONL keeps them."
    )
    return tagged, [note] if lost else []


def _tag(text: str, spans: Spans, names: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Cut a token in two where a span starts or ends inside it, so that no edge moves."""
    edges = {edge for span in spans for edge in span[:2]}
    units: Sequence[tuple[int, int]] = [
        (a, b)
        for start, end in tokens(text)
        for a, b in pairwise([start, *filter(edges.__contains__, range(start + 1, end)), end])
        if text[a:b].strip()
    ]
    tags = ["O"] * len(units)
    for start, end, label in sorted(spans, key=lambda span: span.start - span.end):
        places = touched(units, start, end)
        if all(tags[place] == "O" for place in places):
            for place in places:
                tags[place] = f"{'B' if place == places.start else 'I'}-{names[label]}"
    return ["".join(text[a:b].split()) for a, b in units], tags
