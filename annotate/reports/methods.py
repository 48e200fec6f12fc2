"""A methods paragraph for a paper. A sentence is written only if the source bears it out."""

from collections.abc import Mapping, Sequence

import numpy as np

from annotate.messages import counted
from annotate.reports.agreement import Agreement
from annotate.reports.directions import order_sentences, rule_sentence
from annotate.reports.labels import abstentions
from annotate.reports.methods_data import (
    extent_sentences,
    listed,
    stopping_sentences,
    task_sentences,
)
from annotate.reports.methods_workers import worker_sentences
from annotate.reports.pay import Pay
from annotate.reports.scales import scale
from annotate.reports.source import Source
from annotate.stats.scale import as_number
from annotate.stats.votes import Integers

_LABELS_NAMED, _LONGEST_LABEL = 12, 40
_AGGREGATION = {
    "majority": "Each item's label is its most frequent vote",
    "dawid-skene": (
        "Each item's label is the most probable one under a Dawid–Skene model "
        "(Dawid and Skene, 1979) whose priors shrink each worker towards the crowd"
    ),
    "blend": (
        "Each item's label is the most probable one under the mean of four estimates: vote "
        "shares, a Dawid–Skene model (Dawid and Skene, 1979) with priors, and BWA and EBCC "
        "(Li, Rubinstein and Cohn, 2019)"
    ),
    "mean": "Each item's rating is the mean of its votes",
}
_KAPPA = {
    "Fleiss": "Fleiss's κ (Fleiss, 1971)",
    "Fleiss–Cuzick": "Fleiss's κ for unequal numbers of votes (Fleiss and Cuzick, 1979)",
}


def methods_paragraph(
    source: Source,
    agreement: Agreement,
    votes_per_item: Integers,
    *,
    method: str,
    ties: int,
    pay: Pay | None,
) -> str:
    warning = "[SIMULATED DATA: no person gave these answers. Do not report them as a study.]"
    sentences = [
        *([warning] if source.simulated else []),
        *task_sentences(source),
        *(order_sentences(source) if source.both_orders else []),
        *_data(source, agreement, votes_per_item),
        *worker_sentences(source),
        _aggregation(source, agreement, method, ties),
        *([rule_sentence(source)] if source.both_orders else []),
        *_agreement(agreement),
        *(pay.sentences(source.simulated) if pay else []),
    ]
    return " ".join(sentences)


def _data(source: Source, agreement: Agreement, sizes: Integers) -> list[str]:
    fewest, most = int(sizes.min()), int(sizes.max())
    each = f"{fewest:,} per item"
    if fewest < most:
        each = f"{fewest:,} to {most:,} per item, median {np.median(sizes):,g}"
    simulated = "simulated " if source.simulated else ""
    who = f" from {counted(agreement.workers, simulated + 'worker')}" if agreement.workers else ""
    choices = {frozenset(name for name, _ in w.options) for w in source.conduct.wordings}
    unchanged = len(choices) < 2 and not source.merges
    offered = unchanged and set(source.labels or ()) == set(agreement.labels)
    names = [name for name, row in agreement.labels.items() if offered or row.votes]
    labels = counted(len(names), "label")
    if len(names) <= _LABELS_NAMED and max(map(len, names)) <= _LONGEST_LABEL:
        labels += f" ({listed(names)})"
    sentences = [
        f"The data comprise {counted(agreement.votes, simulated + 'vote')}{who} on "
        f"{counted(agreement.items, 'item')} ({each}).",
        *extent_sentences(source),
        f"Each vote is a choice among {labels}." if offered else f"The votes use {labels}.",
    ]
    for name, joined in source.merges.items():
        sentences.append(f"We merged {listed(joined)} into “{name}” before the analysis.")
    if source.early_stop:
        sentences += stopping_sentences(source.early_stop, set(source.votes["item"]))
    elif source.votes_wanted and (short := int((sizes < source.votes_wanted).sum())):
        sentences.append(
            f"Of the items with votes, {short:,} received fewer than the planned "
            f"{counted(source.votes_wanted, 'vote')}."
        )
    return sentences


def _aggregation(source: Source, agreement: Agreement, method: str, ties: int) -> str:
    sentence = _AGGREGATION[method]
    if ties:
        share = ties / agreement.items
        sentence += f"; ties ({counted(ties, 'item')}, {share:.1%}) were broken at random"
    if method == "mean":
        sentence += numbering(scale(source))
        chosen = (name for name, row in agreement.labels.items() if row.votes)
        sentence += _leaving_out(abstentions(source, chosen))
    return f"{sentence}."


def numbering(values: Mapping[str, float]) -> str:
    """How a mean counts the labels, where they do not say so themselves."""
    if all(as_number(label) == value for label, value in values.items()):
        return ""
    if list(values.values()) == list(range(1, len(values) + 1)):
        return f", with the options numbered 1 to {len(values)} in order"
    return ", counting " + ", ".join(f"“{label}” as {value:g}" for label, value in values.items())


def _leaving_out(labels: Sequence[str]) -> str:
    return f", leaving out votes for {listed(labels)}" if labels else ""


def _agreement(agreement: Agreement) -> list[str]:
    if agreement.kappa is None:
        return [f"Fleiss's κ is undefined, because {agreement.reason}."]
    sentence = f"{_KAPPA[agreement.method]} was {signed(agreement.kappa)}"
    if agreement.interval:
        sentence += f" (95% CI {' to '.join(map(signed, agreement.interval))})"
    kappas = {name: row.kappa for name, row in agreement.labels.items() if row.kappa is not None}
    low, high = min(kappas, key=kappas.__getitem__), max(kappas, key=kappas.__getitem__)
    if signed(kappas[low]) != signed(kappas[high]):
        ends = (
            signed(kappas[name]) + (f" (“{name}”)" if len(name) <= _LONGEST_LABEL else "")
            for name in (low, high)
        )
        sentence += f", and per label ranged from {' to '.join(ends)}"
    others = [f"Raw pairwise agreement was {agreement.raw_agreement:.1%}"]
    if agreement.alpha is not None:
        level = agreement.level + _leaving_out(agreement.off_scale)
        others.append(f"Krippendorff's α ({level}) was {signed(agreement.alpha)}")
    sentences = [f"{sentence}.", f"{', and '.join(others)}."]
    if agreement.first_votes is not None:
        sentences.append(
            f"These figures use only the first {counted(agreement.first_votes, 'vote')} on each "
            "item, which were ordered regardless of the answers."
        )
    if single := agreement.single_vote_items:
        sentences.append(f"These figures leave out {counted(single, 'item')} with a single vote.")
    return sentences


def signed(value: float | None, digits: int = 2) -> str:
    """A coefficient as a journal prints it, with a true minus sign."""
    return "n/a" if value is None else f"{value:z.{digits}f}".replace("-", "−")
