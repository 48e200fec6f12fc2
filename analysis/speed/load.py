"""Pages a second under simulated workers, then `kill -9`, a restart and an audit. Needs Linux.

A page is one HIT taken, loaded and submitted with 12 answers. Server CPU includes PostgreSQL's,
which must run on this machine and serve nothing else. For the comparison, give --turkle the Python
of an environment with turkle==3.1.0, gunicorn and psycopg[binary]. Turkle saves no drafts.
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
from dataclasses import astuple, dataclass
from pathlib import Path

import httpx

from analysis.speed.load_crowd import QUESTIONS, Tab, Tally, keep_working
from analysis.speed.load_servers import PLACES, Annotate, Turkle, scratch_schema

WARM_UP_SECONDS = 3
# The supply lasts a whole run at this many pages a second. A faster run ends before it is gone.
FASTEST = 2000
USABLE_SHARE = 0.9


@dataclass(frozen=True)
class Setup:
    name: str
    database: str
    url: str
    processes: int
    drafts: int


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
    supply: int,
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
        stop_at, most = time.monotonic() + span, USABLE_SHARE * supply - len(credentials)
        if len(tally.acknowledged) >= most:
            sys.exit("The work ran out while the workers arrived. Raise --hits or --turkle-hits.")
        while time.monotonic() < stop_at and len(tally.acknowledged) < most:
            await asyncio.sleep(0.02)
        pages, seconds, cpu = (end - start for start, end in zip(before, reading(), strict=True))
        tally.server_is_up = False
        os.killpg(pid, signal.SIGKILL)
    return tally, pages / seconds, pages / cpu


def measure(setup: Setup, options: argparse.Namespace) -> Outcome:
    with tempfile.TemporaryDirectory() as scratch, scratch_schema(setup.url) as (url, backend):
        folder, log = Path(scratch), Path(scratch, "server.log")
        server: Annotate | Turkle
        if setup.name == "annotate":
            server = Annotate(folder, url, setup.drafts)
            hits = options.hits or int(FASTEST * (WARM_UP_SECONDS + options.seconds) / PLACES)
        else:
            server, hits = Turkle(folder, url, options.turkle), options.turkle_hits
        credentials = server.fill(hits, options.workers)
        supply = hits * min(PLACES, options.workers)
        with running(server, setup.processes, log) as (port, pid):
            tally, per_second, per_cpu_second = asyncio.run(
                load_then_kill(server, credentials, port, pid, backend, options.seconds, supply)
            )
        with running(server, 1, log):
            stored = server.read()
    for error, count in tally.errors.items():
        print(f"{setup.name}: {count} × {error}", file=sys.stderr)
    filled = Counter(row.hit for row in stored)
    taken = Counter((row.hit, row.worker) for row in stored)
    overfilled = {hit for (hit, _), times in taken.items() if times > 1 or filled[hit] > PLACES}
    submitted = {row.assignment: row.answers for row in stored}
    # A submission takes its draft's place.
    drafted = {row.assignment: row.answers or row.draft for row in stored}
    lost = count_lost(tally.acknowledged, submitted) + count_lost(tally.drafted, drafted)
    slow_ms = 1000 * statistics.quantiles(tally.seconds, n=100)[-1]
    return Outcome(per_second, per_cpu_second, slow_ms, tally.errors.total(), len(overfilled), lost)


def typical(runs: list[Outcome]) -> Outcome:
    """The median speeds, and the faults of all the runs."""
    columns = list(zip(*map(astuple, runs), strict=True))
    return Outcome(*map(statistics.median, columns[:3]), *map(sum, columns[3:]))


def count_lost(acknowledged: dict[str, dict[str, str]], saved: dict[str, dict[str, str]]) -> int:
    return sum(not sent.items() <= saved.get(key, {}).items() for key, sent in acknowledged.items())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turkle", metavar="PYTHON")
    parser.add_argument("--postgres", metavar="URL", default=os.environ.get("POSTGRES_URL"))
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--rounds", type=int, default=3, help="in each, every server has a turn")
    parser.add_argument("--workers", type=int, default=50)
    parser.add_argument(
        "--drafts",
        type=int,
        nargs="+",
        choices=range(QUESTIONS + 1),
        default=[0, 1, QUESTIONS],
        help="saved for each page; one run for each number",
    )
    parser.add_argument("--hits", type=int, help=f"of {PLACES} places each; by default, enough")
    parser.add_argument("--turkle-hits", type=int, default=250, help="each accept reads them all")
    parser.add_argument("--sqlite-processes", type=int, default=1, help="0 leaves SQLite out")
    parser.add_argument("--postgres-processes", type=int, default=2)
    parser.add_argument("--turkle-processes", type=int, default=4, help="on PostgreSQL")
    return parser.parse_args()


def setups(options: argparse.Namespace) -> Iterator[Setup]:
    for drafts in options.drafts:
        if options.sqlite_processes:
            yield Setup("annotate", "SQLite", "", options.sqlite_processes, drafts)
        if options.postgres:
            processes = options.postgres_processes
            yield Setup("annotate", "PostgreSQL", options.postgres, processes, drafts)
    if options.turkle:
        yield Setup("Turkle", "SQLite", "", 1, 0)
        if options.postgres:
            yield Setup("Turkle", "PostgreSQL", options.postgres, options.turkle_processes, 0)


def main() -> None:
    options = parse_options()
    runs: dict[Setup, list[Outcome]] = {setup: [] for setup in setups(options)}
    # In turns, so that a busy spell of the machine does not fall on one server.
    for setup in list(runs) * options.rounds:
        runs[setup].append(measure(setup, options))
    print(
        "| Server | Database | Processes | Drafts a page | Pages a second | Lowest to highest "
        "| Per second of server CPU | 99% of requests, ms | Errors | Overfilled HITs "
        "| Answers lost |\n" + "|---" * 11 + "|"
    )
    ours, turkles = {}, []
    for setup, outcomes in runs.items():
        run, rates = typical(outcomes), [outcome.per_second for outcome in outcomes]
        if setup.name == "annotate":
            ours[setup] = run
        else:
            turkles.append(run.per_second)
        print(
            f"| {setup.name} | {setup.database} | {setup.processes} | {setup.drafts} "
            f"| {run.per_second:.1f} | {min(rates):.0f} to {max(rates):.0f} "
            f"| {run.per_cpu_second:.1f} | {run.slow_ms:.0f} "
            f"| {run.errors} | {run.overfilled} | {run.lost} |"
        )
    if best := max(turkles, default=0):
        print("\n| Database | Drafts a page | Times Turkle's best |\n" + "|---" * 3 + "|")
        for setup, run in ours.items():
            print(f"| {setup.database} | {setup.drafts} | {run.per_second / best:.1f} |")
    if any(run.errors or run.overfilled or run.lost or not run.per_second for run in ours.values()):
        sys.exit("annotate failed the audit.")


if __name__ == "__main__":
    main()
