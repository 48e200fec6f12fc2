"""Reads Label Studio's exports: JSON with a task per object, or a row per annotation."""

from dataclasses import replace
from typing import Any

from annotate.errors import InputError
from annotate.readers.platforms.batch import (
    Batch,
    Column,
    Sheet,
    join_cells,
    map_distinct,
    parse_list,
    parse_nested,
)
from annotate.readers.platforms.labels import is_number
from annotate.readers.platforms.uploads import UPLOAD_PREFIX
from annotate.tables.grid import as_text

HEADER = ("annotation_id", "annotator", "lead_time", "annotations")
_IMAGE_SIZE = ("original_width", "original_height")
_STARRED = "ground truth"
_BOOKKEEPING = (
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"),
    *("was_cancelled", "ground_truth", "agreement"),
)


def read_label_studio(sheet: Sheet) -> Batch | None:
    tasks = sheet.find("annotations", "completions")
    if tasks and sheet.find("data") and sheet.cells[tasks].str.contains("result").any():
        sheet = _row_per_annotation(sheet, tasks)
        answers, inputs = sheet.starting("answer."), sheet.starting("input.")
        is_flat = False
    elif sheet.find("id") and sheet.find("annotator") and sheet.find("annotation_id", "lead_time"):
        inputs, is_flat = _uploads(sheet), True
        answers = [n for n in sheet.names if n.lower() not in _BOOKKEEPING and n not in inputs]
    else:
        return None
    spell = _cell if is_flat else _result
    cells = sheet.cells.assign(**{n: map_distinct(sheet.cells[n], spell) for n in answers})
    # Annotations are numbered from 1 in every installation; their time tells them apart.
    stamp = [sheet.find("annotation_id"), sheet.find("created_at", "lead_time")]
    left_out = {"cancelled": "was_cancelled", _STARRED: "ground_truth"}
    rows = sheet.responses(
        {reason: sheet.is_true(name) for reason, name in left_out.items()},
        unit=sheet.get("id"),
        worker=map_distinct(cells[str(sheet.find("annotator"))], _person),
        response=join_cells(cells[[name for name in stamp if name] + _uploads(sheet)]),
        seconds=sheet.seconds("lead_time"),
    )
    for name in answers:
        rows = rows.assign(**_offers(name, sheet.cells[name]))
    return Batch(
        "Label Studio", rows, cells, answers, inputs, mixed=is_flat or not inputs, local_ids=True
    )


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


def _uploads(sheet: Sheet) -> list[str]:
    return [name for name in sheet.names if sheet.cells[name].str.contains(UPLOAD_PREFIX).any()]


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
            value = result.get("value")
            if isinstance(value, dict) and "x" in value:  # as the other exports have it
                value = value | {key: result.get(key) for key in _IMAGE_SIZE}
            answers.setdefault(f"Answer.{result['from_name']}", []).append(value)
    return {name: as_text(values) for name, values in answers.items()}


def _offers(name: str, cells: Column) -> dict[str, Column]:
    """Offer a column as each kind that all of its answers fit."""
    readings = {text: _readings(text) for text in cells.unique() if text}
    offers = {}
    for kind in sorted({kind for each in readings.values() for kind in each}):
        if all(kind in each for each in readings.values()):
            # An annotation in which nothing was marked has no result.
            answers = {"": "[]" if kind in ("spans", "boxes", "several") else ""}
            answers |= {text: each[kind] for text, each in readings.items()}
            offers[f"{kind}:{name}"] = cells.map(answers)
    return offers


def _readings(text: str) -> dict[str, str]:
    """Return an answer by each kind that it may be of."""
    match values := parse_list(text):
        case [None]:  # JSON-MIN and CSV give a lone choice or text bare
            number = {"number": text} if is_number(text) else {}
            return {"several": as_text([text]), "text": text, **number}
        case []:
            return dict.fromkeys(("spans", "boxes", "several"), "[]")
        case [{"x": _, "width": _}, *_] if all(map(_is_box, values)):
            return {"boxes": text}
        case [{"start": _}, *_] if all(map(_is_span, values)):
            return {"spans": text}
        case [{"start": _} | {"x": _} | {"points": _}, *_]:  # about a region, and not the item
            return {}
        case [{"choices": list(chosen)}]:
            return {"several": as_text(chosen)}
        case [{"taxonomy": list(paths)}] if all(isinstance(path, list) for path in paths):
            return {"several": as_text([" > ".join(map(as_text, path)) for path in paths])}
        case [{"text": list(lines)}]:
            return {"text": "\n".join(map(as_text, lines))}
        case [{"rating": number} | {"number": number}]:
            return {"number": as_text(number)}
        case [{"ranker": list(order)}]:
            return {"ranking": as_text(list(map(as_text, order)))}
        case [{"ranker": dict(lists)}] if len(lists) == 1:  # several would be buckets
            return _readings(as_text([{"ranker": order} for order in lists.values()]))
    return {}


def _is_box(value: object) -> bool:
    match value:
        case {"x": _, "y": _, "width": _, "height": _, **others}:
            return others.keys().isdisjoint(("choices", "text", "rating", "number", "taxonomy"))
    return False


def _is_span(value: object) -> bool:
    """Tell offsets in a text from times in a recording, and from paths in a page."""
    match value:
        case {"start": int(), "end": int(), "labels": list(), **others}:
            return others.keys().isdisjoint(("channel", "original_length", "startOffset"))
    return False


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


def _result(text: str) -> str:
    return text and _label(parse_list(text))


def _cell(text: str) -> str:
    label = _label(parse_list(text))
    return text if label.startswith("[") else label


def _person(text: str) -> str:
    value = parse_nested(text)
    return as_text(value.get("id") or value.get("email")) if isinstance(value, dict) else text
