"""Starts a folder's clerk when a page needs it. A clerk ends with the server that started it."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import filelock

from annotate.dashboard.spool import Spool
from annotate.files import private_folder


class Clerks:
    def __init__(self, database: str) -> None:
        self._database = database
        self._started: dict[Path, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()

    def call(self, folder: Path) -> Spool:
        """Return the folder's spool, which a clerk attends or is about to."""
        spool = Spool(folder)
        with self._starting:
            if not self.is_running(folder):
                private_folder(folder)
                # Unless another server process's clerk holds it, what is there is left over.
                with suppress(filelock.Timeout), spool.lock.acquire(timeout=0):
                    spool.clear_leftovers()
                    self.start(folder)
            spool.jobs.mkdir(exist_ok=True)
            spool.looked.touch()
        return spool

    def is_running(self, folder: Path) -> bool:
        if (process := self._started.get(folder)) and process.poll() is not None:
            self._started.pop(folder).communicate()
        return folder in self._started

    def start(self, folder: Path) -> None:
        self._started[folder] = subprocess.Popen(
            # -P, since the server's working folder may hold what users have uploaded.
            [sys.executable, "-P", "-m", "annotate.dashboard.clerk", folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"ANNOTATE_DATABASE_URL": self._database},
        )

    def close(self) -> None:
        """Have every clerk finish its job, and wait for that."""
        while self._started:
            self._started.popitem()[1].communicate()
