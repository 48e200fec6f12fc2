"""A ready-made study of any bundled task, with a simulated run to explore."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from annotate.errors import StudyError
from annotate.files import write_text
from annotate.messages import Progress
from annotate.rehearsal.crowd import SimulatedClock
from annotate.rehearsal.rehearse import Rehearsal, rehearse_in
from annotate.rehearsal.samples import make_sample
from annotate.rehearsal.samples.sample import SEED
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.study.hits.simulation import keep_simulation
from annotate.study.study import Study
from annotate.tables.write import write_table

_DAY = 86_400
_MARKED = re.compile(rb"\A.*,simulated\b|<title>Simulated: ")  # a table's header, or a report


class Demo(NamedTuple):
    rehearsal: Rehearsal
    labels: Path
    report: Path
    is_kept: bool
    """False once the study is published: from then on it shows only real work."""


def run_demo(folder: Path, task: str = "relations", progress: Progress | None = None) -> Demo:
    """Write the study unless it is there, rehearse it, and keep the run with its outputs."""
    _prepare(folder, task)
    clock = SimulatedClock()
    clock.now -= _DAY  # Or else the work would end in the future.
    with TemporaryDirectory(prefix="annotate-demo-") as scratch:
        rehearsal = rehearse_in(Path(scratch), Inputs(folder), clock, progress=progress)
        is_kept = keep_simulation(folder, Path(scratch))
    outputs = [folder / "out" / "labels.csv", folder / "out" / "report.html"]
    if not is_kept or any(map(_may_be_real, outputs)):
        outputs = [path.with_stem(f"simulated-{path.stem}") for path in outputs]
    labels, report = outputs
    write_table(rehearsal.labels, labels)
    write_text(report, rehearsal.results.report())
    return Demo(rehearsal, labels, report, is_kept)


def _prepare(folder: Path, task: str) -> None:
    """Make the task's study in `folder`, or check that the one there is that study."""
    is_new = not (folder / SETTINGS_FILE).exists()
    with TemporaryDirectory(prefix="annotate-demo-") as scratch:
        sample = make_sample(task, Path(scratch))
        made = folder if is_new else Path(scratch, "study")
        Study.create(made, sample.items, task=task, seed=SEED, **sample.choices)
        if not is_new and _contents(made) != _contents(folder):
            raise StudyError(
                f"{folder} holds a study that is not the demo of the {task} task, and is left as "
                f"it is. Name a new folder, as in `annotate demo my-{task} --task {task}`."
            )


def _contents(folder: Path) -> tuple[str, set[tuple[str, ...]]]:
    inputs = Inputs(folder)
    return inputs.task.name, {tuple(item.shown.values()) for item in inputs.items}


def _may_be_real(output: Path) -> bool:
    return output.is_file() and not _MARKED.search(output.read_bytes())
