"""Agreement for each pair of raters, or for each version of the task."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Literal

import pandas as pd

from annotate.errors import InputError
from annotate.messages import signed
from annotate.questions.source import Source
from annotate.stats.votes import spelling
from annotate.tables.tabular import Tabular, csv_table, records_of

By = Literal["pair", "version"]

MOST_RATERS = 30
_TITLES = {
    "kappa": "Fleiss κ",
    "cohen_kappa": "Cohen's κ",
    "alpha": "α",
    "first": "Rater",
    "second": "With",
}
_NOTES = {
    "pair": "Each pair is compared on the items that both answered. On a scale, κ is weighted.",
    "version": "Each version is judged by the votes that were submitted under it, on the items "
    "with two or more of them. Versions differ in their items and workers too.",
}


def breakdown(source: Source, by: By, level: str | None) -> pd.DataFrame:
    """Return a row for each pair or version: `items`, `alpha`, and κ where the kind has one."""
    if by not in _NOTES:
        raise InputError(f"Agreement can be broken down by pair or by version, not by {by!r}.")
    source, rows = replace(source, early_stop=None, votes=_first_votes(source)), []
    for name, votes in _pairs(source) if by == "pair" else _versions(source):
        shared = votes[votes.duplicated("item", keep=False)].reset_index(drop=True)
        if by == "pair" and shared.empty:
            continue
        table = None if shared.empty else replace(source, votes=shared).agreement(level)
        kappa = {"pair": "cohen_kappa", "version": "kappa"}[by]
        figures = {figure: getattr(table, figure, None) for figure in (kappa, "alpha")}
        rows.append({**name, "items": table.items if table else 0, **figures})
    if not rows:
        raise InputError(f"No two raters of {source.name} have answered the same item.")
    frame = pd.DataFrame(rows).astype(dict.fromkeys(figures, float))
    frame.attrs["simulated"] = source.simulated
    return frame


def render_breakdown(table: pd.DataFrame, format: str) -> str:
    records = records_of(table)
    if format == "json":
        return json.dumps(records, indent=2, ensure_ascii=False)
    if format == "csv":
        return csv_table(records, simulated=table.attrs["simulated"])
    return readable_breakdown(table).render(format)


def readable_breakdown(table: pd.DataFrame) -> Tabular:
    by, table = "version" if "version" in table else "pair", table.dropna(axis="columns", how="all")

    def cell(value: object) -> str:
        return (
            signed(None if pd.isna(value) else value, 3) if isinstance(value, float) else str(value)
        )

    return Tabular(
        [_TITLES.get(name, name.capitalize()) for name in table.columns],
        [list(map(cell, row)) for row in table.itertuples(index=False)],
        "".join("r" if dtype.kind in "if" else "l" for dtype in table.dtypes),
        f"Agreement by {by}.",
        [_NOTES[by]],
        simulated=table.attrs["simulated"],
    )


def _first_votes(source: Source) -> pd.DataFrame:
    """Leave out the votes that a stopping rule bought for items in doubt, as `agreement` does."""
    votes = source.votes.dropna(subset="label").drop_duplicates(["item", "worker"])
    return votes.groupby("item").head(source.early_stop.first_votes) if source.early_stop else votes


def _pairs(source: Source) -> Iterator[tuple[dict[str, object], pd.DataFrame]]:
    raters = source.votes["worker"].map(lambda id_: source.names.get(id_, spelling(id_)))
    names = sorted(raters.unique())
    if not source.workers_known or len(names) > MOST_RATERS:
        raise InputError(
            f"A table of pairs needs to know who voted, and takes up to {MOST_RATERS} raters. "
            "`annotate workers` compares each with all the others."
        )
    for first, second in combinations(names, 2):
        yield {"first": first, "second": second}, source.votes[raters.isin([first, second])]


def _versions(source: Source) -> Iterator[tuple[dict[str, object], pd.DataFrame]]:
    if "task_version" not in source.votes:
        raise InputError(f"{source.name} does not say which version of the task each vote answers.")
    in_order = source.votes.sort_values("submitted_at", kind="stable")
    for number, (_, votes) in enumerate(in_order.groupby("task_version", sort=False), 1):
        since = f"{votes['submitted_at'].iloc[0]:%Y-%m-%d %H:%M} UTC"
        yield {"version": number, "since": since, "votes": len(votes)}, votes
