"""Pages a second under simulated workers, then `kill -9`, a restart and an audit. Needs Linux.

A page is one HIT taken, loaded and submitted with 12 answers. Server CPU includes PostgreSQL's,
which must run on this machine and serve nothing else. For the comparison, give --turkle the Python
of an environment with turkle==3.1.0, gunicorn and psycopg[binary].
"""

import argparse
import asyncio
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from analysis.speed.load_crowd import Tab, Tally, keep_working
from analysis.speed.load_servers import PLACES, Annotate, Turkle, scratch_schema

WARM_UP_SECONDS = 3


@dataclass(frozen=True)
class Outcome:
    per_second: float
    per_cpu_second: float
    slow_ms: float
    errors: int
    overfilled: int
    lost: int


def process_table() -> dict[int, tuple[int, float]]:
    """Each process's parent, and its CPU seconds with those of its children that have ended."""
    table = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
            table[int(path.parent.name)] = int(fields[1]), seconds
    return table


def cpu_seconds(server: int, database_backend: int | None) -> float:
    table = process_table()
    roots = {server, table[database_backend][0]} if database_backend else {server}
    return sum(cpu for pid, (parent, cpu) in table.items() if roots & {pid, parent})


@contextmanager
def running(server: Annotate | Turkle, processes: int, log: Path) -> Iterator[tuple[int, int]]:
    """Yield the port and the process id of a server that answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with log.open("ab") as output:
        process = subprocess.Popen(
            server.command(port, processes),
            env=server.environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        give_up = time.monotonic() + 60
        while not answers(port):
            if process.poll() is not None or time.monotonic() > give_up:
                sys.exit(f"The server did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)
        yield port, process.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def answers(port: int) -> bool:
    try:
        return httpx.get(f"http://127.0.0.1:{port}/", trust_env=False).is_success
    except httpx.TransportError:
        return False


async def load_then_kill(
    server: Annotate | Turkle,
    credentials: list[str],
    port: int,
    pid: int,
    backend: int | None,
    span: float,
) -> tuple[Tally, float, float]:
    """Return the tally, pages a second, and pages per second of the server's CPU."""
    tally = Tally()
    tabs = [Tab(port, tally) for _ in credentials]
    tokens = [await server.sign_in(*pair) for pair in zip(tabs, credentials, strict=True)]

    def reading() -> tuple[float, ...]:
        return len(tally.acknowledged), time.perf_counter(), cpu_seconds(pid, backend)

    async with asyncio.TaskGroup() as crowd:
        # Workers who started together would stay in step, and finish their pages in lumps.
        for tab, token in zip(tabs, tokens, strict=True):
            crowd.create_task(keep_working(server.routine, tab, token, tally))
            await asyncio.sleep(WARM_UP_SECONDS / len(credentials))
        tally.seconds.clear()
        before = reading()
        await asyncio.sleep(span)
        pages, seconds, cpu = (end - start for start, end in zip(before, reading(), strict=True))
        tally.server_is_up = False
        os.killpg(pid, signal.SIGKILL)
    return tally, pages / seconds, pages / cpu


def measure(name: str, url: str, processes: int, options: argparse.Namespace) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch, scratch_schema(url) as (database, backend):
        folder, log = Path(scratch), Path(scratch, "server.log")
        is_ours = name == "annotate"
        server = Annotate(folder, database) if is_ours else Turkle(folder, database, options.turkle)
        hits = options.hits if is_ours else options.turkle_hits
        credentials = server.fill(hits, options.workers)
        with running(server, processes, log) as (port, pid):
            tally, per_second, per_cpu_second = asyncio.run(
                load_then_kill(server, credentials, port, pid, backend, options.seconds)
            )
        with running(server, 1, log):
            stored = server.read()
    for error, count in tally.errors.items():
        print(f"{name}: {count} × {error}", file=sys.stderr)
    filled = Counter(row.hit for row in stored)
    taken = Counter((row.hit, row.worker) for row in stored)
    overfilled = {hit for (hit, _), times in taken.items() if times > 1 or filled[hit] > PLACES}
    saved = {row.assignment: row.answers for row in stored}
    lost = sum(
        not sent.items() <= saved.get(assignment, {}).items()
        for assignment, sent in tally.acknowledged.items()
    )
    slow_ms = 1000 * statistics.quantiles(tally.seconds, n=100)[-1]
    return Outcome(per_second, per_cpu_second, slow_ms, tally.errors.total(), len(overfilled), lost)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turkle", metavar="PYTHON")
    parser.add_argument("--postgres", metavar="URL", default=os.environ.get("POSTGRES_URL"))
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--workers", type=int, default=50)
    parser.add_argument("--hits", type=int, default=2500, help=f"of {PLACES} places each")
    parser.add_argument("--turkle-hits", type=int, default=250, help="each accept reads them all")
    parser.add_argument("--sqlite-processes", type=int, default=1)
    parser.add_argument("--postgres-processes", type=int, default=4)
    options = parser.parse_args()
    databases = [("SQLite", "", options.sqlite_processes)]
    if options.postgres:
        databases.append(("PostgreSQL", options.postgres, options.postgres_processes))

    print(
        "| Server | Database | Processes | Pages a second | Per second of server CPU "
        "| 99% of requests, ms | Errors | Overfilled HITs | Answers lost |\n" + "|---" * 9 + "|"
    )
    outcomes = {}
    for name in ["annotate", "Turkle"] if options.turkle else ["annotate"]:
        for database, url, processes in databases:
            outcomes[name, database] = run = measure(name, url, processes, options)
            print(
                f"| {name} | {database} | {processes} | {run.per_second:.1f} "
                f"| {run.per_cpu_second:.1f} | {run.slow_ms:.0f} | {run.errors} "
                f"| {run.overfilled} | {run.lost} |",
                flush=True,
            )
    if best := max((run.per_second for key, run in outcomes.items() if "Turkle" in key), default=0):
        ratio = outcomes["annotate", "SQLite"].per_second / best
        print(f"\nannotate on SQLite does {ratio:.1f}× Turkle's best.")
    ours = [run for key, run in outcomes.items() if "annotate" in key]
    if any(run.errors or run.overfilled or run.lost or not run.per_second for run in ours):
        sys.exit("annotate failed the audit.")


if __name__ == "__main__":
    main()
