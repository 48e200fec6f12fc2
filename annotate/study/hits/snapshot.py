"""The study's record joined with the state of its HITs on the market."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from operator import attrgetter

from annotate.errors import AnnotateError, StudyError
from annotate.messages import counted
from annotate.study.folder.memory import changed_places
from annotate.study.folder.pages import Page
from annotate.study.hits.edits import hit_terms, settings_kept_by
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.records import Assignment, Hit, Record

_STRAY_ADVICE = (
    "the ledger is lost or out of date, or another copy of the folder is in use. Work in that "
    "copy, or restore .annotate/ledger.sqlite. Failing that, `annotate publish` takes such HITs "
    "back, if the items, task, gold and reward are as they were when those were published. "
    "It cannot take back the later rounds of a stopping rule."
)


@dataclass(frozen=True)
class LiveHit:
    """A HIT as the market has it now."""

    hit: Hit
    assignments: tuple[Assignment, ...]
    places: int
    in_progress: int = 0
    expired: bool = False
    deleted: bool = False

    @cached_property
    def unfilled(self) -> int:
        """Places that may yet be submitted, and so may yet cost money."""
        if self.deleted or (self.hit.closed and self.expired):
            return self.in_progress
        return max(self.places - len(self.assignments), 0)

    @cached_property
    def statuses(self) -> list[str]:
        return [assignment.status for assignment in self.assignments]

    @cached_property
    def is_settled(self) -> bool:
        """Whether all of its work is approved, which is final."""
        return self.statuses.count("Approved") == len(self.assignments)


@dataclass(frozen=True)
class Snapshot:
    record: Record
    hits: list[LiveHit]
    strays: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The study's HITs that the ledger lacks: each one's id and places, by its token."""

    @cached_property
    def unsettled(self) -> list[LiveHit]:
        return list(filterfalse(attrgetter("is_settled"), self.hits))

    def updated(self, record: Record) -> "Snapshot":
        """Return the same HITs with the assignments, and their statuses, of `record`."""
        hits, earlier = self.hits, self.record.assignments
        if record.assignments is not earlier:
            ids = record.memory.each("live ids", (), attrgetter("hit.hit_id"), hits)
            now, then = (list(map(a.by_hit.get, ids)) for a in (record.assignments, earlier))
            hits = hits.copy()
            for place in changed_places(now, then):
                hits[place] = replace(hits[place], assignments=now[place] or ())
        return replace(self, record=record, hits=hits)

    def marked(self, tokens: Collection[str], *, closed: bool) -> "Snapshot":
        """Return the snapshot as if the HITs with these tokens had been closed, or reopened."""
        if not tokens:
            return self
        hits = [
            replace(h, hit=replace(h.hit, closed=closed), expired=h.expired or closed)
            if h.hit.token in tokens
            else h
            for h in self.hits
        ]
        return replace(self, hits=hits)

    def published_pages(self) -> list[Page]:
        def count(live: LiveHit) -> dict[int, int]:
            return {live.hit.page: 1} if live.hit.closed and live.unfilled else {}

        running = self.record.memory.total("closed but running", (), self.hits, count)
        return self.record.published_pages(running)

    def warnings(self, endpoint: Endpoint) -> list[str]:
        warnings = [*endpoint.notes, *self._edit_notes(endpoint)]
        if deleted := [str(live.hit.hit_id) for live in self.hits if live.deleted]:
            more = f" and {len(deleted) - 5} more" if deleted[5:] else ""
            named = ", ".join(deleted[:5]) + more
            warnings.append(
                f"Deleted on the market: HIT {named}. The answers already collected are kept."
            )
        if self.strays:
            warnings.append(f"{self._stray_news} Unless `publish` is running now, {_STRAY_ADVICE}")
        return warnings

    def _edit_notes(self, endpoint: Endpoint) -> list[str]:
        """Say which edits do not reach the HITs that still have work to come or to be decided."""
        task, inputs, can_revise = None, endpoint.inputs, endpoint.roster is not None
        with suppress(AnnotateError):  # A half-edited task must not stand in the way of collecting.
            task = inputs.task
        settings, pages, terms = inputs.settings, self.record.pages, hit_terms(inputs.settings)

        def count(live: LiveHit) -> dict[str | None, int]:
            edited = settings_kept_by(live.hit, terms, settings)
            own = pages[live.hit.page].task
            if task and task != own:
                is_revised = can_revise and task.guidelines != own.guidelines and task.asks_as(own)
                edited += [] if is_revised else ["the task"]
            is_unfinished = edited and (live.unfilled or "Submitted" in live.statuses)
            return dict.fromkeys([None, *edited], 1) if is_unfinished else {}

        hits = self.record.memory.total("edited", (settings, task, pages), self.hits, count)
        note = (
            f"Edited since {counted(hits[None], 'unfinished HIT')} went out: "
            f"{', '.join(sorted(filter(None, hits)))}. A published HIT keeps its page, terms and "
            "places. The edit applies to what is ordered from now on."
        )
        return [note] if hits else []

    def refuse_strays(self) -> None:
        """Raise if the ledger lacks HITs, as a plan from part of a study could pay twice."""
        if self.strays:
            raise StudyError(
                f"{self._stray_news} Nothing more was ordered or paid: {_STRAY_ADVICE}"
            )

    @property
    def _stray_news(self) -> str:
        return (
            f"The market has {counted(len(self.strays), 'HIT')} of this study that its ledger "
            "does not know."
        )
