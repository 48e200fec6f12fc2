"""A methods paragraph for a paper. A sentence is written only if the source bears it out."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from annotate.reports.agreement import Agreement
from annotate.reports.directions import order_sentences, rule_sentence
from annotate.reports.labels import abstentions
from annotate.reports.report_pay import Pay
from annotate.reports.scales import scale
from annotate.reports.source import EarlyStop, Source
from annotate.reports.workers import sequential_sentences
from annotate.stats.pass_mark import accuracy_text
from annotate.stats.scale import as_number
from annotate.stats.votes import Integers
from annotate.wording import counted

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
        *(order_sentences(source) if source.both_orders else []),
        *_data(source, agreement, votes_per_item),
        *_screening(source),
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
    names = list(agreement.labels)
    labels = counted(len(names), "label")
    if len(names) <= _LABELS_NAMED and max(map(len, names)) <= _LONGEST_LABEL:
        labels += f" ({_listed(names)})"
    offered = not source.merges and set(source.labels or ()) == set(names)
    sentences = [
        f"The data comprise {counted(agreement.votes, simulated + 'vote')}{who} on "
        f"{counted(agreement.items, 'item')} ({each}).",
        f"Each vote is a choice among {labels}." if offered else f"The votes use {labels}.",
    ]
    for name, joined in source.merges.items():
        sentences.append(f"We merged {_listed(joined)} into “{name}” before the analysis.")
    if source.early_stop:
        sentences += _stopping(source.early_stop, set(source.votes["item"]))
    elif source.votes_wanted and (short := int((sizes < source.votes_wanted).sum())):
        sentences.append(
            f"Of these items, {short:,} received fewer than the planned "
            f"{counted(source.votes_wanted, 'vote')}."
        )
    return sentences


def _stopping(early_stop: EarlyStop, items: set[str]) -> list[str]:
    stopping = early_stop.stopping
    until = {
        "fixed": "",
        "lossless": ", stopping once the remaining votes could not change the majority",
        "confident": (
            ", stopping once the mean of four estimates (vote shares, Dawid–Skene, BWA and EBCC) "
            f"gave a label a probability of at least {stopping.confidence:g}, or favoured a "
            "majority that the remaining votes could not change"
        ),
    }[stopping.rule]
    sentences = [
        f"We collected {counted(early_stop.first_votes, 'vote')} for every item, and then more "
        f"in rounds, up to {stopping.cap:,}{until}."
    ]
    if short := len(early_stop.in_doubt & items):
        sentences.append(f"Collection ended before that for {counted(short, 'item')}.")
    return sentences


def _screening(source: Source) -> list[str]:
    if not (screening := source.screening):
        return []
    verdicts, sentences = Counter(screening.verdicts.values()), []
    if len(answers := screening.answers):
        per_hit = screening.controls_per_hit
        checked = set(answers["worker"].astype(str))
        below = verdicts["fail"] + verdicts["wait"]
        mark = f"{screening.min_accuracy * 100:g}%"
        sentences.append(
            "Workers were scored on gold controls with known answers"
            + (f" ({per_hit:,} per HIT)" if per_hit else "")
            + f", and answered {accuracy_text(answers['correct'].mean(), 1)} of these correctly."
        )
        if screening.honest_accuracy is not None:
            sentences += sequential_sentences(screening)
        elif below:
            sentences.append(
                f"We excluded all votes by {below:,} of the {counted(len(checked), 'worker')} "
                f"scored, for accuracy below {mark}; the counts above are after exclusion."
            )
        else:
            sentences.append(f"The pass mark was {mark}, and no worker was excluded by it.")
        if answers["kind"].astype(str).str.startswith("model-labelled").any():
            sentences.append("The controls included ones that a language model had labelled.")
        if screening.on_the_items:
            sentences.append(
                "The controls were the items themselves, so the agreement below is optimistic."
            )
        unchecked = sum(v == "pass" and w not in checked for w, v in screening.verdicts.items())
        if unchecked:
            sentences.append(f"We kept {counted(unchecked, 'worker')} who met no control.")
    for verdict, done in (("kept", "kept"), ("dropped", "excluded")):
        if number := verdicts[verdict]:
            sentences.append(
                f"We {done} {counted(number, 'worker')} by our own decision, "
                "regardless of any score."
            )
    return sentences


def _aggregation(source: Source, agreement: Agreement, method: str, ties: int) -> str:
    sentence = _AGGREGATION[method]
    if ties:
        share = ties / agreement.items
        sentence += f"; ties ({counted(ties, 'item')}, {share:.1%}) were broken at random"
    if method == "mean":
        sentence += _numbering(scale(source))
        chosen = (name for name, row in agreement.labels.items() if row.votes)
        sentence += _leaving_out(abstentions(source, chosen))
    return f"{sentence}."


def _numbering(values: Mapping[str, float]) -> str:
    if all(as_number(label) == value for label, value in values.items()):
        return ""
    if list(values.values()) == list(range(1, len(values) + 1)):
        return f", with the options numbered 1 to {len(values)} in order"
    return ", counting " + ", ".join(f"“{label}” as {value:g}" for label, value in values.items())


def _leaving_out(labels: Sequence[str]) -> str:
    return f", leaving out votes for {_listed(labels)}" if labels else ""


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
            "item, which every item received regardless of the answers."
        )
    if single := agreement.single_vote_items:
        sentences.append(f"These figures leave out {counted(single, 'item')} with a single vote.")
    return sentences


def signed(value: float | None, digits: int = 2) -> str:
    """A coefficient as a journal prints it, with a true minus sign."""
    return "n/a" if value is None else f"{value:z.{digits}f}".replace("-", "−")


def _listed(labels: Sequence[str]) -> str:
    words = [f"“{label}”" for label in labels]
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]
