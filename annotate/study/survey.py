"""A study item by item and worker by worker, for someone who wants a closer look."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import median
from typing import Any, NamedTuple

import pandas as pd

from annotate.errors import InputError
from annotate.questions.question import as_text
from annotate.questions.source import Source
from annotate.reports.flags import Flag, flags_of
from annotate.stats.directions import REVERSED
from annotate.study.adjudication import disputed_rows
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import Item
from annotate.study.ledger.records import Assignment, Record
from annotate.study.quality.rules import verdicts_so_far
from annotate.study.quality.scoring import score, with_current_gold


class Vote(NamedTuple):
    worker: str
    words: str
    posted: str | None
    """As a page posts it, for a kind that draws its answers."""
    counts: bool
    seconds: float | None
    is_reversed: bool


class Outcome(NamedTuple):
    """What became of one question on one item."""

    votes: Sequence[Vote] = ()
    label: str | None = None
    """The crowd's, as text."""
    words: str | None = None
    agreement: float | None = None
    is_short: bool = False
    dispute: int | None = None
    """1 for the most disputed item."""
    is_decided: bool = False


class Mark(NamedTuple):
    """A worker's answer to a control, and what the rule said after it."""

    control: str
    given: str
    key: str
    right: bool
    verdict: str


class Worker(NamedTuple):
    id: str
    name: str
    verdict: str
    seconds: float | None
    """The median, for an item."""
    agreement: float | None
    marks: list[Mark]
    work: Sequence[Assignment]


@dataclass(frozen=True)
class Survey:
    inputs: Inputs
    record: Record
    sources: Sequence[Source]
    names: Mapping[str, str]

    @cached_property
    def items(self) -> list[Item]:
        """The rows of items.csv as they were published, then the published ones that it lacks."""
        end = REVERSED if self.inputs.task.both_orders else None
        published = {i: item for i, item in self.record.items.items() if not (end and end in i)}
        return list(({item.id: item for item in self.inputs.items} | published).values())

    @cached_property
    def labels(self) -> dict[str, pd.DataFrame]:
        """The crowd's labels for each question that has votes."""
        voted = (source for source in self.sources if not source.votes.empty)
        return {source.question: _labelled(source) for source in voted}

    def outcomes(self, source: Source) -> dict[str, Outcome]:
        votes, in_words = _votes(source), cache(source.in_words)
        disputes = {item: rank for rank, item in enumerate(disputed_rows(source), 1)}
        outcomes = {item: Outcome(cast) for item, cast in votes.items()}
        table = self.labels.get(source.question, pd.DataFrame())
        columns = table.reindex(columns=["item", "label", "agreement", "short"])
        columns = columns.astype(object).where(columns.notna(), None)
        for item, label, agreement, is_short in columns.itertuples(index=False):
            text = None if label is None else as_text(label)
            words = f"{label:.4g}" if isinstance(label, float) else text and in_words(text)
            shown = votes[item], text, words, agreement, bool(is_short), disputes.get(item)
            outcomes[item] = Outcome(*shown, is_decided=item in source.decisions)
        return outcomes

    def flags(self) -> list[Flag]:
        """Return each worker's flags, by id. A flag that several questions raise stands once."""
        found = (flag for source in reversed(self.sources) for flag in flags_of(source, {}))
        return sorted({flag[:2]: flag for flag in found}.values())

    def workers(self) -> Iterator[Worker]:
        """Yield the workers in the order in which they first submitted."""
        record, quality = with_current_gold(self.record, self.inputs), self.inputs.settings.quality
        scores, hits = score(record, quality), record.hits_by_id
        agreement: dict[Any, Any] = {}
        if source := next((s for s in self.sources if s.question in self.labels), None):
            votes = pd.concat([source.votes, source.left_out], ignore_index=True)
            agreement = source.worker_statistics(votes)["agreement"].dropna().to_dict()
        in_order = (sorted(w, key=_submitted) for w in record.assignments.by_worker.values())
        for work in sorted(in_order, key=lambda work: _submitted(work[0])):
            judged = scores.workers[id_ := work[0].worker]
            paces = [a.seconds / len(record.pages[hits[a.hit_id].page].slots) for a in work]
            verdicts = verdicts_so_far(judged.answers, quality)
            marks = [
                Mark(a.control.text, ", ".join(filter(None, a.given)), a.control.key, a.right, said)
                for a, said in zip(judged.answers, verdicts, strict=True)
            ]
            verdict = "withdrawn" if all(each.erased for each in work) else judged.verdict
            name = self.names.get(id_, id_)
            yield Worker(id_, name, verdict, median(paces), agreement.get(id_), marks, work)


def _submitted(work: Assignment) -> tuple[float, str]:
    return work.submitted_at, work.id


def _labelled(source: Source) -> pd.DataFrame:
    try:
        return source.labelled(source.default_method, [])
    except InputError:  # Versions that share no scale have no mean.
        return source.labelled("majority", [])


def _votes(source: Source) -> dict[str, list[Vote]]:
    is_drawn, in_words = any(q.is_drawn for q in source.versions), cache(source.in_words)
    end = REVERSED if source.both_orders else ""
    votes = defaultdict(list)
    for frame in (source.votes, source.left_out):
        if frame is None:
            continue
        cells = frame.reindex(columns=["item", "worker", "label", "seconds"])
        for id_, worker, label, seconds in zip(
            *(c.tolist() for _, c in cells.items()), strict=True
        ):
            item, posted = id_.removesuffix(end), source.as_posted(label, id_) if is_drawn else None
            time = round(seconds, 1) if seconds >= 0 else None
            counts = frame is source.votes
            votes[item].append(Vote(worker, in_words(label), posted, counts, time, item != id_))
    return votes
