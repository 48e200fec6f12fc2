"""Time and peak memory of `annotate agreement` on long tables of simulated votes.

Ids are as long as MTurk's, each item has five votes, and the rows are shuffled, which is the
hardest order to encode. Peak memory is the whole process's, and needs a Unix system.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

VOTES_PER_ITEM = 5
WORKERS = 20_000


def write_votes(path: Path, votes: int) -> None:
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    random = np.random.default_rng(0)
    items = votes // VOTES_PER_ITEM
    item, turn = np.divmod(random.permutation(items * VOTES_PER_ITEM), VOTES_PER_ITEM)
    worker = (random.integers(WORKERS, size=items)[item] + 977 * turn) % WORKERS
    truth = random.integers(3, size=items)[item]
    label = np.where(random.random(len(item)) < 0.8, truth, random.integers(3, size=len(item)))
    table = pa.table(
        {
            "item": pa.array([f"3{number:029X}" for number in range(items)]).take(item),
            "worker": pa.array([f"A{number:013X}" for number in range(WORKERS)]).take(worker),
            "label": pa.array(["negative", "neutral", "positive"]).take(label),
        }
    )
    if path.suffix == ".parquet":
        parquet.write_table(table, path)
    else:
        with pa.output_stream(path) as file:  # compresses by the name's ending
            csv.write_csv(table, file)


def measure(path: Path) -> tuple[dict[str, float], float, float, float]:
    """Return the command's JSON, its wall and CPU seconds, and its peak megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "annotate", "agreement", str(path), "--format", "json"]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        wall = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"The command failed on {path.name}.")
        output.seek(0)
        result = json.load(output)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return result, wall, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 3, 10])
    parser.add_argument("--format", choices=["csv", "csv.gz", "parquet"], default="csv")
    options = parser.parse_args()
    print(f"{'votes':>11} {'file MB':>8} {'wall s':>7} {'CPU s':>6} {'peak MB':>8} {'kappa':>6}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"votes.{options.format}"
        for millions in options.millions:
            # A child's peak starts from its parent's, so this process must stay small.
            writer = multiprocessing.Process(target=write_votes, args=(path, int(millions * 1e6)))
            writer.start()
            writer.join()
            if writer.exitcode:
                sys.exit("The votes could not be written.")
            result, wall, cpu, peak = measure(path)
            print(
                f"{result['votes']:>11,} {path.stat().st_size / 1e6:>8.0f} {wall:>7.1f} "
                f"{cpu:>6.1f} {peak:>8.0f} {result['kappa']:>6.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
