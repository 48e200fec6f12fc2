"""Places labels on a scale, for the statistics that treat them as ratings."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from annotate.errors import InputError
from annotate.stats.votes import EncodedVotes, Floats, spelling


def scale_values(
    votes: EncodedVotes, order: Sequence[str] | None, *, purpose: str, ranks: bool = False
) -> Floats:
    """Return each label's number, or its place in `order` from 1 where `order` is not numbers.

    With `ranks`, the place in `order` is used even if the labels are numbers.
    """
    names = [spelling(label) for label in votes.labels.tolist()]
    if order is None:
        values = [as_number(name) for name in names]
        if None in values:
            raise InputError(
                f"{purpose} needs labels that are numbers, or their order, and "
                f"{names[values.index(None)][:80]!r} is not a number. "
                "With result files, list the labels from the lowest in --order, or leave out "
                "such votes with --missing. Or treat the labels as categories."
            )
        return np.array(values, dtype=float)

    steps = [spelling(step) for step in order]
    if isinstance(order, str) or len(set(steps)) < len(steps):
        raise InputError("The order must be a list that names each label once, lowest first.")
    numbers = [as_number(step) for step in steps]
    places = range(1, len(steps) + 1) if ranks or None in numbers else numbers
    scale = dict(zip(steps, places, strict=True))
    for name in names:
        if name not in scale:
            raise InputError(
                f"{purpose} needs every label's place, and {name[:80]!r} is not in the order "
                f"{steps[:20]}. Add it to the order, or leave out its votes."
            )
    return np.array([scale[name] for name in names], dtype=float)


def histogram(values: Iterable[float]) -> dict[str, int]:
    """Count numbers in eight equal ranges, named as in "1 to 1.5"."""
    counts, edges = np.histogram(list(values), bins=8)
    ranges = (f"{low:.6g} to {high:.6g}" for low, high in pairwise(edges))
    return dict(zip(ranges, counts.tolist(), strict=True))


def as_number(text: str) -> float | None:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        return None
    # Python reads "1_2" as twelve. The bound keeps out inf and NaN, and sums of squares finite.
    return value if "_" not in text and math.fabs(value) < 1e100 else None
