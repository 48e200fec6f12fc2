"""Everything that can be made of one question's votes."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, cast

import pandas as pd

from annotate.files import AnyPath
from annotate.questions.source import Source
from annotate.tables.frames import AnyTable, table_path, table_paths

if TYPE_CHECKING:
    from annotate.questions.choice.agreement import Agreement

Method = Literal["majority", "dawid-skene", "blend", "mean"]
Level = Literal["nominal", "ordinal", "interval"]
TableFormat = Literal["text", "markdown", "latex", "csv", "json"]


class Splits(NamedTuple):
    rows: dict[str, int]
    notes: list[str]


class Results:
    """Comes from `Study.results` or `Results.read`. Each output loads only what it needs."""

    def __init__(self, source: Source, names: Callable[[], Mapping[str, str]] = dict) -> None:
        self._source = source
        self._names = names

    @staticmethod
    def read(
        paths: "AnyTable | Sequence[AnyTable]",
        *,
        item: str | None = None,
        worker: str | None = None,
        label: str | None = None,
        raters: Sequence[str] | None = None,
        missing: Sequence[str] | None = None,
        gold: "AnyTable | None" = None,
        seed: int = 0,
        with_items: bool = True,
    ) -> "Results":
        """Read result files as `read_votes` does.

        `gold` is a table of items and accepted labels: workers under 50% on those are left out.
        Without `with_items` the items' text is not read, which saves memory.
        """
        from annotate.reports.archive import archive_source

        return Results(
            archive_source(
                table_paths(paths, "paths"),
                item=item,
                worker=worker,
                label=label,
                raters=raters,
                missing=missing,
                gold=None if gold is None else table_path(gold, "gold"),
                seed=seed,
                with_items=with_items,
            )
        )

    @property
    def _voted(self) -> Source:
        if self._source.no_votes:
            raise self._source.no_votes
        return self._source

    @property
    def votes(self) -> pd.DataFrame:
        """The votes that count."""
        return self._source.votes

    @property
    def notes(self) -> list[str]:
        """What was read, and what was left out and why."""
        why = self._source.scale_conflict
        scale = [f"There is no mean, and α is nominal, as {why}."] if why else []
        return [*self._source.notes, *scale]

    def merged(self, merges: Mapping[str, Sequence[str]]) -> "Results":
        """The same votes with labels joined, as in `{"exclusion": ["O", "M"]}`."""
        return Results(self._source.merged(merges), self._names)

    def agreement(self, *, level: Level | None = None) -> "Agreement":
        """Fleiss κ overall and per label, with intervals, and Krippendorff's alpha at `level`."""
        # Another kind of question returns a table of its own.
        return cast("Agreement", self._voted.agreement(level))

    def labels(
        self,
        *,
        method: Method | None = None,
        min_agreement: float | None = None,
        drop_abstentions: bool = False,
    ) -> pd.DataFrame:
        """The training set: a row for each item with a vote. `attrs["notes"]` says what is not.

        The default `method` is the majority, or the blend in a study that stops when confident,
        or the mean for rated pairs. A pair that was shown in both orders is one row.
        """
        from annotate.reports.dataset.training import training_set

        return training_set(
            self._voted,
            method=method or self._source.default_method,
            min_agreement=min_agreement,
            drop_abstentions=drop_abstentions,
        )

    def write_splits(
        self,
        labels: pd.DataFrame,
        folder: AnyPath,
        *,
        shares: Sequence[float] = (80, 10, 10),
        group_by: str | None = None,
        format: Literal["csv", "jsonl", "parquet"] = "jsonl",
        keep_formulas: bool = False,
    ) -> Splits:
        """Write a table from `labels` as seeded, stratified splits, with a dataset card.

        Items that are equal in the column `group_by` go to the same split.
        """
        from annotate.reports.dataset.splits import write_splits

        notes: list[str] = []
        rows = write_splits(
            labels,
            self._voted,
            Path(folder),
            shares=shares,
            group_by=group_by,
            file_format=format,
            method=labels.attrs.get("method", "majority"),
            inert_formulas=not keep_formulas,
            notes=notes,
        )
        return Splits(rows, notes)

    def single_votes(self) -> pd.DataFrame:
        """The votes under pseudonyms, in crowd-kit's columns: task, worker, label."""
        from annotate.reports.dataset.single_votes import vote_table

        return vote_table(self._voted)

    def workers(self) -> pd.DataFrame:
        """A row for each worker, those left out too, even if that is everyone."""
        from annotate.reports.workers import worker_table

        return worker_table(self._source, names=self._names())

    def render_workers(self, format: TableFormat = "text") -> str:
        from annotate.reports.workers import render_workers

        return render_workers(self.workers(), self._source, format)

    def report(self, *, method: Method | None = None, level: Level | None = None) -> str:
        """One self-contained HTML page."""
        from annotate.reports.html.page import report_html

        return report_html(self._voted, method=method or self._source.default_method, level=level)
