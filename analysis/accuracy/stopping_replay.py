"""Replays real crowds under each stopping rule, against the majority of five votes.

    python -m analysis.accuracy.stopping_replay DATA/crowd

Each draw keeps five random votes, in random order, on up to 1,000 items with a reference label.
A rule sees only the votes that it has bought: no reference label, and no controls. Sets with
more than ten different votes are ratings, and are skipped.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from analysis.accuracy.aggregation_accuracy import score
from annotate.stats import fleiss_kappa
from annotate.stats.aggregation.methods import aggregate
from annotate.stats.stopping import Ballot, Stopping, votes_needed

CAP, ITEMS = 5, 1000
COLUMNS = ["item", "worker", "label"]


def draw(votes: pd.DataFrame, truth: "pd.Series[str]", seed: int) -> pd.DataFrame:
    known = votes[votes["item"].isin(truth.index)]
    known = known[known.groupby("item")["item"].transform("size") >= CAP]
    five = known.sample(frac=1, random_state=seed).groupby("item").head(CAP)
    items = five["item"].drop_duplicates().sample(frac=1, random_state=seed)
    return five[five["item"].isin(items[:ITEMS])]


def replay(stopping: Stopping, five: pd.DataFrame, batches: int) -> pd.DataFrame:
    """Buy in rounds until no item is in doubt, as `review` does. Each round adds a batch."""
    unbought: dict[str, list[Ballot]] = defaultdict(list)
    for item, worker, label in five[COLUMNS].itertuples(index=False):
        unbought[item].append((item, worker, label))
    items = list(unbought)
    bought: list[Ballot] = []
    published = 0
    while True:
        published += -(-len(items) // batches)
        needed = votes_needed(stopping, items[:published], bought)
        if published >= len(items) and not any(needed.values()):
            return pd.DataFrame(bought, columns=COLUMNS)
        for item, more in needed.items():
            bought += unbought[item][:more]
            del unbought[item][:more]


def measure(path: Path, given: argparse.Namespace) -> Iterator[dict[str, object]]:
    votes = pd.read_csv(path, dtype=str)
    if votes["label"].nunique() > 10:
        return
    truth = pd.read_csv(path.with_name("truth.csv"), dtype=str).set_index("item")["label"]
    for seed in range(given.draws):
        five = draw(votes, truth, seed)
        majority = score(aggregate(five), truth)["accuracy"]
        for stopping in (Stopping("lossless", CAP), Stopping("confident", CAP, given.confidence)):
            bought = replay(stopping, five, given.batches)
            accuracy = score(aggregate(bought, stopping.method), truth)["accuracy"]
            first = bought.groupby("item").head(stopping.first_votes)
            yield {
                "set": path.parent.name,
                "rule": stopping.rule,
                "votes": len(bought) / five["item"].nunique(),
                "five-vote majority": majority,
                "accuracy": accuracy,
                "points": accuracy - majority,
                "κ error, first votes": kappa(first) - kappa(five),
                "κ error, all votes": kappa(bought) - kappa(five),
            }


def kappa(votes: pd.DataFrame) -> float:
    overall = fleiss_kappa(votes).overall
    return float("nan") if overall is None else overall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--confidence", type=float, default=0.9)
    parser.add_argument("--batches", type=int, default=1, help="publish the items in so many parts")
    given = parser.parse_args()
    rows = [r for path in sorted(given.folder.glob("*/votes.csv")) for r in measure(path, given)]
    if not rows:
        parser.error("no subfolder holds a votes.csv of categories")
    for rule, own in pd.DataFrame(rows).groupby("rule", sort=False):
        by_set = own.drop(columns="rule").groupby("set").mean()
        points = by_set["points"]
        print(f"\n{rule!s}, {len(by_set)} sets")
        print(pd.concat([by_set, by_set.mean().to_frame("mean").T]).round(3).to_string())
        print(f"Standard error of the mean gain: {points.std() / len(points) ** 0.5:.2f} points")
        print(f"Worst set: {points.idxmin()}, {points.min():+.2f} points")


if __name__ == "__main__":
    main()
