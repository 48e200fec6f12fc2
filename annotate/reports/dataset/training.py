"""The labelled data set: each item's own fields beside its label and the votes behind it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.questions.source import Source, spelled
from annotate.questions.tables import repeated
from annotate.reports.adjudicated import overruled
from annotate.reports.models.mixing import filled_in
from annotate.stats.directions import REVERSED
from annotate.tables.grid import free_names

# Reserved even when absent, so that a user's column is never taken for one of these.
_MARKS = ("sd", "short", "simulated")
_NO_VOTE = "Left out, with no good vote"


def training_set(
    source: Source,
    *,
    method: str | None = None,
    min_agreement: float | None = None,
    drop_abstentions: bool = False,
) -> pd.DataFrame:
    """Return one row per item that has a vote, in a study's order or else sorted by id.

    The columns are `item`, the item's own fields (`input_<name>` where the name is taken), and
    those of `Source.labelled`. Models learn from every vote, before any row is dropped.
    `attrs["notes"]` says what was left out, and `attrs["fields"]` maps the items' own columns to
    their names here.
    """
    if min_agreement is not None and not 0 <= min_agreement <= 1:
        raise InputError(f"The least agreement is {min_agreement}. Give a share, such as 0.8.")
    method = method or source.default_method
    notes: list[str] = []
    table = overruled(source.labelled(method, notes), source, method, notes)
    table, fields = _with_items(filled_in(table, source, notes), source, notes)

    unsure = table.get("cannot_tell", pd.Series(False, index=table.index))
    reasons = {'as "I cannot tell" won': unsure} if drop_abstentions else {}
    lacking = "until the other order has a good vote" if source.both_orders else "with no label"
    reasons["with no rating to average" if method == "mean" else lacking] = table["label"].isna()
    if min_agreement is not None:
        is_low = (table["agreement"] < min_agreement) & ~table["item"].isin(list(source.decisions))
        reasons[f"with agreement under {min_agreement:g}"] = is_low
    kept = pd.Series(True, index=table.index)
    for reason, dropped in reasons.items():
        if number := int((dropped & kept).sum()):
            notes.append(f"Left out, {reason}: {number:,} of {counted(len(table), 'item')}.")
        kept &= ~dropped
    table = table[kept].reset_index(drop=True)

    if number := int((unsure & kept).sum()):
        notes.append(f'Marked cannot_tell, as "I cannot tell" won: {counted(number, "item")}.')
    if source.votes_wanted is not None and (number := int(table["short"].sum())):
        notes.append(
            f"Marked as short, with fewer good votes than wanted: {counted(number, 'item')}."
        )
    if drop_abstentions and not source.unsure:
        notes.append('No label means "I cannot tell", so none was dropped for that.')
    table.attrs = {
        "notes": notes,
        "method": method,
        "fields": fields,
        "has_offsets": source.has_offsets,
    }
    return table


def joined_training_set(sources: Sequence[Source], **choices: Any) -> pd.DataFrame:
    """Join the training sets of a study's questions. `attrs["methods"]` has each one's method."""
    parts, notes, methods = [], [], {}
    for source in sources:
        name = source.question
        part = pd.DataFrame({"item": pd.Series(dtype=str), "label": None})
        if not source.no_votes:
            part = training_set(source, **choices)
            methods[name] = part.attrs["method"]
            own = (n for n in part.attrs["notes"] if not n.startswith(_NO_VOTE))
            notes += [f"{name}: {note}" for note in own]
            part = part.drop(columns=[*part.attrs["fields"].values(), "simulated"], errors="ignore")
        # Gaps must not turn counts into floats, or marks into objects.
        kinds = {"i": "Int64", "b": "boolean"}
        part = part.astype({c: kinds[t.kind] for c, t in part.dtypes.items() if t.kind in kinds})
        parts.append(
            part.set_index("item").add_prefix(f"{name}_").rename(columns={f"{name}_label": name})
        )
    table = pd.concat(parts, axis="columns")
    if twice := repeated(["item", *table.columns]):
        raise InputError(
            f"Two columns would be named {twice!r}. Export each question alone, with --question."
        )
    table, fields = _with_items(table.rename_axis("item").reset_index(), sources[0], notes)
    table = table.assign(simulated=True) if sources[0].simulated else table
    table.attrs = {"notes": notes, "methods": methods, "fields": fields}
    table.attrs["has_offsets"] = any(source.has_offsets for source in sources)
    return table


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

    if source.both_orders:
        items = items[~items.index.str.endswith(REVERSED)]
    positions = _positions(pd.Index(ids), items.index)
    if source.versions or source.columns:
        order = np.argsort(positions)
    if unlabelled := len(items) - len(table):
        notes.append(f"{_NO_VOTE}: {counted(unlabelled, 'item')}.")
    table = table.take(order).reset_index(drop=True)
    own = list(map(str, items.columns))
    names = free_names(own, [*map(str, table), *_MARKS])
    fields = items.take(positions[order]).reset_index(drop=True).set_axis(names, axis="columns")
    joined = pd.concat([table[["item"]], fields, table.drop(columns="item")], axis="columns")
    return joined, dict(zip(own, names, strict=True))


def _positions(voted: "pd.Index[Any]", listed: "pd.Index[Any]") -> np.typing.NDArray[np.intp]:
    ids, voted_ids = spelled(listed), spelled(voted)
    # Several times as fast as `get_indexer`, which makes a Python string of every id.
    codes, _ = pd.factorize(ids.append(voted_ids))
    if codes[: len(ids)].max(initial=-1) + 1 < len(ids):
        raise InputError(
            f"The items hold the id {ids[ids.duplicated()][0]!r} twice. Give every item its own id."
        )
    positions = codes[len(ids) :]
    if (unlisted := positions >= len(ids)).any():
        raise InputError(
            f"Item {voted_ids[unlisted][0]!r} has votes but is not among the items. "
            "Index the items by the ids that the votes use."
        )
    return positions
