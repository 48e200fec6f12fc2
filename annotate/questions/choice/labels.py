"""Which labels a report lists, in what order, and which of them mean "I cannot tell"."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from annotate.errors import InputError
from annotate.questions.choice.source import ChoiceVotes
from annotate.questions.tables import is_number
from annotate.stats.votes import EncodedVotes, drop_unused, spelling

MAX_LABELS = 2_000

# Not "unknown", "none" or "other", which many tasks use as real categories.
_ABSTENTION = re.compile(
    r"(i|im|iam)?((cannot|cant)(tell|say|decide|judge)|(donot|dont)know|unsure|notsure)|idk|abstain"
)


def label_order(source: ChoiceVotes) -> dict[str, int | None]:
    """Map each label's name to its code, or to None if nobody chose it.

    The task's labels come first. Any other that has a vote follows, so the totals add up.
    """
    votes, wanted = source.encoded, source.labels
    if len(votes.labels) > MAX_LABELS:
        raise InputError(
            f"{source.name}: the votes hold {len(votes.labels):,} different labels, and a report "
            f"lists at most {MAX_LABELS:,}. Check that the label column holds categories, not "
            "free text. For measurements, add --kind number."
        )
    order: dict[str, int | None] = dict.fromkeys(map(spelling, () if wanted is None else wanted))
    codes = {spelling(label): code for code, label in enumerate(votes.labels.tolist())}
    order.update((name, codes[name]) for name in sorted(codes, key=_numbers_first))
    return order


def abstentions(source: ChoiceVotes, labels: Iterable[str]) -> list[str]:
    """Keep the `labels` that the task marks as "I cannot tell", or else that are spelled so."""
    if source.abstentions is not None:
        return [label for label in labels if label in source.abstentions]
    return [label for label in labels if means_cannot_tell(label)]


def means_cannot_tell(label: str) -> bool:
    return bool(_ABSTENTION.fullmatch(re.sub(r"[\W_]", "", label.casefold())))


def without_labels(votes: EncodedVotes, names: Collection[str]) -> EncodedVotes:
    """Keep the votes for every other label."""
    if not names:
        return votes
    kept = np.array([spelling(label) not in names for label in votes.labels], dtype=bool)
    counted = kept[votes.label]
    if counted.all():
        return votes
    item, items = drop_unused(votes.item[counted], votes.items)
    worker, workers = drop_unused(votes.worker[counted], votes.workers)
    label, labels = drop_unused(votes.label[counted], votes.labels)
    return replace(
        votes, item=item, worker=worker, label=label, items=items, workers=workers, labels=labels
    )


def _numbers_first(label: str) -> tuple[float, str]:
    return float(label) if is_number(label) else math.inf, label
