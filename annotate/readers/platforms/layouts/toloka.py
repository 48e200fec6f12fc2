"""Reads Toloka's downloads, where one assignment spans a row for each of its tasks."""

from annotate.readers.platforms.batch import Batch, Sheet, content_ids, join_cells

HEADER = ("ASSIGNMENT:worker_id", "ASSIGNMENT:task_id", "ASSIGNMENT:status")
UNPAID = ("rejected", "expired", "skipped", "active")


def read_toloka(sheet: Sheet) -> Batch | None:
    inputs, answers = sheet.starting("input:"), sheet.starting("output:")
    if not answers or not (inputs or sheet.starting("assignment:")):
        return None
    cells, notes, unit = sheet.cells, [], sheet.get("ASSIGNMENT:task_id")
    if by_content := unit is None and bool(inputs):
        unit = content_ids(cells[inputs])
        notes.append("There is no task id, so rows with the same inputs count as one item.")
    status = sheet.lowered("ASSIGNMENT:status")
    left_out = {name: status == name for name in UNPAID}
    if golden := sheet.starting("golden:"):
        left_out["control tasks (GOLDEN)"] = join_cells(cells[golden]) != ""
    rows = sheet.responses(
        left_out,
        unit=unit,
        worker=sheet.get("ASSIGNMENT:worker_id"),
        response=sheet.get("ASSIGNMENT:assignment_id"),
        settled=status.map({"submitted": 1, "rejected": 2, "approved": 3}),
        seconds=sheet.elapsed("ASSIGNMENT:started", "ASSIGNMENT:submitted"),
        reward=sheet.cents("ASSIGNMENT:reward"),
    )
    if "response" not in rows:  # the time and the reward are those of a whole assignment
        rows = rows.drop(columns=["seconds", "reward"], errors="ignore")
    return Batch("Toloka", rows, cells, answers, inputs, local_ids=by_content, notes=notes)
