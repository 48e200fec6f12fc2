"""Reviews a study again and again, unattended, until nothing more can be done."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from annotate.errors import BusyError, EndpointError, StudyError, UnavailableError
from annotate.stats.patterns import kappa_of_patterns
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.settings import SETTINGS_FILE, Settings
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.outbox import create_hit
from annotate.study.ledger.records import Record
from annotate.study.ledger.store import Ledger
from annotate.study.pay.bonuses import Bonuses, top_up
from annotate.study.pay.plan import top_up_target
from annotate.study.quality.coverage import PageCount, has_fixed_votes, page_counts
from annotate.study.quality.scoring import score, with_current_gold
from annotate.study.review.apply import Reviewer
from annotate.study.review.summary import Review
from annotate.study.status import Status, status
from annotate.units import format_money

_PATIENCE_SECONDS = 3600
# As workers arrive, a crowd that is a fifth careless ever reaches this lead with a chance of
# (1/4)³, under 2%. A crowd of which most fail is sure to.
_LEAD = 3
_RECENT_WORKERS = 20

Kappas = dict[str, float | None]


@dataclass(frozen=True)
class Mandate:
    """What `watch` asks leave to do without asking again."""

    status: Status
    blocks: str | None
    """Who will be blocked, in words; None if there is no gold."""
    rejects: bool
    """Whether their work is rejected too."""
    top_up_to: int | None
    """Cents an hour, if pay is to be topped up at the end."""

    @property
    def promises(self) -> list[str]:
        """What it will do, each in words that follow "This will"."""
        money = partial(format_money, currency=self.status.spend.currency)
        failing = "reject" if self.rejects else "pay"
        promises = (
            "approve the work of those who pass",
            self.blocks and f"block {self.blocks}, and {failing} their work",
            "order the votes that items still lack, up to the budget of "
            + money(self.status.spend.budget),
            self.status.shifts
            and "approve finished shifts on Prolific, and add places there, from the same budget",
            self.top_up_to
            and f"at the end, pay bonuses up to {money(self.top_up_to)} an hour, from the same "
            "budget",
            "close the study once every published item has its votes",
        )
        return [promise for promise in promises if isinstance(promise, str)]


@dataclass(frozen=True)
class Round:
    """The study after one look. `short` is an end with items that cannot get their votes."""

    state: Literal["declined", "running", "done", "short"]
    status: Status
    kappa: dict[str, float | None] = field(default_factory=dict)
    """By question, from the votes so far."""
    reviews: tuple[Review, ...] = ()
    """What was carried out in this round."""
    bonuses: Bonuses | None = None
    """The top-up, in the last round."""
    obstacles: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    trouble: str | None = None
    """Why this round failed. The next one tries again."""


@dataclass(frozen=True)
class Watcher:
    """Runs the rounds of `watch`."""

    locked: Callable[[], AbstractContextManager[tuple[Ledger, Endpoint]]]
    """Holds the study's lock, so other commands run between rounds."""
    clock: Callable[[], float]
    top_up: bool
    trust_gold: bool

    def rounds(self, every: float, confirm: Callable[[Mandate], bool] | None) -> Iterator[Round]:
        with self.locked() as (ledger, endpoint):
            agreed, record = endpoint.inputs, ledger.read()
            if not record.hits:
                raise StudyError("Nothing is published yet. Run `annotate publish` first.")
            last = Round("running", status(record, endpoint))
            terms = agreed.settings, agreed.controls
        target = top_up_target(agreed.settings, record) if self.top_up else None
        if confirm and not confirm(_mandate(agreed.settings, last.status, target)):
            yield replace(last, state="declined")
            return
        sound_at = self.clock()
        while True:
            try:
                last = self._round(terms)
            except (BusyError, UnavailableError) as error:
                last = replace(last, reviews=(), bonuses=None, trouble=str(error))
            yield last
            if last.state != "running":
                return
            if last.trouble is None:
                sound_at = self.clock()
            elif self.clock() - sound_at > _PATIENCE_SECONDS:
                raise EndpointError(f"Stopped after an hour of failures. {last.trouble}")
            time.sleep(every)

    def _round(self, terms: object) -> Round:
        with self.locked() as (ledger, endpoint):
            inputs = endpoint.inputs
            if (inputs.settings, inputs.controls) != terms:
                raise StudyError(
                    f"{inputs.folder / SETTINGS_FILE} or the gold has changed since you agreed, so "
                    "nothing more was done. Run `annotate watch` again to go on."
                )

            def allowed(report: Review) -> bool:
                if not self.trust_gold and (alarm := _failure_alarm(report, ledger.read())):
                    raise StudyError(alarm)
                return True

            reviewer = Reviewer(ledger, endpoint, self.trust_gold, allowed)
            reviews = [reviewer.review()]
            if reviews[0].spend.left >= 0:
                for order in ledger.read().unsent:
                    create_hit(ledger, endpoint, order)
            now = status(ledger.read(), endpoint)
            if _state(now, reviews) == "short":
                # The last shift may have ended since the review, which then held back its order.
                reviews = [reviewer.review()]
                now = status(ledger.read(), endpoint)
            if _is_complete(now) and not now.in_progress:
                reviews.append(reviewer.close())
                now = status(ledger.read(), endpoint)
            state, bonuses = _state(now, reviews), None
            if self.top_up and state != "running":
                try:
                    bonuses = top_up(ledger, endpoint)
                except BusyError:
                    raise
                except StudyError as error:  # How the study ended must still be told.
                    bonuses = Bonuses([], now.spend, refused=[str(error)])
                now = status(ledger.read(), endpoint)
            kappa = _kappas(inputs, ledger.read())
        refused = [request for review in reviews for request in review.refused]
        return Round(
            state,
            now,
            kappa=kappa,
            reviews=tuple(review for review in reviews if review.applied),
            bonuses=bonuses,
            obstacles=tuple(reviews[0].obstacles),
            warnings=tuple(reviews[0].warnings),
            trouble=f"Refused: {refused[0]}" if refused else None,
        )


