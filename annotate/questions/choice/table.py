"""Each item's label, with its soft labels and the votes behind it."""

from typing import Any

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.messages import named
from annotate.questions.choice.description import learnt_from
from annotate.questions.choice.labels import abstentions, label_order
from annotate.questions.choice.scales import ratings
from annotate.questions.choice.source import ChoiceVotes
from annotate.questions.source import spelled
from annotate.stats.aggregation.majority import winners
from annotate.stats.aggregation.methods import WORKER_MODELS, aggregate
from annotate.stats.votes import Integers
from annotate.tables.limits import MORE_MEMORY, scaled

MAX_CELLS = scaled(20_000_000)  # items times labels; the counts and soft labels then take 300 MB


def label_table(source: ChoiceVotes, method: str, notes: list[str]) -> pd.DataFrame:
    votes = source.encoded
    order = label_order(source)
    if len(order) * len(votes.items) > MAX_CELLS:
        raise InputError(
            f"{source.name}: a column for each of {len(order):,} labels on {len(votes.items):,} "
            f"items passes the limit of {MAX_CELLS:,} cells. Merge labels, "
            f"or export the single votes. {MORE_MEMORY}"
        )
    unsure = abstentions(source, order)
    if unsure and source.abstentions is None:
        notes.append(f'Took {named(unsure)} to mean "I cannot tell", from the wording alone.')
    if evidence := learnt_from(source, method):
        notes.append(f"The {method} model also learnt from {evidence}.")
    if method in WORKER_MODELS and not source.workers_known:
        notes.append(
            f"The source does not say who voted, so {method} weighs positions, not people. "
            "Prefer the majority."
        )

    names = spelled(votes.labels)
    counts = np.zeros((len(names), len(votes.items)), dtype=np.int64)
    counts[votes.tally.label, votes.tally.item] = votes.tally.votes
    sizes = votes.votes_per_item
    winner: Integers
    label: dict[str, Any]
    if method == "mean":
        winner, _, _ = winners(votes, source.seed)
        means = aggregate(ratings(votes, source), method)
        label = {name: means[name].reindex(votes.items).to_numpy() for name in ("label", "sd")}
        soft, tied = counts / sizes, np.zeros(len(sizes), dtype=bool)
        if unsure:
            notes.append(f"The means leave out the votes for {named(unsure)}.")
    else:
        chosen = source.chosen(method)
        winner = votes.labels.get_indexer(pd.Index(chosen["label"]))
        label = {"label": names.take(winner)}
        soft = chosen[[f"p_{name}" for name in names]].to_numpy(dtype=float).T
        tied = chosen["tied"].to_numpy()

    columns = {
        "item": spelled(votes.items),
        **label,
        **{f"p_{name}": 0.0 if code is None else soft[code] for name, code in order.items()},
        "votes": sizes,
        **{f"votes_{name}": 0 if code is None else counts[code] for name, code in order.items()},
        "agreement": counts[winner, np.arange(len(sizes))] / sizes,
        "tied": tied,
        "cannot_tell": names.isin(unsure)[winner],
    }
    if source.early_stop and source.default_method != "majority":
        notes.append(_model_note(method, source.default_method, bool(evidence)))
    return pd.DataFrame(columns)


def _model_note(method: str, judge: str, has_learnt: bool) -> str:
    if method == judge and has_learnt:
        return f"The labels are the {judge}'s, which decided when to stop from the votes alone."
    if method == judge:
        return f"The labels are the {judge}'s, which weighs workers and decided when to stop."
    return (
        f"Votes were bought until the {judge} was confident, so labels by {method} may differ "
        f"from those that it was confident of. `--method {judge}` gives those."
    )
