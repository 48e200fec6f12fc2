"""The time and memory that `annotate audit` takes to draw from a large file of predictions.

python -m analysis.speed.audit_scale [--rows 2000000]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from annotate.readers.corpora.relations import RELATIONS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    rows, draw = parser.parse_args().rows, random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        with Path(scratch, "p.tsv").open("w") as file:
            file.write("p1\tp2\tlabel\tconfidence\n")
            for n in range(rows):
                file.write(f"left {n}\tright {n}\t{draw.choice(RELATIONS)}\t{draw.random():.4f}\n")
        start = time.monotonic()
        command = [sys.executable, "-m", "annotate", "audit", "study", "--predictions", "p.tsv"]
        subprocess.run(command, cwd=scratch, check=True)
        wall, used = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024  # Linux counts in KB.
    print(f"{rows:,} rows: {wall:.0f} s, {cpu:.0f} s of CPU, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    main()
