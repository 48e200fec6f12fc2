"""Adds controls: items on which workers all agreed, adjudicated ones, or those of a file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from annotate.errors import InputError, StudyError
from annotate.files import replacing, write_text
from annotate.messages import counted
from annotate.study.folder.both_orders import votes_each
from annotate.study.folder.controls import (
    ADJUDICATED,
    GOLD_FILE,
    PROMOTED_FROM,
    WITH_WORDNET,
    Control,
    accepted_keys,
    answer_columns,
    control_id,
    gold_table,
    own_gold,
    read_controls,
    shown_key,
    usual_kind,
)
from annotate.study.folder.digest import digest
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import csv_source
from annotate.study.folder.pages import controls_on
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.study.journal.decisions import standing
from annotate.study.ledger.records import Record
from annotate.study.quality.scoring import Votes, score, with_current_gold
from annotate.tables.text import read_text
from annotate.tasks.media import copy_media, local_media
from annotate.toml_files import edited

_USUAL_VOTES, _FEWEST_USUAL_VOTES = 5, 3


@dataclass(frozen=True)
class Promotion:
    """What `promote_gold` is about to write, or has written."""

    unanimous: dict[str, int]
    """Items that qualify, by label."""
    promoted: dict[str, int]
    """New controls, by label."""
    path: Path
    gold: str
    """The `gold` setting afterwards."""
    notes: list[str]
    applied: bool = False


def promote(
    inputs: Inputs, record: Record, votes: int | None, confirm: Callable[[Promotion], bool] | None
) -> Promotion:
    """Promote the items on which so many good votes all agree, balanced over the labels."""
    present = _present(inputs)
    if votes is None:
        bought = votes_each(inputs.task, inputs.settings.hits.votes_per_item)
        votes = max(min(bought, _USUAL_VOTES), _FEWEST_USUAL_VOTES)
    if votes < 2:
        raise InputError(f"It takes two votes to agree, and {votes} were asked for. Give more.")
    qualified = _unanimous(inputs, record, votes, present)
    keys = {control.key for control in qualified.values()}
    if len(keys) < 2:
        which = f"Only items labelled {next(iter(keys))} have" if keys else "No item has"
        raise StudyError(
            f"{which} {votes} good votes that all agree, and controls need two labels or more, "
            "or one answer would always pass. Collect more answers, or lower --votes."
        )
    new = _balanced(qualified, present, inputs.settings.seed)
    return _add_controls(inputs, record, present, qualified, new, confirm)


def promote_decided(
    inputs: Inputs,
    record: Record,
    items: Collection[str] | None,
    confirm: Callable[[Promotion], bool] | None,
) -> Promotion:
    """Promote these adjudicated items, or all. A text that is a control already stays as it is."""
    task, published, present = inputs.task, record.items, _present(inputs)
    taken = _taken_texts(inputs, record, present)
    asked = {question.name: question for question in task.questions}
    keys: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for (item, name), decision in standing(inputs.folder, items).items():
        answer = decision.answer
        is_offered = item in published and task.offers({name: [answer]}, published[item].shown)
        if is_offered and not (asked[name].show_if or asked[name].describe(answer).abstain):
            keys[item][name] = [answer]
    if not keys or set(items or ()) - keys.keys():
        which = repr(min(set(items) - keys.keys())) if items else "any item"
        raise StudyError(
            f"There is no decision on {which} that could be a control's answer. Decide it first, "
            'and not as "I cannot tell".'
        )
    qualified, new = {}, {}
    taken |= {shown_key(control.shown) for control in present}
    for item, key in keys.items():
        shown, kind = published[item].shown, f"{ADJUDICATED} {usual_kind(task, key)}".strip()
        qualified[item] = Control(control_id(shown), kind, shown, key, "", promoted=True)
        if shown_key(shown) not in taken:
            taken.add(shown_key(shown))
            new[item] = qualified[item]
    return _add_controls(inputs, record, present, qualified, new, confirm)


def add_gold(
    inputs: Inputs, record: Record, path: Path, confirm: Callable[[Promotion], bool] | None
) -> Promotion:
    """Add a file's controls to the study's own. One whose text is there already stays as it is."""
    present = _present(inputs)
    known = {control.id for control in present}
    given = {c.id: c for c in read_controls(path, inputs.task, inputs.columns, source=path.name)}
    new = {id_: control for id_, control in given.items() if id_ not in known}
    media = local_media(inputs.task, (control.shown for control in new.values()), path.parent)

    def with_media(promotion: Promotion) -> bool:
        if is_agreed := not confirm or confirm(promotion):
            copy_media(media, inputs.folder)
        return is_agreed

    return _add_controls(inputs, record, present, given, new, with_media)


def _gold_file(inputs: Inputs) -> Path:
    return inputs.folder / (own_gold(inputs.settings.quality.gold) or GOLD_FILE)


def _present(inputs: Inputs) -> list[Control]:
    if inputs.task.is_batch:
        raise StudyError(f"{inputs.folder} has an MTurk template, which cannot hide controls.")
    path = _gold_file(inputs)
    return (
        read_controls(path, inputs.task, inputs.columns, source=path.name) if path.exists() else []
    )


def _add_controls(
    inputs: Inputs,
    record: Record,
    present: Sequence[Control],
    qualified: Mapping[str, Control],
    new: Mapping[str, Control],
    confirm: Callable[[Promotion], bool] | None,
) -> Promotion:
    """Write the gold file before study.toml, so that a rerun mends a kill."""
    folder, settings, source = inputs.folder, inputs.settings, _gold_file(inputs)
    # Only a CSV file of the study's own is added to. Any other is copied, and left as it is.
    path = source
    if source.suffix.lower() != ".csv" or not source.resolve().is_relative_to(folder.resolve()):
        path = _unused_path(folder / GOLD_FILE) if new else source
    gold = settings.quality.gold
    if own_gold(gold) is None or path != source:
        with_wordnet = gold == "wordnet" or gold.startswith(WITH_WORDNET)
        gold = (WITH_WORDNET if with_wordnet else "") + path.name
    settings_text = None
    if gold != settings.quality.gold:
        settings_text = edited(read_text(folder / SETTINGS_FILE), {("quality", "gold"): gold})
    backup = _unused_path(path.with_name(f"{path.name}.bak")) if new and path.exists() else None
    promotion = Promotion(
        unanimous=dict(Counter(map(_label, qualified.values())).most_common()),
        promoted=dict(Counter(map(_label, new.values()))),
        path=path,
        gold=gold,
        notes=_notes(inputs, record, gold, source, len(present), backup),
    )
    if not (new or settings_text) or (confirm and not confirm(promotion)):
        return promotion
    if backup:
        with replacing(backup) as scratch:
            scratch.touch(mode=path.stat().st_mode & 0o777 | 0o600)
            scratch.write_bytes(path.read_bytes())
    if new:
        with replacing(path) as scratch:
            scratch.write_bytes(_extended(source, new, inputs).encode())
            read_controls(scratch, inputs.task, inputs.columns, source=gold)
    if settings_text:
        write_text(folder / SETTINGS_FILE, settings_text)
    return replace(promotion, applied=True)


def _unanimous(
    inputs: Inputs, record: Record, least: int, present: Sequence[Control]
) -> dict[str, Control]:
    """Return the would-be controls by item id. Items with the same text must agree too."""
    task, items = inputs.task, record.items
    cast: dict[tuple[str, ...], list[tuple[str, Votes]]] = defaultdict(list)
    for vote in score(with_current_gold(record, inputs), inputs.settings.quality).counted():
        for id_ in vote.labels:
            cast[shown_key(items[id_].shown)].append((id_, vote))
    taken, controls = _taken_texts(inputs, record, present), {}
    for text, votes in cast.items():
        item = items[min(id_ for id_, _ in votes)]
        accepts = {}
        for question in (q for q in task.questions if q.is_always_answered):
            given = [(id_, vote) for id_, vote in votes if vote.question == question.name]
            labels = {vote.labels[id_] for id_, vote in given}
            enough = len({vote.assignment.worker for _, vote in given}) >= least
            if enough and (agreed := question.agreed_key(labels, item.shown)):
                accepts[question.name] = agreed
        control = Control(control_id(item.shown), "", item.shown, accepts, "", promoted=True)
        fits = list(accepts) == task.counted_questions and set(item.shown) == set(inputs.columns)
        if fits and text not in taken and control.id not in record.rulings.retire:
            controls[item.id] = replace(control, kind=f"pilot {usual_kind(task, accepts)}".strip())
    return controls


def _taken_texts(
    inputs: Inputs, record: Record, present: Sequence[Control]
) -> set[tuple[str, ...]]:
    """Return the texts of the user's own controls, and of all that teaches the task."""
    task, shown = inputs.task, controls_on(record.pages.values())
    taken = {shown_key(c.shown) for c in (*inputs.controls, *present, *shown) if not c.promoted}
    taught = [e.item for e in task.examples] + [e.item for e in task.practice]
    taught += [e.item for e in task.entry_test.items] if task.entry_test else []
    return taken | {shown_key({f.name: item[f.name] for f in task.fields}) for item in taught}


