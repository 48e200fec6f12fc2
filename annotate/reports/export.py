"""What an export can be asked for, and the files that it writes, for any front end."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.reports.dataset.splits import formula_notes, parse_shares
from annotate.reports.results import Method, Results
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
    format: Literal["csv", "jsonl", "parquet"] | None = None
    votes: bool = False
    keep_formulas: bool = False

    def __post_init__(self) -> None:
        if self.votes and self.shapes_labels:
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
    def default_name(self) -> str:
        stem = "votes" if self.votes else "labels"
        return "dataset" if self.split else f"{stem}.{self.format or 'csv'}"

    def write(self, results: Results, path: Path) -> Written:
        if self.format and not self.split and path.suffix.lower() != f".{self.format}":
            raise InputError(f"A file's format follows its name. End {path} with .{self.format}.")
        if self.votes:
            return write_file(results.single_votes(), path, "vote", self.keep_formulas)
        labels = results.labels(
            method=self.method,
            min_agreement=self.min_agreement,
            drop_abstentions=self.drop_abstentions,
        )
        if not self.split:
            return write_file(labels, path, "item", self.keep_formulas)
        splits = results.write_splits(
            labels,
            path,
            shares=parse_shares(self.split),
            group_by=self.group_by,
            format=self.format or "jsonl",
            keep_formulas=self.keep_formulas,
        )
        contents = ", ".join(f"{rows:,} {name}" for name, rows in splits.rows.items())
        return Written(contents, [*labels.attrs["notes"], *splits.notes])


def write_file(table: pd.DataFrame, path: Path, row_noun: str, keep_formulas: bool) -> Written:
    inert = write_table(table, path, inert_formulas=not keep_formulas)
    notes = [*table.attrs.get("notes", ()), *formula_notes(inert)]
    return Written(counted(len(table), row_noun), notes)
