"""Reads what MTurk's website, command-line tools and API give, and Turkle's imitation of it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Column, Sheet, content_ids, parse_list
from annotate.tables.grid import as_text

HEADER = ("HITId", "AssignmentId", "WorkerId", "AssignmentStatus", "Assignments")
_BOOKKEEPING = re.compile(
    r"hit(type|group|layout)?id|assignment(id|status)|workerid|status|deadline|requester\w+"
    r"|(accept|submit|autoapproval|approval|rejection|creation)time|worktimeinseconds|reward",
    re.IGNORECASE,
)
_ABOUT_THE_IMAGE = re.compile(r"\.(inputImageProperties(\.\w+)?|initialValueModified)$")
_PARTS = {"boundingBoxes": "boxes", "entities": "spans", "labels": "several"}


def read_mturk(sheet: Sheet) -> Batch | None:
    sheet = _row_per_assignment(sheet)
    inputs = sheet.starting("input.")
    has_answers = sheet.starting("answer.") and (inputs or sheet.find("HITId", "AssignmentId"))
    if not has_answers and not (sheet.find("HITId") and sheet.find("WorkerId")):
        return None
    sheet = _unpack_answers(sheet)
    lists = sheet.cells[sheet.starting("several:")]
    sheet = Sheet(sheet.path, sheet.cells.drop(columns=lists.columns))
    cells, notes, unit = sheet.cells, [], sheet.get("HITId")
    marked = sheet.starting("answer.") or [n for n in sheet.names if re.fullmatch(r"Answer \d+", n)]
    # amti's tables, and tables that people tidied, have bare names.
    bare = (name for name in sheet.names if not _BOOKKEEPING.fullmatch(name.replace(" ", "")))
    answers = marked or [name for name in bare if name not in inputs]
    answers = [name for name in answers if not _ABOUT_THE_IMAGE.search(name)]
    if unit is None and inputs:
        unit = content_ids(cells[inputs])
        notes.append("There is no HITId, so rows with the same inputs count as one HIT.")
    status = sheet.lowered("AssignmentStatus", "Status")
    if (seconds := sheet.seconds("WorkTimeInSeconds")) is None:
        prefix = "" if sheet.find("AcceptTime") else "assignment"
        seconds = sheet.elapsed(f"{prefix}AcceptTime", f"{prefix}SubmitTime")
    rows = sheet.responses(
        {"rejected": status == "rejected"},
        unit=unit,
        worker=sheet.get("Turkle.Username", "WorkerId"),
        response=sheet.get("AssignmentId"),
        # A rejection can be overturned, an approval cannot.
        settled=status.map({"rejected": 1, "approved": 2}),
        seconds=seconds,
        reward=sheet.cents("Reward"),
    )
    return Batch(
        "Turkle" if sheet.find("Turkle.Username") else "MTurk",
        rows.join(lists).assign(**_offers(sheet, answers)),
        cells.assign(**{name: cells[name].mask(cells[name] == "{}", "") for name in answers}),
        answers,
        inputs,
        mixed=not inputs or not marked,
        joiner="|",
        local_ids=unit is not None and bool(unit.str.isdigit().all()),
        notes=notes,
    )


def _offers(sheet: Sheet, answers: list[str]) -> dict[str, Column]:
    """Offer the crowd elements' lists as their kinds, and each box with its image's size."""
    offers = {}
    for name in answers:
        (element, _, part), cells = name.rpartition("."), sheet.cells[name].replace("{}", "")
        if part not in _PARTS or not cells.str.startswith("[").any():
            continue
        for side in ("width", "height") if _PARTS[part] == "boxes" else ():
            if (sizes := sheet.get(f"{element}.inputImageProperties.{side}")) is not None:
                cells = cells.combine(sizes, partial(_with_size, f"original_{side}"))
        offers[f"{_PARTS[part]}:{name}"] = cells
    return offers


def _with_size(key: str, cell: str, size: str) -> str:
    boxes = parse_list(cell)
    is_whole = all(isinstance(box, dict) for box in boxes)
    return as_text([box | {key: size} for box in boxes]) if is_whole else cell


def _row_per_assignment(sheet: Sheet) -> Sheet:
    """Turn a row per API response into a row per assignment."""
    column = sheet.get("Assignments", "Assignment")
    if column is None or sheet.find("WorkerId"):
        return sheet
    records = [
        (row, {str(key): as_text(cell) for key, cell in each.items()})
        for row, text in column.items()
        for each in parse_list(text)
        if isinstance(each, dict)
    ]
    return sheet.replaced(records) if records else sheet


def _unpack_answers(sheet: Sheet) -> Sheet:
    """Give each answer in the API's XML, and in `taskAnswers`, a column of its own."""

    def unpacked(name: str, parse: Callable[[str, str], dict[str, str]]) -> Sheet:
        texts = sheet.cells[name].str.strip().items()
        records = (parse(text, f"{sheet.path}, row {row}") if text else {} for row, text in texts)
        return sheet.unpacked(name, records)

    if (xml := sheet.find("Answer")) and sheet.cells[xml].str.contains("QuestionFormAnswers").any():
        sheet = unpacked(xml, _from_xml)
    packed = sheet.find("Answer.taskAnswers", "taskAnswers")
    return unpacked(packed, _from_json) if packed else sheet


def _from_xml(text: str, place: str) -> dict[str, str]:
    try:
        root = fromstring(text, forbid_dtd=True)
    except (ParseError, DefusedXmlException):
        raise InputError(
            f"{place}: the Answer is not the XML that MTurk writes; it may have been cut short. "
            "Download the assignment again, or remove the row."
        ) from None
    answers: dict[str, str] = {}
    for answer in root.iterfind("{*}Answer"):
        name = "Answer." + answer.findtext("{*}QuestionIdentifier", "").strip()
        parts = [*answer.iterfind("{*}FreeText"), *answer.iterfind("{*}SelectionIdentifier")]
        answers[name] = "|".join(filter(None, [answers.get(name), *(part.text for part in parts)]))
    return answers


def _from_json(text: str, place: str) -> dict[str, str]:
    objects = parse_list(text)
    if not all(isinstance(each, dict) for each in objects):
        raise InputError(
            f"{place}: taskAnswers is not a JSON list of objects; it may have been cut short. "
            "Download the batch again, or remove the row."
        )
    return dict(pair for each in objects for pair in _flatten("Answer", each))


def _flatten(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(f"{name}.{as_text(key)}", inner)
    elif value == [] and name.endswith((".boundingBoxes", ".entities")):
        yield name, "[]"
    elif isinstance(value, list) and all(isinstance(each, str) for each in value):
        yield f"several:{name.removesuffix('.labels')}", as_text(value)
        yield name.removesuffix(".labels"), as_text("|".join(value))
    else:
        yield name, as_text(value)
