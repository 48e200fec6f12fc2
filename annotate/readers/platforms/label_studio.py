"""Label Studio's exports: JSON with a task per object, and CSV or JSON-MIN with a row per vote."""

from typing import Any

from annotate.errors import InputError
from annotate.readers.platforms.batch import (
    Batch,
    Sheet,
    as_text,
    by_value,
    joined,
    nested,
    numbers,
    reasons,
    responses,
    text_frame,
)

HEADER = ("annotation_id", "annotator", "lead_time", "annotations")
_BOOKKEEPING = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("was_cancelled", "ground_truth", "agreement"),
)


def read_label_studio(sheet: Sheet) -> Batch | None:
    tasks = sheet.get("annotations", "completions")
    if tasks is not None and sheet.find("data") and tasks.str.contains("result").any():
        sheet = _row_per_annotation(sheet, str(tasks.name))
        answers, inputs = sheet.starting("answer."), sheet.starting("input.")
        cells = sheet.cells
    elif sheet.find("id") and sheet.find("annotator") and sheet.find("annotation_id", "lead_time"):
        answers = [name for name in sheet.cells.columns if name.lower() not in _BOOKKEEPING]
        inputs = []
        cells = sheet.cells.assign(**{name: by_value(sheet.cells[name], _cell) for name in answers})
    else:
        return None
    # Annotations are numbered from 1 in every installation; their time tells them apart.
    stamp = [sheet.find("annotation_id"), sheet.find("created_at", "lead_time")]
    tests = {"cancelled": "was_cancelled", "ground truth": "ground_truth"}
    rows = responses(
        cells.index,
        unit=sheet.get("id"),
        worker=by_value(cells[str(sheet.find("annotator"))], _person),
        response=joined(cells[[name for name in stamp if name]]),
        reason=reasons(cells.index, {why: sheet.is_true(name) for why, name in tests.items()}),
        seconds=numbers(sheet.get("lead_time")),
    )
    return Batch("Label Studio", rows, cells, answers, inputs, mixed=not inputs, local_ids=True)


def _row_per_annotation(sheet: Sheet, column: str) -> Sheet:
    rows, records = [], []
    tasks = zip(sheet.cells.index, sheet.cells.to_dict("records"), strict=True)
    for position, (row, task) in enumerate(tasks, 1):
        try:
            data = nested(task[sheet.find("data")])
            shared = {f"Input.{key}": as_text(value) for key, value in data.items()}
            shared["id"] = task.get(sheet.find("id"), str(position))
            for annotation in nested(task[column] or "[]"):
                own = {key: as_text(annotation.get(key)) for key in _BOOKKEEPING}
                own["annotation_id"] = own["id"]
                own["annotator"] = as_text(annotation.get("completed_by"))
                own["created_at"] = own["created_at"] or own["lead_time"]
                records.append(own | shared | _answers(annotation.get("result") or []))
                rows.append(row)
        except (AttributeError, TypeError):
            raise InputError(
                f"{sheet.path}, row {row}: this is not a task as Label Studio writes one, with "
                "`data` and a list of `annotations`. Export the project again as JSON."
            ) from None
    if not records:
        raise InputError(f"{sheet.path} has no annotations. Export it once tasks are labelled.")
    return Sheet(sheet.path, text_frame(records, rows))


def _answers(results: list[dict[str, Any]]) -> dict[str, str]:
    values: dict[str, list[Any]] = {}
    for result in results:
        if result.get("from_name"):  # a relation between regions has none
            values.setdefault(f"Answer.{result['from_name']}", []).append(result.get("value"))
    return {name: _label(found) for name, found in values.items()}


def _label(values: list[Any]) -> str:
    """Spell a choice, a rating or a number. Regions stay JSON, which is never taken for labels."""
    if len(values) == 1 and isinstance(values[0], dict):
        filled = [(key, value) for key, value in values[0].items() if value is not None]
        match filled:
            case [("choices" | "text", list(chosen))]:
                return "|".join(sorted(map(as_text, chosen)))
            case [("taxonomy", list(paths))] if all(isinstance(path, list) for path in paths):
                return "|".join(sorted(" > ".join(map(as_text, path)) for path in paths))
            case [("rating" | "number" | "selected", value)]:
                return as_text(value)
    return as_text(values)


def _cell(text: str) -> str:
    value = nested(text)
    label = text if value is None else _label(value if isinstance(value, list) else [value])
    return text if label.startswith("[") else label


def _person(text: str) -> str:
    value = nested(text)
    return as_text(value.get("id") or value.get("email")) if isinstance(value, dict) else text
