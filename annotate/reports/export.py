"""What an export can be asked for, and the files that it writes, for any front end."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.reports.all_results import AllResults
from annotate.reports.dataset.splits import FORMATS, formula_notes, parse_shares
from annotate.reports.results import Method, Results, TrainerFormat
from annotate.tables.write import write_table


class Written(NamedTuple):
    contents: str
    """As in "120 items"."""
    notes: list[str]


@dataclass(frozen=True)
class Export:
    """A request for labels, splits or single votes. Choices that conflict raise InputError."""

    method: Method | None = None
    min_agreement: float | None = None
    drop_abstentions: bool = False
    split: str | None = None
    group_by: str | None = None
    format: Literal["csv", "jsonl", "parquet"] | TrainerFormat | None = None
    votes: bool = False
    keep_formulas: bool = False

    def __post_init__(self) -> None:
        if self.votes and (self.shapes_labels or self.is_for_a_trainer):
            raise InputError(
                "--votes writes every vote that counts. Leave out the flags for labels."
            )
        if self.split:
            parse_shares(self.split)
        elif self.group_by:
            raise InputError("--group-by needs --split, such as --split 80/10/10.")

    @property
    def shapes_labels(self) -> bool:
        filtered = self.min_agreement is not None or self.drop_abstentions
        return bool(filtered or self.split or self.method not in (None, "majority"))

    @property
    def is_for_a_trainer(self) -> bool:
        return self.format not in (None, *FORMATS)

    @property
    def default_name(self) -> str:
        if self.is_for_a_trainer:
            return str(self.format)
        stem = "votes" if self.votes else "labels"
        return "dataset" if self.split else f"{stem}.{self.format or 'csv'}"

    def write(self, results: Results | AllResults, path: Path) -> Written:
        is_table = not (self.split or self.is_for_a_trainer)
        if self.format and is_table and path.suffix.lower() != f".{self.format}":
            raise InputError(f"A file's format follows its name. End {path} with .{self.format}.")
        if self.votes:
            return write_file(_one(results).single_votes(), path, "vote", self.keep_formulas)
        if self.format == "preferences" and isinstance(results, AllResults):
            results = results.ranked()
        results = _one(results) if self.is_for_a_trainer else results
        labels = results.labels(
            method=self.method,
            min_agreement=self.min_agreement,
            drop_abstentions=self.drop_abstentions,
        )
        if is_table:
            return write_file(labels, path, "item", self.keep_formulas)
        asked: dict[str, Any] = {
            "shares": self.split and parse_shares(self.split),
            "group_by": self.group_by,
            "format": self.format or "jsonl",
        }
        if self.is_for_a_trainer:
            splits = _one(results).write_layout(labels, path, **asked)
        else:
            splits = results.write_splits(labels, path, **asked, keep_formulas=self.keep_formulas)
        contents = ", ".join(f"{rows:,} {name}" for name, rows in splits.rows.items())
        return Written(contents, [*labels.attrs["notes"], *splits.notes])


def _one(results: Results | AllResults) -> Results:
    if isinstance(results, AllResults):
        raise InputError(
            f"Name one of this study's questions with --question: {', '.join(results)}."
        )
    return results


def write_file(table: pd.DataFrame, path: Path, row_noun: str, keep_formulas: bool) -> Written:
    inert = write_table(table, path, inert_formulas=not keep_formulas)
    notes = [*table.attrs.get("notes", ()), *formula_notes(inert, table)]
    return Written(counted(len(table), row_noun), notes)
