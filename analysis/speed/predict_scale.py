"""Time and peak memory of `annotate model predict`, with all six groups and the extras.

    python -m analysis.speed.predict_scale DATA/relations --wordnet /usr/share/wordnet

No whole PPDB file is at hand, so the input is made up: a gzipped file in version 2.0's format, in
which every pair differs. Its words are PPDB-XL's, and 40% of its pairs have several words.
"""

import argparse
import gzip
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from annotate.readers.corpora.ppdb import read_neighbours, read_rules

NEIGHBOURS = "ppdb/ppdb-1.0-xl-lexical-neighbours.txt"
COMMAND = [sys.executable, "-c", "from annotate.cli import main; main()", "model"]


def write_rules(data: Path, path: Path, count: int) -> None:
    lists = list(read_neighbours(data / NEIGHBOURS))
    scores = next(read_rules(data / "ppdb/ppdb-2.0-lines.txt")).features
    rng = random.Random(0)
    seen: set[str] = set()
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        while len(seen) < count:
            p1, others = rng.choice(lists)
            # One side is a paraphrase of the other, until those pairs run out.
            p2 = rng.choice(others)
            if rng.random() < 0.4:
                extra = rng.choice(lists)[0]
                p1, p2 = f"the {extra} {p1}", f"{extra} {p2}"
            elif f"{p1} ||| {p2}" in seen:
                p2 = rng.choice(lists)[0]
            if (pair := f"{p1} ||| {p2}") not in seen:
                seen.add(pair)
                file.write(f"[X] ||| {pair} ||| {scores} ||| 0-0 ||| Equivalence\n")


def measured(*words: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of a command, on one thread."""
    start = time.monotonic()
    process = subprocess.Popen(
        [*COMMAND, *map(str, words)],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`annotate model {words[0]}` failed.")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with pavlick2015, ppdb and ud")
    parser.add_argument("--wordnet", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="one trained with these resources")
    parser.add_argument("--pairs", type=int, nargs="+", default=[100_000, 1_000_000])
    args = parser.parse_args()
    data = args.data
    resources = [
        *("--parses", data / "ud", "--ppdb", data / NEIGHBOURS, "--wordnet", args.wordnet),
        *("--translations", data / "translations/freedict.tsv"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        model = args.model or Path(folder, "model.json")
        if not args.model:
            labels = data / "pavlick2015/pairs.tsv"
            measured("train", labels, *resources, "--no-ablation", "--folds", 2, "-o", model)
        print("| Pairs | Wall s | CPU s | Peak MB |\n|--:|--:|--:|--:|", flush=True)
        for count in args.pairs:
            rules, output = Path(folder, "rules.gz"), Path(folder, "labelled.csv")
            # Apart, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_rules, data, rules, count).result()
            wall, cpu, peak = measured("predict", model, rules, "-o", output, *resources)
            with output.open("rb") as file:
                if sum(1 for _ in file) != count + 1:
                    sys.exit("The output does not have one row for each pair.")
            print(f"| {count:,} | {wall:.0f} | {cpu:.0f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
