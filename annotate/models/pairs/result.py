"""What the probe found, as a table or as JSON."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from annotate.models.pairs.scores import MethodScore, Overlap
from annotate.tables.tabular import Rendered, Tabular, csv_table

NAMES = {
    "majority": "Majority class",
    "hypothesis_only": "Hypothesis only",
    "wo": "Word overlap (WO)",
    "swl": "Lemma overlap (SWL)",
    "add": "Summed vectors (ADD)",
    "meanmaxsim": "MeanMaxSim",
    "regression": "CA + stepwise regression",
    "discriminant": "CA + discriminant analysis",
    "stacked": "Stacked",
    "stacked_embeddings": "Stacked, with embeddings",
    "word_swap": "Word swap",
}


@dataclass(frozen=True)
class Probe(Rendered):
    """How far each shallow method gets. `scores` has the figures, and `to_dict` the rest."""

    target: str
    classes: tuple[str, ...]
    training_pairs: int
    test_pairs: int
    folds: int | None
    """None with a test file."""
    methods: Mapping[str, MethodScore]
    left_out: Mapping[str, str]
    overlap: Overlap
    stepwise: tuple[Mapping[str, float], ...]
    """The stepwise model's settings and size, for the test file or for each fold."""
    simulated: bool
    notes: tuple[str, ...]

    @property
    def scores(self) -> dict[str, float]:
        """Each method's r or accuracy, from 0 to 1. A negative or undefined r is 0."""
        return {name: score.value for name, score in self.methods.items()}

    def to_dict(self) -> dict[str, Any]:
        """Return the command's JSON as plain values.

        >>> annotate.models.probe("problems.csv", "label", folds=2).to_dict()["metric"]
        'accuracy'
        """
        return {
            "target": self.target,
            "kind": "classification" if self.classes else "regression",
            "metric": "accuracy" if self.classes else "r",
            "scores": self.scores,
            **asdict(self),
        }

    def render(self, format: str = "text") -> str:
        """Return the table as text, markdown, latex, csv or json.

        >>> annotate.models.probe("problems.csv", "label", folds=2).render()
        'Shallow methods on label: 2-fold cross-validation on 60 pairs...'
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, allow_nan=False)
        if format == "csv":
            metric = self.to_dict()["metric"]
            columns = ("method", metric, f"{metric}_low", f"{metric}_high", "pairs")
            rows = [
                (name, one.raw, *(one.interval or (None, None)), one.pairs)
                for name, one in self.methods.items()
            ]
            records = [dict(zip(columns, row, strict=True)) for row in rows]
            return csv_table(records, simulated=self.simulated)
        scored = (
            f"{self.folds}-fold cross-validation on {self.training_pairs:,} pairs"
            if self.folds
            else f"trained on {self.training_pairs:,} pairs, tested on {self.test_pairs:,}"
        )
        return Tabular(
            columns=("Method", "Accuracy" if self.classes else "r", "95% interval", "Pairs"),
            rows=[self.cells(name) for name in self.methods],
            align="lrrr",
            caption=f"Shallow methods on {self.target}: {scored}.",
            notes=self.remarks(),
            simulated=self.simulated,
        ).render(format)

    def cells(self, name: str) -> list[str]:
        """Return a method's row of the table."""
        score = self.methods[name]
        style = ".1%" if self.classes else ".3f"
        raw = "undefined" if score.raw is None else format(score.raw, style)
        interval = " to ".join(format(end, style) for end in score.interval or ())
        return [NAMES[name], raw, interval, f"{score.pairs:,}"]

    def remarks(self) -> list[str]:
        remarks = [
            f"Test pairs with a sentence from training: {self.overlap.either_sentence:.1%}; with "
            f"both: {self.overlap.both_sentences:.1%}; the same pair: {self.overlap.same_pair:.1%}."
        ]
        if not self.folds:
            remarks.append(
                "CA: threshold {threshold}, {columns} columns, {dimensions} dimensions; "
                "selected at p = {p}: {selected}.".format_map(self.stepwise[0])
            )
        remarks += [f"Left out: {NAMES[name]}. {why}" for name, why in self.left_out.items()]
        return [*remarks, *self.notes]