def _failure_alarm(review: Review, record: Record) -> str | None:
    """Say why not to carry out this review, if it acts on the failure of most workers.

    The latest workers are also taken alone: a new batch may be at fault after a good start.
    """
    if not (review.total("reject") or review.total("block") or review.places):
        return None
    work = record.assignments.by_worker
    judged = [w for w in review.workers if w.controls and w.verdict != "dropped"]
    judged.sort(key=lambda worker: max(a.submitted_at for a in work[worker.worker_id]))
    for which, some in (("", judged), ("the latest ", judged[-_RECENT_WORKERS:])):
        below = sum(worker.verdict in ("wait", "fail") for worker in some)
        if below - (len(some) - below) >= _LEAD:
            return (
                f"{below} of {which}{len(some)} workers are below the pass mark, so the gold or "
                "the instructions may be at fault. Stopped before rejecting or ordering anything "
                "more; the HITs are still on offer. `annotate review` shows the scores, "
                "`annotate gold list` the controls, and `annotate close` ends the HITs. If the "
                "workers really are careless, run `annotate watch --trust-gold`."
            )
    return None


def _state(now: Status, reviews: list[Review]) -> Literal["running", "done", "short"]:
    """Say whether to go on, from the round's review and perhaps a closing one."""
    if now.in_progress or (now.shifts and now.shifts.active) or any(r.refused for r in reviews):
        return "running"
    if _is_complete(now):
        return "done" if reviews[1:] and not now.undecided else "running"
    # On Prolific the HITs' places are free, so only its own places say whether more can come.
    on_offer = now.shifts.open if now.shifts else now.open_places
    return "running" if on_offer or now.uncollected or reviews[0].applied else "short"


def _kappas(inputs: Inputs, record: Record) -> Kappas:
    """Return each question's κ, as `agreement` gives it, from a running count of sets of votes."""
    settings, memory = inputs.settings, record.memory
    scores = score(with_current_gold(record, inputs), settings.quality)
    categorical = {q.name: q for task in record.tasks for q in task.questions if q.has_kappa}
    if not has_fixed_votes(settings, record.published_pages(), memory):
        basis = scores.record.assignments, scores.workers, settings
        return memory.once(
            "kappas", basis, lambda: _first_votes_kappas(inputs, record, categorical)
        )
    patterns = memory.total("patterns", (), page_counts(settings, scores), PageCount.patterns)
    return {
        question: kappa_of_patterns(
            {votes: n for (q, votes), n in patterns.items() if q == question}
        )
        for question in dict.fromkeys(question for question, _ in patterns)
        if question in categorical
    }


def _first_votes_kappas(inputs: Inputs, record: Record, questions: Iterable[str]) -> Kappas:
    from annotate.study.votes import study_source

    sources = [study_source(inputs, record, question) for question in questions]
    return {s.question: s.agreement().kappa for s in sources if not s.votes.empty}


def _is_complete(now: Status) -> bool:
    return now.votes == now.votes_wanted


def _mandate(settings: Settings, now: Status, top_up_to: int | None) -> Mandate:
    quality = settings.quality
    if quality.gold == "none":
        return Mandate(now, None, False, top_up_to)
    mark = f"fall below {quality.min_accuracy * 100:g}% on {quality.min_controls} or more controls"
    who = "fail the sequential test" if quality.rule == "sequential" else mark
    rejects = quality.on_fail == "reject" and settings.pay.reward > 0 and not now.shifts
    return Mandate(now, f"those who {who}", rejects, top_up_to)
