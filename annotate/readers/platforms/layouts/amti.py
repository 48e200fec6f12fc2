"""Reads the folder in which amti saves a batch, as one table of assignments."""

from pathlib import Path

import pandas as pd

from annotate.errors import InputError
from annotate.readers.platforms.batch import Sheet, parse_nested
from annotate.tables.grid import as_text
from annotate.tables.read import read_table


def read_amti_folder(folder: Path) -> Sheet:
    """Return a row for each assignment, in the order of the HITs' ids, with its HIT's reward."""
    records = []
    for path in sorted(folder.glob("results/hit-*/assignments.jsonl")):
        if not path.stat().st_size:  # nobody took the HIT
            continue
        described = path.with_name("hit.jsonl")
        replies = _records(described) if described.exists() else []
        hit = parse_nested(replies[0].get("HIT", "")) if replies else None
        reward = as_text(hit.get("Reward")) if isinstance(hit, dict) else ""
        records += [record | {"Reward": reward} for record in _records(path)]
    if not records:
        raise InputError(f"{folder} is an amti batch with no results. Run `amti save-batch` on it.")
    return Sheet(folder, pd.DataFrame(records, range(1, len(records) + 1), dtype="str").fillna(""))


def _records(path: Path) -> list[dict[str, str]]:
    table = read_table(path, expect=["HIT", "HITId", "AssignmentId"])
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]
