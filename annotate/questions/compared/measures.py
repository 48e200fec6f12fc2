"""The agreement table of a kind that has no κ."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotate.messages import counted, signed
from annotate.tables.tabular import Tabular


class Measure(NamedTuple):
    """One of a kind's own figures."""

    key: str
    """Its name in JSON."""
    title: str
    overall: float | None
    by_label: Mapping[str, float | None] = {}
    note: str = ""
    """What it is, in a sentence."""


@dataclass(frozen=True)
class Measures:
    """Krippendorff's α for a question that is not a choice, beside its kind's own measures."""

    question: str
    votes: int
    items: int
    workers: int | None
    alpha: float | None
    interval: tuple[float, float] | None
    """95%, for α."""
    distance: str
    """What α compares two answers by."""
    own: Sequence[Measure] = field(repr=False)
    simulated: bool = False
    kappa: None = None

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def to_dict(self) -> dict[str, object]:
        """Return the figures unrounded, as the JSON format holds them.

        >>> answers = pd.DataFrame({"item": [*"aabb"], "worker": [*"xyxy"], "answer": [1, 1, 4, 4]})
        >>> annotate.Results.read(answers, kind="number").agreement().to_dict()["alpha"]
        1.0
        """
        whole = {name: value for name, value in vars(self).items() if name not in ("own", "kappa")}
        labels = {
            label: {m.key: m.by_label.get(label) for m in self.own if m.by_label}
            for label in self._labels
        }
        return {**whole, **{m.key: m.overall for m in self.own}, "labels": labels}

    def render(self, format: str = "text") -> str:
        """Set the table as text, Markdown, LaTeX, CSV or JSON.

        >>> answers = pd.DataFrame({"item": [*"aabb"], "worker": [*"xyxy"], "answer": [1, 1, 4, 4]})
        >>> print(annotate.Results.read(answers, kind="number").agreement().render("csv"))
        label,...,alpha,low,high...
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)
        return self.tabular(exact=format == "csv").render(format)

    @property
    def _labels(self) -> list[str]:
        return list(dict.fromkeys(label for measure in self.own for label in measure.by_label))

    def tabular(self, *, exact: bool = False) -> Tabular:
        """Return a row for each label, if any, and one for all."""

        def figure(value: float | None) -> str:
            return "" if value is None else repr(float(value)) if exact else signed(value, 3)

        low, high = map(figure, self.interval or (None, None))
        columns = ["Label", *(measure.title for measure in self.own), "α", "95% CI"]
        alpha = [figure(self.alpha), f"{low} to {high}" if low else ""]
        if exact:
            columns = ["label", *(measure.key for measure in self.own), "alpha", "low", "high"]
            alpha = [figure(self.alpha), low, high]
        rows = [
            [label, *(figure(m.by_label.get(label)) for m in self.own), *[""] * len(alpha)]
            for label in self._labels
        ]
        total = ["Overall", *(figure(measure.overall) for measure in self.own), *alpha]
        who = f" by {counted(self.workers, 'worker')}" if self.workers else ""
        notes = [f"α: Krippendorff's, with {self.distance}.", *(m.note for m in self.own if m.note)]
        if self.alpha is None:
            notes.append("α is undefined: no item has two votes, or no two votes differ.")
        return Tabular(
            columns,
            rows or [total],
            "l" + "r" * (len(columns) - 1),
            f"Agreement on {self.question}: {counted(self.votes, 'vote')}{who} on "
            f"{counted(self.items, 'item')}.",
            notes,
            [total] if rows else [],
            self.simulated,
        )
