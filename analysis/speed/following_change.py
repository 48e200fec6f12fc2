"""Measures whether a command's work follows the change, and not the study's size.

    python -m analysis.speed.following_change [--sizes 1000 100000] [--answered 1.0]

Each study is published whole, and simulated workers answer a share of it, a hundred HITs each.
Rounds of `watch` are timed inside one process, and `status` and `export` as whole processes.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from analysis.speed.study_scale import answer_all, answers
from annotate import Market, Study
from annotate.market.rules import work
from annotate.mturk.xml import answers_xml
from annotate.study.ledger.store import read_record
from annotate.types import Round

VOTES, REPEATS, SPARE_HITS = 5, 15, 40
TARGETS = {"idle round": 2, "round with one assignment": 2, "cold status": 3}


class _EnoughError(Exception):
    """Ends `watch`."""


def prepare(folder: Path, size: int, answered: float) -> None:
    pairs = folder.with_suffix(".csv")
    pairs.write_text("p1,p2\n" + "".join(f"left {n},right {n}\n" for n in range(size)))
    study = Study.create(folder, pairs, votes=VOTES, seed=0)
    hits = study.publish().hits
    answer_all(folder, VOTES, min(round(hits * answered), hits - SPARE_HITS))
    study.review()


def watch_rounds(folder: Path) -> dict[str, float]:
    """Time idle rounds, and rounds after a new worker's single assignment, in turn."""
    record, chance = read_record(folder), random.Random(1)
    spare = [(str(hit.hit_id), record.pages[hit.page]) for hit in record.hits[-SPARE_HITS:]]
    del record
    times: list[float] = []
    with Market(folder, database="") as market:
        (worker,) = market.invite([f"simulated {time.time()}"])
        started = 0.0

        def on_round(round_: Round) -> None:
            nonlocal started
            times.append(time.process_time() - started)
            if bool(round_.reviews) != (len(times) > 1 and len(times) % 2 == 1):
                raise SystemExit(f"Round {len(times)} did not do what was planned for it.")
            if len(times) > 2 * REPEATS:
                raise _EnoughError
            if len(times) % 2 == 0:
                hit_id, page = spare.pop()
                with market.store.write() as tx:
                    accepted = work.accept(tx, worker.worker_id, hit_id)
                    work.submit(tx, accepted, answers_xml(answers(page, chance)))
            started = time.process_time()

        with suppress(_EnoughError):
            Study(folder).watch(every=0, on_round=on_round)
    return {"idle round": median(times[1::2]), "round with one assignment": median(times[2::2])}


def command(*words: object) -> float:
    """Return the median CPU seconds of a whole process."""

    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [sys.executable, "-m", "annotate", *map(str, words)], check=True, capture_output=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return median(once() for _ in range(3))


def measure(folder: Path) -> dict[str, float]:
    votes, labels = folder / "out" / "votes.csv", folder / "out" / "labels.csv"
    seconds = watch_rounds(folder) | {"cold status": command("status", folder)}
    command("export", folder, "--votes")
    return seconds | {
        "export": command("export", folder),
        "export from CSV": command("export", votes, "-o", labels),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 100_000])
    parser.add_argument("--answered", type=float, default=1.0, help="the share of the HITs")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for size in given.sizes:
            prepare(Path(scratch, str(size)), size, given.answered)
        small, large = (measure(Path(scratch, str(size))) for size in given.sizes)
    print(f"CPU seconds at {given.sizes[0]:,} and {given.sizes[1]:,} items. Simulated workers.")
    ratios = {name: (small[name], large[name], most) for name, most in TARGETS.items()}
    ratios["export, from CSV and from the study"] = large["export from CSV"], large["export"], 3
    for name, (base, seconds, most) in ratios.items():
        print(f"{name:<36}{base:7.3f}{seconds:8.3f}{seconds / base:6.2f} times (target {most})")
    if any(seconds > most * base for base, seconds, most in ratios.values()):
        raise SystemExit("A target was missed.")


if __name__ == "__main__":
    main()
