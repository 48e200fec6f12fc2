"""The full reports of CrowdFlower, later Figure Eight and Appen."""

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Sheet, elapsed, reasons, responses

HEADER = ("_unit_id", "_worker_id", "_golden", "_tainted")


def read_crowdflower(sheet: Sheet) -> Batch | None:
    if not sheet.find("_unit_id"):
        return None
    worker = sheet.get("_worker_id")
    if worker is None:
        raise InputError(
            f"{sheet.path} is a CrowdFlower or Appen report that is already aggregated: it has no "
            "_worker_id and no single votes. The full report is needed."
        )
    cells = sheet.cells
    started = sheet.get("_started_at")
    seconds = elapsed(started, sheet.get("_created_at"))
    if seconds is not None and started is not None:
        # The times are those of a whole page of units.
        seconds = seconds / seconds.groupby([worker, started]).transform("size")
    left_out = {"test questions (_golden)": "_golden", "untrusted (_tainted)": "_tainted"}
    rows = responses(
        cells.index,
        unit=sheet.get("_unit_id"),
        worker=worker,
        response=sheet.get("_id"),
        reason=reasons(cells.index, {why: sheet.is_true(name) for why, name in left_out.items()}),
        settled=sheet.is_true("_tainted").astype(int),
        seconds=seconds,
    )
    answers = [
        name
        for name in cells.columns
        if not name.startswith(("_", "orig__")) and not name.endswith(("_gold", "_gold_reason"))
    ]
    return Batch("CrowdFlower", rows, cells, answers, mixed=True, joiner="\n")
