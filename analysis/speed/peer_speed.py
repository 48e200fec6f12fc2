"""Times our statistics beside crowd-kit, statsmodels and krippendorff, on simulated votes.

Install the peers in an environment that has annotate. crowd-kit's own requirements include
transformers, which these methods do not use:

    pip install attrs nltk scikit-learn statsmodels tqdm krippendorff
    pip install --no-deps crowd-kit==1.4.2
    python -m analysis.speed.peer_speed [--items 200000] [--older CHECKOUT]

Every figure is CPU time on the same shuffled votes with string ids, and a short one is the median
of several runs. statsmodels and krippendorff want a table of counts, so they are timed with the
quickest pandas code that we know for it. Dawid–Skene is timed as whole processes, each side with
its default settings, which needs a Unix system. --older times the blend and `status` beside an
earlier version, such as one unpacked from `git archive`.
"""

import argparse
import compileall
import os
import platform
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from annotate.stats import fleiss_kappa, krippendorff_alpha, majority_vote

WORKERS, LABELS, VOTES_PER_ITEM, LAPS = 2000, 8, 5, 7
HERE = Path(__file__).parents[2]

OUR_LABELS = """
import annotate
annotate.dawid_skene(annotate.read_votes("votes.csv"))["label"].to_csv("labels.csv")
"""
CROWD_KIT = """
import time
import pandas as pd
from crowdkit.aggregation import DawidSkene
model = DawidSkene().fit(pd.read_csv("votes.csv"))
model.labels_.to_csv("labels.csv")
print(time.process_time())
model.probas_.assign(label=model.labels_).to_csv("theirs.csv")
"""
BLEND = """
import sys, time
import pandas as pd
from annotate import blend
votes = pd.read_csv("votes.csv")
blend(votes[:100])  # for its imports
start = time.process_time()
labels = blend(votes)
print(time.process_time() - start)
labels.to_pickle(f"{sys.argv[1]}.pickle")
"""


