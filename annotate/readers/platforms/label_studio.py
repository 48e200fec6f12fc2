"""Reads Label Studio's exports: JSON with a task per object, or a row per annotation."""

from dataclasses import replace
from typing import Any

from annotate.errors import InputError
from annotate.readers.platforms.batch import (
    Batch,
    Sheet,
    join_cells,
    map_distinct,
    parse_list,
    parse_nested,
)
from annotate.tables.grid import as_text

HEADER = ("annotation_id", "annotator", "lead_time", "annotations")
_STARRED = "ground truth"
_BOOKKEEPING = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("was_cancelled", "ground_truth", "agreement"),
)


def read_label_studio(sheet: Sheet) -> Batch | None:
    tasks = sheet.find("annotations", "completions")
    if tasks and sheet.find("data") and sheet.cells[tasks].str.contains("result").any():
        sheet = _row_per_annotation(sheet, tasks)
        cells, answers, inputs = sheet.cells, sheet.starting("answer."), sheet.starting("input.")
    elif sheet.find("id") and sheet.find("annotator") and sheet.find("annotation_id", "lead_time"):
        answers, inputs = [name for name in sheet.names if name.lower() not in _BOOKKEEPING], []
        cells = sheet.cells.assign(**{n: map_distinct(sheet.cells[n], _cell) for n in answers})
    else:
        return None
    # Annotations are numbered from 1 in every installation; their time tells them apart.
    stamp = [sheet.find("annotation_id"), sheet.find("created_at", "lead_time")]
    left_out = {"cancelled": "was_cancelled", _STARRED: "ground_truth"}
    rows = sheet.responses(
        {reason: sheet.is_true(name) for reason, name in left_out.items()},
        unit=sheet.get("id"),
        worker=map_distinct(cells[str(sheet.find("annotator"))], _person),
        response=join_cells(cells[[name for name in stamp if name]]),
        seconds=sheet.seconds("lead_time"),
    )
    return Batch("Label Studio", rows, cells, answers, inputs, mixed=not inputs, local_ids=True)


def settle_starred(batch: Batch, starred: bool | None) -> Batch:
    """Count starred annotations if asked to, or if no item has two votes without them."""
    rows = batch.rows
    if starred is False or "reason" not in rows or not (stars := rows["reason"] == _STARRED).any():
        return batch
    if starred is None:
        if rows["unit"][rows["reason"] == ""].duplicated().any():
            batch.notes.append("To count starred (ground truth) annotations, add --starred.")
            return batch
        batch.notes.append(
            "Starred (ground truth) annotations count as votes, since no item has two votes "
            "without them. To leave them out, add --no-starred."
        )
    return replace(batch, rows=rows.assign(reason=rows["reason"].mask(stars, "")))


def _row_per_annotation(sheet: Sheet, column: str) -> Sheet:
    records = []
    for position, (row, task) in enumerate(sheet.cells.to_dict("index").items(), 1):
        try:
            data = parse_nested(task[sheet.find("data")])
            shared = {f"Input.{key}": as_text(value) for key, value in data.items()}
            shared["id"] = task.get(sheet.find("id"), str(position))
            for annotation in parse_nested(task[column] or "[]"):
                own = {key: as_text(annotation.get(key)) for key in _BOOKKEEPING}
                own["annotation_id"] = own["id"]
                own["annotator"] = as_text(annotation.get("completed_by"))
                own["created_at"] = own["created_at"] or own["lead_time"]
                records.append((row, own | shared | _answers(annotation.get("result") or [])))
        except (AttributeError, TypeError):
            raise InputError(
                f"{sheet.path}, row {row}: this is not a task as Label Studio writes one, with "
                "`data` and a list of `annotations`. Export the project again as JSON."
            ) from None
    if not records:
        raise InputError(f"{sheet.path} has no annotations. Export it once tasks are labelled.")
    return sheet.replaced(records)


def _answers(results: list[dict[str, Any]]) -> dict[str, str]:
    answers: dict[str, list[Any]] = {}
    for result in results:
        if result.get("from_name"):  # a relation between regions has none
            answers.setdefault(f"Answer.{result['from_name']}", []).append(result.get("value"))
    return {name: _label(values) for name, values in answers.items()}


def _label(values: list[Any]) -> str:
    """Spell a choice, a rating or a number. Regions stay JSON, which is never taken for labels."""
    if len(values) == 1 and isinstance(values[0], dict):
        match [(key, value) for key, value in values[0].items() if value is not None]:
            case [("choices" | "text", list(chosen))]:
                return "|".join(sorted(map(as_text, chosen)))
            case [("taxonomy", list(paths))] if all(isinstance(path, list) for path in paths):
                return "|".join(sorted(" > ".join(map(as_text, path)) for path in paths))
            case [("rating" | "number" | "selected", value)]:
                return as_text(value)
    return as_text(values)


def _cell(text: str) -> str:
    label = _label(parse_list(text))
    return text if label.startswith("[") else label


def _person(text: str) -> str:
    value = parse_nested(text)
    return as_text(value.get("id") or value.get("email")) if isinstance(value, dict) else text
