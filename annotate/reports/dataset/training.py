"""The labelled data set: each item's own fields beside its label and the votes behind it."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.reports.directions import pair_items, paired
from annotate.reports.labels import abstentions, label_order, named
from annotate.reports.scales import ratings
from annotate.reports.source import Source
from annotate.stats.aggregation.majority import winners
from annotate.stats.aggregation.methods import aggregate
from annotate.stats.votes import EncodedVotes, Integers, encode, spelling

MAX_CELLS = 200_000_000  # items times labels; the counts and soft labels then take 3 GB

# Reserved even when absent, so that a user's column is never taken for one of these.
_MARKS = ("sd", "short", "simulated")


def training_set(
    source: Source,
    *,
    method: str = "majority",
    min_agreement: float | None = None,
    drop_abstentions: bool = False,
) -> pd.DataFrame:
    """Return one row per item that has a vote, in a study's order or else sorted by id.

    The columns are `item`, the item's own fields (`input_<name>` where the name is taken),
    `label`, `sd` for a mean, `p_<label>` for each label, `votes`, `votes_<label>`, `agreement`,
    `tied` and `cannot_tell`; then `short` in a study, and `simulated` where that is so. Models
    learn from every vote, before any row is dropped. `attrs["notes"]` says what was left out,
    and `attrs["fields"]` maps the items' own columns to their names here. Pairs that were
    shown in both orders get one row each, with the columns of `paired`.
    """
    if min_agreement is not None and not 0 <= min_agreement <= 1:
        raise InputError(f"The least agreement is {min_agreement}. Give a share, such as 0.8.")
    encoded = encode(source.votes)
    notes: list[str] = []
    if source.both_orders:
        table = paired(source, lambda s: _labelled(encode(s.votes), s, method, notes), notes)
        notes[:] = dict.fromkeys(notes)
        source = pair_items(source)
    else:
        table = _labelled(encoded, source, method, notes)
    table, fields = _with_items(table, source, notes)

    reasons = {'as "I cannot tell" won': table["cannot_tell"]} if drop_abstentions else {}
    if method == "mean":
        reasons["with no rating to average"] = table["label"].isna()
    elif source.both_orders:
        reasons["until the other order has a good vote"] = table["label"].isna()
    if min_agreement is not None:
        reasons[f"with agreement under {min_agreement:g}"] = table["agreement"] < min_agreement
    kept = pd.Series(True, index=table.index)
    for reason, dropped in reasons.items():
        if number := int((dropped & kept).sum()):
            notes.append(f"Left out, {reason}: {number:,} of {counted(len(table), 'item')}.")
        kept &= ~dropped
    table = table[kept].reset_index(drop=True)

    if number := int(table["cannot_tell"].sum()):
        notes.append(f'Marked cannot_tell, as "I cannot tell" won: {counted(number, "item")}.')
    if source.votes_wanted is not None and (number := int(table["short"].sum())):
        notes.append(
            f"Marked as short, with fewer good votes than wanted: {counted(number, 'item')}."
        )
    if drop_abstentions and not abstentions(source, label_order(encoded, source.labels)):
        notes.append('No label means "I cannot tell", so none was dropped for that.')
    table.attrs = {"notes": notes, "method": method, "fields": fields}
    return table


def _labelled(votes: EncodedVotes, source: Source, method: str, notes: list[str]) -> pd.DataFrame:
    order = label_order(votes, source.labels)
    if len(order) * len(votes.items) > MAX_CELLS:
        raise InputError(
            f"A column for each of {len(order):,} labels on {len(votes.items):,} items passes the "
            f"limit of {MAX_CELLS:,} cells. Merge labels, or export the single votes."
        )
    unsure = abstentions(source, order)
    if unsure and source.abstentions is None:
        notes.append(f'Took {named(unsure)} to mean "I cannot tell", from the wording alone.')
    if method in ("dawid-skene", "blend") and not source.workers_known:
        notes.append(
            f"The source does not say who voted, so {method} weighs positions, not people. "
            "Prefer the majority."
        )

    names = pd.Index(_spelled(votes.labels), dtype=str)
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
        found = aggregate(votes, method, random_state=source.seed)
        winner = votes.labels.get_indexer(pd.Index(found["label"]))
        label = {"label": names.take(winner)}
        soft = found[[f"p_{name}" for name in names]].to_numpy(dtype=float).T
        tied = found["tied"].to_numpy()

    columns = {
        "item": pd.Index(_spelled(votes.items), dtype=str),
        **label,
        **{f"p_{name}": 0.0 if code is None else soft[code] for name, code in order.items()},
        "votes": sizes,
        **{f"votes_{name}": 0 if code is None else counts[code] for name, code in order.items()},
        "agreement": counts[winner, np.arange(len(sizes))] / sizes,
        "tied": tied,
        "cannot_tell": names.isin(unsure)[winner],
    }
    if source.early_stop:
        columns["short"] = pd.Index(_spelled(votes.items)).isin(source.early_stop.in_doubt)
        if source.default_method != "majority":
            notes.append(_model_note(method, source.default_method))
    elif source.votes_wanted is not None:
        columns["short"] = sizes < source.votes_wanted
    if source.simulated:
        columns["simulated"] = True
    return pd.DataFrame(columns)


def _model_note(method: str, judge: str) -> str:
    if method == judge:
        return f"The labels are the {judge}'s, which weighs workers and decided when to stop."
    return (
        f"Votes were bought until the {judge} was confident, so labels by {method} may differ "
        f"from those that it was confident of. `--method {judge}` gives those."
    )


def _with_items(
    table: pd.DataFrame, source: Source, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    ids, items = table["item"], source.items
    # Result files list their items in the order of the votes, which must not matter.
    order = np.arange(len(table))
    if ids.str.fullmatch("[0-9]+").all():
        order = np.argsort(ids.str.len().to_numpy(), kind="stable")
    if items is None:
        return table.take(order).reset_index(drop=True), {}

    positions = _positions(pd.Index(ids), items.index)
    if source.labels is not None:
        order = np.argsort(positions)
    if unlabelled := len(items) - len(table):
        notes.append(f"Left out, with no good vote: {counted(unlabelled, 'item')}.")
    table = table.take(order).reset_index(drop=True)
    own = list(map(str, items.columns))
    names = _free_names(own, [*table, *_MARKS])
    fields = items.take(positions[order]).reset_index(drop=True).set_axis(names, axis="columns")
    joined = pd.concat([table[["item"]], fields, table.drop(columns="item")], axis="columns")
    return joined, dict(zip(own, names, strict=True))


def _spelled(ids: "pd.Index[Any]") -> list[str]:
    return [spelling(item) for item in ids.tolist()]


def _positions(voted: "pd.Index[Any]", listed: "pd.Index[Any]") -> np.typing.NDArray[np.intp]:
    ids, voted_ids = pd.Index(_spelled(listed)), pd.Index(_spelled(voted))
    if ids.has_duplicates:
        raise InputError(
            f"The items hold the id {ids[ids.duplicated()][0]!r} twice. Give every item its own id."
        )
    positions = ids.get_indexer(voted_ids)
    if (positions < 0).any():
        raise InputError(
            f"Item {voted_ids[positions < 0][0]!r} has votes but is not among the items. "
            "Index the items by the ids that the votes use."
        )
    return positions


def _free_names(fields: Sequence[str], ours: Collection[object]) -> list[str]:
    # Spreadsheets and SQL ignore case, so `Label` clashes too.
    reserved = {str(name).casefold() for name in ours}
    taken = reserved | {name.casefold() for name in fields}
    names = []
    for name in fields:
        if name.casefold() in reserved:
            while name.casefold() in taken:
                name = f"input_{name}"
            taken.add(name.casefold())
        names.append(name)
    return names
