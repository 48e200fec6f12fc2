"""Computes the agreement table of Pavlick et al. (2015), with what is needed to judge it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annotate.questions.choice.agreement import Agreement, ConfusedPair, LabelAgreement
from annotate.questions.choice.labels import abstentions, label_order
from annotate.questions.choice.scales import ratings
from annotate.questions.choice.source import ChoiceVotes
from annotate.stats import fleiss_kappa, krippendorff_alpha
from annotate.stats.aggregation.majority import winners
from annotate.stats.cohen import MOST_PAIRED, RaterPair, rater_pairs
from annotate.stats.confusion import confusion
from annotate.stats.kappa import Kappa
from annotate.stats.scale import scale_values
from annotate.stats.votes import EncodedVotes, Integers, encode, spelling

_PAIRS_LISTED = 5
# κ is explained when it is under the first mark although raw agreement reaches the second,
# and chance takes most of that: on two even labels, 70% and κ = 0.4 need no excuse.
_LOW_KAPPA, _HIGH_AGREEMENT, _HIGH_CHANCE = 0.6, 0.7, 0.55


def agreement_table(source: ChoiceVotes, level: str | None = None) -> Agreement:
    """Summarise the votes. Alpha's `level` is ordinal for a scale unless given, or else nominal."""
    encoded = source.encoded
    first = source.early_stop.first_votes if source.early_stop else None
    common = encoded
    if first is not None:
        common = encode(source.votes.groupby("item", sort=False, observed=True).head(first))
    order = label_order(source)
    level = level or ("ordinal" if source.ordered and not source.scale_conflict else "nominal")
    off_scale = [] if level == "nominal" else abstentions(source, order)
    rated = common if level == "nominal" else ratings(common, source)
    alpha = krippendorff_alpha(rated, level)
    pairs = _pairs(rated, source, is_weighted=level != "nominal")
    kappa = fleiss_kappa(common)
    winner, tied = _winners(encoded, source)
    received = np.bincount(encoded.label, minlength=len(encoded.labels))
    won = np.bincount(winner, minlength=len(encoded.labels))

    labels = dict.fromkeys(order, LabelAgreement(None, 0, 0))
    for code, label in enumerate(encoded.labels.tolist()):
        labels[spelling(label)] = LabelAgreement(
            kappa.per_label.get(label),
            int(received[code]),
            int(won[code]),
            kappa.per_label_interval.get(label),
        )
    reasons = {name: "never chosen" for name, code in order.items() if code is None}
    late = encoded.labels.difference(common.labels)
    reasons |= {spelling(label): "chosen only in later votes" for label in late}
    reasons |= {spelling(label): reason for label, reason in kappa.label_reasons.items()}
    coincidences = (
        confusion(common)
        .rename(index=spelling, columns=spelling)
        .reindex(index=list(order), columns=list(order), fill_value=0.0)
    )
    return Agreement(
        question=source.question,
        votes=len(encoded.label),
        items=len(encoded.items),
        workers=len(encoded.workers) if source.workers_known else None,
        kappa=kappa.overall,
        interval=kappa.interval,
        raw_agreement=kappa.raw_agreement,
        chance_agreement=kappa.chance_agreement,
        alpha=alpha,
        level=level,
        ties=int(tied.sum()),
        labels=labels,
        confusion=coincidences,
        confused=_most_confused(coincidences),
        explanation=_explanation(kappa, labels),
        method=kappa.method,
        reason=kappa.reason,
        label_reasons=reasons,
        off_scale=[name for name in off_scale if labels[name].votes],
        single_vote_items=kappa.single_vote_items,
        blank_votes=encoded.blank,
        repeated_votes=encoded.repeated,
        simulated=source.simulated,
        first_votes=first,
        both_orders=source.both_orders,
        pairs=pairs,
        cohen_weights="quadratic" if pairs and level != "nominal" else None,
    )


def _pairs(votes: EncodedVotes, source: ChoiceVotes, *, is_weighted: bool) -> list[RaterPair]:
    if source.simulated or not source.workers_known or len(votes.workers) > MOST_PAIRED:
        return []
    values = scale_values(votes, None, purpose="A weighted κ") if is_weighted else None
    named = pd.Index([source.names.get(w, w) for w in map(spelling, votes.workers)])
    order = named.argsort()
    in_order = replace(votes, worker=np.argsort(order)[votes.worker], workers=named.take(order))
    return rater_pairs(in_order, values)


def _winners(votes: EncodedVotes, source: ChoiceVotes) -> tuple[Integers, NDArray[np.bool_]]:
    """Return each item's default label in the export, and whether it was drawn.

    Where that is a mean, it is the commonest vote.
    """
    if source.default_method in ("majority", "mean"):
        winner, _, tied = winners(votes, source.seed)
        return winner, tied
    labelled = source.chosen(source.default_method)
    return votes.labels.get_indexer(pd.Index(labelled["label"])), labelled["tied"].to_numpy()


def _most_confused(coincidences: pd.DataFrame) -> list[ConfusedPair]:
    names, above = list(coincidences.index), np.triu(coincidences.to_numpy(dtype=float), k=1)
    first, second = np.nonzero(above)
    shares = above[first, second] / above.sum()
    return [
        ConfusedPair(names[first[pair]], names[second[pair]], float(shares[pair]))
        for pair in np.argsort(-shares.round(12), kind="stable")[:_PAIRS_LISTED]
    ]


def _explanation(kappa: Kappa, labels: Mapping[str, LabelAgreement]) -> str | None:
    value, raw, chance = kappa.overall, kappa.raw_agreement, kappa.chance_agreement
    if value is None or raw is None or chance is None:
        return None
    if value >= _LOW_KAPPA or raw < _HIGH_AGREEMENT or chance < _HIGH_CHANCE:
        return None
    commonest = max(labels, key=lambda name: labels[name].votes)
    share = labels[commonest].votes / sum(row.votes for row in labels.values())
    gain = (
        f"the workers closed {value:.0%} of the gap between that and full agreement"
        if value >= 0.005
        else "the workers did no better than that"
    )
    return (
        f"κ is only {value:z.2f} although two votes on an item agree {raw:.1%} of the time, "
        f"because one label dominates: {commonest} has {share:.1%} of the votes. Guessing at "
        f"these rates would agree {chance:.1%} of the time by chance, and {gain}."
    )
