"""A study's models: their answers beside its votes, and the items that are left to one."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import chain

import pandas as pd
import sqlalchemy as sa

from annotate.database.transactions import Database
from annotate.errors import StudyError
from annotate.files import write_text
from annotate.messages import Printable, counted
from annotate.provenance import Mix, Predicted
from annotate.questions.source import Source
from annotate.readers.predictions import read_predictions
from annotate.reports.models.answers import Pairing, joined_items, with_items
from annotate.reports.models.mixing import choose_mix, with_mix
from annotate.study import replies
from annotate.study.folder import sampling
from annotate.study.folder.additions import add_items
from annotate.study.folder.both_orders import row_id, row_ids, with_reversed
from annotate.study.folder.digest import digest
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import Item
from annotate.study.folder.pages import place_in_plan
from annotate.study.ledger.records import Record
from annotate.tables.frames import frame_beside
from annotate.tables.grid import free_names


@dataclass(frozen=True)
class Mixture(Printable):
    """How `Study.mix` has shared out the items."""

    model: str
    max_error: float
    threshold: float | None
    """The model keeps the items above this confidence, or all if it is None."""
    sample: int
    errors: int
    """Items of the sample that the model would have kept, and got wrong."""
    by_model: int
    by_people: int
    unpublished: int
    """Of people's items, those that the next `publish` takes up."""

    def _lines(self) -> Iterable[str]:
        total = self.by_model + self.by_people
        sure = "" if self.threshold is None else f", with a confidence above {self.threshold:.6g}"
        yield f"Model    {self.model} labels {counted(self.by_model, 'item')}{sure}"
        yield f"People   {counted(self.by_people, 'item')}; unpublished: {self.unpublished:,}"
        yield f"Saved    {self.by_model / total:.0%} of the bill for people"
        yield (
            f"Errors   at most {self.max_error * 100:g}% of the items, with 95% confidence; "
            f"{self.errors:,} in the sample of {self.sample:,}"
        )


def with_models(source: Source, inputs: Inputs, record: Record) -> Source:
    """Let a source read the study's models when it needs them, and give it any stored mix."""
    source = replace(source, predicted=cache(partial(_predicted, source, inputs, record)))
    if (stored := sampling.load_mix(inputs.folder)) is None or stored.question != source.question:
        return source
    mix = Mix(**{name: getattr(stored, name) for name in Mix.__dataclass_fields__})
    return with_mix(source, mix, pd.DataFrame.from_dict(stored.items, "index", dtype="str"))


def prediction_table(source: Source) -> pd.DataFrame:
    """Return every model's answers in the layout that `--predictions` reads."""
    known, ours = source.predicted(), ["item", "model", "answer", "confidence"]
    parts = [own.assign(model=name).rename_axis("item") for name, own in known.answers.items()]
    table = pd.concat(parts).reset_index()[ours] if parts else pd.DataFrame(columns=ours)
    if known.items is None:
        return table
    names = free_names(list(known.items.columns), [*ours, "id", "task", "prediction", "label"])
    return table.join(known.items.set_axis(names, axis="columns"), on="item")


def share_out(
    source: Source, inputs: Inputs, record: Record, model: str | None, max_error: float
) -> Mixture:
    """Store which items are left to the model, and give the study all the others."""
    folder, known = inputs.folder, source.predicted()
    if len(inputs.task.questions) != 1:
        raise StudyError(f"{folder} does not ask just one question, so people must see every item.")
    pairing = Pairing.of(source, model)
    mix, items = choose_mix(pairing, max_error), joined_items(source.items, known.items)
    if (sample := sampling.load_sample(folder)) is None:
        # First, since what is published from now on is no longer random.
        published = row_ids(inputs.task, record.items.values())
        sample = sampling.Sample(format=1, random=sorted(published))
        write_text(folder / sampling.SAMPLE_FILE, sample.model_dump_json() + "\n")
    assert items is not None
    own = {item.id for item in inputs.items} | set(record.items)
    ids = [i for i in items.index if i == row_id(inputs.task, i) and i not in mix.labels]
    if new := [id_ for id_ in ids if id_ not in own]:
        beside = folder / sample.media / sampling.PREDICTIONS_FILE
        rows = frame_beside(items.loc[new].rename_axis("id"), beside)
        add_items(inputs, rows, record.items.keys())
    cells = items.reindex(list(mix.labels), fill_value="").to_dict("index")
    stored = {"format": 1, "question": source.question, **asdict(mix), "items": cells}
    write_text(
        folder / sampling.MIX_FILE,
        sampling.StoredMix.model_validate(stored).model_dump_json() + "\n",
    )
    unpublished = len(set(ids).difference(record.items))
    evidence = mix.model, max_error, mix.threshold, mix.sample, mix.errors
    return Mixture(*evidence, len(mix.labels), len(ids), unpublished)


