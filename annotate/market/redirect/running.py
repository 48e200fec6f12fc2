"""The life of a redirected command: its server, its key, its signals and its exit status."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from annotate.errors import MarketError, StorageError
from annotate.market.core import Market, site_origin
from annotate.market.hosting import running_site
from annotate.market.redirect.environment import Target, redirected_environment
from annotate.market.redirect.proxy import refusing_proxy
from annotate.market.rules import requesters

# A process that is killed cannot delete its key, so the key lapses unless it is renewed.
LEASE_SECONDS = 30.0
RENEWAL_SECONDS = 3.0


def run_redirected(
    market: Market,
    command: Sequence[str],
    *,
    requester: str = "local",
    url: str | None = None,
    port: int | None = None,
    tell: Callable[[str], None],
) -> int:
    """Run `command` with its MTurk requests sent to the market, and return its exit status.

    The market is served on loopback while the command runs, unless `url` names a server of this
    market that is already running. A command ended by signal N gives 128 + N, as in a shell.
    """
    if not command:
        raise MarketError("Name a command to run, such as: python old_script.py")
    if url is not None and port is not None:
        raise MarketError("Give the URL of a running server or a port to serve on, not both.")
    with ExitStack() as stack:
        key = stack.enter_context(_leased_key(market, requester))
        if url is None:
            url = stack.enter_context(running_site(market, port=port or 0))
            target = Target(url, key.access_key_id, key.secret_access_key)
        else:
            target = Target(site_origin(url), key.access_key_id, key.secret_access_key)
            _check_server(target)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="annotate-exec-")))
        variables = redirected_environment(os.environ, target, folder)
        variables = stack.enter_context(refusing_proxy(variables, target, tell))
        tell(f"MTurk requests go to {target.url}, as the requester {requester!r}.")
        return _run(command, variables)


@contextmanager
def _leased_key(market: Market, requester: str) -> Iterator[requesters.Key]:
    with market.store.write() as tx:
        key = requesters.lease_key(tx, requester, seconds=LEASE_SECONDS)
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(RENEWAL_SECONDS):
            # The lease outlasts several renewals, so a busy database costs nothing.
            with suppress(StorageError), market.store.write() as tx:
                requesters.renew_key(tx, key.access_key_id, seconds=LEASE_SECONDS)

    renewal = threading.Thread(target=renew, daemon=True)
    try:
        renewal.start()
        yield key
    finally:
        finished.set()
        with market.store.write() as tx:
            requesters.delete_key(tx, key.access_key_id)
        renewal.join()


def _check_server(target: Target) -> None:
    """Refuse a URL that does not serve this market, before the script starts."""
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    from annotate.mturk.session import new_session

    client = new_session().client(
        "mturk",
        endpoint_url=target.url,
        aws_access_key_id=target.access_key_id,
        aws_secret_access_key=target.secret_access_key,
        config=Config(
            connect_timeout=10,
            read_timeout=20,
            retries={"total_max_attempts": 1},
            proxies={} if target.is_loopback else None,
        ),
    )
    try:
        with closing(client):
            client.get_account_balance()
    except BotoCoreError as error:
        raise MarketError(
            f"Cannot reach {target.url}: {error}. Start `annotate serve` there, or leave out --url."
        ) from error
    except ClientError as error:
        raise MarketError(
            f"{target.url} does not accept this market's keys ({error}). Name the folder or the "
            "database that it serves, or leave out --url."
        ) from error


def _run(command: Sequence[str], variables: Mapping[str, str]) -> int:
    # Windows finds `aws.cmd` for `aws` only through this.
    program = shutil.which(command[0]) or command[0]
    with _signals_passed_on() as pass_on_to:
        try:
            process = subprocess.Popen([program, *command[1:]], env=variables)
        except (OSError, ValueError) as error:
            raise MarketError(
                f"Cannot run {command[0]!r}: {getattr(error, 'strerror', error)}. Put the program "
                "first, as in: python old_script.py"
            ) from error
        pass_on_to(process)
        status = process.wait()
    return status if status >= 0 else 128 - status


@contextmanager
def _signals_passed_on() -> Iterator[Callable[[subprocess.Popen[bytes]], None]]:
    """Let the command decide when to stop: it may need the market to tidy up after Ctrl-C."""
    started: list[subprocess.Popen[bytes]] = []
    early: list[int] = []

    def pass_on(number: int, _frame: object) -> None:
        if not started:
            early.append(number)
        elif number != signal.SIGINT or not _terminal_interrupts_both():
            started[0].send_signal(number)

    def start(process: subprocess.Popen[bytes]) -> None:
        started.append(process)
        if early:
            process.terminate()

    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                number = getattr(signal, name, None)
                # What `nohup` ignores stays ignored, for the command too.
                if number and signal.getsignal(number) != signal.SIG_IGN:
                    handlers.callback(signal.signal, number, signal.signal(number, pass_on))
        yield start


def _terminal_interrupts_both() -> bool:
    """Return whether Ctrl-C has reached the command. A second would cut its tidying short."""
    if sys.platform == "win32":
        return True
    try:
        with Path(os.ctermid()).open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
