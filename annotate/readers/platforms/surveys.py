"""Survey exports, with a row per worker and a column per item, and Prolific's participant list."""

import re

import pandas as pd

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Sheet, reasons
from annotate.readers.platforms.flags import Flags, just_one, listed, pattern_for, required, typed

HEADER = ("PROLIFIC_PID", "ResponseId", "StartDate", "EndDate", "Submission id", "Participant id")
_WORKER = ("PROLIFIC_PID", "ResponseId")


def refuse_participant_list(sheet: Sheet) -> None:
    if sheet.find("Submission id", "session_id") and sheet.find("Participant id", "participant_id"):
        extras = ("Completion code", "Time taken", "Total approvals", "entered_code")
        if sheet.find("Status") and sheet.find(*extras):
            raise InputError(
                f"{sheet.path} is Prolific's participant list, which holds no answers. "
                "They are in the export of the survey tool, such as Qualtrics: name that file."
            )


def is_survey(sheet: Sheet) -> bool:
    return sheet.find(*_WORKER) is not None


def read_survey(sheet: Sheet, flags: Flags) -> Batch:
    cells, texts = _without_extra_headers(sheet)
    names = list(cells.columns)
    worker = sheet.find(*_WORKER) or ""
    if flags.worker:
        worker = just_one("worker", flags.worker, names, sheet.path)
    if not flags.label:
        numbered = [name for name in names if re.fullmatch(r"Q[\d_.]+", name)]
        example = pattern_for(numbered, names) if numbered else "A,B,C"
        raise InputError(
            f"{sheet.path} is a survey export, with one row per worker. Name the worker's column "
            f"and the columns that are items, as in {typed('worker', worker)} "
            f"{typed('label', example)}. Its columns are {listed(names, 60)}."
        )
    items = [name for name in required("label", flags.label, names, sheet.path) if name != worker]
    if not items:
        raise InputError(f"{sheet.path}: --label and --worker name one column. Give each its own.")
    status = Sheet(sheet.path, cells).lowered("Status")
    reason = reasons(
        cells.index, {"previews or spam": status.isin(["survey preview", "survey test", "spam"])}
    )
    rows = pd.concat(
        pd.DataFrame({"unit": name, "worker": cells[worker], "reason": reason}) for name in items
    )
    votes = pd.concat(
        pd.DataFrame({"label": cells[name], "text": texts.get(name, "")}) for name in items
    )
    notes = [f"Each row is a worker ({worker!r}), and each of {listed(items)} is an item."]
    if texts:
        notes.append("The rows of question texts and import ids under the header are not votes.")
    inputs = ["text"] if texts else []
    return Batch("survey", rows, votes, ["label"], inputs, question=flags.label, notes=notes)


def _without_extra_headers(sheet: Sheet) -> tuple[pd.DataFrame, dict[str, str]]:
    """Drop Qualtrics's second and third header rows, and return the question texts."""
    top = [list(row) for row in sheet.cells.head(2).itertuples(index=False)]
    ids = [any('"ImportId"' in cell or "'ImportId'" in cell for cell in row) for row in top]
    has_texts = ids == [False, True] or (top and {"Start Date", "Response ID"} & set(top[0]))
    texts = dict(zip(sheet.cells.columns, top[0], strict=True)) if has_texts else {}
    return sheet.cells.iloc[bool(texts) + sum(ids) :], texts
