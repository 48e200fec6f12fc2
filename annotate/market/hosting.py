"""Runs the market's server: in the foreground, in several processes, or on a thread."""

import gc
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from annotate.errors import MarketError
from annotate.market.core import Market, site_origin

if TYPE_CHECKING:
    import uvicorn
    from starlette.routing import BaseRoute

Mounter = Callable[[Market, str | None], "BaseRoute"]
"""Takes the market and its public address."""

MAX_PROCESSES = 64


def serve(
    market: Market,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    base_url: str | None = None,
    processes: int = 1,
    log_requests: bool = True,
    on_ready: Callable[[str], None] | None = None,
    mount: Mounter | None = None,
) -> None:
    """Serve until interrupted. `on_ready` gets the local URL once connections are taken.

    `base_url` is the address that workers see, when a proxy stands in front. Several `processes`
    each open the market anew, on the real clock, and import the calling script: guard it with
    `if __name__ == "__main__"`. `mount` adds pages of its own to each process.
    """
    if not 1 <= processes <= MAX_PROCESSES:
        raise MarketError(f"Cannot run {processes} processes. Choose from 1 to {MAX_PROCESSES}.")
    origin = site_origin(base_url) if base_url else None
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):

        def announce() -> None:
            if on_ready:
                on_ready(_url(host, listener))

        if processes == 1:
            server = _server(market, origin, mount, log_requests=log_requests)
            announce()
            _run(server, listener)
        else:
            from annotate.market.processes import supervise

            replica = _Replica(
                market.folder, market.database, listener, origin, log_requests, mount
            )
            supervise(replica, processes, announce)


@dataclass(frozen=True)
class _Replica:
    """One of several processes that take connections from the same socket."""

    folder: Path
    database: str = field(repr=False)
    listener: socket.socket
    origin: str | None
    log_requests: bool
    mount: Mounter | None

    def __call__(self, ready: Callable[[], None], stop: threading.Event) -> None:
        with self.listener, Market(self.folder, database=self.database) as market:
            server = _server(market, self.origin, self.mount, log_requests=self.log_requests)

            def stop_when_told() -> None:
                stop.wait()
                server.should_exit = True

            threading.Thread(target=stop_when_told, daemon=True).start()
            ready()
            _run(server, self.listener)


@contextmanager
def running_site(market: Market, *, port: int = 0, mount: Mounter | None = None) -> Iterator[str]:
    """Serve on loopback, by default on a free port, while the block runs. Yield the URL."""
    with _listen("127.0.0.1", port) as listener:
        server = _server(market, None, mount)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = _url("127.0.0.1", listener)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def _run(server: "uvicorn.Server", listener: socket.socket) -> None:
    # Each full collection would walk all the imported modules, and stall every request meanwhile.
    gc.collect()
    gc.freeze()
    try:
        server.run([listener])
    finally:
        gc.unfreeze()


def _server(
    market: Market, origin: str | None, mount: Mounter | None, *, log_requests: bool = False
) -> "uvicorn.Server":
    import uvicorn

    from annotate.market.site.app import create_app

    # Paths hold invitation tokens and assignment ids. `access_log=False` alone only removes the
    # logger's handlers, and logging resumes if anything adds one.
    logging.getLogger("uvicorn.access").disabled = True
    app = create_app(market, origin, log_requests=log_requests)
    app.routes.extend([mount(market, origin)] if mount else [])
    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        lifespan="off",
        ws="none",
        server_header=False,
        # Longer than clients keep an idle connection, so none is closed under a request.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise MarketError(f"{port} is not a port. Choose one from 1 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise MarketError(
            f"Cannot listen on {host}, port {port}: {error.strerror or error}. "
            "Stop what is using it, or choose another with --port or --host."
        ) from error
    # Connections inherit this. Without it every reply waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(host: str, listener: socket.socket) -> str:
    name = f"[{host}]" if ":" in host else host
    return f"http://{name}:{listener.getsockname()[1]}"
