"""MTurk's website, command-line tools and API, and Turkle, which borrows their names."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

import pandas as pd
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from annotate.errors import InputError
from annotate.readers.platforms.batch import (
    Batch,
    Sheet,
    as_text,
    cents,
    elapsed,
    nested,
    numbered_by_content,
    numbers,
    reasons,
    responses,
    text_frame,
)

HEADER = ("HITId", "AssignmentId", "WorkerId", "AssignmentStatus", "Assignments")
_BOOKKEEPING = re.compile(
    r"hit(type|group|layout)?id|assignment(id|status)|workerid|status|deadline|requester\w+"
    r"|(accept|submit|autoapproval|approval|rejection|creation)time|worktimeinseconds|reward",
    re.IGNORECASE,
)


def read_mturk(sheet: Sheet) -> Batch | None:
    sheet = _unwrapped(sheet)
    has_ids = sheet.find("HITId") and sheet.find("WorkerId")
    has_answers = sheet.starting("answer.") and (
        sheet.starting("input.") or sheet.find("HITId", "AssignmentId")
    )
    if not has_ids and not has_answers:
        return None
    sheet = _with_answers_unpacked(sheet)
    cells, notes = sheet.cells, []
    inputs = sheet.starting("input.")
    answers = sheet.starting("answer.") or [
        name for name in cells.columns if re.fullmatch(r"Answer \d+", name)
    ]
    prefixed = bool(answers)
    # amti's tables, and tables that people tidied, have bare names.
    answers = answers or [
        name
        for name in cells.columns
        if not _BOOKKEEPING.fullmatch(name.replace(" ", "")) and name not in inputs
    ]
    cells = cells.assign(**{name: cells[name].mask(cells[name] == "{}", "") for name in answers})

    unit = sheet.get("HITId")
    if unit is None and inputs:
        unit = numbered_by_content(cells[inputs])
        notes.append("There is no HITId, so rows with the same inputs count as one HIT.")
    status = sheet.lowered("AssignmentStatus", "Status")
    seconds = numbers(sheet.get("WorkTimeInSeconds"))
    if seconds is None:
        seconds = elapsed(
            sheet.get("AcceptTime", "assignmentaccepttime"),
            sheet.get("SubmitTime", "assignmentsubmittime"),
        )
    rows = responses(
        cells.index,
        unit=unit,
        worker=sheet.get("Turkle.Username", "WorkerId"),
        response=sheet.get("AssignmentId"),
        reason=reasons(cells.index, {"rejected": status == "rejected"}),
        # A rejection can be overturned, an approval cannot.
        settled=status.map({"rejected": 1, "approved": 2}),
        seconds=seconds,
        reward=cents(sheet.get("Reward")),
    )
    return Batch(
        "Turkle" if sheet.find("Turkle.Username") else "MTurk",
        rows,
        cells,
        answers,
        inputs,
        mixed=not inputs or not prefixed,
        joiner="|",
        local_ids=unit is not None and bool(unit.str.isdigit().all()),
        notes=notes,
    )


def _unwrapped(sheet: Sheet) -> Sheet:
    """Turn a row per API response into a row per assignment."""
    column = sheet.get("Assignments", "Assignment")
    if column is None or sheet.find("WorkerId"):
        return sheet
    rows, records = [], []
    for row, text in zip(column.index, column, strict=True):
        value = nested(text)
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict):
                rows.append(row)
                records.append({str(key): as_text(cell) for key, cell in each.items()})
    return Sheet(sheet.path, text_frame(records, rows)) if records else sheet


def _with_answers_unpacked(sheet: Sheet) -> Sheet:
    """Give each answer in the API's XML, and in `taskAnswers`, a column of its own."""
    xml = sheet.get("Answer")
    if xml is not None and xml.str.contains("QuestionFormAnswers", regex=False).any():
        found = [_from_xml(text, f"{sheet.path}, row {row}") for row, text in xml.items()]
        sheet = _replaced(sheet, str(xml.name), found)
    packed = sheet.get("Answer.taskAnswers", "taskAnswers")
    if packed is not None:
        found = [_from_json(text, f"{sheet.path}, row {row}") for row, text in packed.items()]
        sheet = _replaced(sheet, str(packed.name), found)
    return sheet


def _replaced(sheet: Sheet, name: str, answers: list[dict[str, str]]) -> Sheet:
    kept = sheet.cells.drop(columns=name)
    added = text_frame(answers, kept.index)
    for both in kept.columns.intersection(added.columns):
        added[both] = added[both].mask(added[both] == "", kept.pop(both))
    return Sheet(sheet.path, pd.concat([kept, added], axis=1))


def _from_xml(text: str, place: str) -> dict[str, str]:
    if not text.strip():
        return {}
    try:
        root = fromstring(text.strip(), forbid_dtd=True)
    except (ParseError, DefusedXmlException):
        raise InputError(
            f"{place}: the Answer is not the XML that MTurk writes; it may have been cut short. "
            "Download the assignment again, or remove the row."
        ) from None
    found: dict[str, str] = {}
    for answer in root.iterfind("{*}Answer"):
        name = "Answer." + answer.findtext("{*}QuestionIdentifier", "").strip()
        parts = [*answer.iterfind("{*}FreeText"), *answer.iterfind("{*}SelectionIdentifier")]
        found[name] = "|".join(filter(None, [found.get(name), *(part.text for part in parts)]))
    return found


def _from_json(text: str, place: str) -> dict[str, str]:
    if not text.strip():
        return {}
    value = nested(text)
    objects = value if isinstance(value, list) else [value]
    if not all(isinstance(each, dict) for each in objects):
        raise InputError(
            f"{place}: taskAnswers is not a JSON list of objects; it may have been cut short. "
            "Download the batch again, or remove the row."
        )
    return dict(pair for each in objects for pair in _flattened("Answer", each))


def _flattened(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{as_text(key)}", inner)
    elif isinstance(value, list) and all(isinstance(each, str) for each in value):
        yield name.removesuffix(".labels"), as_text("|".join(value))
    else:
        yield name, as_text(value)
