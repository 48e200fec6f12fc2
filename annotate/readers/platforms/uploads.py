"""Matches files that were uploaded to several Label Studio projects, by their own names."""

import pandas as pd

from annotate.messages import counted
from annotate.readers.platforms.batch import Column

# The project's folder and a random prefix, as in /data/upload/4/414c343c-pear.jpg.
UPLOAD_PREFIX = r'(?<![^\s"])[^\s"]*?upload/(?:\d+/)?[0-9a-f]{8}(?:[0-9a-f]{24})?-'


def without_upload_prefixes(cells: pd.DataFrame, files: Column, notes: list[str]) -> pd.DataFrame:
    """Cut uploads to their names, unless that makes two items of one file the same."""
    named = cells.replace(UPLOAD_PREFIX, "", regex=True)
    if named.equals(cells):
        return cells
    whole, short = (each.groupby(list(each.columns)).ngroup() for each in (cells, named))
    is_shared = whole.groupby([files, short]).transform("nunique") > 1
    unsure = short.isin(short[is_shared])
    notes.append("Uploaded files were matched by their names, without Label Studio's prefix.")
    if unsure.any():
        names = counted(short[unsure].nunique(), "name")
        notes.append(f"Not matched in this way: {names} that several uploads of one file have.")
    return named.mask(unsure, cells, axis=0)
