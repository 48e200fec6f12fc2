"""How often kappa's 95% intervals hold the true value, on simulated votes.

    python -m analysis.accuracy.interval_coverage [--runs 100] [--cells FILE.csv]

Two kinds of crowd have a known kappa, overall and for every label. In one, each worker copies the
item's true label or else guesses. In the other, each item has its own label shares, drawn from a
Dirichlet distribution, so that some items are clear and some are ambiguous.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
import pandas as pd

from annotate.stats import fleiss_kappa
from annotate.stats.votes import EncodedVotes

SHARES = {
    "50/50": (0.5, 0.5),
    "95/5": (0.95, 0.05),
    "five, 50 to 2": (0.5, 0.25, 0.15, 0.08, 0.02),
}
DESIGN: dict[str, tuple[str | float, ...]] = {
    "items": (10, 30, 100, 1000),
    "kappa": (0.0, 0.3, 0.7, 0.95),
    "votes": ("2", "5", "2 to 10"),
    "shares": tuple(SHARES),
    "crowd": ("copy", "Dirichlet"),
}


def simulate(
    random: np.random.Generator, items: int, kappa: float, votes: str, shares: str, crowd: str
) -> EncodedVotes:
    p = np.array(SHARES[shares])
    if crowd == "Dirichlet" and kappa:
        chances = random.dirichlet(p * (1 / kappa - 1), size=items)
    else:
        chances = kappa**0.5 * random.multinomial(1, p, size=items) + (1 - kappa**0.5) * p
    sizes = random.integers(2, 11, items) if votes == "2 to 10" else np.full(items, int(votes))
    counts = random.multinomial(sizes, chances)
    item, label = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(p))
    ids = (pd.RangeIndex(count) for count in (items, len(item), len(p)))
    return EncodedVotes(item, np.arange(len(item)), label, next(ids), next(ids), next(ids), 0, 0)


def coverage(runs: list[EncodedVotes], truth: float) -> dict[str, float]:
    """Percentages of the runs in which kappa is defined. "Plain" is kappa ± 1.96 SE."""
    outcomes = []
    for kappa in map(fleiss_kappa, runs):
        rarest = len(kappa.per_label) - 1
        for name, value, se, interval in (
            ("overall", kappa.overall, kappa.se, kappa.interval),
            (
                "rarest label",
                kappa.per_label[rarest],
                kappa.per_label_se[rarest],
                kappa.per_label_interval[rarest],
            ),
        ):
            if value is not None and se is not None and interval is not None:
                outcomes.append((name, interval[0] <= truth <= interval[1]))
                outcomes.append((f"{name}, plain", abs(value - truth) <= 1.96 * se))
    frame = pd.DataFrame(outcomes, columns=["name", "held"])
    return {str(name): 100 * held.mean() for name, held in frame.groupby("name")["held"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="simulated studies in each cell")
    parser.add_argument("--cells", type=Path, help="also write every cell to this CSV file")
    options = parser.parse_args()
    random = np.random.default_rng(0)
    rows = []
    for items, kappa, votes, shares, crowd in itertools.product(*DESIGN.values()):
        cell = int(items), float(kappa), str(votes), str(shares), str(crowd)
        runs = [simulate(random, *cell) for _ in range(options.runs)]
        rows.append({**dict(zip(DESIGN, cell, strict=True)), **coverage(runs, float(kappa))})
    cells = pd.DataFrame(rows).set_index(list(DESIGN))
    if options.cells:
        cells.to_csv(options.cells)
    print(f"Coverage (%) in {len(cells)} cells of {options.runs} runs")
    for factor in DESIGN:
        print("", cells.groupby(factor).agg(["mean", "min"]).round(1).to_string(), sep="\n")
    for name in ("overall", "rarest label"):
        low = cells[name][cells[name] < 90]
        print(f"\n{name}: {len(low)} cells under 90%")
        print(low.nsmallest(12).round(1).to_string())


if __name__ == "__main__":
    main()