def _label(control: Control) -> str:
    """Name a control's label, or its group where hardly two answers are the same."""
    return control.kind.removeprefix("pilot").removeprefix(ADJUDICATED).strip() or "any"


def _balanced(
    qualified: Mapping[str, Control], present: Sequence[Control], seed: int
) -> dict[str, Control]:
    """Fill each label up to one size: that which gives most controls in labels that reach it."""
    sizes = sorted(Counter(map(_label, qualified.values())).values(), reverse=True)
    _, size = max(enumerate(sizes[1:] or sizes, 2), key=lambda pair: (pair[0] * pair[1], pair[0]))
    earlier = {shown_key(control.shown) for control in present}
    have = Counter(_label(c) for c in qualified.values() if shown_key(c.shown) in earlier)
    new = {}
    for item in sorted(qualified, key=lambda item: digest(seed, "promote", item)):
        control = qualified[item]
        if shown_key(control.shown) not in earlier and have[_label(control)] < size:
            have[_label(control)] += 1
            new[item] = control
    return dict(sorted(new.items(), key=lambda pair: pair[1].kind))


def _extended(source: Path, new: Mapping[str, Control], inputs: Inputs) -> str:
    """Write every row and column of `source`, if it exists, and below them the new controls."""
    task = inputs.task
    header: list[str] = []
    rows: list[dict[str, str]] = []
    shown = {field.name: field.name for field in task.fields}
    named = {question.name: question.name for question in task.questions}
    kind, origin = "kind", PROMOTED_FROM
    if source.exists():
        table, shown = gold_table(source, task, inputs.columns)
        header, rows = list(table.columns), [cells for _, cells in table.records()]
        named |= {question.name: column for question, column in answer_columns(table, task)}
        kind, origin = table.find(kind) or kind, table.find(origin) or origin
    needed = [*shown.values(), *named.values(), kind, origin]
    if twice := [name for name, n in Counter(map(str.casefold, needed)).items() if n > 1]:
        raise StudyError(
            f"A gold file for this task would have two columns named {twice[0]!r}. "
            "Rename that field or question in task.toml."
        )
    for item, control in new.items():
        rows.append(
            {column: control.shown[field] for field, column in shown.items()}
            | {named[q.name]: accepted_keys(control, q) for q in task.questions}
            | {kind: control.kind, origin: item * control.promoted}
        )
    header = list(dict.fromkeys([*header, *needed]))
    return csv_source(header, ([row.get(column, "") for column in header] for row in rows))


def _unused_path(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(other for other in others if not other.exists()) if path.exists() else path


def _notes(
    inputs: Inputs, record: Record, gold: str, source: Path, present: int, backup: Path | None
) -> list[str]:
    quality, notes = inputs.settings.quality, []
    if gold != quality.gold:
        notes.append(f'In {SETTINGS_FILE}, gold = "{quality.gold}" becomes gold = "{gold}".')
    if gold.startswith(WITH_WORDNET):
        notes.append(
            "New HITs draw on both these and the WordNet controls. For these alone, set "
            f'gold = "{own_gold(gold)}"; the WordNet controls already answered still count.'
        )
    if present and own_gold(quality.gold) is None:
        notes.append(f"The {counted(present, 'control')} in {source.name} will be used too.")
    if backup:
        notes.append(f"Your rows stay, and {backup.name} keeps the file as it was.")
    if quality.gold == "none" and controls_on(record.pages.values()):
        notes.append("The controls in earlier HITs may count again. Retire those that should not.")
    if not quality.controls_per_hit:
        notes.append("No HIT will hold them until you raise controls_per_hit.")
    return notes
