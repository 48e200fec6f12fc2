"""Measures how the cost of publishing, collecting and exporting grows with a study's size.

    python -m analysis.speed.study_scale

Each step is the real command in a process of its own, on the study's local market. The workers
are simulated: they accept and submit by the market's own rules, but without HTTP.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from annotate import Market, Study
from annotate.market.rules import work
from annotate.mturk.xml import answers_xml
from annotate.study.folder.controls import Control
from annotate.study.folder.pages import Page
from annotate.study.ledger.store import read_record

STEPS = {"publish": ["--yes"], "collect": [], "export": []}
HITS_PER_WORKER = 100
SMALLEST = 100
MOST_GROWTH = 1.2


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(step: str, folder: Path) -> Cost:
    words = [sys.executable, "-m", "annotate", step, str(folder), *STEPS[step]]
    with tempfile.TemporaryFile() as log, subprocess.Popen(words, stdout=log, stderr=log) as child:
        _, status, used = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(log.read().decode())
    return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def answers(page: Page, chance: random.Random) -> dict[str, str]:
    """Right on the controls, and at random on the items."""
    (question,) = page.task.questions
    chosen = (
        question.describe(slot.accepts[question.name][0])
        if isinstance(slot, Control)
        else question.describe(question.guess(slot.shown, chance))
        for slot in page.slots
    )
    return {f"{question.name}_{n}": option.key for n, option in enumerate(chosen, 1)}


def answer_all(folder: Path, votes: int, most_hits: int | None = None) -> None:
    record, chance = read_record(folder), random.Random(0)
    hits = record.hits[:most_hits]
    with Market(folder, database="") as market:
        for start in range(0, len(hits), HITS_PER_WORKER):
            team = market.invite([f"simulated {start} {n}" for n in range(votes)])
            with market.store.write() as tx:
                for hit in hits[start : start + HITS_PER_WORKER]:
                    for worker in team:
                        accepted = work.accept(tx, worker.worker_id, str(hit.hit_id))
                        given = answers(record.pages[hit.page], chance)
                        work.submit(tx, accepted, answers_xml(given))


def run(size: int, votes: int, scratch: Path) -> dict[str, Cost]:
    pairs, folder = scratch / "pairs.csv", scratch / "study"
    pairs.write_text("p1,p2\n" + "".join(f"left {n},right {n}\n" for n in range(size)))
    # A child's peak memory starts at its parent's size, so this process holds no study.
    with ProcessPoolExecutor(1) as apart:
        apart.submit(Study.create, folder, pairs, votes=votes, seed=0).result()
        costs = {"publish": measure("publish", folder)}
        apart.submit(answer_all, folder, votes).result()
        costs |= {step: measure(step, folder) for step in ("collect", "export")}
        labelled = apart.submit(fully_labelled, folder, votes).result()
    if labelled != size:
        raise SystemExit(f"Only {labelled:,} of {size:,} items came back with {votes} votes.")
    cells = (f"{s} {c.seconds:6.1f} s {c.megabytes:5,.0f} MB" for s, c in costs.items())
    print(f"{size:>7,} items: {'   '.join(cells)}", flush=True)
    return costs


def fully_labelled(folder: Path, votes: int) -> int:
    with (folder / "out" / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        return sum(row["votes"] == str(votes) for row in csv.DictReader(file))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--votes", type=int, default=2)
    given = parser.parse_args()
    print("CPU seconds and peak memory. Simulated workers.")
    runs = []
    for size in (SMALLEST, *given.sizes):
        with tempfile.TemporaryDirectory() as scratch:
            costs = run(size, given.votes, Path(scratch))
        seconds = {step: cost.seconds for step, cost in costs.items()}
        runs.append({**seconds, "all": sum(seconds.values())})
    start, small, large = runs
    for step in large:
        # Starting Python costs the same at any size, which flatters the plain ratio.
        net = (large[step] - start[step]) / (small[step] - start[step])
        print(f"{step:<8} {large[step] / small[step]:4.1f} times; {net:4.1f} without start-up")
    allowed = MOST_GROWTH * given.sizes[1] / given.sizes[0]
    if any(large[step] > allowed * small[step] for step in large):
        raise SystemExit(f"A step grew more than {allowed:g} times.")


if __name__ == "__main__":
    main()
