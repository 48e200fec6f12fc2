"""Krippendorff's alpha for nominal, ordinal and interval labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.stats.scale import scale_values
from annotate.stats.votes import EncodedVotes, Floats, encode

LEVELS = ("nominal", "ordinal", "interval")


def krippendorff_alpha(
    votes: pd.DataFrame | EncodedVotes,
    level: str = "nominal",
    *,
    order: Sequence[str] | None = None,
) -> float | None:
    """Return 1 − observed / expected disagreement, or None if no two comparable votes differ.

    Ordinal and interval alpha need labels that are numbers, or `order`: the labels from lowest
    to highest. Interval alpha spaces named labels evenly. Items with one vote are left out.

    >>> round(annotate.krippendorff_alpha(votes), 3)
    0.686
    """
    if level not in LEVELS:
        raise InputError(f"The level is {level!r}. Choose one of {', '.join(LEVELS)}.")
    encoded = encode(votes)
    tally, sizes = encoded.tally, encoded.votes_per_item
    counts = tally.votes.astype(float)
    counts[(sizes < 2)[tally.item]] = 0
    totals = np.bincount(tally.label, weights=counts, minlength=len(encoded.labels)).astype(float)
    total = totals.sum()

    if level == "nominal":
        values = np.arange(len(totals), dtype=float)
    else:
        purpose = f"{level.capitalize()} alpha"
        values = scale_values(encoded, order, purpose=purpose, ranks=level == "ordinal")
    if len(np.unique(values[totals > 0])) < 2:
        return None

    # Both sums run over pairs of votes, in closed form: no table of labels by labels is needed.
    if level == "nominal":
        counts *= sizes[tally.item] - tally.votes
        within = np.bincount(tally.item, weights=counts)
        between = (totals * (total - totals)).sum()
    else:
        if level == "ordinal":
            values = _midranks(values, totals)
        values = values - (totals * values).sum() / total
        values /= np.abs(values[totals > 0]).max()
        gaps = values[tally.label]
        gaps -= (np.bincount(tally.item, weights=counts * gaps) / sizes)[tally.item]
        counts *= np.square(gaps, out=gaps)
        within = sizes * np.bincount(tally.item, weights=counts)
        between = total * (totals * values**2).sum()
    return float(1 - (within / np.maximum(sizes - 1, 1)).sum() * (total - 1) / between)


def _midranks(values: Floats, totals: Floats) -> Floats:
    """Return the labels' midranks, whose interval distance is the labels' ordinal distance."""
    step = np.unique(values, return_inverse=True)[1]
    votes = np.bincount(step, weights=totals)
    midranks: Floats = np.cumsum(votes) - votes / 2
    return midranks[step]
