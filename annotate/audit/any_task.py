"""Draws a sample of any task's predictions as a new study, with each item's chance stored."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from annotate.errors import InputError, StudyError
from annotate.files import AnyPath, cannot_write, write_text
from annotate.messages import counted, named
from annotate.questions.source import Source
from annotate.readers.corpora.relations import relation
from annotate.readers.platforms.labels import common_spellings, tally
from annotate.readers.predictions import ID_COLUMNS, PredictionTable, read_predictions
from annotate.stats.alt_test import FEWEST_ITEMS
from annotate.study.folder.create import DEFAULT_REWARD
from annotate.study.folder.digest import digest
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import csv_source
from annotate.study.folder.sampling import PREDICTIONS_FILE, SAMPLE_FILE, Sample
from annotate.study.folder.settings import SETTINGS_FILE, HitSettings
from annotate.study.study import Study
from annotate.tables.frames import AnyTable, frame_beside, table_path
from annotate.tables.grid import free_names, respelled_ids
from annotate.tables.read import read_table
from annotate.tables.text import read_text
from annotate.tasks.fitting import items_per_page
from annotate.toml_files import edited
from annotate.units import decimal_text, format_money

SMALLEST, LARGEST = 30, 100_000
_WANTED_OF_A_LABEL, _MOST_OPTIONS = 30, 100
_OURS = "id", "item", "model", "answer", "confidence"


def draw_sample(
    folder: AnyPath,
    predictions: AnyTable,
    *,
    total: int = 500,
    task: str | None = None,
    items: "AnyTable | None" = None,
    model: str | None = None,
    columns: Sequence[str] | None = None,
    options: Sequence[str] | None = None,
    prompt: str | None = None,
    label: str | None = None,
    confidence: str | None = None,
    gold: "AnyTable | None" = None,
    votes: int | None = None,
    reward: str | None = None,
    budget: str | None = None,
    seed: int = 0,
) -> Study:
    """Make a study in which people label `total` of a model's items. Nothing is published.

    `predictions` has the model's `answer`, perhaps a `confidence`, and the items' text unless
    `items` has it by id. The task is by default to classify with the model's labels. The other
    arguments are those of `Study.create`. The study's results then have `model_accuracy`.

    >>> annotate.draw_sample("new-check", "guesses.csv", total=60).notes[-1]
    'Drew 60 of 200 items...'
    """
    folder, path = Path(folder), table_path(predictions, "predictions")
    if not SMALLEST <= total <= LARGEST:
        raise InputError(f"The total is {total:,}. Draw {SMALLEST} to {LARGEST:,} items.")
    if (folder / SETTINGS_FILE).exists():
        raise StudyError(f"{folder} already holds a study. Draw the audit into a new folder.")
    table = read_predictions(path, model=model, label=label, confidence=confidence, needs_ids=False)
    texts_path = path if items is None else table_path(items, "items")
    texts, answers = _texts(table, None if items is None else texts_path), _answers(table, model)
    renamed = dict(zip(texts.columns, free_names(list(texts.columns), _OURS), strict=True))
    texts, columns = texts.rename(columns=renamed), columns and [renamed.get(c, c) for c in columns]
    is_relations = {"p1", "p2"} <= set(texts.columns) and all(map(relation, set(answers)))
    task = task or ("relations" if is_relations and not options else "classify")
    if task == "relations":
        table = _respelled(table, relation)  # PPDB's names for the relations are not the task's.
    if task == "classify" and options is None:
        # Or workers would be asked to choose between "Good" and "good".
        spelling = common_spellings(tally(answers), table.notes)
        table, answers = _respelled(table, spelling.get), answers.map(spelling)
        options = _options(sorted(set(answers)), path)
    is_choice = task in ("classify", "relations", "entailment")
    sample = _draw(answers if is_choice else pd.Series("", answers.index), total, seed)
    media = (
        "." if items is None and not path.exists() else os.path.relpath(texts_path.parent, folder)
    )
    rows = texts.loc[sorted(sample.chances or (), key=lambda id_: digest(seed, "row", id_))]
    with _staged(folder) as staged:
        notes = Study.create(
            staged,
            frame_beside(rows.rename_axis("id"), texts_path),
            task=task,
            votes=votes,
            columns=columns,
            options=options,
            prompt=prompt,
            gold=gold,
            reward=reward or DEFAULT_REWARD,
            budget=budget,
        ).notes
        notes += _lengthen_hits(Inputs(staged), keeps_reward=reward is not None)
        _check_answers(Inputs(staged), table, texts)
        kept = table.rows.drop(columns="row").join(texts, on="item")
        kept["confidence"] = kept["confidence"].map(repr).replace("nan", "")
        write_text(
            staged / PREDICTIONS_FILE, csv_source(list(kept.columns), kept.to_numpy().tolist())
        )
        write_text(
            staged / SAMPLE_FILE,
            sample.model_copy(update={"media": media}).model_dump_json(indent=1) + "\n",
        )
    study = Study(folder)
    extra = len(rows) - len(sample.random)
    study.notes = [*table.notes, *(note.replace(str(staged), str(folder)) for note in notes)]
    study.notes.append(
        f"Drew {len(rows):,} of {counted(len(answers), 'item')} at random"
        + (f", {extra:,} of them from the rarer labels alone." if extra else ".")
    )
    return study


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """Build the study apart, so that it is never there without its design."""
    with TemporaryDirectory() as scratch:
        yield (staged := Path(scratch))
        entries = sorted(staged.iterdir(), key=lambda entry: entry.name == SETTINGS_FILE)
        if taken := [folder / entry.name for entry in entries if (folder / entry.name).exists()]:
            raise StudyError(f"{taken[0]} is in the way. Move it, or choose another folder.")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for entry in entries:
                shutil.move(entry, folder)
        except OSError as error:
            raise cannot_write(folder, error) from error


def _texts(table: PredictionTable, path: Path | None) -> pd.DataFrame:
    if path is None:
        if table.items.columns.empty:
            raise InputError(f"{table.path} has no text to show. Add it, or give it with --items.")
        return table.items
    listed = read_table(path, expect=ID_COLUMNS)
    ids = listed.column(*ID_COLUMNS, fix="Name the column of the items' ids `id`.")
    cells = pd.DataFrame(listed.rows, columns=list(listed.columns), dtype="str")
    cells = cells.set_axis(cells.pop(ids).str.strip().rename(None))
    cells = cells.rename(index=respelled_ids(cells.index.tolist(), table.items.index.tolist()))
    if len(twice := cells.index[cells.index.duplicated()]):
        raise InputError(f"{path} has the id {twice[0]!r} twice. Give every item its own.")
    if len(lacking := table.items.index.difference(cells.index)):
        raise InputError(f"{path} lacks items of {table.path}: {named(list(lacking))}. Add them.")
    return cells.loc[table.items.index]


def _answers(table: PredictionTable, model: str | None) -> "pd.Series[str]":
    by_model = table.answers(lambda cell, _: cell)
    if model is None and len(by_model) == 1:
        (model,) = by_model
    if model not in by_model:
        raise InputError(
            f"Name the model of {table.path} to audit with --model: {named(list(by_model))}."
        )
    return by_model[model]["answer"]


def _respelled(table: PredictionTable, spelling: Callable[[str], str | None]) -> PredictionTable:
    answers = [spelling(answer) or answer for answer in table.rows["answer"]]
    return replace(table, rows=table.rows.assign(answer=answers))


def _options(labels: Sequence[str], path: Path) -> Sequence[str]:
    if not 2 <= len(labels) <= _MOST_OPTIONS or all(label[0] in "[{" for label in labels):
        raise InputError(
            f"{path} has {counted(len(labels), 'different answer')}, such as {labels[0][:40]!r}, "
            "which make no list to choose from. Give --options, or another --task."
        )
    return labels


def _draw(labels: "pd.Series[str]", total: int, seed: int) -> Sample:
    """Draw a simple random sample, and keep up to a fifth for the labels that it would miss.

    Within a label every item has the same chance, and labels that get no more share theirs.
    """
    label_of = labels.to_dict()
    order = sorted(map(str, label_of), key=lambda id_: digest(seed, "sample", id_))
    sizes, total = Counter(label_of.values()), min(total, len(order))
    lacking = (min(_WANTED_OF_A_LABEL, n) - total * n / len(order) for n in sizes.values())
    random = order[: total - min(total // 5, int(sum(max(each, 0) for each in lacking)))]
    waiting: dict[str, list[str]] = {}
    for id_ in reversed(order[len(random) :]):
        waiting.setdefault(label_of[id_], []).append(id_)
    drawn, counts, topped_up = list(random), Counter(map(label_of.get, random)), set()
    while len(drawn) < total:
        rarest = min((name for name in waiting if waiting[name]), key=counts.__getitem__)
        drawn.append(waiting[rarest].pop())
        counts[rarest] += 1
        topped_up.add(rarest)
    others = sizes.keys() - topped_up
    usual = sum(counts[name] for name in others) / (sum(sizes[name] for name in others) or 1)
    chances = {name: counts[name] / sizes[name] for name in topped_up}
    return Sample(
        format=1, random=random, chances={i: chances.get(label_of[i], usual) for i in drawn}
    )


def _lengthen_hits(inputs: Inputs, *, keeps_reward: bool) -> list[str]:
    """Make one HIT enough to put its worker in the alt-test, at the usual pay for an item."""
    task, rows, settings = inputs.task, [item.shown for item in inputs.items], inputs.settings
    size = -(-len(rows) // max(len(rows) // FEWEST_ITEMS, 1))
    if items_per_page(task, rows, FEWEST_ITEMS) < FEWEST_ITEMS:
        hits = -(-FEWEST_ITEMS // settings.hits.items_per_hit)
        return [f"The alt-test counts the workers who do {hits} HITs or more. Recruit for that."]
    usual = -(-settings.pay.reward * size // HitSettings().items_per_hit)
    reward = settings.pay.reward if keeps_reward else usual
    changes: dict[tuple[str | int, ...], object] = {
        ("hits", "items_per_hit"): size,
        ("hits", "time_allowed"): "90m",
        ("quality", "controls_per_hit"): settings.quality.controls_per_hit * 3,
        ("pay", "reward"): decimal_text(reward),
    }
    path = inputs.folder / SETTINGS_FILE
    write_text(path, edited(read_text(path), changes))
    pay = format_money(reward, settings.pay.currency)
    return [f"A HIT pays {pay} for up to {size} items, so that every worker is in the alt-test."]


def _check_answers(inputs: Inputs, table: PredictionTable, texts: pd.DataFrame) -> None:
    """Refuse predictions that the task does not offer now, and not once people are paid."""
    (question, *_), votes = inputs.task.questions, pd.DataFrame(columns=["item", "worker", "label"])
    source = Source.of_kind(question)(
        inputs.folder.name,
        question.name,
        votes,
        items=texts,
        shown=list(inputs.columns.values()),
        columns=inputs.columns,
        versions=[question],
    )
    answers = {each for own in table.answers(source.read_vote).values() for each in own["answer"]}
    used = {name for answer in answers for name, _ in source.matched(answer, answer)}
    if question.labels and not used <= question.labels.keys():
        raise InputError(
            f"{table.path} has the labels {named(sorted(used))}. Offer them all, with --options."
        )