def simulated_votes(items: int) -> pd.DataFrame:
    """Each worker knows the answer 40% to 90% of the time, and otherwise guesses."""
    random = np.random.default_rng(0)
    item = np.repeat(np.arange(items), VOTES_PER_ITEM)
    steps = random.integers(1, WORKERS // VOTES_PER_ITEM, (items, VOTES_PER_ITEM))
    worker = (random.integers(WORKERS, size=(items, 1)) + steps.cumsum(axis=1)).ravel() % WORKERS
    knows = random.random(len(item)) < random.uniform(0.4, 0.9, WORKERS)[worker]
    truth = random.integers(LABELS, size=items)[item]
    label = np.where(knows, truth, random.integers(LABELS, size=len(item)))
    order = random.permutation(len(item))
    columns = {"task": item, "worker": worker, "label": label}
    return pd.DataFrame(
        {name: [f"{name}-{code}" for code in codes[order]] for name, codes in columns.items()}
    )


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def counts(votes: pd.DataFrame) -> np.typing.NDArray[np.intp]:
    (item, items), (label, labels) = pd.factorize(votes["task"]), pd.factorize(votes["label"])
    cells = np.bincount(item * len(labels) + label, minlength=len(items) * len(labels))
    return cells.reshape(len(items), len(labels))


def likeness(ours: Any, theirs: Any) -> str:
    if not isinstance(ours, pd.DataFrame):
        return f"{float(ours):.9f} and {theirs:.9f}"
    untied = ours["label"][~ours["tied"]]
    return f"{(untied == theirs.loc[untied.index]).mean():.2%} of untied labels equal"


def run(checkout: Path, folder: Path, *arguments: str) -> tuple[float, str]:
    """Return the CPU seconds of `python ARGUMENTS` in `folder`, and what it printed."""
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    before = _spent()
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return _spent() - before, done.stdout


def _spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def show(name: str, ours: float, theirs: float, remark: str = "") -> None:
    print(f"{name:<48}{ours:7.2f}{theirs:8.2f}{theirs / ours:7.2f}×  {remark}", flush=True)


def compare(name: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> None:
    """Take turns, so that a busy spell of the machine slows both."""
    laps = [(timed(ours), timed(theirs)) for _ in range(LAPS)]
    own, peer = ([lap[side][0] for lap in laps] for side in (0, 1))
    show(name, median(own), median(peer), likeness(laps[0][0][1], laps[0][1][1]))


def in_one_process(votes: pd.DataFrame) -> None:
    import krippendorff
    from crowdkit.aggregation import MajorityVote
    from statsmodels.stats import inter_rater

    def kappa() -> Any:
        return inter_rater.fleiss_kappa(counts(votes))

    def alpha() -> Any:
        return krippendorff.alpha(value_counts=counts(votes), level_of_measurement="nominal")

    compare("Kappa alone, statsmodels", lambda: fleiss_kappa(votes, intervals=False), kappa)
    compare("Kappa with intervals, statsmodels", lambda: fleiss_kappa(votes), kappa)
    compare("Alpha, krippendorff", lambda: krippendorff_alpha(votes), alpha)
    compare(
        "Majority, crowd-kit",
        lambda: majority_vote(votes),
        lambda: MajorityVote().fit_predict(votes),
    )


def from_csv_to_labels(folder: Path) -> None:
    """crowd-kit runs once, between ours. It writes the labels, and then the probabilities too."""
    export = ("-m", "annotate", "export", "votes.csv", "--method", "dawid-skene", "-o", "ours.csv")

    def ours() -> tuple[float, float]:
        return run(HERE, folder, "-c", OUR_LABELS)[0], run(HERE, folder, *export)[0]

    laps = [ours(), ours()]
    whole, printed = run(HERE, folder, "-c", CROWD_KIT)
    labels, exported = map(median, zip(*laps, ours(), strict=True))
    own, peer = (pd.read_csv(folder / name, index_col=0) for name in ("ours.csv", "theirs.csv"))
    alike = likeness(own, peer["label"])
    show("CSV to Dawid–Skene labels, crowd-kit", labels, float(printed), alike)
    show("The same with probabilities, by `export`", exported, whole)


def against_older(older: Path, folder: Path) -> None:
    checkouts = {"ours": HERE, "older": older}
    seconds = [float(run(c, folder, "-c", BLEND, name)[1]) for name, c in checkouts.items()]
    own, old = (pd.read_pickle(folder / f"{name}.pickle") for name in checkouts)
    gap = (own.filter(regex="^p_") - old.filter(regex="^p_")).abs().to_numpy().max()
    remark = f"{likeness(own, old['label'])}, probabilities within {gap:.0e}"
    show("Blend, older checkout", seconds[0], seconds[1], remark)

    run(older, folder, "-m", "annotate", "demo", "older")
    shutil.copytree(folder / "older", folder / "ours")
    laps = [
        [run(c, folder, "-m", "annotate", "status", name)[0] for name, c in checkouts.items()]
        for _ in range(LAPS)
    ]
    ours, theirs = map(median, zip(*laps, strict=True))
    show("`status` on the demo, older checkout", ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=200_000)
    parser.add_argument("--older", type=Path, help="a folder with an earlier version's source")
    parser.add_argument("--no-peers", action="store_true", help="compare only with --older")
    options = parser.parse_args()
    # pip compiled the peers. Without bytecode, ours would be compiled in every timed process.
    for checkout in filter(None, (HERE, options.older)):
        compileall.compile_dir(checkout / "annotate", quiet=1)
    votes = simulated_votes(options.items)
    warnings.filterwarnings("ignore", module="crowdkit")
    peers = () if options.no_peers else ("crowd-kit", "statsmodels", "krippendorff")
    print(f"{len(votes):,} votes; Python {platform.python_version()} on {platform.machine()}")
    print(", ".join(f"{name} {version(name)}" for name in (*peers, "pandas", "numpy", "scipy")))
    print(f"\n{'CPU seconds':<48}{'ours':>7}{'other':>8}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        votes.to_csv(Path(scratch, "votes.csv"), index=False)
        if peers:
            in_one_process(votes)
            from_csv_to_labels(Path(scratch))
        if options.older:
            against_older(options.older, Path(scratch))


if __name__ == "__main__":
    main()
