"""Settles which of the named files to read, and whether each is the work of one rater."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Column
from annotate.readers.platforms.flags import raters_flag
from annotate.tables.frames import FramePath
from annotate.tables.grid import quoted
from annotate.tables.source import content_digest


def refuse_raters_as_files(paths: Sequence[Path], raters: Sequence[str]) -> None:
    """Refuse `--raters Ana Ben Cy`, where a shell hands over all but the first name as files."""
    names = [str(path) for path in paths if not path.suffix and not os.path.lexists(path)]
    if raters and 0 < len(names) < len(paths):
        raise InputError(
            f"{names[0]} does not exist. If it is a rater, put commas between the names: "
            f"{raters_flag([*filter(None, raters), *names])}."
        )


def distinct_files(paths: Sequence[Path], notes: list[str]) -> list[Path]:
    named: dict[str, Path] = {}
    for path in paths:
        named.setdefault(os.path.realpath(path), path)
    if len(named) < len(paths):
        notes.append("A file that was named twice was read once.")
    copies: dict[str | Path, list[Path]] = {}
    for path in named.values():
        key: str | Path = path
        # The reader will say what is wrong with a pipe, or a file that cannot be read.
        if len(named) > 1 and (path.is_file() or isinstance(path, FramePath)):
            with suppress(OSError):
                key = content_digest(path)
        copies.setdefault(key, []).append(path)
    kept = []
    for group in copies.values():
        original, *others = sorted(group, key=lambda path: len(path.name))  # not "Ana (1).csv"
        kept.append(original)
        notes += [f"Left out {other}: it is an exact copy of {original}." for other in others]
    return kept


def has_one_vote_each(units: Column) -> bool:
    """Tell whether one rater could have written these rows, with a few pasted again."""
    named = units[units != ""]
    return bool(named.duplicated().sum() <= len(named) / 10)


def files_as_workers(batches: Mapping[str, Batch], notes: list[str]) -> dict[str, Batch]:
    if len(batches) < 2 or not all(
        each.platform == "table"
        and "worker" not in each.rows
        and has_one_vote_each(each.rows["unit"])
        for each in batches.values()
    ):
        return dict(batches)
    stems = [Path(name).stem for name in batches]
    workers = stems if len(set(stems)) == len(stems) else list(batches)
    notes.append(f"No column names the workers, so each file is one worker: {quoted(workers)}.")
    return {
        name: replace(batch, rows=batch.rows.assign(worker=worker))
        for (name, batch), worker in zip(batches.items(), workers, strict=True)
    }
