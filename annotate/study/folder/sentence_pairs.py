"""How a study of sentence pairs starts: the usual column names, its controls and its settings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from annotate.files import bundled_path
from annotate.study.folder.both_orders import check_ids, votes_each
from annotate.study.folder.controls import GOLD_FILE
from annotate.study.folder.items import read_item_table
from annotate.tables.read import Table
from annotate.tasks.model import Task

_COLUMNS = (("sentence_A", "sentence_B"), ("premise", "hypothesis"), ("sentence1", "sentence2"))
_VOTES, _PAIR_VOTES = 5, 10
# Half of a scale's controls are high and half low, so one answer throughout scores 50%.
_SCALE_ACCURACY = 0.6


def read_sentence_pairs(path: Path, columns: Sequence[str] | None) -> tuple[Table, Sequence[str]]:
    """Read the table, with SICK's `pair_ID` as its id, and the two columns to show."""
    expected = columns or [name for names in _COLUMNS for name in names]
    table = read_item_table(path, expected)
    if not table.find("id") and (own := table.find("pair_ID")):
        table = replace(table, columns=tuple("id" if c == own else c for c in table.columns))
    if id_column := table.find("id"):
        check_ids(path, (cells[id_column].strip() for _, cells in table.records()))
    usual = next((names for names in _COLUMNS if all(map(table.find, names))), _COLUMNS[0])
    return table, columns or usual


def starting_votes(task: Task, votes: int | None) -> tuple[int, list[str]]:
    """Choose a new study's `votes_per_item`, with a note if that is not what was asked."""
    if votes is None:
        return _PAIR_VOTES if task.both_orders else _VOTES, []
    if task.both_orders and votes > 0 and votes % 2:
        even = 2 * votes_each(task, votes)
        return even, [f"Both orders get the same number of votes, so {votes} became {even}."]
    return votes, []


def starting_gold(
    task: Task, gold: Path | None
) -> tuple[Path | None, dict[str, object], list[str]]:
    """Choose a new study's file of controls and its settings under [quality], with notes."""
    if not task.both_orders:
        return gold, {}, []
    quality: dict[str, object] = {}
    if task.name == "relatedness":
        quality["min_accuracy"] = _SCALE_ACCURACY
    if gold:
        return gold, quality, []
    note = (
        f"The controls in {GOLD_FILE} are model-labelled captions: read them, and replace them if "
        'your sentences look different. Failing workers are still paid (on_fail = "exclude").'
    )
    quality["on_fail"] = "exclude"
    return bundled_path("templates", task.name, GOLD_FILE), quality, [note]
