"""A clerk does one thing at a time: a job, a round of `watch`, or a fresh view."""

import logging
import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import filelock

from annotate.dashboard import spool as files
from annotate.dashboard.clerk import deciding, downloads, models, preparing, recruiting, watching
from annotate.dashboard.clerk.desk import Action, Desk, Proposal, Step
from annotate.dashboard.clerk.refresh import Refresher
from annotate.dashboard.spool import Job, Outcome, Spool, State
from annotate.dashboard.views import is_watched
from annotate.errors import AnnotateError, InputError
from annotate.home import is_study
from annotate.study.journal import log
from annotate.study.study import Study

ACTIONS: dict[str, Action] = {
    action.__name__: action
    for module in (preparing, recruiting, deciding, watching, downloads, models)
    for action in module.ACTIONS
}
IDLE_SECONDS = 600
_TICK_SECONDS = 0.03
_JOB_SECONDS = 1800
_UNLOGGED = ("download", "rehearse", "check_model")

_log = logging.getLogger("annotate.dashboard")


def attend(folder: Path, stop: threading.Event) -> None:
    """Be the folder's clerk, unless it has one."""
    spool = Spool(folder)
    with suppress(filelock.Timeout), spool.lock.acquire(timeout=2):
        try:
            spool.jobs.mkdir(exist_ok=True)
            spool.attended.touch()
            spool.looked.touch()
            _Clerk(spool, stop).run()
        finally:
            spool.clear()


class _Clerk:
    def __init__(self, spool: Spool, stop: threading.Event) -> None:
        self._spool, self._stop = spool, stop
        self._refresher = Refresher(spool, lambda: self._study)
        self._taken: dict[str, float] = {}
        self._proposals: dict[str, tuple[Job, Proposal]] = {}
        self._is_watching = is_watched(spool.folder)

    @cached_property
    def _study(self) -> Study:
        return Study(self._spool.folder)

    def run(self) -> None:
        while not self._stop.is_set() and (self._is_watching or not self._is_idle()):
            if self._is_watching:
                watching.run(self._spool.folder, self._between_rounds, lambda: self._study)
                self._is_watching = is_watched(self._spool.folder)
                self._refresher.hurry()
            else:
                self._tick()

    def _between_rounds(self) -> bool:
        """Work until the next round is due. Return whether to go on watching."""
        due = time.monotonic() + watching.EVERY_SECONDS
        while self._is_watching and not self._stop.is_set():
            if time.monotonic() >= due:
                return True
            self._tick()
        return False

    def _tick(self) -> None:
        for name in sorted(path.name for path in self._spool.jobs.glob("*")):
            id_, _, part = name.partition(".")
            if part == "job" and id_ not in self._taken:
                self._taken[id_] = time.monotonic()
                self._begin(files.get(self._spool.path(id_, "job")))
            elif part == "yes" and id_ in self._proposals:
                self._finish(*self._proposals.pop(id_))
        self._forget_old_jobs()
        if self._is_idle():
            shutil.rmtree(self._spool.cache, ignore_errors=True)
        elif is_study(self._spool.folder):
            self._refresher.refresh()
        self._stop.wait(_TICK_SECONDS)

    def _is_idle(self) -> bool:
        try:
            return time.time() - self._spool.looked.stat().st_mtime > IDLE_SECONDS
        except FileNotFoundError:
            return True

    def _begin(self, job: Job) -> None:
        told_at = 0.0

        def progress(step: str, done: int, total: int) -> None:
            nonlocal told_at
            if time.monotonic() > told_at + 0.3:
                told_at = time.monotonic()
                self._tell(job, State("working", progress=(step, done, total)))

        def act() -> Step:
            if job.action not in ACTIONS:
                raise InputError("There is no such action.")
            step = ACTIONS[job.action](Desk(self._spool, job, lambda: self._study, progress))
            if isinstance(step, Outcome) and step.lines and job.action not in _UNLOGGED:
                log.record(self._spool.folder, job.by.name, _entry(step), step.workers)
            return step

        self._do(job, act)

    def _finish(self, job: Job, proposal: Proposal) -> None:
        def apply() -> Outcome:
            folder, preview = self._spool.folder, proposal.preview
            # First, so that not even a kill leaves something done and unlogged.
            entry = log.record(folder, job.by.name, f"Begun: {_entry(preview)}", preview.workers)
            try:
                done = proposal.apply()
            except AnnotateError:
                log.amend(folder, entry, f"Not completed: {_entry(preview)}")
                raise
            log.amend(folder, entry, _entry(done))
            return done

        self._do(job, apply)

    def _do(self, job: Job, work: Callable[[], Step]) -> None:
        self._tell(job, State("working"))
        try:
            step = work()
        except AnnotateError as error:
            text = str(error).replace(f"{self._spool.path(job.id, 'files')}{os.sep}", "")
            state = State("failed", Outcome("That could not be done", text.splitlines()))
        except Exception:  # A bug in one job must not end `watch`.
            _log.exception("The dashboard's action %r failed.", job.action)
            state = State(
                "failed", Outcome("Something went wrong", ["The server's log says what."])
            )
        else:
            state = State("done", step) if isinstance(step, Outcome) else self._ask(job, step)
        if job.action not in _UNLOGGED and is_study(self._spool.folder):
            self._is_watching = is_watched(self._spool.folder)
            self._refresher.hurry()
            self._refresher.refresh()
        self._tell(job, state)

    def _ask(self, job: Job, proposal: Proposal) -> State:
        self._proposals[job.id] = job, proposal
        return State("asking", proposal.preview, proposal.button)

    def _tell(self, job: Job, state: State) -> None:
        self._taken[job.id] = time.monotonic()
        files.put(self._spool.path(job.id, "state"), state)

    def _forget_old_jobs(self) -> None:
        for id_ in [i for i, at in self._taken.items() if time.monotonic() > at + _JOB_SECONDS]:
            for folder in (self._spool.path(id_, "files"), self._spool.download(id_)):
                shutil.rmtree(folder, ignore_errors=True)
            for path in self._spool.jobs.glob(f"{id_}.*"):
                path.unlink()
            del self._taken[id_]
            self._proposals.pop(id_, None)


def _entry(outcome: Outcome) -> str:
    return " ".join([f"{outcome.title}.", *outcome.lines])
