"""Label shares, or a mean, over all of a model's items, corrected by a sample of people's."""

from dataclasses import dataclass

import numpy as np

from annotate.errors import InputError
from annotate.messages import counted, named, signed
from annotate.reports.models.answers import Pairing
from annotate.reports.models.findings import Findings
from annotate.stats.assisted import Mean, plain_mean, ppi_mean
from annotate.stats.strata import weighted_share
from annotate.stats.votes import Floats
from annotate.tables.tabular import Tabular

_FEWEST, _ENOUGH, _ENOUGH_OF_A_LABEL = 10, 50, 10


@dataclass(frozen=True)
class Figure:
    """An estimate with its 95% interval."""

    estimate: float
    interval: tuple[float, float]

    def __str__(self) -> str:
        low, high = (signed(end, 3) for end in self.interval)
        return f"{signed(self.estimate, 3)} [{low}, {high}]"


@dataclass(frozen=True)
class CorrectedFigure(Figure):
    """By PPI++, beside what people alone and the model alone would give."""

    people: Figure
    model: Figure
    worth: int
    """How many more labels by people would narrow the interval as much as the model has."""


@dataclass(frozen=True)
class Estimates(Findings):
    """What people would have said on all the items: by label, or under "mean"."""

    model: str
    items: int
    labelled: int
    estimates: dict[str, CorrectedFigure]

    def _tables(self) -> list[Tabular]:
        rows = [
            [name, str(own), str(own.people), str(own.model), f"{own.worth:,}"]
            for name, own in self.estimates.items()
        ]
        caption = (
            f"The mean for an item, over the {counted(self.items, 'item')} that {self.model} has "
            f"labelled. People labelled {self.labelled:,}."
        )
        notes = [
            "PPI++ estimates what people would have said, with 95% intervals, if their items are "
            "a random sample. The model alone has no such guarantee.",
            "Worth: how many more labels by people would give as narrow an interval.",
        ]
        columns = "Label", "PPI++", "People alone", "Model alone", "Worth"
        return [Tabular(columns, rows, "lrrrr", caption, notes)]


def estimate(pairing: Pairing) -> Estimates:
    source, sample = pairing.source, pairing.sample
    if len(sample) < _FEWEST:
        raise InputError(
            f"{counted(len(sample), 'item')} with both labels are too few for an estimate. "
            f"Have people label about {_ENOUGH} or more."
        )
    model, people = (
        pairing.quantities(pairing.predicted),
        pairing.quantities(pairing.people[sample]),
    )
    if not (found := sorted({*people, *model}, key=str)):
        raise InputError(f"The answers to {source.question} have no shares or mean to estimate.")
    names = [name for name in dict.fromkeys([*source.classes, *found]) if name in found]
    model, people = (frame.reindex(columns=names, fill_value=0.0) for frame in (model, people))
    both, elsewhere = model.loc[sample], model.drop(sample)
    counts = source.marking.has_kappa or source.marking.is_compound or source.ranks
    is_count = counts and source.default_method != "mean"
    figures = {
        str(name): _corrected(is_count, *(f[name].to_numpy() for f in (people, both, elsewhere)))
        for name in names
    }
    notes = list(source.predicted().notes)
    if len(sample) < _ENOUGH:
        notes.append(f"With under {_ENOUGH} labels by people, the intervals may be too narrow.")
    if is_count and (rare := [str(n) for n in names if people[n].sum() < _ENOUGH_OF_A_LABEL]):
        notes.append(
            f"People gave these under {_ENOUGH_OF_A_LABEL} times, so their intervals may be too "
            f"narrow: {named(rare)}."
        )
    if elsewhere.empty:
        notes.append("People have labelled every item, so the model adds nothing.")
    return Estimates(
        source.question, source.simulated, notes, pairing.model, len(model), len(sample), figures
    )


def _corrected(is_count: bool, people: Floats, model: Floats, elsewhere: Floats) -> CorrectedFigure:
    everywhere = np.concatenate([model, elsewhere])
    is_share = is_count and max(people.max(), everywhere.max()) <= 1

    def figure(mean: Mean) -> Figure:
        ends = np.clip(mean.interval, 0 if is_count else -np.inf, 1 if is_share else np.inf)
        return Figure(mean.value, (float(ends[0]), float(ends[1])))

    alone, helped = plain_mean(people), ppi_mean(people, model, elsewhere)
    theirs, ours = figure(alone), figure(helped)
    # A sample that is all alike shows no variance, and is still only a sample.
    if is_share and not alone.variance and (exact := weighted_share([(1, people.tolist())])):
        theirs = ours = Figure(exact.share, (exact.low, exact.high))
    worth = len(people) * (alone.variance / helped.variance - 1) if helped.variance else 0
    unaided = figure(plain_mean(everywhere))
    return CorrectedFigure(ours.estimate, ours.interval, theirs, unaided, max(round(worth), 0))
