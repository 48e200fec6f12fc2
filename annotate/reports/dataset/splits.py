"""Cuts a training set into seeded, stratified splits, in a folder with a dataset card."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.files import write_text
from annotate.messages import counted, named
from annotate.questions.question import as_text
from annotate.questions.source import Source
from annotate.reports.dataset.apportion import deal_groups, deal_items, part_sizes
from annotate.reports.dataset.card import dataset_card, labelling
from annotate.reports.dataset.export_folder import replacing_export
from annotate.stats.votes import Integers, hash_ids
from annotate.tables.grid import plain, text_key
from annotate.tables.source import content_digest
from annotate.tables.write import write_table

FORMATS = ("csv", "jsonl", "parquet")

_NAMES = {2: ("train", "test"), 3: ("train", "validation", "test")}
_CARD = "README.md"
_FILES = (_CARD, *(f"{name}.{extension}" for name in _NAMES[3] for extension in FORMATS))
_PAIR = "sentence pair"
_RATING_BINS = 10
_SHARE = r"(?:[0-9]*\.)?[0-9]+"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:]+(Z|[+-][0-9:]+)?)?"


class Splits(NamedTuple):
    rows: dict[str, int]
    notes: list[str]


def parse_shares(text: str) -> list[float]:
    """Read `80/10/10` (train, validation, test), `80/20` (train, test) or `0.8/0.2` as shares."""
    parts = [part.strip().removesuffix("%") for part in text.split("/")]
    if len(parts) not in _NAMES or not all(re.fullmatch(_SHARE, p) for p in parts):
        raise InputError(
            f"Cannot read the split {text!r}. Write 80/10/10 for train, validation and test, "
            "or 80/20 for train and test."
        )
    total = math.fsum(map(float, parts))
    # 33/33/33 is near enough.
    if not any(math.isclose(total, whole, rel_tol=0.0101) for whole in (1, 100)):
        raise InputError(f"The split {text} adds up to {total:g}. Make it 100, as in 80/10/10.")
    return [float(part) / total for part in parts]


def write_splits(
    frame: pd.DataFrame,
    sources: Sequence[Source],
    folder: Path,
    shares: Sequence[float],
    group_by: str | None = None,
    file_format: str = "jsonl",
    keep_formulas: bool = False,
) -> Splits:
    """Write `frame`, the training set of one question or of several."""
    if file_format not in FORMATS:
        raise InputError(f"Splits cannot be {file_format!r} files. Use {', '.join(FORMATS)}.")
    notes: list[str] = []
    splits = cut(_loadable(frame, file_format, notes), sources, shares, group_by, notes)
    if file_format == "jsonl":
        notes += _dates(splits)

    with replacing_export(folder, _FILES) as scratch:
        paths = {name: scratch / f"{name}.{file_format}" for name in splits}
        notes += formula_notes(
            sum(write_table(splits[n], paths[n], inert_formulas=not keep_formulas) for n in splits),
            frame,
        )
        card = dataset_card(
            splits,
            sources,
            file_format=file_format,
            digests=list(map(content_digest, paths.values())),
            attrs=frame.attrs,
            group_by=frame.attrs.get("fields", {}).get(group_by, group_by),
            inert_formulas=not keep_formulas,
            notes=[*frame.attrs.get("notes", ()), *notes],
        )
        write_text(scratch / _CARD, card)
    return Splits({name: len(rows) for name, rows in splits.items()}, notes)


def cut(
    frame: pd.DataFrame,
    sources: Sequence[Source],
    shares: Sequence[float],
    group_by: str | None,
    notes: list[str],
) -> dict[str, pd.DataFrame]:
    """Return the rows of each split, stratified by the first source. A share of 0 has none."""
    source, prompts = sources[0], next((each.prompts for each in sources if each.prompts), None)
    if len(shares) not in _NAMES or not all(0 <= s < math.inf for s in shares) or not any(shares):
        raise InputError(f"The shares are {list(shares)}. Give two or three, as in (80, 10, 10).")
    label, method = labelling(frame.attrs, source)
    if missing := [name for name in ("item", label) if name not in frame.columns]:
        raise InputError(f"The table has no column {missing[0]!r}. Split a training set.")
    wanted = {name: share for name, share in zip(_NAMES[len(shares)], shares, strict=True) if share}
    fields = frame.attrs.get("fields", {})
    column = None if group_by is None else fields.get(group_by, group_by)
    strata = _strata(frame[label], classes=bool(source.classes))
    shown = [fields[name] for name in source.shown or fields if name in fields]
    if source.both_orders and (mirrored := _mirrored(frame, shown, column)) is not None:
        part = _parts(frame.assign(**{_PAIR: mirrored}), strata, wanted, _PAIR, source.seed, notes)
    elif prompts:
        texts = pd.Series([text_key(prompts.get(item, item)) for item in frame["item"]])
        groups = _joined(frame, pd.factorize(texts)[0], column)
        part = _parts(frame.assign(prompt=groups), strata, wanted, "prompt", source.seed, notes)
        notes.append("Items with the same prompt share a split.")
    else:
        part = _parts(frame, strata, wanted, column, source.seed, notes)
    splits = {name: frame[part == at].reset_index(drop=True) for at, name in enumerate(wanted)}
    if column is None:
        notes += _leaks(frame, part, shown)
    if source.classes and method != "mean":
        notes += _missing_labels(frame[label], {name: rows[label] for name, rows in splits.items()})
    return splits


def _loadable(frame: pd.DataFrame, file_format: str, notes: list[str]) -> pd.DataFrame:
    """Turn lists and tables into JSON text, but for lists of text: a column has one type."""
    for name, column in frame.items():
        lists = [c for c in column if isinstance(c, list | dict)] if column.dtype == object else []
        is_plain = file_format != "csv" and all(
            isinstance(c, list) and all(isinstance(x, str) for x in c) for c in lists
        )
        if lists and not is_plain:
            frame = frame.assign(**{str(name): column.map(as_text, na_action="ignore")})
            notes.append(f"The column {name} holds JSON text.")
    return frame


def formula_notes(inert: int, table: pd.DataFrame) -> list[str]:
    """Tell the user of the cells that were kept from running as formulas, if there are any."""
    note = (
        f"Put an apostrophe before {counted(inert, 'cell')} that a spreadsheet would run as a "
        "formula. To keep them as typed, pass --keep-formulas or use jsonl or parquet."
    )
    if table.attrs.get("has_offsets"):
        note += " Offsets do not count the apostrophe, so in such a text every span is off by one."
    return [note] if inert else []


def _parts(
    frame: pd.DataFrame,
    strata: Integers,
    shares: Mapping[str, float],
    column: str | None,
    seed: int,
    notes: list[str],
) -> Integers:
    if len(frame) < len(shares):
        raise InputError(
            f"Cannot make {counted(len(shares), 'split')} of {counted(len(frame), 'item')}. "
            "Ask for fewer splits, or filter less."
        )
    sizes = part_sizes(len(frame), list(shares.values()))
    shuffled = np.argsort(hash_ids(frame["item"].tolist(), salt=f"split:{seed}"), kind="stable")
    strata = strata[shuffled]
    if column is None:
        dealt = deal_items(strata, sizes)
    else:
        groups = _groups(frame, column, shuffled, notes)
        if (number := int(groups.max()) + 1) < len(sizes):
            raise InputError(
                f"Cannot make {len(sizes)} splits of the {counted(number, 'group')} in the column "
                f"{column!r}. Group by a column with more values."
            )
        dealt = deal_groups(groups, strata, sizes)
        if (reached := np.bincount(dealt).tolist()) != sizes:
            notes.append(
                f"Keeping groups whole gave splits of {'/'.join(map(str, reached))} items, "
                f"not {'/'.join(map(str, sizes))}."
            )
    part = np.empty_like(dealt)
    part[shuffled] = dealt
    return part


def _strata(labels: "pd.Series[str]", *, classes: bool) -> Integers:
    if pd.api.types.is_float_dtype(labels) and labels.nunique() > _RATING_BINS:
        deciles = (labels.rank(method="min") - 1) * _RATING_BINS // len(labels)
        return pd.factorize(deciles, sort=True, use_na_sentinel=False)[0]
    if not classes:
        return np.zeros(len(labels), dtype=np.intp)
    return pd.factorize(labels, sort=True, use_na_sentinel=False)[0]


def _groups(frame: pd.DataFrame, column: str, shuffled: Integers, notes: list[str]) -> Integers:
    if column not in frame.columns:
        raise InputError(
            f"There is no column {column!r} to group by. "
            f"The columns are {named(list(map(str, frame.columns)), 20)}."
        )
    # "Dog" in one split and "dog " in another would still leak.
    values = frame[column].astype("str").fillna("").map(text_key).take(shuffled)
    codes, blank = pd.factorize(values)[0], np.flatnonzero(values == "")
    if len(blank) == len(frame):
        raise InputError(f"The column {column!r} is empty. Group by a column with values.")
    if len(blank):
        notes.append(f"Not grouped, having no {column}: {counted(len(blank), 'item')}.")
        codes[blank] = len(codes) + blank
    return pd.factorize(codes)[0]


def _mirrored(frame: pd.DataFrame, shown: Sequence[str], column: str | None) -> Integers | None:
    """Group the rows with the same two sentences in either order, and those equal in `column`.

    None if no two rows have the same sentences.
    """
    if not shown or not set(shown) <= set(frame.columns):
        return None
    texts = zip(*(frame[name].map(text_key) for name in shown), strict=True)
    pairs = pd.factorize(pd.Series([tuple(sorted(pair)) for pair in texts], dtype=object))[0]
    return None if len(set(pairs.tolist())) == len(frame) else _joined(frame, pairs, column)


def _joined(frame: pd.DataFrame, codes: Integers, column: str | None) -> Integers:
    """Join the groups of rows that `codes` numbers, wherever two are equal in `column`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if column is None:
        return codes
    groups = len(frame) + _groups(frame, column, np.arange(len(frame)), [])
    links = coo_array((np.ones(len(frame)), (codes, groups)), shape=(2 * len(frame),) * 2)
    joined: Integers = connected_components(links, directed=False)[1][codes]
    return joined


