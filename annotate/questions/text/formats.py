"""Transcripts as trainers read them."""

import json
import re
from collections.abc import Iterator, Mapping

import pandas as pd

from annotate.errors import InputError
from annotate.questions.source import Files, Source


def hf_audio(source: Source, splits: Mapping[str, pd.DataFrame]) -> Files:
    """Write Hugging Face's AudioFolder: a folder for each split, with recordings and metadata.

    The metadata is JSON Lines, since its CSV reader takes "None" for no text and "007" for 7.
    """
    items = source.items
    if items is None or not source.sounds:
        raise InputError(
            "hf-audio needs the items' recordings. With a result file, give --items, with a "
            "column that names each audio file. Otherwise use csv, jsonl or parquet."
        )
    if any(isinstance(label, list) for rows in splits.values() for label in rows["label"]):
        raise InputError('hf-audio needs one text for each recording. Set combine = "words".')
    column, read = next(iter(source.sounds.items()))
    cells = dict(zip(map(str, items.index), map(str, items[column]), strict=True))

    def contents() -> Iterator[tuple[str, bytes]]:
        for split, rows in splits.items():
            lines = []
            for number, row in enumerate(rows.to_dict("records"), 1):
                cell = cells[row["item"]]
                if (sound := read(cell)) is None:
                    raise InputError(
                        f"Item {row['item']!r}: the recording {cell!r} is not a file that can be "
                        "read here. Save it beside the items, and name it by its path."
                    )
                # Numbered, since the loader takes a "test" or "dev" in a name for a split.
                name = f"{number:06}" + "".join(re.findall(r"\.[a-z0-9]{2,4}$", cell.lower()))
                yield f"{split}/{name}", sound
                record = {"file_name": name, "transcription": row["label"], "item": row["item"]}
                record |= {
                    key: row[key] for key in ("votes", "agreement", "simulated") if key in row
                }
                lines.append(json.dumps(record, ensure_ascii=False) + "\n")
            if lines:
                yield f"{split}/metadata.jsonl", "".join(lines).encode()

    notes = (
        [f"The recordings are those in the column {column!r}."]
        if source.sounds.keys() - {column}
        else []
    )
    return Files(contents(), notes)
