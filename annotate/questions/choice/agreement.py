"""An agreement table, and its wording and layout in each format."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from annotate.messages import counted, named
from annotate.questions.tables import is_number
from annotate.stats.cohen import RaterPair
from annotate.tables.tabular import Rendered, Tabular, csv_table


class LabelAgreement(NamedTuple):
    kappa: float | None
    votes: int
    items: int  # those that the label won: the paper's N
    interval: tuple[float, float] | None = None  # 95%


class ConfusedPair(NamedTuple):
    first: str
    second: str
    share: float  # of all disagreement between two votes on one item


@dataclass(frozen=True)
class Agreement(Rendered):
    """How far the workers agreed. A figure that is undefined is None."""

    question: str
    votes: int
    items: int
    workers: int | None  # None where the source does not say who voted
    kappa: float | None
    interval: tuple[float, float] | None  # 95%
    raw_agreement: float | None  # how often two votes on one item are the same
    chance_agreement: float | None
    alpha: float | None
    level: str
    ties: int  # items whose label was drawn
    labels: dict[str, LabelAgreement]
    confusion: pd.DataFrame = field(compare=False, repr=False)  # coincidences, ordered as `labels`
    confused: list[ConfusedPair]
    explanation: str | None  # of a low κ beside high raw agreement
    method: str
    reason: str | None  # why `kappa` is undefined
    label_reasons: dict[str, str]
    off_scale: list[str]  # "I cannot tell" labels, which an ordinal or interval alpha leaves out
    single_vote_items: int
    blank_votes: int
    repeated_votes: int
    simulated: bool
    first_votes: int | None = None  # of each item, behind κ and alpha; None where all are
    both_orders: bool = False  # each order of a pair is an item
    pairs: list[RaterPair] = field(default_factory=list)  # for up to 12 workers
    cohen_weights: str | None = None  # "quadratic" on a scale

    @property
    def cohen_kappa(self) -> float | None:
        """Cohen's κ, if there are just two raters."""
        return self.pairs[0].cohen_kappa if self.pairs and self.workers == 2 else None

    @property
    def unit(self) -> str | None:
        """What an item is, where it is not a row of the export."""
        if not self.both_orders:
            return None
        return "Each order of a pair counts as an item here; the export has one row for each pair."

    @property
    def basis(self) -> str | None:
        """Why the figures leave out later votes, if they do."""
        if self.first_votes is None:
            return None
        return (
            f"κ, α and raw agreement are from the first {counted(self.first_votes, 'vote')} on "
            "each item, which were ordered regardless of the answers. Later votes went only "
            "to items in doubt, and would bias them."
        )

    @property
    def tie_share(self) -> float:
        return self.ties / self.items if self.items else 0.0

    def to_dict(self) -> dict[str, Any]:
        """Return plain values that `json.dumps` accepts. `confusion` omits its zeros.

        >>> results.agreement().to_dict()["votes"]
        60
        """
        names, cells = list(self.labels), self.confusion.to_numpy()
        optional = "first_votes", "both_orders", "pairs", "cohen_weights"
        own = {k: v for k, v in vars(self).items() if k not in optional or v}
        return {
            **own,
            **({"pairs": [pair._asdict() for pair in self.pairs]} if self.pairs else {}),
            **({"cohen_kappa": self.cohen_kappa} if self.workers == 2 else {}),
            "interval": self.interval and list(self.interval),
            "labels": {
                name: {**row._asdict(), "interval": row.interval and list(row.interval)}
                for name, row in self.labels.items()
            },
            "confusion": {
                name: {names[other]: float(row[other]) for other in np.flatnonzero(row)}
                for name, row in zip(names, cells, strict=True)
            },
            "confused": [pair._asdict() for pair in self.confused],
            "tie_share": self.tie_share,
        }

    def render(self, format: str = "text") -> str:
        """Return the table as text, markdown, latex, csv or json.

        >>> print(annotate.Results.read("votes.csv").agreement().render())
        Label κ 95% interval N Votes ... Overall 0.657 ...
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, allow_nan=False)
        if format == "csv":
            return csv_table(_records(self), simulated=self.simulated)
        caption = f"Agreement on {self.question}." if self.question else "Agreement by label."
        table = Tabular(
            columns=("Label", "κ", "95% interval", "N", "Votes"),
            rows=[_cells(name, row) for name, row in self.labels.items()],
            align="lrrrr",
            caption="" if format == "text" else caption,
            # Advice is for the person at the terminal; the other two go into a paper.
            notes=_notes(self) + (_advice(self) if format == "text" else []),
            totals=[_cells("Overall", self)],
            simulated=self.simulated,
        ).render(format)
        if format != "text" or not self.pairs or self.workers == 2:
            return table
        return f"{table.rstrip()}\n\n{pairs_table(self).render(format)}"


def pairs_table(table: Agreement) -> Tabular:
    rows = [
        [p.first, p.second, f"{p.items:,}", f"{p.agreement:.1%}", _figure(p.cohen_kappa)]
        for p in table.pairs
    ]
    columns = ["Rater", "With", "Items", "Same label", cohen_name(table)]
    return Tabular(columns, rows, "llrrr", "Agreement of each pair.", simulated=table.simulated)


def cohen_name(table: Agreement) -> str:
    return f"Cohen's κ ({table.cohen_weights} weights)" if table.cohen_weights else "Cohen's κ"


def _notes(table: Agreement) -> list[str]:
    """Write the sentences under the table, as plain text."""
    unequal = "" if table.method == "Fleiss" else " (items have unequal numbers of votes)"
    workers = "" if table.workers is None else f", from {counted(table.workers, 'worker')}"
    notes = [f"{table.method} κ{unequal}{workers}.", "N is the number of items that a label won."]
    if table.unit:
        notes.append(table.unit)
    if table.basis:
        notes.append(f"{table.basis} N and Votes count every vote.")
    if table.raw_agreement is not None:
        notes.append(f"Raw agreement, between two votes on one item: {table.raw_agreement:.1%}.")
    if table.pairs and table.workers == 2:
        shared = counted(table.pairs[0].items, "item")
        notes.append(f"{cohen_name(table)}: {_figure(table.cohen_kappa)}, on {shared}.")
    without = f", without the votes for {named(table.off_scale)}" if table.off_scale else ""
    notes.append(f"Krippendorff's α ({table.level}{without}): {_figure(table.alpha)}.")
    if table.both_orders and table.level != "nominal":
        notes.append("κ counts a rating one step off as a full miss, so on a scale go by α.")
    else:
        notes.append(
            f"Ties, drawn at random: {table.ties:,} of {counted(table.items, 'item')} "
            f"({table.tie_share:.1%})."
        )
    # With two labels there is only one pair to confuse.
    if table.confused and sum(row.votes > 0 for row in table.labels.values()) > 2:
        pairs = (f"{p.first} with {p.second} ({p.share:.1%})" for p in table.confused[:3])
        notes.append(f"Most confused, by share of all disagreement: {'; '.join(pairs)}.")
    if table.explanation:
        notes.append(table.explanation)
    return notes + _omissions(table)


def _omissions(table: Agreement) -> list[str]:
    notes = []
    if table.reason:
        notes.append(f"κ is undefined: {table.reason}.")
    else:
        for reason in dict.fromkeys(table.label_reasons.values()):
            names = [name for name, why in table.label_reasons.items() if why == reason]
            notes.append(f"κ is undefined for {named(names)}: {reason}.")
    if table.single_vote_items:
        notes.append(f"Left out of κ: {counted(table.single_vote_items, 'item')} with one vote.")
    if table.blank_votes:
        notes.append(f"Not counted: {counted(table.blank_votes, 'row')} with no label.")
    if table.repeated_votes:
        notes.append(
            f"Not counted: {counted(table.repeated_votes, 'vote')} by a worker "
            "who had already voted on the item."
        )
    return notes


def _advice(table: Agreement) -> list[str]:
    advice = []
    if table.explanation:
        advice.append("Report both figures, and check the rarer labels before relying on them.")
    if table.level == "nominal" and len(table.labels) > 2 and all(map(is_number, table.labels)):
        advice.append(
            "If these numbers are ratings, use --level ordinal or --level interval: "
            "κ and nominal α count a near miss like any other."
        )
    return advice


def _cells(name: str, row: LabelAgreement | Agreement) -> list[str]:
    interval = f"[{', '.join(map(_figure, row.interval))}]" if row.interval else "n/a"
    return [name, _figure(row.kappa), interval, f"{row.items:,}", f"{row.votes:,}"]


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:z.3f}"


def _records(table: Agreement) -> list[dict[str, object]]:
    """Make a row for each label, then one for the whole, which alone fills the last columns."""

    def record(name: str, row: LabelAgreement | Agreement) -> dict[str, object]:
        low, high = row.interval or (None, None)
        kappa = {"kappa": row.kappa, "kappa_low": low, "kappa_high": high}
        return {"label": name, **kappa, "items": row.items, "votes": row.votes}

    whole = ["workers", "raw_agreement", "ties", "alpha", "level", "method"]
    whole += [] if table.first_votes is None else ["first_votes"]
    overall = record("Overall", table) | {name: getattr(table, name) for name in whole}
    return [*(record(name, row) for name, row in table.labels.items()), overall]