def _predicted(source: Source, inputs: Inputs, record: Record) -> Predicted:
    listed = {item.id: item for item in with_reversed(inputs.task, inputs.items)} | record.items
    items = pd.DataFrame.from_dict(
        {i: item.cells for i, item in listed.items()}, "index", dtype="str"
    )
    known = _stored(source, items, inputs, listed)
    sample = sampling.load_sample(inputs.folder)
    if sample and sample.chances:
        table = read_predictions(inputs.folder / sampling.PREDICTIONS_FILE)
        everything = joined_items(items, table.items)
        audited = table.answers(with_items(source, everything).read_vote)
        known = replace(known, answers={**known.answers, **audited}, items=everything)
    else:
        known = replace(known, items=items)
    if sample:
        return replace(known, sample=frozenset(sample.random), chances=sample.chances)
    return replace(known, not_random=_why_not_random(source, inputs, record))


def _stored(
    source: Source, items: pd.DataFrame, inputs: Inputs, listed: dict[str, Item]
) -> Predicted:
    """Read the answers from `annotate model label`, but none on an item that has changed."""
    if not (path := replies.replies_path(inputs.folder)).exists():
        return Predicted()
    source = with_items(source, items)
    with closing(Database(path, replies.FORMAT)) as database, database.read() as db:
        runs = db.execute(sa.select(replies.runs)).all()
        rows = db.execute(sa.select(replies.answers).filter_by(question=source.question)).all()
    current = [
        (row.model, row.item, source.as_vote(row.answer, row.item), row.confidence)
        for row in rows
        if (item := listed.get(row.item))
        and digest(item.shown) == row.shown
        and source.marking.parse(row.answer, item.shown) is not None
    ]
    table = pd.DataFrame(current, columns=["model", "item", "answer", "confidence"])
    by_model = table.astype({"confidence": float}).set_index("item").groupby("model")
    return Predicted(
        {str(name): own[["answer", "confidence"]] for name, own in by_model},
        controls={run.model: (run.correct, run.controls) for run in runs},
        notes=[
            f"{run.model} answered another version of the task. `annotate model label` renews that."
            for run in runs
            if run.task_version != inputs.task.version
        ],
    )


def _why_not_random(source: Source, inputs: Inputs, record: Record) -> str:
    """Items go out in a random order, unless some join when others have gone."""
    if (inputs.folder / sampling.PAIR_AUDIT_FILE).exists():
        return "the audit drew as many pairs of each label, however common it is"
    task, seed = inputs.task, inputs.settings.seed
    lots = [*(page.items for _, page in sorted(record.pages.items())), inputs.items]
    if row_ids(task, chain(*lots)) <= {
        row_id(task, item) for item in source.votes["item"].unique()
    }:
        return ""
    in_turn = (
        sorted((place_in_plan(seed, id_), id_) for id_ in row_ids(task, lot)) for lot in lots
    )
    order = [(id_ in inputs.single_ids, place) for place, id_ in dict.fromkeys(chain(*in_turn))]
    if order == sorted(order):
        return ""
    return "items were added, or the seed was changed, after the first had been published"
