"""Reads the full reports of CrowdFlower, later Figure Eight and Appen."""

from annotate.errors import InputError
from annotate.readers.platforms.batch import Batch, Sheet

HEADER = ("_unit_id", "_worker_id", "_golden", "_tainted")


def read_crowdflower(sheet: Sheet) -> Batch | None:
    if not sheet.find("_unit_id"):
        return None
    if (worker := sheet.get("_worker_id")) is None:
        raise InputError(
            f"{sheet.path} is a CrowdFlower or Appen report that is already aggregated: it has no "
            "_worker_id and no single votes. The full report is needed."
        )
    if (seconds := sheet.elapsed("_started_at", "_created_at")) is not None:
        # The times are those of a whole page of units.
        seconds /= seconds.groupby([worker, sheet.lowered("_started_at")]).transform("size")
    tainted = sheet.is_true("_tainted")
    rows = sheet.responses(
        {"test questions (_golden)": sheet.is_true("_golden"), "untrusted (_tainted)": tainted},
        unit=sheet.get("_unit_id"),
        worker=worker,
        response=sheet.get("_id"),
        settled=tainted.astype(int),
        seconds=seconds,
    )
    own = (name for name in sheet.names if not name.startswith(("_", "orig__")))
    answers = [name for name in own if not name.endswith(("_gold", "_gold_reason"))]
    return Batch("CrowdFlower", rows, sheet.cells, answers, mixed=True, joiner="\n")
