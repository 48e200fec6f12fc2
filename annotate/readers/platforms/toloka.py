"""Toloka's downloads, where one assignment spans a row for each of its tasks."""

from annotate.readers.platforms.batch import (
    Batch,
    Sheet,
    cents,
    elapsed,
    joined,
    numbered_by_content,
    reasons,
    responses,
)

HEADER = ("ASSIGNMENT:worker_id", "ASSIGNMENT:task_id", "ASSIGNMENT:status")


def read_toloka(sheet: Sheet) -> Batch | None:
    inputs, answers = sheet.starting("input:"), sheet.starting("output:")
    if not answers or not (inputs or sheet.starting("assignment:")):
        return None
    cells, notes = sheet.cells, []
    unit = sheet.get("ASSIGNMENT:task_id")
    by_content = unit is None and bool(inputs)
    if by_content:
        unit = numbered_by_content(cells[inputs])
        notes.append("There is no task id, so rows with the same inputs count as one item.")
    status = sheet.lowered("ASSIGNMENT:status")
    tests = {name: status == name for name in ("rejected", "expired", "skipped", "active")}
    if golden := sheet.starting("golden:"):
        tests["control tasks (GOLDEN)"] = joined(cells[golden]) != ""

    response = sheet.get("ASSIGNMENT:assignment_id")
    seconds = reward = None
    if response is not None:
        seconds = elapsed(sheet.get("ASSIGNMENT:started"), sheet.get("ASSIGNMENT:submitted"))
        reward = cents(sheet.get("ASSIGNMENT:reward"))
    rows = responses(
        cells.index,
        unit=unit,
        worker=sheet.get("ASSIGNMENT:worker_id"),
        response=response,
        reason=reasons(cells.index, tests),
        settled=status.map({"submitted": 1, "rejected": 2, "approved": 3}),
        seconds=seconds,
        reward=reward,
    )
    return Batch("Toloka", rows, cells, answers, inputs, local_ids=by_content, notes=notes)