def _leaks(frame: pd.DataFrame, part: Integers, fields: Sequence[str]) -> list[str]:
    fields = [name for name in fields if name in frame.columns]
    if not fields:
        return []
    texts = frame[fields].astype("str").map(plain, na_action="ignore")
    same = texts.groupby(fields, dropna=False, sort=False, observed=True).ngroup().to_numpy()
    spread = pd.Series(part).groupby(same).transform("nunique")
    if not (leaked := int((spread > 1).sum())):
        return []
    return [
        f"{counted(leaked, 'item')} have the same {named(fields)} as an item in another split. "
        "--group-by keeps such items together."
    ]


def _dates(splits: Mapping[str, pd.DataFrame]) -> list[str]:
    # Its JSON reader guesses at timestamps before it looks at the card, and has no switch for it.
    columns = {
        str(name)
        for rows in splits.values()
        for name, column in rows.items()
        if pd.api.types.infer_dtype(column) == "string" and column.str.fullmatch(_DATE).all()
    }
    if not columns:
        return []
    return [
        f"Hugging Face datasets respells the dates in {named(sorted(columns))} when it loads "
        "JSONL. CSV and Parquet keep them as typed."
    ]


def _missing_labels(whole: "pd.Series[str]", splits: Mapping[str, "pd.Series[str]"]) -> list[str]:
    labels = set(whole.dropna().unique())
    return [
        f"The {name} split has no item labelled {named(sorted(map(str, missing)))}."
        for name, rows in splits.items()
        if (missing := labels - set(rows.unique()))
    ]
