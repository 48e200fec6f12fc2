"""Has the crowd check a model's predictions: a sample as a new study, and then its precision."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from annotate.audit.design import load_design
from annotate.audit.precision import Precision, precision_table
from annotate.audit.sample import draw_sample
from annotate.errors import AnnotateError, InputError, StudyError
from annotate.files import write_text
from annotate.messages import counted
from annotate.readers.corpora.labelled_pairs import read_labelled_pairs
from annotate.readers.corpora.ppdb import is_ppdb
from annotate.reports.results import Results
from annotate.stats.strata import SMALLEST_SAMPLE
from annotate.study.folder.create import DEFAULT_REWARD
from annotate.study.folder.sampling import PAIR_AUDIT_FILE
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.study.study import Study
from annotate.tables.frames import AnyTable, table_path
from annotate.tables.streaming import stream_rows

LARGEST_SAMPLE = 100_000


def draw_audit(
    folder: str | PathLike[str],
    predictions: AnyTable,
    *,
    size: int = 1000,
    columns: Sequence[str] | None = None,
    label: str | None = None,
    confidence: str | None = None,
    votes: int = 5,
    reward: str = DEFAULT_REWARD,
    budget: str | None = None,
    seed: int = 0,
) -> Study:
    """Make a relations study of `size` predictions for each label. Nothing is published.

    `predictions` is a table or a PPDB 2.0 file. `columns`, `label` and `confidence` name the
    table's columns, where they are not `p1`, `p2`, `label` and `confidence`.

    >>> annotate.draw_audit("new-audit", "predictions.csv", size=20).notes
    [...'hyponym: drew 20 of 29 predictions.'...]
    """
    folder, path = Path(folder), table_path(predictions, "predictions")
    if not SMALLEST_SAMPLE <= size <= LARGEST_SAMPLE or seed < 0:
        raise InputError(
            f"The size is {size:,} and the seed {seed}. Draw {SMALLEST_SAMPLE} to "
            f"{LARGEST_SAMPLE:,} predictions for each label, with a seed of 0 or more."
        )
    if (folder / SETTINGS_FILE).exists():
        raise StudyError(f"{folder} already holds a study. Draw the audit into a new folder.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a folder or a pipe. Name a file: it is read twice.")
    notes: list[str] = []
    design, pairs = draw_sample(
        path,
        lambda: read_labelled_pairs(
            path, columns=columns, label=label, confidence=confidence or "confidence", notes=notes
        ),
        size,
        seed,
    )
    kept, text = folder / PAIR_AUDIT_FILE, design.model_dump_json(indent=1) + "\n"
    was_there = kept.exists()
    if was_there and not (kept.is_file() and kept.read_bytes() == text.encode()):
        raise StudyError(f"{kept} is in the way. Move it, or choose another folder.")
    # Written first: a study must never be there without its design.
    write_text(kept, text)
    try:
        items = pd.DataFrame([(*p, id_) for id_, p in pairs.items()], columns=["p1", "p2", "id"])
        study = Study.create(folder, items, votes=votes, reward=reward, budget=budget)
    except AnnotateError:
        if not was_there:
            kept.unlink()
        raise

    study.notes = list(dict.fromkeys(notes))
    study.notes += [f"Left out, {why}: {count:,}." for why, count in design.left_out.items()]
    for name in dict.fromkeys(stratum.label for stratum in design.strata):
        own = [stratum for stratum in design.strata if stratum.label == name]
        whole = counted(sum(stratum.predictions for stratum in own), "prediction")
        study.notes.append(f"{name}: drew {sum(len(s.items) for s in own):,} of {whole}.")
    return study


def holds_scored_pairs(path: Path, columns: Sequence[str] | None, confidence: str | None) -> bool:
    """Return whether a file is what `draw_audit` takes: pairs, with relations and confidences."""
    if not path.is_file() or is_ppdb(path):  # `draw_audit` explains a pipe, without reading it.
        return True
    wanted = [*(columns or ("p1", "p2")), confidence or "confidence"]
    return len(wanted) == 3 and all(map(stream_rows(path, wanted)[0].find, wanted))


def audit_precision(folder: str | PathLike[str], results: Results | None = None) -> Precision:
    """Estimate precision by label and confidence, from the answers collected so far.

    `results` takes the place of the study's own, as in `rehearse(folder).results`.

    >>> annotate.audit_precision("audit").unlabelled
    40
    """
    design = load_design(Path(folder))
    if results is None:
        study = Study(folder)
        results = None if study.votes().empty else study.results()
    labels = None if results is None else results.labels()
    return precision_table(design.strata, labels, design.left_out)
