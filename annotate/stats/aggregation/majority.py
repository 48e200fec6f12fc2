"""Majority vote, with ties drawn fairly and repeatably."""

from numbers import Integral

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.stats.votes import EncodedVotes, Integers, encode, hash_ids, spelling


def majority_vote(votes: pd.DataFrame | EncodedVotes, *, random_state: int = 0) -> pd.DataFrame:
    """Return each item's most frequent label, its support, and whether it tied.

    A tie is drawn from `random_state` and the item's id, so reordering rows or adding other
    items never changes a label. A missing label is no vote, and only a worker's first vote on
    an item counts. The result is indexed by item, sorted, with the columns `label`, `support`
    (its votes), `votes`, `agreement` (support / votes) and `tied`.

    >>> annotate.majority_vote(votes)["label"].to_dict()
    {'a': 'cat', 'b': 'dog', 'c': 'cat', 'd': 'dog'}
    """
    encoded = encode(votes)
    label, support, tied = winners(encoded, random_state)
    return pd.DataFrame(
        {
            "label": encoded.labels.take(label),
            "support": support,
            "votes": encoded.votes_per_item,
            "agreement": support / encoded.votes_per_item,
            "tied": tied,
        },
        index=encoded.items.rename("item"),
    )


def winners(
    votes: EncodedVotes, random_state: int
) -> tuple[Integers, Integers, np.typing.NDArray[np.bool_]]:
    """Return, per item, the winning label's code, its votes, and whether it was drawn."""
    tally = votes.tally
    support = np.zeros(len(votes.items), dtype=np.intp)
    np.maximum.at(support, tally.item, tally.votes)
    leading = np.flatnonzero(tally.votes == support[tally.item])
    label, tied = draw_leaders(votes, tally.item[leading], tally.label[leading], random_state)
    return label, support, tied


def checked_seed(random_state: int) -> int:
    if not isinstance(random_state, Integral):
        raise InputError(f"random_state is {random_state!r}. Pass a whole number, such as 0.")
    return int(random_state)


def draw_leaders(
    votes: EncodedVotes, item: Integers, label: Integers, random_state: int
) -> tuple[Integers, np.typing.NDArray[np.bool_]]:
    """Choose one of each item's leading labels, given in order of item and then of label."""
    # Line the leaders up by spelling, so that a draw does not depend on the labels' dtype.
    names = [spelling(name) for name in votes.labels.tolist()]
    if names != sorted(names):
        rank = np.argsort(sorted(range(len(names)), key=names.__getitem__))
        label = label[np.lexsort((rank[label], item))]

    leaders = np.bincount(item, minlength=len(votes.items))
    chosen = np.cumsum(leaders) - leaders
    tied = leaders > 1
    draws = hash_ids(votes.items[tied].tolist(), salt=str(checked_seed(random_state)))
    chosen[tied] += (draws % leaders[tied].astype(np.uint64)).astype(np.intp)
    return label[chosen], tied
