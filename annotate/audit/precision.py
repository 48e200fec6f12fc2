"""An audit's table: how often the crowd confirms each label, among its most confident pairs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from math import isclose
from typing import Any

import pandas as pd

from annotate.audit.design import Stratum
from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.corpora.relations import (
    ALTERNATION,
    ANTONYM,
    CANNOT_TELL,
    EXCLUSION,
    HYPONYM,
    merged,
)
from annotate.stats.strata import TOPS, weighted_share
from annotate.tables.tabular import Rendered, Tabular, csv_table


@dataclass(frozen=True)
class TopPrecision:
    """The precision of the most confident `top` percent of a label's predictions."""

    label: str
    top: int
    predictions: int
    sampled: int
    labelled: int
    precision: float | None
    """None until every stratum in this top has a labelled pair."""
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Precision(Rendered):
    rows: list[TopPrecision]
    items: int
    unlabelled: int
    short: int
    """Items that count although they have fewer good votes than wanted."""
    ties: int
    abstentions: int
    """Items that "I cannot tell" won, alone or in a tie."""
    method: str
    left_out: dict[str, int]
    simulated: bool

    def to_dict(self) -> dict[str, Any]:
        """Return plain values that `json.dumps` accepts.

        >>> annotate.audit_precision("audit").to_dict()["method"]
        'majority'
        """
        return asdict(self)

    def render(self, format: str = "text") -> str:
        """Return the table as text, markdown, latex, csv or json.

        >>> print(annotate.audit_precision("audit").render("csv"))
        label,top,predictions,sampled,labelled,precision,precision_low,precision_high...
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, allow_nan=False)
        if format == "csv":
            return csv_table([_flat(row) for row in self.rows], simulated=self.simulated)
        lines = []
        for whole in (row for row in self.rows if row.top == 100):
            tops = [row for row in self.rows if row.label == whole.label]
            # Intervals get a line of their own, so that the table fits a terminal and a page.
            figures = ["n/a" if row.precision is None else f"{row.precision:.2f}" for row in tops]
            intervals = ["–".join(f"{end:.2f}" for end in row.interval or ()) for row in tops]
            lines += [[whole.label, f"{whole.predictions:,}", *figures], ["", "", *intervals]]
        return Tabular(
            columns=("Label", "Predicted", *(f"Top {top}%" for top in TOPS[:-1]), "All"),
            rows=lines,
            align="lrrrrr",
            caption="" if format == "text" else "Precision of the predictions, by confidence.",
            notes=self._notes(),
            simulated=self.simulated,
        ).render(format)

    def _notes(self) -> list[str]:
        labels = {row.label for row in self.rows}
        items = counted(self.items, "sampled pair")
        notes = [
            f"Precision against the crowd's label ({self.method}), weighted by stratum, "
            "with 95% intervals.",
            f"Unlabelled, and not counted: {self.unlabelled:,} of {items}.",
        ]
        if self.short:
            notes.append(f"Counted with fewer votes than wanted: {counted(self.short, 'pair')}.")
        if any(row.precision is None for row in self.rows):
            notes.append("n/a: one of the strata has no labelled pair yet.")
        notes += [
            f"Ties, where each tied label gets an equal part: {counted(self.ties, 'pair')}.",
            f"Won by “I cannot tell”, which counts as wrong: {counted(self.abstentions, 'pair')}.",
        ]
        if HYPONYM in labels:
            notes.append("Hyponym includes the predicted hypernyms, turned round.")
        if EXCLUSION in labels:
            notes.append("Votes for antonym and alternation are joined as exclusion.")
        return notes + [f"Left out, {why}: {count:,}." for why, count in self.left_out.items()]


def precision_table(
    strata: Sequence[Stratum], labels: pd.DataFrame | None, left_out: Mapping[str, int]
) -> Precision:
    """Estimate precision from the study's training set, which is None before the first vote."""
    items = {item for stratum in strata for item in stratum.items}
    records = []
    if labels is not None:
        # A column that the user added to the items may also start with p_.
        ours = labels.drop(columns=list(labels.attrs["fields"].values()))
        records = ours[ours["item"].isin(items)].to_dict("records")
    shares = {
        row["item"]: {str(name)[2:]: p for name, p in row.items() if str(name).startswith("p_")}
        for row in records
    }
    predicted = list(dict.fromkeys(stratum.label for stratum in strata))
    rows = []
    ties, abstentions = set(), set()
    for label in predicted:
        # The crowd is read in the model's classes, so that a split over O and M loses nothing.
        join = EXCLUSION in predicted and label not in (ANTONYM, ALTERNATION)
        own = [stratum for stratum in strata if stratum.label == label]
        won = {i: _leaders(shares[i], join) for s in own for i in s.items if i in shares}
        if won and not any(label in (o, merged(o)) for o in next(iter(shares.values()))):
            raise InputError(f"Workers were not offered {label}. Keep the task's option names.")
        ties |= {item for item, leaders in won.items() if len(leaders) > 1}
        abstentions |= {item for item, leaders in won.items() if CANNOT_TELL in leaders}
        credit = {item: (label in leaders) / len(leaders) for item, leaders in won.items()}
        rows += [_top(label, top, [s for s in own if s.top <= top], credit) for top in TOPS]
    return Precision(
        rows=rows,
        items=len(items),
        unlabelled=len(items) - len(shares),
        short=sum(bool(row.get("short")) for row in records),
        ties=len(ties),
        abstentions=len(abstentions),
        method="majority" if labels is None else labels.attrs["method"],
        left_out=dict(left_out),
        simulated=labels is not None and "simulated" in labels,
    )


def _leaders(shares: Mapping[str, float], join: bool) -> list[str]:
    joined: dict[str, float] = {}
    for option, share in shares.items():
        name = merged(option) if join else option
        joined[name] = joined.get(name, 0) + share
    most = max(joined.values())
    return [name for name, share in joined.items() if isclose(share, most, rel_tol=1e-6)]


def _top(
    label: str, top: int, strata: Sequence[Stratum], credit: Mapping[str, float]
) -> TopPrecision:
    scores = [(s.predictions, [credit[i] for i in s.items if i in credit]) for s in strata]
    estimate = weighted_share(scores)
    return TopPrecision(
        label=label,
        top=top,
        predictions=sum(stratum.predictions for stratum in strata),
        sampled=sum(len(stratum.items) for stratum in strata),
        labelled=sum(len(marks) for _, marks in scores),
        precision=estimate[0] if estimate else None,
        interval=(estimate[1], estimate[2]) if estimate else None,
    )


def _flat(row: TopPrecision) -> dict[str, object]:
    cells = asdict(row)
    low, high = cells.pop("interval") or (None, None)
    return {**cells, "precision_low": low, "precision_high": high}
