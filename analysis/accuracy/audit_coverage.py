"""How often the audit's 95% intervals hold the true precision, on simulated predictions.

    python -m analysis.accuracy.audit_coverage [--runs 200]

Each label has 10,000 predictions, whose chance of being right depends on their confidence. In the
uneven case only part of the sample is labelled: from 90% at the top down to 20% at the bottom.
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from annotate.stats.strata import TOPS, draw_strata, weighted_share
from annotate.tables.tabular import Tabular

ROWS = 10_000
MODELS: dict[str, Callable[[NDArray[np.float64]], NDArray[np.float64]]] = {
    "calibrated": lambda confidence: confidence,
    "uninformed": lambda confidence: 0.5 + 0 * confidence,
    "nearly always right": lambda confidence: 0.95 + 0.05 * confidence,
    "right only at the top": lambda confidence: 0.02 + 0.9 * confidence**8,
}


Outcomes = defaultdict[object, list[tuple[bool, float, float]]]


def simulate(size: int, runs: int, random: np.random.Generator) -> dict[str, Outcomes]:
    """Whether the interval held, the error and the width, for each way of labelling and case."""
    outcomes: dict[str, Outcomes] = {"all": defaultdict(list), "uneven": defaultdict(list)}
    for name, digits in itertools.product(MODELS, (1, 9)):  # One digit makes many ties.
        confidence = np.sort(random.random(ROWS).round(digits))[::-1]
        right = random.random(ROWS) < MODELS[name](confidence)
        # The truth gives each row the mean of those that it ties with.
        group = np.unique(confidence, return_inverse=True)[1]
        fair = (np.bincount(group, right) / np.bincount(group))[group]
        truths = {top: fair[: ROWS * top // 100].mean() for top in TOPS}
        for _ in range(runs):
            strata = draw_strata(confidence, size, random)
            for way, cells in outcomes.items():
                scores = {}
                for top, whole, drawn in strata:
                    done = random.random(len(drawn)) < (1 if way == "all" else 0.98 - 0.0078 * top)
                    scores[top] = whole, right[drawn[done]].tolist()
                for top, truth in truths.items():
                    if found := weighted_share([s for end, s in scores.items() if end <= top]):
                        share, low, high = found
                        outcome = low <= truth <= high, share - truth, high - low
                        cells[name, digits, top].append(outcome)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs, random = parser.parse_args().runs, np.random.default_rng(0)
    rows = []
    for size in (20, 100, 1000):
        for way, cells in simulate(size, runs, random).items():
            held, error, width = np.array([np.mean(cell, axis=0) for cell in cells.values()]).T
            figures = f"{held.mean():.1%}", f"{held.min():.1%}", f"{error.mean():+.3f}"
            rows.append([f"{size:,}", way, *figures, f"{width.mean():.2f}"])
    header = ("Size", "Labelled", "Coverage", "Worst of 32 cases", "Mean error", "Mean width")
    print(Tabular(header, rows, "rlrrrr").render("markdown"))


if __name__ == "__main__":
    main()
