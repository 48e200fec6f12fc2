"""Keeps several server processes running, which end when their parent does, however it ends."""

import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from typing import Any

from annotate.errors import AnnotateError, MarketError

# A server calls the first argument once it is ready, and stops when the event is set.
Server = Callable[[Callable[[], None], threading.Event], None]

_PAUSE_SECONDS = 1
_STOP_SECONDS = 10

_log = logging.getLogger("annotate.market")


class _Child:
    def __init__(self, server: Server) -> None:
        # Not forked: a child must not share its parent's database connections.
        context = multiprocessing.get_context("spawn")
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(target=_run_child, args=(server, other_end), daemon=True)
        self.process.start()
        other_end.close()

    def failure_to_start(self) -> str | None:
        try:
            failure: str | None = self.pipe.recv()
        except (EOFError, OSError):
            return "A server process ended as it started. The lines above say why."
        return failure

    def stop(self) -> None:
        self.pipe.close()
        self.process.join(_STOP_SECONDS)
        self.process.kill()


def supervise(server: Server, count: int, on_ready: Callable[[], None]) -> None:
    """Run `count` copies of a picklable `server` until interrupted, replacing any that ends."""
    children: list[_Child] = []
    try:
        with _interrupted_by_sigterm():
            children.extend(_Child(server) for _ in range(count))
            for child in children:
                if failure := child.failure_to_start():
                    raise MarketError(failure)
            on_ready()
            while True:
                ended = wait([child.process.sentinel for child in children])
                time.sleep(_PAUSE_SECONDS)
                for place, child in enumerate(children):
                    if child.process.sentinel in ended:
                        child.stop()
                        _log.error("Server process %s ended. Starting another.", child.process.pid)
                        children[place] = _Child(server)
                        if failure := children[place].failure_to_start():
                            _log.error("%s", failure)
    finally:
        for child in children:
            child.pipe.close()
        for child in children:
            child.stop()


def _run_child(server: Server, parent: Any) -> None:
    stop = threading.Event()

    def watch_parent() -> None:
        with suppress(EOFError, OSError):
            parent.recv()
        stop.set()

    threading.Thread(target=watch_parent, daemon=True).start()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        try:
            server(lambda: parent.send(None), stop)
        except AnnotateError as error:
            parent.send(str(error))


@contextmanager
def _interrupted_by_sigterm() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
