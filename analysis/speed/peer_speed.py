"""Times our statistics beside crowd-kit, statsmodels and krippendorff, on simulated votes.

Install the peers in an environment that has annotate. crowd-kit's own requirements include
transformers, which these methods do not use:

    pip install attrs nltk scikit-learn statsmodels tqdm krippendorff
    pip install --no-deps crowd-kit==1.4.2
    python -m analysis.speed.peer_speed [--items 200000]

Every figure is CPU time from the same shuffled DataFrame of string ids, and the best of three runs
if a run takes under five seconds. statsmodels and krippendorff want a table of counts, so they are
timed with the quickest pandas code that we know for it.
"""

import argparse
import platform
import time
import warnings
from collections.abc import Callable
from hashlib import sha256
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from annotate.stats import blend, dawid_skene, fleiss_kappa, krippendorff_alpha, majority_vote

WORKERS, LABELS, VOTES_PER_ITEM, ROUNDS = 2000, 8, 5, 20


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
    laps: list[float] = []
    while len(laps) < 3 and min(laps, default=0) < 5:
        start = time.process_time()
        result = function()
        laps.append(time.process_time() - start)
    return min(laps), result


def counts(votes: pd.DataFrame) -> np.typing.NDArray[np.intp]:
    (item, items), (label, labels) = pd.factorize(votes["task"]), pd.factorize(votes["label"])
    cells = np.bincount(item * len(labels) + label, minlength=len(items) * len(labels))
    return cells.reshape(len(items), len(labels))


def likeness(ours: Any, theirs: Any) -> str:
    if not isinstance(ours, pd.DataFrame):
        return f"{float(ours):.9f} and {theirs:.9f}"
    untied = ours["label"][~ours["tied"]]
    return f"{(untied == theirs.loc[untied.index]).mean():.2%} of untied labels equal"


def main() -> None:
    import krippendorff
    from crowdkit.aggregation import DawidSkene, MajorityVote
    from statsmodels.stats import inter_rater

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=200_000)
    votes = simulated_votes(parser.parse_args().items)
    warnings.filterwarnings("ignore", module="crowdkit")
    packages = ("crowd-kit", "statsmodels", "krippendorff", "pandas", "numpy", "scipy")
    print(f"{len(votes):,} votes; Python {platform.python_version()} on {platform.machine()}")
    print(", ".join(f"{name} {version(name)}" for name in packages))
    print(f"\n{'CPU seconds':<48}{'ours':>7}{'peer':>8}{'ratio':>8}")

    def compare(name: str, function: Callable[[], Any], peer: tuple[float, Any]) -> None:
        seconds, result = timed(function)
        figures = f"{seconds:7.2f}{peer[0]:8.2f}{peer[0] / seconds:7.1f}×"
        print(f"{name:<48}{figures}  {likeness(result, peer[1])}", flush=True)

    peer = timed(lambda: MajorityVote().fit_predict(votes))
    compare("Majority, crowd-kit", lambda: majority_vote(votes), peer)
    digests = votes.assign(task=[sha256(text.encode()).hexdigest()[:30] for text in votes["task"]])
    peer = timed(lambda: MajorityVote().fit_predict(digests))
    compare("Majority, crowd-kit, random 30-character ids", lambda: majority_vote(digests), peer)
    peer = timed(lambda: inter_rater.fleiss_kappa(counts(votes)))
    compare("Kappa, statsmodels", lambda: fleiss_kappa(votes), peer)
    peer = timed(
        lambda: krippendorff.alpha(value_counts=counts(votes), level_of_measurement="nominal")
    )
    compare("Alpha, krippendorff", lambda: krippendorff_alpha(votes), peer)

    peer = timed(lambda: DawidSkene(n_iter=ROUNDS, tol=-np.inf).fit_predict(votes))
    compare(
        f"Classic Dawid–Skene, crowd-kit, {ROUNDS} rounds",
        lambda: dawid_skene(votes, rounds=ROUNDS, tolerance=0, shrink=False),
        peer,
    )
    compare(
        f"Shrunk Dawid–Skene, crowd-kit, {ROUNDS} rounds",
        lambda: dawid_skene(votes, rounds=ROUNDS, tolerance=0),
        peer,
    )
    compare(f"Blend, crowd-kit's Dawid–Skene, {ROUNDS} rounds", lambda: blend(votes), peer)
    model = DawidSkene()
    peer = timed(lambda: model.fit_predict(votes))
    name = f"Blend, crowd-kit's default ({len(model.loss_history_)} rounds)"
    compare(name, lambda: blend(votes), peer)


if __name__ == "__main__":
    main()
