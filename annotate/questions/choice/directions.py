"""Joins the labels of a pair's two orders into one row, and says how."""

from dataclasses import replace
from typing import Any

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.questions.choice.agreement import Agreement
from annotate.questions.choice.analysis import ChoiceAnalysis
from annotate.questions.source import Description
from annotate.stats.directions import ENTAILMENT_LABELS, REVERSED, pair_label
from annotate.tables.tabular import escape_markdown

ONE_WAY = "one_way_contradiction"

_ORDERS = {
    "label_AB": "the label from the votes on the pair as it stands",
    "label_BA": "the label from the votes on the pair with its sentences swapped",
}
_DIRECTIONS = {
    "label": "the two orders' labels, combined",
    "p_LABEL": "each label's probability in each order, ending in `_AB` or `_BA`",
    "votes": "the votes that count; `votes_LABEL_AB` and `votes_LABEL_BA` break them down",
    "agreement": "the share of the votes that went to their own order's label",
    "tied": "whether either order's label was drawn from equals",
    ONE_WAY: "whether just one order is a contradiction, which logic does not allow",
}


class PairAnalysis(ChoiceAnalysis):
    both_orders = True

    @property
    def default_method(self) -> str:
        return "mean" if self.ordered else super().default_method

    def labelled(self, method: str, notes: list[str]) -> pd.DataFrame:
        """Return a row for each pair, with `label_AB` and `label_BA` beside its `label`."""
        orders = super().labelled(method, notes).set_index("item")
        is_reversed = orders.index.str.endswith(REVERSED)
        forward = orders[~is_reversed]
        backward = orders[is_reversed].rename(index=lambda item: item.removesuffix(REVERSED))
        pairs = forward.index.union(backward.index)
        ab, ba = forward.reindex(pairs), backward.reindex(pairs)
        if self.ordered:
            table = _pooled(self).aggregate(method, []).set_index("item").reindex(pairs)
        else:
            table = _entailment(ab, ba, self, notes)
        table.insert(1, "label_AB", ab["label"])
        table.insert(2, "label_BA", ba["label"])
        table["short"] = ab["short"].ne(False) | ba["short"].ne(False)
        if self.simulated:
            table["simulated"] = True
        return table.rename_axis("item").reset_index()

    def labels_of(self, answers: "pd.Series[str]") -> "pd.Series[Any]":
        """Join the two orders, unless the answers are on whole pairs."""
        if not answers.index.str.endswith(REVERSED).any():
            return super().labels_of(answers)
        votes = pd.DataFrame({"item": answers.index, "worker": "model", "label": answers.array})
        alone = replace(self, votes=votes, early_stop=None, votes_wanted=1)
        table = alone.labelled(alone.default_method, []).dropna(subset=["label_AB", "label_BA"])
        return table.set_index("item")["label"].dropna()

    def describe(self, agreement: Agreement, method: str) -> Description:
        each, joining = super().describe(agreement, method), _rule_sentence(self)
        first, stop, rest = each.rule.replace("item's", "order's", 1).partition(".")
        return each._replace(
            analysis=[each.analysis[0], joining, *each.analysis[1:]],
            rule=f"{first}{stop} {escape_markdown(joining)}{rest}",
            columns={**each.columns, **_ORDERS, **({} if self.ordered else _DIRECTIONS)},
            design=_order_sentences(self),
        )


def _rule_sentence(source: ChoiceAnalysis) -> str:
    if source.ordered:
        return "A pair's label comes from the votes on both its orders together."
    entailment, neutral, contradiction = _names(source)
    unless = ", unless “I cannot tell” won its first order" if source.abstentions else ""
    return (
        f"As in SICK (Marelli et al., 2014), a pair is labelled “{entailment}” if its first "
        f"sentence entails the second, “{contradiction}” if both orders are contradictions, and "
        f"otherwise “{neutral}”{unless}."
    )


def _order_sentences(source: ChoiceAnalysis) -> list[str]:
    """Say what an item is here, and who saw both orders."""
    pooled = _pooled(source).votes.assign(worker=source.votes["worker"])
    twice = pooled.loc[pooled.duplicated(["item", "worker"]), "item"].nunique()
    pairs = pooled["item"].nunique()
    single = 2 * pairs - source.votes["item"].nunique()
    return [
        f"Each of {counted(pairs, 'pair')} was to be judged in both orders, on "
        "separate pages, and each order counts as an item here.",
        f"For {counted(twice, 'pair')}, at least one worker judged both orders.",
        *([f"For {counted(single, 'pair')}, only one order has votes."] if single else []),
    ]


def _pooled(source: ChoiceAnalysis) -> ChoiceAnalysis:
    """Make each pair one item. A worker who rated both orders gave two ratings, which count."""
    items, workers = source.votes["item"], source.votes["worker"]
    votes = source.votes.assign(
        item=items.str.removesuffix(REVERSED),
        worker=workers.mask(items.str.endswith(REVERSED), workers + REVERSED),
    )
    return replace(source, votes=votes)


def _names(source: ChoiceAnalysis) -> list[str]:
    entailment, neutral, contradiction = (source.keys.get(n, n) for n in ENTAILMENT_LABELS)
    if entailment == contradiction or not set(ENTAILMENT_LABELS) <= set(source.keys):
        raise InputError(
            "After this merge a pair's two orders cannot be combined. Merge only neighbouring "
            "labels, as in neutral,contradiction=other."
        )
    return [entailment, neutral, contradiction]


def _entailment(
    ab: pd.DataFrame, ba: pd.DataFrame, source: ChoiceAnalysis, notes: list[str]
) -> pd.DataFrame:
    entailment, neutral, contradiction = _names(source)
    labels = [
        pair_label(forward or None, backward or None, neutral=neutral, contradiction=contradiction)
        for forward, backward in zip(ab["label"].fillna(""), ba["label"].fillna(""), strict=True)
    ]
    known = ab["label"].notna() & ba["label"].notna()
    one_way = known & (ab["label"].eq(contradiction) != ba["label"].eq(contradiction))
    one_way &= contradiction != neutral
    table = pd.DataFrame({"label": pd.Series(labels, ab.index, dtype="str"), ONE_WAY: one_way})

    sides = {"AB": ab, "BA": ba}
    for side, rows in sides.items():
        table = table.join(rows.filter(regex="^p_").add_suffix(f"_{side}"))
    table["votes"] = ab["votes"].add(ba["votes"], fill_value=0).astype(int)
    for side, rows in sides.items():
        table = table.join(
            rows.filter(regex="^votes_").fillna(0).astype(int).add_suffix(f"_{side}")
        )
    siding = [(rows["agreement"] * rows["votes"]).fillna(0).round() for rows in (ab, ba)]
    table["agreement"] = (siding[0] + siding[1]) / table["votes"]
    table["tied"] = ab["tied"].eq(True) | ba["tied"].eq(True)
    table["cannot_tell"] = ab["cannot_tell"].eq(True)

    if number := int(one_way.sum()):
        notes.append(f"Marked {ONE_WAY}, as only one order is one: {counted(number, 'pair')}.")
    if number := int((known & ba["label"].eq(entailment) & ab["label"].ne(entailment)).sum()):
        notes.append(
            f"Only the second sentence entails the first in {counted(number, 'pair')}. The label "
            "reads from the first to the second, so only label_BA shows that."
        )
    return table
