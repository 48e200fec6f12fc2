"""A ready-made study of bundled WordNet pairs, rehearsed."""

from pathlib import Path

from annotate.errors import StudyError
from annotate.files import bundled_path, write_text
from annotate.messages import Progress
from annotate.rehearsal.rehearse import Rehearsal, rehearse
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.study.ledger.store import read_record
from annotate.study.study import Study
from annotate.tables.read import read_table
from annotate.tables.write import write_table

_SEED = 2015


def run_demo(folder: Path, progress: Progress | None = None) -> tuple[Rehearsal, Path, Path]:
    """Write the study unless it is there, rehearse it, and return where its outputs are."""
    pairs = bundled_path("gold", "demo-pairs.csv")
    if not (folder / SETTINGS_FILE).exists():
        Study.create(folder, pairs, seed=_SEED)
    bundled = {(cells["p1"], cells["p2"]) for _, cells in read_table(pairs).records()}
    if {tuple(item.shown.values()) for item in Inputs(folder).items} != bundled:
        raise StudyError(f"{folder} holds a study that is not the demo. Choose another folder.")
    rehearsal = rehearse(folder, truth="truth", progress=progress)
    labels, report = folder / "out" / "labels.csv", folder / "out" / "report.html"
    # Once someone has answered for real, what is in out/ may be theirs.
    if read_record(folder).assignments:
        labels, report = (path.with_stem(f"simulated-{path.stem}") for path in (labels, report))
    write_table(rehearsal.labels, labels)
    write_text(report, rehearsal.results.report())
    return rehearsal, labels, report
