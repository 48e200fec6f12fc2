"""Results go to stdout; questions, notes and progress to stderr. Users' text is never markup."""

import json
import platform
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import typer

import annotate
from annotate.errors import AnnotateError
from annotate.messages import printable_lines

if TYPE_CHECKING:
    from rich.progress import Progress


R = TypeVar("R")
_QUIET_SECONDS = 0.5
_LOG_EVERY_SECONDS = 5


def print_out(*lines: str) -> None:
    print(printable_lines(lines), flush=True)


def print_err(*lines: str) -> None:
    if lines:
        print(printable_lines(lines), file=sys.stderr, flush=True)


def print_raw(rendered: str) -> None:
    """Print what the library has already made safe for its format."""
    print(rendered.removesuffix("\n"))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def ask(question: str, *, yes: bool) -> bool:
    """Return True if the user agrees, and raise if not, so that a script stops there."""
    try:
        if yes or typer.confirm(question, err=True):
            return True
    except typer.Abort:
        print_err("")
    raise AnnotateError("Not confirmed, so nothing was done. Answer y, or pass --yes.")


def confirmed(
    study: "annotate.Study",
    method: partial[R],
    show: Callable[[R], object],
    question: str,
    yes: bool,
) -> R:
    """Show what a `partial` of one of the study's methods would do, ask, and do it."""
    if yes:  # In one step, so that nothing can change in between.
        return method(confirm=lambda preview: show(preview) or True)
    while (plan := study.plan(method.func, *method.args, **method.keywords)).digest:
        show(plan.preview)
        ask(question, yes=False)
        if getattr(done := study.apply(plan), "applied", False):
            return done
        print_err("The study has changed meanwhile, so nothing was done yet.")
    return plan.preview


def command(*words: object) -> str:
    """Return a command line to paste into a shell."""
    program = "annotate"
    if not shutil.which(program) and not sys.argv[0].endswith(".py"):
        program = sys.argv[0]
    parts = [program, *map(str, words)]
    # cmd.exe would take single quotes for part of a path.
    return subprocess.list2cmdline(parts) if platform.system() == "Windows" else shlex.join(parts)


class ProgressBar(AbstractContextManager["ProgressBar"]):
    """A bar on a terminal, and a line every few seconds in a log. Quick steps show nothing."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._step = ""
        self._since = 0.0

    def __exit__(self, *_: object) -> None:
        self._clear()

    def __call__(self, step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if step != self._step or done in (0, total):
            self._clear()
            self._step, self._since = step, now
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif sys.stderr.isatty() and now - self._since > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True)
            self._bar.add_task(step, total=total, completed=done)
            self._bar.start()
        elif now - self._since > _LOG_EVERY_SECONDS:
            self._since = now
            print_err(f"{step}: {done:,} of {total:,}")

    def _clear(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None
