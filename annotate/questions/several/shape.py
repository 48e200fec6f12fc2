"""An answer of several options: how it is read and written, and how near it is to a key."""

import json
import math
import re
from collections.abc import Iterable
from numbers import Integral
from reprlib import repr as brief
from typing import TypeAlias

from annotate.errors import InputError
from annotate.tables.literals import OPENS_A_LIST, parse_literal

Tags: TypeAlias = frozenset[str]
"""The options that were ticked. Empty for "none of these"."""

PASS_MARK = 0.5
"""The similarity at which a control passes, unless the task says otherwise."""
LONGEST_ANSWER = 20_000

_EXAMPLE = 'Write ["a", "b"] or a|b, or [] for none of the options.'
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


def read_tags(cell: object) -> Tags:
    """Read a collection of names, or text: a JSON list, a Python list, a|b or one name."""
    if isinstance(cell, str):
        cell = _split(cell.strip())
    # Parquet files give their lists as arrays.
    listed = cell.tolist() if hasattr(cell, "tolist") else cell
    names = listed if isinstance(listed, list | tuple | set | frozenset) else [listed]
    return frozenset(map(_name, names))


def dump_tags(names: Iterable[str]) -> str:
    return json.dumps(sorted(names), ensure_ascii=False, separators=(",", ":"))


def jaccard(one: Tags, other: Tags) -> float:
    """Return the share of the options in either answer that are in both. Two empty ones agree."""
    return len(one & other) / len(one | other) if one or other else 1.0


def _split(text: str) -> object:
    if len(text) > LONGEST_ANSWER:
        raise InputError(
            f"The answer has over {LONGEST_ANSWER:,} characters. Give the options shorter names."
        )
    if not OPENS_A_LIST.match(text):
        return text.split("|")
    if (listed := parse_literal(text)) is None:
        raise InputError(f"{brief(text)} is not a list of options. {_EXAMPLE}")
    return listed


def _name(value: object) -> str:
    is_number = isinstance(value, Integral) or (isinstance(value, float) and math.isfinite(value))
    if is_number and not isinstance(value, bool):
        # pandas makes floats of a column of whole numbers that has gaps.
        return str(value).removesuffix(".0")
    if not isinstance(value, str) or not value.strip() or _UNPRINTABLE.search(value.strip()):
        raise InputError(f"{brief(value)} is not the name of an option. {_EXAMPLE}")
    return value.strip()
