"""What every action is given, and the two steps of one that must be confirmed."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from annotate.dashboard.spool import Job, Outcome, Spool
from annotate.errors import InputError, StudyError
from annotate.messages import Progress
from annotate.study.study import Study

R = TypeVar("R")

CHANGED_MEANWHILE = "The study has changed meanwhile, so nothing was done. Look again."


class Proposal(NamedTuple):
    preview: Outcome
    button: str
    apply: Callable[[], Outcome]


@dataclass(frozen=True)
class Desk:
    spool: Spool
    job: Job
    open_study: Callable[[], Study]
    progress: Progress

    @property
    def folder(self) -> Path:
        return self.spool.folder

    @property
    def study(self) -> Study:
        return self.open_study()

    def text(self, name: str) -> str:
        return self.job.form.get(name, "").strip()

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).splitlines() if line.strip()]

    def number(self, name: str) -> int | None:
        if not re.fullmatch("[0-9]{0,9}", text := self.text(name)):
            raise InputError(f"{name} is {text[:40]!r}. Give a whole number.")
        return int(text) if text else None

    def upload(self, name: str) -> Path | None:
        """Return the table that was sent under this name, with any media beside it."""
        files = self.spool.path(self.job.id, "files")
        return files / self.text(name) if self.text(name) else None

    def propose(self, method: partial[R], describe: Callable[[R], Outcome], button: str) -> "Step":
        """Plan a `partial` of one of the study's methods that take `confirm`."""
        plan = self.study.plan(method.func, *method.args, **method.keywords)

        def apply() -> Outcome:
            if not getattr(done := self.study.apply(plan), "applied", False):
                raise StudyError(CHANGED_MEANWHILE)
            return describe(done)

        preview = describe(plan.preview)
        if plan.digest is None:
            return Outcome("There is nothing to do", tables=preview.tables, notes=preview.notes)
        return Proposal(preview, button, apply)


Step = Outcome | Proposal
Action = Callable[[Desk], Step]
