"""Runs `annotate` in processes that can be killed, forked with the imports already done."""

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self
from unittest import mock

from annotate import Market, cli
from annotate.mturk.client import Caller

_PATIENCE_SECONDS = 900
_FORKS = multiprocessing.get_context("forkserver")
# Before Python 3.13 the fork server does not take over the script's sys.path.
os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
_FORKS.set_forkserver_preload(["analysis.faults.kills_imports"])


class Command:
    """A command that tells of each request to the market as it sets out to send it."""

    DONE = "done"

    def __init__(self, folder: Path, words: Sequence[str]) -> None:
        self._words, self._last = words, ""
        self.log = folder.with_suffix(f".{words[0]}.log")
        self.log.write_text("")
        self._news, sender = _FORKS.Pipe(duplex=False)
        arguments = (folder, words, dict(os.environ), self.log, sender)
        self.process = _FORKS.Process(target=_run, args=arguments, daemon=True)
        self.process.start()
        sender.close()

    def requests(self) -> Iterator[str]:
        give_up = time.monotonic() + _PATIENCE_SECONDS
        with suppress(EOFError):
            while (left := give_up - time.monotonic()) > 0 and self._news.poll(left):
                self._last = self._news.recv()
                if self._last != self.DONE:
                    yield self._last
            raise TimeoutError(f"{self._words} does not end:\n{self.log.read_text()}")

    def kill(self) -> str | None:
        """Returns the last that it told of, or None if it had ended by itself."""
        self.process.kill()
        self._wait()
        return self._last if self.process.exitcode == -9 else None

    def finish(self, excuses: Sequence[str]) -> None:
        """It must succeed, or fail with an error that has one of these phrases."""
        self._wait()
        said = self.log.read_text()
        error = "" if "Traceback" in said else said.partition("Error: ")[2]
        if self.process.exitcode and not any(excuse in error for excuse in excuses):
            raise RuntimeError(f"{self._words} failed:\n{said}")

    def _wait(self) -> None:
        for _ in self.requests():
            pass
        self.process.join()


class Server:
    """`annotate serve`, which comes back on the same port."""

    def __init__(self, market: Market) -> None:
        self._market = market
        self.url = "http://127.0.0.1:0"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        words = ["serve", "--port", self.url.rpartition(":")[2], "--no-log"]
        self._command = Command(self._market.folder, words)
        while "Ctrl-C" not in (said := self._command.log.read_text()):
            self._command.process.join(0.02)
            if self._command.process.exitcode is not None:
                raise RuntimeError(f"The server did not start:\n{self._command.log.read_text()}")
        assert self._market.base_url in said
        self.url = self._market.base_url

    def kill(self) -> None:
        self._command.kill()


def _run(
    folder: Path, words: Sequence[str], environment: dict[str, str], log: Path, news: Connection
) -> None:
    patiently = Caller.patiently

    def told(caller: Caller, operation: str, request: Callable[[], Any]) -> Any:
        news.send(operation)
        return patiently(caller, operation, request)

    os.environ.update(environment)
    os.chdir(folder)
    sys.argv = ["annotate", *words]
    sys.stdout = sys.stderr = log.open("a", buffering=1, encoding="utf-8")
    try:
        with mock.patch.object(Caller, "patiently", told):
            cli.main()
    finally:
        news.send(Command.DONE)
