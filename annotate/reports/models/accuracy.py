"""A model's accuracy, precision and recall on all its items, from a sample of people's labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from annotate.messages import counted
from annotate.reports.models.answers import Pairing
from annotate.reports.models.estimates import Figure
from annotate.reports.models.findings import Findings
from annotate.stats.shares import Share, clustered_share
from annotate.stats.strata import Estimate, part_of_sum, weighted_share
from annotate.tables.tabular import Tabular


@dataclass(frozen=True)
class LabelAccuracy:
    """A figure is None where the sample has nothing to say on it."""

    precision: Figure | None
    recall: Figure | None


@dataclass(frozen=True)
class Accuracy(Findings):
    """A model's labels marked by people's."""

    model: str
    items: int
    labelled: int
    accuracy: Figure | None
    labels: dict[str, LabelAccuracy]

    def _tables(self) -> list[Tabular]:
        rows = [
            [name, str(own.precision or "n/a"), str(own.recall or "n/a")]
            for name, own in self.labels.items()
        ]
        caption = (
            f"{self.model} against people's labels, on {self.labelled:,} of "
            f"{counted(self.items, 'item')}, with 95% intervals."
        )
        total = [["Accuracy, over all", str(self.accuracy or "n/a"), ""]]
        return [Tabular(["Label", "Precision", "Recall"], rows, "lrr", caption, totals=total)]


def accuracy(pairing: Pairing) -> Accuracy:
    source, known = pairing.source, pairing.source.predicted()
    pairing.check_audit()
    chances = known.chances or dict.fromkeys(pairing.sample, 1.0)
    drawn = pd.DataFrame({"chance": chances}).join(pairing.predicted.rename("model"), how="inner")
    drawn["people"] = pairing.people.reindex(drawn.index)
    labelled = drawn.dropna(subset="people")
    if source.classes and source.default_method != "mean":
        sizes = pairing.predicted.value_counts()
        names = dict.fromkeys([*source.classes, *sizes.index])
        labels = {
            name: _of_class(drawn, name, sizes.get(name, 0) / sizes.sum())
            for name in names
            if name in sizes or (labelled["people"] == name).any()
        }
    else:
        labels = _of_parts(pairing, labelled)
    notes = list(known.notes)
    if rule := source.marking.close_enough:
        notes.append(f"With people's label as the key, an answer was accurate if {rule}.")
    if waiting := len(drawn) - len(labelled):
        notes.append(f"Not yet labelled by people: {counted(waiting, 'item')} of the sample.")
    overall = _figure(_share(drawn, pairing.is_right(labelled.index)))
    sample = pairing.model, len(pairing.predicted), len(labelled)
    return Accuracy(source.question, source.simulated, notes, *sample, overall, labels)


def _share(drawn: pd.DataFrame, marks: "pd.Series[bool]") -> Estimate | None:
    """Weigh each stratum of equal chance by the items that it stands for."""
    strata = [
        (round(len(rows) / rows["chance"].iloc[0]), marks.reindex(rows.index).dropna().tolist())
        for _, rows in drawn.groupby("chance")
    ]
    return weighted_share(strata)


def _of_class(drawn: pd.DataFrame, name: str, predicted_share: float) -> LabelAccuracy:
    is_it, says_so = drawn["people"].dropna() == name, drawn["model"] == name
    precision, missed = _share(drawn[says_so], is_it), _share(drawn[~says_so], is_it)

    def amount(share: Estimate | None, of: float) -> Estimate | None:
        return Estimate(*(of * end for end in share or (0, 0, 0))) if share or not of else None

    found, lost = amount(precision, predicted_share), amount(missed, 1 - predicted_share)
    return LabelAccuracy(_figure(precision), _figure(found and lost and part_of_sum(found, lost)))


def _of_parts(pairing: Pairing, labelled: pd.DataFrame) -> dict[str, LabelAccuracy]:
    """For tags, spans and boxes. The parts of one item go right or wrong together."""

    def borne_out(whose: str, by: str) -> dict[str, Figure | None]:
        pairs = enumerate(zip(labelled[whose], labelled[by], strict=True))
        rows = [(n, *part) for n, pair in pairs for part in pairing.source.matched(*pair)]
        parts = pd.DataFrame(rows, columns=["item", "name", "is_found"])
        return {
            str(name): _figure(
                clustered_share(np.array(own["is_found"], float), [np.array(own["item"])])
            )
            for name, own in parts.groupby("name")
        }

    precision, recall = borne_out("model", "people"), borne_out("people", "model")
    return {n: LabelAccuracy(precision.get(n), recall.get(n)) for n in sorted(precision | recall)}


def _figure(share: Estimate | Share | None) -> Figure | None:
    return None if share is None else Figure(share.share, (share.low, share.high))
