"""Writes a training set in a format that belongs to its kind of question, such as COCO."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from pkgutil import resolve_name

import pandas as pd

from annotate.errors import InputError
from annotate.files import replacing
from annotate.questions.source import Layout, Source
from annotate.reports.dataset.export_folder import replacing_export
from annotate.reports.dataset.splits import Splits, cut


def write_layout(
    frame: pd.DataFrame,
    source: Source,
    name: str,
    path: Path,
    shares: Sequence[float] | None,
    group_by: str | None,
) -> Splits:
    if name not in source.layouts:
        known = ", ".join([*source.layouts, "csv", "jsonl or parquet"])
        raise InputError(f"The answers to {source.question} cannot be {name}. Use {known}.")
    notes: list[str] = []
    splits = cut(frame, [source], shares, group_by, notes) if shares else {"train": frame}
    layout: Layout = resolve_name(source.layouts[name])
    files = layout(source, splits)
    contents = iter(files.contents)
    if path.suffix and not path.is_dir():
        (own, content), more = next(contents), next(contents, None)
        if more:
            raise InputError(f"This export is several files. Name a folder, not {path}.")
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    else:
        with replacing_export(path) as folder:
            for own, content in contents:
                target = folder / PurePosixPath(own)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
    counts = files.rows or {name: len(rows) for name, rows in splits.items()}
    return Splits(dict(counts), [*notes, *files.notes])
