"""The files through which pages ask a folder's clerk for work, and learn what came of it.

They are pickles, in a folder that only the server's user can open, and none outlives its clerk.
"""

import pickle
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import filelock

from annotate.files import CACHE, JOBS, PRIVATE
from annotate.study.journal.staff import Member
from annotate.tables.tabular import Tabular


@dataclass(frozen=True)
class Job:
    id: str
    action: str
    form: dict[str, str]
    by: Member
    origin: str
    """The site's address, for links."""


@dataclass(frozen=True)
class Outcome:
    """What an action is about to do, or has done."""

    title: str
    lines: Sequence[str] = ()
    """They go in the log, so they name no worker."""
    facts: Sequence[tuple[str, str]] = ()
    tables: Sequence[Tabular] = ()
    notes: Sequence[str] = ()
    links: Sequence[tuple[str, str]] = ()
    """Private links, each with whose it is."""
    workers: Sequence[str] = ()
    """The ids of those whom it concerns."""
    download: str | None = None
    goes_to: str | None = None
    """An address that shows the result better than a message can."""


@dataclass(frozen=True)
class State:
    phase: Literal["working", "asking", "done", "failed"]
    outcome: Outcome = field(default_factory=lambda: Outcome("Working"))
    button: str = ""
    progress: tuple[str, int, int] | None = None


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jobs, self.cache = folder / PRIVATE / JOBS, folder / PRIVATE / CACHE
        self.overview, self.index = self.cache / "overview", self.cache / "index.sqlite"
        self.looked = self.jobs / "looked"
        """Touched by every page, so that the clerk knows whether anyone wants its views."""
        self.attended = self.jobs / "attended"
        self.lock = filelock.FileLock(folder / PRIVATE / "clerk.lock")

    def path(self, job: str, part: Literal["job", "state", "yes", "files"]) -> Path:
        return self.jobs / f"{job}.{part}"

    def download(self, job: str) -> Path:
        return self.cache / f"{job}.download"

    def clear(self) -> None:
        for folder in (self.jobs, self.cache):
            shutil.rmtree(folder, ignore_errors=True)

    def clear_leftovers(self) -> None:
        """Drop what a killed clerk left, so that none of its jobs is done a second time."""
        if self.attended.exists():
            self.clear()


def put(path: Path, value: object) -> None:
    """Write a file whole. It need not reach the disk: nothing here is the only copy."""
    path.parent.mkdir(exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}")
    scratch.write_bytes(pickle.dumps(value))
    scratch.replace(path)


def get(path: Path) -> Any:
    try:
        return pickle.loads(path.read_bytes())
    except FileNotFoundError:
        return None
