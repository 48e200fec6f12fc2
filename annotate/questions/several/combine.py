"""One list of options for each item, from its votes."""

from collections.abc import Sequence
from itertools import compress

import pandas as pd

from annotate.errors import InputError
from annotate.questions.several.shape import Tags, read_tags
from annotate.questions.several.ticks import tabulate
from annotate.questions.several.worker_model import fit_options
from annotate.stats.ballots import Ballots, read_ballots

METHODS = {
    "dawid-skene": (
        "Whether each option applied was decided by a binary Dawid–Skene model, in which a "
        "worker's rates of misses and false ticks were shrunk towards the crowd's and towards "
        "their own on all options. Its chance was averaged with the share of ticks, which weighed "
        "less the more items there were. An option that all of an item's workers ticked, or none "
        "did, was decided by them."
    ),
    "majority": "An item was given each option that more than half of its votes ticked.",
}
# On a pilot's few items the model mostly learns noise, so there it is averaged with the shares.
_HALF_TRUST_AT = 50


def combine_tags(votes: pd.DataFrame, *, method: str = "dawid-skene") -> pd.DataFrame:
    """Return the options that apply to each item, from votes that may each tick several.

    `votes` has the columns item, worker and answer. An answer is a list, or text such as
    `["a", "b"]` or `a|b`; an empty list means none of the options. "dawid-skene" learns what each
    worker misses and adds, and "majority" keeps what more than half ticked. The result is indexed
    by item, with `label` (a sorted list), `votes`, and for each option `has_<option>` (0 or 1)
    and `share_<option>` (of the item's votes).

    >>> answers = pd.DataFrame({"item": "a", "worker": [1, 2, 3], "answer": ["x|y", "x|y", "x"]})
    >>> annotate.combine_tags(answers, method="majority")["label"].tolist()
    [['x', 'y']]
    """
    return combine_ballots(read_ballots(votes, read_tags), method)


def combine_ballots(
    ballots: Ballots[Tags], method: str, options: Sequence[str] = ()
) -> pd.DataFrame:
    """The columns of `options` come first, and are there even if nobody ticked them."""
    if method not in METHODS:
        raise InputError(f"The method is {method!r}. Choose one of {', '.join(METHODS)}.")
    ticks = tabulate(ballots)
    shares = ticks.counts / ballots.sizes
    applies = shares > 0.5
    disputed = (shares > 0) & (shares < 1)
    if method == "dawid-skene" and disputed.any():
        trust = len(ballots.items) / (len(ballots.items) + _HALF_TRUST_AT)
        chances = trust * fit_options(ballots, ticks) + (1 - trust) * shares
        applies[disputed] = chances[disputed] > 0.5

    table = ballots.frame(label=[list(compress(ticks.options, row)) for row in applies.T.tolist()])
    names = list(dict.fromkeys([*options, *ticks.options]))
    parts = (
        pd.DataFrame(cells.T, table.index, ticks.options)
        .reindex(columns=names, fill_value=0)
        .astype(kind)
        .add_prefix(prefix)
        for prefix, cells, kind in (("has_", applies * 1, int), ("share_", shares, float))
    )
    return pd.concat([table, *parts], axis="columns")
