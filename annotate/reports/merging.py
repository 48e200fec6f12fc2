"""Reads the --merge flag."""

import csv

from annotate.errors import InputError


def parse_merge(text: str) -> tuple[str, list[str]]:
    """Read `O,M=exclusion`. A label that holds a comma goes in double quotes."""
    listed, _, name = text.rpartition("=")
    try:
        labels = [label.strip() for label in next(csv.reader([listed], skipinitialspace=True))]
    except csv.Error:
        labels = []
    if not (labels and all(labels) and name.strip()):
        raise InputError(
            f"Cannot read the merge {text!r}. Write the labels, then their new name: O,M=exclusion."
        )
    return name.strip(), labels
