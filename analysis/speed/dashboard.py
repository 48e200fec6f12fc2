"""Measures the dashboard's pages at two sizes, and a worker's page while a report is made.

    python -m analysis.speed.dashboard [--sizes 1000 100000] [--studies FOLDER]

Simulated workers answer each study whole. Times are the clock's, through `annotate serve`.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles

import httpx

from analysis.speed.following_change import prepare
from annotate import Market

REPEATS, TARGET = 40, 2
PAGES = (
    *("", "items", "items?q=left+777", "items?only=disputed", "items?label=synonym"),
    *("item?item=500", "item/frame?item=500", "workers", "workers/1", "controls", "pay", "queue"),
    *("results", "publish", "task", "settings", "people", "log"),
)


@contextmanager
def served(folder: Path) -> Iterator[httpx.Client]:
    """Yield the owner's browser, once the study has been read."""
    command = [sys.executable, "-m", "annotate", "serve", str(folder), "--port", "0", "--no-log"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            site, link = (server.stdout.readline().split()[-1] for _ in range(2))
            base, started = f"{site}/dashboard/studies/-/", time.perf_counter()
            with httpx.Client(base_url=base, follow_redirects=True, timeout=60) as owner:
                owner.get(link)
                while "data-waiting" in owner.get("items").text:
                    time.sleep(0.2)
                print(f"{folder.name} items: read in {time.perf_counter() - started:.1f} s")
                yield owner
        finally:
            server.terminate()


def milliseconds(client: httpx.Client, url: str) -> float:
    started = time.perf_counter()
    client.get(url).raise_for_status()
    return 1000 * (time.perf_counter() - started)


def make_report(owner: httpx.Client, csrf: str) -> None:
    job = owner.post("download", data={"csrf": csrf, "what": "report"})
    while "data-waiting" in job.text:
        job = owner.get(job.url)
    owner.get(f"{job.url}/file").raise_for_status()


def during_a_report(folder: Path, owner: httpx.Client) -> None:
    site = str(owner.base_url.copy_with(path=""))
    with Market(folder, database="") as market:
        (invitation,) = market.invite([f"simulated {time.time()}"], base_url=site)
    with httpx.Client(follow_redirects=True) as worker:
        worker.get(invitation.url)
        idle, busy = [milliseconds(worker, site) for _ in range(300)], []
        (csrf, *_), started = (
            re.findall('"csrf" value="(\\w+)"', owner.get("").text),
            time.perf_counter(),
        )
        with ThreadPoolExecutor() as pool:
            report = pool.submit(make_report, owner, csrf)
            while not report.done():
                busy.append(milliseconds(worker, site))
            report.result()
    print(f"The report took {time.perf_counter() - started:.0f} s. A worker's page, in ms:")
    for name, times in (("before", idle), ("meanwhile", busy)):
        print(
            f"  {name:<10} median {median(times):.1f}, 99% {quantiles(times, n=100)[-1]:.1f}, "
            f"longest {max(times):.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--studies", type=Path, help="keep the studies here, and use them again")
    given = parser.parse_args()
    with ExitStack() as stack:
        scratch = given.studies or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folders = [scratch / str(size) for size in given.sizes]
        for folder in (folder for folder in folders if not folder.exists()):
            prepare(folder, int(folder.name), 1)
        owners = [stack.enter_context(served(folder)) for folder in folders]
        ratios = []
        for page in PAGES:
            # In turn, so that the machine's load falls on both alike.
            pairs = [[milliseconds(owner, page) for owner in owners] for _ in range(REPEATS)]
            small, large = map(median, zip(*pairs, strict=True))
            ratios.append(large / small)
            print(f"{page or 'overview':<24}{small:6.1f}{large:6.1f} ms{large / small:6.2f} times")
        during_a_report(folders[1], owners[1])
    if max(ratios) > TARGET:
        raise SystemExit(f"A page took more than {TARGET} times as long.")


if __name__ == "__main__":
    main()
