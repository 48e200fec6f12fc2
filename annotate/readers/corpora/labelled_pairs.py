"""Streams pairs with their relations: predictions, our export, or a PPDB 2.0 file."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from annotate.errors import InputError
from annotate.readers.corpora.pairs import read_pairs
from annotate.readers.corpora.ppdb import Rule
from annotate.readers.corpora.relations import RELATIONS, relation
from annotate.tables.grid import find_column, quoted

# Not "1,234", which may be a thousand.
_DECIMAL_COMMA = re.compile(r"[+-]?(?:0,\d+|\d+,(?!\d{3}$)\d+)(?:[eE][+-]?\d+)?")
# What our own CSV and TSV put before a phrase such as "-lrb- the", for spreadsheets.
_APOSTROPHE = re.compile(r"^'(?=[=+\-@]\s*\S)")
# A rule holds the probability of one direction only, whichever of the two names it has.
_DIRECTED = ("ForwardEntailment", "ReverseEntailment")


class LabelledPair(NamedTuple):
    p1: str
    p2: str
    label: str
    confidence: float
    syntactic: bool


def read_labelled_pairs(
    path: Path,
    *,
    columns: Sequence[str] | None = None,
    label: str | None = None,
    confidence: str | None = None,
    notes: list[str],
) -> Iterator[LabelledPair]:
    """Yield every row. Without a `confidence` column to read, each has a confidence of 1.

    In PPDB 2.0 the confidence is the probability of the rule's own label, or the score named.
    """
    file = read_pairs(path, columns)
    places: list[int] = []
    for row in file.rows:
        if row.rule:
            written, number = row.rule.label, _rule_confidence(row.rule, confidence)
        else:
            if not places:
                named = {"--label": label or "label", "--confidence": confidence}
                places = [_column_index(path, file.others, n, f) for f, n in named.items() if n]
            written = row.others[places[0]]
            number = row.others[places[1]] if confidence else "1"
        if (name := relation(written)) is None:
            raise InputError(
                f"{path}, row {row.number}: the label {written[:40]!r} is no relation. "
                f"Use {', '.join(RELATIONS)}, their keys, or PPDB 2.0's names."
            )
        if not math.isfinite(value := read_score(number)):
            raise InputError(
                f"{path}, row {row.number}: the confidence {number[:40]!r} is not a plain number. "
                "Write it like 0.85, or delete the row."
            )
        p1, p2 = _APOSTROPHE.sub("", row.p1), _APOSTROPHE.sub("", row.p2)
        yield LabelledPair(p1, p2, name, value, row.syntactic)
    notes += file.notes


def _column_index(path: Path, others: Sequence[str], name: str, flag: str) -> int:
    if column := find_column(others, name):
        return others.index(column)
    raise InputError(
        f"{path} has no column {name!r}; beside the phrases it has "
        f"{quoted(others, 20) or 'no others'}. Name one with {flag}."
    )


def _rule_confidence(rule: Rule, confidence: str | None) -> str:
    if not rule.label:
        raise InputError(
            f"{rule.path}, line {rule.line}: the rule has no label, as in PPDB 1.0. "
            "Label the file with `annotate model predict` first."
        )
    if confidence is None:
        return "1"
    name = rule.label if confidence == "confidence" else confidence
    for spelling in (name, *(_DIRECTED if name in _DIRECTED else ())):
        _, key, rest = f" {rule.features}".partition(f" {spelling}=")
        if key:
            return rest.partition(" ")[0]
    raise InputError(
        f"{rule.path}, line {rule.line}: the rule has no score {name!r}. "
        "Name one that every rule has, as in --confidence PPDB2.0Score."
    )


def read_score(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        bare = text.strip().removesuffix("%").strip()
    try:
        value = float(bare.replace(",", ".") if _DECIMAL_COMMA.fullmatch(bare) else bare)
    except ValueError:
        return math.nan
    return value / 100 if "%" in text else value
