"""Finds the columns that describe the items, and never those that describe a person."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from annotate.readers.platforms.batch import Batch, Column
from annotate.readers.platforms.flags import unprefixed

ID_NAME = re.compile(r"(?i:^item$|^task$|(\b|_)id$)|I[Dd]$")
_PERSONAL = re.compile(
    r"(?:^|[\W_])(?:(?:worker|turker|annotator|rater|participant|assignment)s?[\W_]?(?:ids?|name)?"
    r"|ip|ip_?addr(?:ess)?|e-?mail_?address|user_?(?:name|agent)|prolific_?p?id)[\W_\d]*$",
    re.IGNORECASE,
)
# With one vote per item, values cannot show that these belong to the vote.
ABOUT_THE_VOTE = re.compile(
    r"(?:^|[\W_])(?:time|timestamp|date|at|duration|notes?|remarks?|feedback|confidence"
    r"|age|gender|name|country|city|region|location|latitude|longitude)$",
    re.IGNORECASE,
)
_ADDRESS = r"\s*(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-fA-F:]*::[0-9a-fA-F:]*|[^@\s]+@[^@\s]+\.\w+)\s*"
_LONGEST_ADDRESS = 320  # on longer texts, the pattern above can take minutes


def item_columns(batch: Batch, *, votes: Collection[str] = ("label",)) -> list[str]:
    """Return the inputs, and where they sit among the answers, those that never vary in a unit."""
    names = list(batch.inputs)
    if batch.kind:  # Its reader chose them, and a model may be both a candidate and a judge.
        return names
    if batch.mixed:
        unsure = names if batch.question else [n for n in batch.answers if n not in votes]
        unit, _ = pd.factorize(batch.rows["unit"])
        repeats = len(unit) > unit.max(initial=-1) + 1
        names = [name for name in names if name not in unsure] + [
            name
            for name in unsure
            if (_is_steady(batch.cells[name], unit) if repeats else not ABOUT_THE_VOTE.search(name))
        ]
    return [name for name in names if _is_safe(name, batch)]


def is_text_of_units(column: Column, units: Column) -> bool:
    """Tell whether nearly every unit has one value of its own, though a few rows were retyped."""
    counts = column.groupby(units).agg(["size", "nunique"])
    steady = counts["nunique"][counts["size"] > 1] == 1
    distinct = column.nunique()
    return bool(distinct > 5 and distinct >= 0.8 * len(counts) and steady.mean() >= 0.8)


def _is_steady(column: Column, unit: "np.typing.NDArray[np.intp]") -> bool:
    codes, values = pd.factorize(column)
    one_each = np.zeros(unit.max() + 1, dtype=codes.dtype)
    one_each[unit] = codes
    same = one_each[unit] == codes
    if same.all() or same.mean() < 0.8 or len(values) < 0.8 * len(one_each):
        return bool(same.all())
    return is_text_of_units(pd.Series(codes), pd.Series(unit))


def _is_safe(name: str, batch: Batch) -> bool:
    values = pd.Series(batch.cells[name].unique()).astype("str")
    values = values[values.str.strip() != ""]
    if values.empty or _PERSONAL.search(unprefixed(name)):
        return False
    short = values.where(values.str.len() <= _LONGEST_ADDRESS, "")
    if short.str.fullmatch(_ADDRESS).mean() > 0.5:
        return False
    if "worker" not in batch.rows:
        return True
    # A short id, such as 7 or B, may be anything.
    return not values[values.str.len() > 3].isin(batch.rows["worker"].unique()).mean() > 0.5
