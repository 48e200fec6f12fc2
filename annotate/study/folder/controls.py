"""Gold controls: items with known answers, from the bundled pool or the user's own file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from annotate.errors import InputError, StudyError
from annotate.files import bundled_path
from annotate.messages import raise_problems
from annotate.questions.question import Question
from annotate.study.folder.digest import digest
from annotate.study.folder.items import as_counted, csv_source, find_columns
from annotate.tables.grid import plain, text_key
from annotate.tables.read import Table, read_table
from annotate.tasks.model import Task

GOLD_FILE = "gold.csv"
WITH_WORDNET = "wordnet+"
"""Before a file's name in the `gold` setting: draw from the bundled pool as well."""
PROMOTED_FROM = "promoted_from"
ADJUDICATED = "adjudicated"
"""Begins the kind of a control that was an adjudicator's decision."""


@dataclass(frozen=True)
class Control:
    id: str
    """Follows from the text alone, so a corrected answer is still the same control."""
    kind: str
    shown: dict[str, str]
    accepts: dict[str, list[str]]
    """The right labels for each question. Empty once the control is taken out of its file."""
    source: str
    promoted: bool = False
    """Its answer comes from the votes or the decision on an item of this study."""

    @property
    def text(self) -> str:
        return " / ".join(self.shown.values())

    @property
    def key(self) -> str:
        return ", ".join("|".join(labels) for labels in self.accepts.values())


def shown_key(shown: Mapping[str, str]) -> tuple[str, ...]:
    """Return a key that is equal for texts that a worker would take for one another."""
    return tuple(map(text_key, shown.values()))


def own_gold(gold: str) -> str | None:
    """Return the user's file that the `gold` setting names, if it names one."""
    return None if gold in ("wordnet", "none") else gold.removeprefix(WITH_WORDNET)


def load_controls(folder: Path, gold: str, task: Task, columns: Mapping[str, str]) -> list[Control]:
    """Read the controls that the `gold` setting names."""
    if gold == "none":
        return []
    if (file := own_gold(gold)) is not None:
        bundled = [] if file == gold else load_controls(folder, "wordnet", task, columns)
        own = read_controls(folder / file, task, columns, source=file)
        return list({control.id: control for control in (*bundled, *own)}.values())
    if [field.name for field in task.fields] != ["p1", "p2"]:
        raise StudyError(
            f'{folder / "study.toml"}: gold = "wordnet" fits only the relations task. '
            f'Name a file of your own, such as "{GOLD_FILE}", or "none".'
        )
    try:
        return list(_bundled_controls(task))
    except InputError as error:
        raise StudyError(
            f"{folder / 'task.toml'} no longer has the options that the WordNet controls accept "
            "(E, S, G, O and N). Restore them, or set another `gold` in study.toml."
        ) from error


@lru_cache(maxsize=4)
def _bundled_controls(task: Task) -> tuple[Control, ...]:
    return tuple(read_controls(bundled_path("gold", "wordnet.csv"), task, {}, source="wordnet"))


def read_controls(
    path: Path, task: Task, columns: Mapping[str, str], *, source: str
) -> list[Control]:
    """Read a gold file: the item's columns, the accepted labels, and an optional `kind`."""
    table, shown_columns = gold_table(path, task, columns)
    answers = answer_columns(table, task)
    kind_column, promoted_column = table.find("kind"), table.find(PROMOTED_FROM)
    controls: dict[str, tuple[int, Control]] = {}
    problems: list[str] = []
    for row, cells in table.records():
        shown = {field: cells[column] for field, column in shown_columns.items()}
        try:
            accepts = {
                question.name: question.read_key(cells[column], shown)
                for question, column in answers
                if cells[column].strip()
            }
            _check_follow_ups(task, accepts)
        except InputError as error:
            problems.append(f"row {row}: {error}")
            continue
        if not accepts or not all(text.strip() for text in shown.values()):
            problems.append(f"row {row}: the text or the label is empty. Fill it in.")
        # Without kinds, rotating over the answers is what keeps a constant answerer from passing.
        kind = cells[kind_column].strip() if kind_column else ""
        kind = kind or usual_kind(task, accepts)
        promoted = bool(promoted_column and cells[promoted_column].strip())
        control = Control(control_id(shown), kind, shown, accepts, source, promoted)
        first, earlier = controls.setdefault(control.id, (row, control))
        if earlier.accepts != accepts:
            problems.append(
                f"row {row}: row {first} has the same text and another label. Keep one row, "
                "and join the labels that it accepts with |."
            )
    raise_problems(path, problems)
    if not controls:
        raise InputError(f'{path} has no controls. Add some, or set gold = "none" in study.toml.')
    return [control for _, control in controls.values()]


def usual_kind(task: Task, accepts: Mapping[str, Sequence[str]]) -> str:
    kinds = (q.key_kind(accepts[q.name]) for q in task.questions if q.name in accepts)
    return ", ".join(filter(None, kinds))


def _check_follow_ups(task: Task, accepts: Mapping[str, Sequence[str]]) -> None:
    """Refuse a key for a follow-up that a right answer would hide: nobody could pass it."""
    questions = {question.name: question for question in task.questions}
    for name in accepts:
        for earlier, labels in questions[name].show_if:
            picks = map(questions[earlier].picks, accepts.get(earlier, ()))
            if any(set(labels).isdisjoint(picked) for picked in picks):
                raise InputError(
                    f"{name} is asked only if {earlier} is {' or '.join(labels)}, and this row "
                    f"accepts another answer. Leave {name} blank."
                )


def control_id(shown: Mapping[str, str]) -> str:
    """Digest a control's plain text, so that saving its file another way does not delete it."""
    return digest({field: plain(text) for field, text in shown.items()})[:16]


def gold_table(path: Path, task: Task, columns: Mapping[str, str]) -> tuple[Table, dict[str, str]]:
    """Read a gold file's cells, and its column for each of the task's fields."""
    fields = [field.name for field in task.fields]
    table = as_counted(read_table(path, expect=[*fields, *columns.values(), "label"]), task)
    wanted = {f: columns[f] if f in columns and table.find(columns[f]) else f for f in fields}
    return table, find_columns(table, wanted, "A control needs the same columns as an item.")


def accepted_keys(control: Control, question: Question) -> str:
    """Write a control's key as a gold file's cell."""
    return question.write_key(control.accepts.get(question.name, ()))


def controls_source(controls: Sequence[Control], task: Task) -> str:
    """Write a gold file that `read_controls` reads back as these controls."""
    header = [*(f.name for f in task.fields), *(q.name for q in task.questions), "kind"]
    rows = (
        [*c.shown.values(), *(accepted_keys(c, q) for q in task.questions), c.kind]
        for c in controls
    )
    return csv_source(header, rows)


def answer_columns(table: Table, task: Task) -> list[tuple[Question, str]]:
    columns = [(question, table.find(question.name)) for question in task.questions]
    if len(columns) == 1 and columns[0][1] is None:
        columns = [(task.questions[0], table.find("label"))]
    named = [(question, column) for question, column in columns if column]
    if not named:
        names = "label" if len(columns) == 1 else " or ".join(q.name for q in task.questions)
        raise InputError(
            f"{table.path} has no column of right answers. Name it {names}, and join several "
            "accepted labels with |."
        )
    return named
