"""Reads survey exports, with a row per worker and a column per item."""

import re

import pandas as pd

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Sheet
from annotate.readers.platforms.flags import Flags, flag_text, pattern_for, require
from annotate.tables.grid import quoted

HEADER = ("PROLIFIC_PID", "ResponseId", "StartDate", "EndDate", "Submission id", "Participant id")
WORKER = ("PROLIFIC_PID", "ResponseId")


def refuse_participant_list(sheet: Sheet) -> None:
    ids = [("Submission id", "session_id"), ("Participant id", "participant_id")]
    extras = ("Completion code", "Time taken", "Total approvals", "entered_code")
    if all(sheet.find(*names) for names in [*ids, ("Status",), extras]):
        raise InputError(
            f"{sheet.path} is Prolific's participant list, which holds no answers. "
            "They are in the export of the survey tool, such as Qualtrics: name that file."
        )


def read_survey(sheet: Sheet, flags: Flags) -> Batch:
    sheet, texts = _drop_extra_headers(sheet)
    cells, names = sheet.cells, sheet.names
    worker = flags.column("worker", names, sheet.path) or sheet.find(*WORKER) or ""
    if not flags.label:
        numbered = [name for name in names if re.fullmatch(r"Q[\d_.]+", name)]
        pattern = pattern_for(numbered, names) if numbered else ""
        example = f", as in {flag_text('worker', worker)} {flag_text('label', pattern)}"
        raise InputError(
            f"{sheet.path} is a survey export, with one row per worker. Name the columns that are "
            f"items with --label{example if numbered else ''}. Its columns are {quoted(names, 60)}."
        )
    items = [name for name in require("label", flags.label, names, sheet.path) if name != worker]
    if not items:
        raise InputError(f"{sheet.path}: --label and --worker name one column. Give each its own.")
    is_test = sheet.lowered("Status").isin(["survey preview", "survey test", "spam"])
    people = sheet.responses({"previews or spam": is_test}, worker=cells[worker])
    rows = pd.concat(people.assign(unit=name) for name in items)
    votes = pd.concat(pd.DataFrame({"label": cells[n], "text": texts.get(n, "")}) for n in items)
    notes = [f"Each row is a worker ({worker!r}), and each of {quoted(items)} is an item."]
    if texts:
        notes.append("The rows of question texts and import ids under the header are not votes.")
    inputs = ["text"] if texts else []
    return Batch("survey", rows, votes, ["label"], inputs, question=flags.label, notes=notes)


def _drop_extra_headers(sheet: Sheet) -> tuple[Sheet, dict[str, str]]:
    """Drop Qualtrics's second and third header rows, and return the question texts."""
    top = sheet.cells.head(2).to_numpy().tolist()
    ids = [any('"ImportId"' in cell or "'ImportId'" in cell for cell in row) for row in top]
    has_texts = ids == [False, True] or (top and {"Start Date", "Response ID"} & set(top[0]))
    texts = dict(zip(sheet.names, top[0], strict=True)) if has_texts else {}
    return Sheet(sheet.path, sheet.cells.iloc[bool(texts) + sum(ids) :]), texts
