"""A methods paragraph for a paper. A sentence is written only if the source bears it out."""

from collections.abc import Sequence

import numpy as np

from annotate.messages import counted, listed
from annotate.questions.source import AgreementTable, Source
from annotate.reports.adjudicated import adjudication_sentences
from annotate.reports.methods_data import extent_sentences, stopping_sentences, task_sentences
from annotate.reports.methods_workers import worker_sentences
from annotate.reports.models.mixing import mix_sentences
from annotate.reports.pay import Pay
from annotate.stats.votes import encode


def methods_paragraph(
    source: Source, agreement: AgreementTable, method: str, pay: Pay | None
) -> str:
    warning = "[SIMULATED DATA: no person gave these answers. Do not report them as a study.]"
    described = source.describe(agreement, method)
    sentences = [
        *([warning] if source.simulated else []),
        *task_sentences(source),
        *described.design,
        *_data(source, agreement, described.answers),
        *worker_sentences(source),
        *described.analysis,
        *adjudication_sentences(source, method),
        *mix_sentences(source),
        *(pay.sentences(source.simulated) if pay else []),
    ]
    return " ".join(sentences)


def _data(source: Source, agreement: AgreementTable, answers: Sequence[str]) -> list[str]:
    encoded = encode(source.votes)
    sizes = encoded.votes_per_item
    is_short = (sizes < (source.votes_wanted or 0)) & ~encoded.items.isin(source.single)
    fewest, most = int(sizes.min()), int(sizes.max())
    each = f"{fewest:,} per item"
    if fewest < most:
        each = f"{fewest:,} to {most:,} per item, median {np.median(sizes):,g}"
    simulated = "simulated " if source.simulated else ""
    who = f" from {counted(agreement.workers, simulated + 'worker')}" if agreement.workers else ""
    sentences = [
        f"The data comprise {counted(agreement.votes, simulated + 'vote')}{who} on "
        f"{counted(agreement.items, 'item')} ({each}).",
        *extent_sentences(source),
        *answers,
    ]
    if single := int(encoded.items.isin(source.single).sum()):
        sentences.append(
            f"By design, {counted(single, 'item')} went to one annotator, and the other "
            f"{len(sizes) - single:,} to all."
        )
    for name, joined in source.merges.items():
        sentences.append(f"We merged {listed(joined)} into “{name}” before the analysis.")
    if source.early_stop:
        sentences += stopping_sentences(source.early_stop, set(source.votes["item"]))
    elif source.votes_wanted and (short := int(is_short.sum())):
        sentences.append(
            f"Of the items with votes, {short:,} received fewer than the planned "
            f"{counted(source.votes_wanted, 'vote')}."
        )
    return sentences
