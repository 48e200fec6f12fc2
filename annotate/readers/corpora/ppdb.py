"""Reads the Paraphrase Database, versions 1.0 and 2.0, and plain lists of a word's paraphrases."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from annotate.errors import InputError
from annotate.tables.read import Table
from annotate.tables.text import read_lines

COLUMNS = ("p1", "p2", "syntactic", "category", "ppdb_label")
"""A rule as a row of a table. The label is not called `label`: no person gave it."""

MAX_ITEMS = 1_000_000

_ENTAILMENTS = ("Equivalence", "ForwardEntailment", "ReverseEntailment")
_LABELS = (*_ENTAILMENTS, "Exclusion", "OtherRelated", "Independent")
_SHAPE = "[LHS] ||| phrase ||| paraphrase ||| name=value ... ||| alignment"
_PLAIN_SCORES = re.compile(r"(?:[^ =]++=(?:-?+[0-9]++\.?+[0-9]*+|NA)(?: |$))++")
_NONTERMINAL = re.compile(r"(?<!\S)\[[^\s\[\]]+,\d+\](?!\S)")


class Rule(NamedTuple):
    """One line of PPDB. A syntactic rule's phrases are its words, without the nonterminals."""

    p1: str
    p2: str
    syntactic: bool
    category: str
    label: str  # empty in version 1.0
    features: str  # as written: most rules are passed over, so they are parsed on demand
    path: Path
    line: int

    def cells(self) -> tuple[str, ...]:
        return self.p1, self.p2, str(self.syntactic), self.category, self.label

    def scores(self) -> dict[str, float]:
        """Return the scores under version 1.0's names, less those that are `NA`.

        Version 2.0's relation probabilities are left out. They are a classifier's answers, and
        a model that saw them would learn to copy it.
        """
        scores = {}
        for feature in self.features.split():
            written, _, value = feature.rpartition("=")
            if written and value == "NA":
                continue
            try:
                score = float(value)
            except ValueError:
                written = ""
            if not written:
                raise InputError(
                    f"{self.path}, line {self.line}: the score {feature[:60]!r} is not "
                    "name=number or name=NA. Mend or delete the line."
                )
            if (name := _score_name(written)) and math.isfinite(score):
                scores[name] = score
        return scores


def is_ppdb(path: Path) -> bool:
    """Tell whether the first line is meant as a rule, whatever the file's name."""
    lines = (line.strip() for _, line in read_lines(path, []))
    try:
        first = next((line for line in lines if line[:1] not in "#"), "")
    except InputError:  # the reader that is tried instead will say what is wrong
        return False
    return first.split().count("|||") >= (1 if first.startswith("[") else 3)


def read_rules(path: Path, notes: list[str] | None = None) -> Iterator[Rule]:
    """Yield the rules in the file's order. Empty lines and `#` comments are passed over."""
    for number, line in read_lines(path, notes):
        if not (line := line.strip()) or line[0] == "#":
            continue
        # Score names hold bars too, but never three between spaces. The alignment may be empty.
        fields = [field.strip() for field in f"{line} ".replace("\t", " ").split(" ||| ")]
        if len(fields) == 5 and fields[4].startswith("||| "):
            fields[4:] = "", fields[4].removeprefix("||| ")
        if problem := _problem(fields):
            raise InputError(
                f"{path}, line {number}: {problem}. A PPDB rule reads `{_SHAPE}`, and version 2.0 "
                "adds `||| label`. Mend or delete the line."
            )
        category, p1, p2, features = fields[:4]
        syntactic = bool(_NONTERMINAL.search(p1) or _NONTERMINAL.search(p2))
        if syntactic:
            p1, p2 = (" ".join(_NONTERMINAL.sub("", phrase).split()) for phrase in (p1, p2))
        label = fields[5] if len(fields) == 6 else ""
        rule = Rule(p1, p2, syntactic, category[1:-1], label, features, path, number)
        if not _PLAIN_SCORES.fullmatch(features):
            rule.scores()  # slower, and names any fault
        yield rule


def rule_table(path: Path) -> Table:
    """Return the rules as items to label: each pair once, whatever its categories."""
    notes: list[str] = []
    rows: dict[tuple[str, str], tuple[int, tuple[str, ...]]] = {}
    repeats = wordless = 0
    for rule in read_rules(path, notes):
        if not (rule.p1 and rule.p2):
            wordless += 1
        elif (pair := (rule.p1, rule.p2)) in rows:
            repeats += 1
            if not rule.syntactic and rows[pair][1][2] == str(True):
                rows[pair] = rule.line, rule.cells()
        elif len(rows) == MAX_ITEMS:
            raise InputError(
                f"{path} has more than {MAX_ITEMS:,} pairs, which is the limit for a study's "
                "items. Put a sample of its lines in another file."
            )
        else:
            rows[pair] = rule.line, rule.cells()
    if not rows:
        raise InputError(f"{path} has no rule with words on both sides. Choose other rules.")
    lines, cells = zip(*rows.values(), strict=True)
    counts = {
        "Syntactic rules, shown as their words and marked": [c[2] for c in cells].count(str(True)),
        "Rules left out because their pair is already there": repeats,
        "Rules left out because one side has no words": wordless,
    }
    notes += [f"{what}: {count:,}." for what, count in counts.items() if count]
    return Table(path, COLUMNS, list(cells), list(lines), notes)


def read_neighbours(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield each line's first word and the others. Where a line has tabs, they part phrases."""
    is_empty = True
    for number, line in read_lines(path):
        if "|||" in line:
            raise InputError(
                f"{path}, line {number}: this is neither a PPDB rule (`{_SHAPE}`) nor a word "
                "followed by its paraphrases. Keep to one of the two."
            )
        parts = line.split("\t" if "\t" in line else None)
        if len(words := list(filter(None, map(str.strip, parts)))) > 1:
            is_empty = False
            yield words[0], words[1:]
    if is_empty:
        raise InputError(
            f"{path} holds no paraphrases. Give a PPDB file, or lines of a word and then its "
            "paraphrases, with spaces between them."
        )


def _problem(fields: list[str]) -> str | None:
    if len(fields) not in (5, 6):
        return f"{len(fields)} {'field' if len(fields) == 1 else 'fields'}, not 5 or 6"
    if not (fields[0].startswith("[") and fields[0].endswith("]")):
        return f"the category {fields[0][:60]!r} is not in square brackets"
    if not (fields[1] and fields[2]):
        return "a phrase is empty"
    if "=" not in fields[3]:
        return "the fourth field holds no scores"
    if len(fields) == 6 and fields[5] not in _LABELS:
        return f"the label {fields[5][:60]!r} is none of {', '.join(sorted(_LABELS))}"
    return None


@lru_cache(maxsize=1_000)
def _score_name(written: str) -> str | None:
    if written.casefold() in {label.casefold() for label in _LABELS}:
        return None
    return written.removeprefix("-log").replace("e1", "e").replace("e2", "f")
