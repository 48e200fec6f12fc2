"""Builds a categorical column from values that are known to be distinct."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray


def categorical(codes: NDArray[Any], distinct: "pd.Index[Any]") -> "pd.Categorical":
    # pandas checks the values by making a Python string of each, and keeps those: 450 MB for
    # three million ids. It has no public way to skip that, so this falls back to the check.
    unchecked = getattr(pd.CategoricalDtype, "_from_fastpath", pd.CategoricalDtype)
    return pd.Categorical.from_codes(codes, dtype=unchecked(distinct, ordered=False))
