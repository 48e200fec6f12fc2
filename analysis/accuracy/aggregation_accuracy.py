"""Scores each way to aggregate against the reference labels of real crowds.

    python -m analysis.accuracy.aggregation_accuracy DATA/crowd

Each subfolder holds votes.csv (item, worker, label) and truth.csv (item, label). Sets with more
than ten different votes are ratings, and are skipped. Where crowd-kit is installed (see
peer_speed.py), its Dawid–Skene is scored too, and compared with our classic model.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from annotate.stats import dawid_skene
from annotate.stats.aggregation.methods import aggregate

Method = Callable[[pd.DataFrame], pd.DataFrame]
DRAWS = 3


def crowd_kit(votes: pd.DataFrame, rounds: int = 100, tolerance: float = 1e-5) -> pd.DataFrame:
    from crowdkit.aggregation import DawidSkene

    with warnings.catch_warnings(action="ignore"):
        model = DawidSkene(n_iter=rounds, tol=tolerance)
        table: pd.DataFrame = model.fit_predict_proba(votes.rename(columns={"item": "task"}))
    return table.add_prefix("p_")


def samples(votes: pd.DataFrame, truth: "pd.Series[str]") -> Iterator[tuple[str, pd.DataFrame]]:
    """All the votes, then five random votes on up to 1,000 and on 100 items with a reference."""
    yield "all votes", votes
    known = votes[votes["item"].isin(truth.index)]
    known = known[known.groupby("item")["item"].transform("size") >= 5]
    for seed in range(DRAWS):
        five = known.sample(frac=1, random_state=seed).groupby("item").head(5)
        items = five["item"].drop_duplicates().sample(frac=1, random_state=seed)
        yield "five votes", five[five["item"].isin(items[:1000])]
        yield "pilot", five[five["item"].isin(items[:100])]


def score(result: pd.DataFrame, truth: "pd.Series[str]") -> dict[str, float]:
    """Ties count at their expected value. ECE uses ten bins of equal width."""
    truth = truth[truth.index.isin(result.index)]
    table = result.filter(regex="^p_").loc[truth.index]
    chances = table.to_numpy(dtype=float)
    right = np.equal.outer(("p_" + truth).to_numpy(dtype=str), table.columns.to_numpy(dtype=str))
    confidence = chances.max(axis=1)
    leaders = chances >= confidence[:, None] - 1e-6
    credit = (leaders & right).sum(axis=1) / leaders.sum(axis=1)
    bins = np.minimum(confidence * 10 + 1e-9, 9).astype(int)
    return {
        "accuracy": 100 * credit.mean(),
        "confidence": 100 * confidence.mean(),
        "Brier": (((chances - right) ** 2).sum(axis=1) + ~right.any(axis=1)).mean(),
        "ECE": 100 * np.abs(np.bincount(bins, weights=confidence - credit)).sum() / len(truth),
    }


def gap_to_crowd_kit(votes: pd.DataFrame) -> float:
    theirs = crowd_kit(votes, rounds=10, tolerance=-np.inf)
    ours = dawid_skene(votes, rounds=10, tolerance=0, shrink=False)
    return float((ours[theirs.columns] - theirs).abs().to_numpy().max())


def report(scores: pd.DataFrame) -> None:
    for sample in scores["sample"].unique():
        rows = scores[scores["sample"] == sample]
        by_set = rows.pivot_table("accuracy", "set", "method", sort=False)
        summary = rows.drop(columns=["sample", "set"]).groupby("method", sort=False).mean()
        summary["worst against majority"] = by_set.sub(by_set["majority"], axis=0).min()
        print(f"\n{sample}, {len(by_set)} sets")
        if sample == "all votes":
            print(by_set.round(2).to_string(), end="\n\n")
        print(summary.round(3).to_string())
        if "crowd-kit" in by_set:
            lead = by_set["blend"] - by_set["crowd-kit"]
            error = lead.std() / len(lead) ** 0.5
            print(f"blend − crowd-kit: {lead.mean():.2f} points, standard error {error:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    methods: dict[str, Method] = {
        "majority": aggregate,
        "classic": partial(dawid_skene, shrink=False),
        "dawid-skene": partial(aggregate, method="dawid-skene"),
        "blend": partial(aggregate, method="blend"),
    }
    if find_spec("crowdkit"):
        methods["crowd-kit"] = crowd_kit
    rows, gaps = [], []
    for path in sorted(parser.parse_args().folder.glob("*/votes.csv")):
        votes = pd.read_csv(path, dtype=str)
        if votes["label"].nunique() > 10:
            continue
        truth = pd.read_csv(path.with_name("truth.csv"), dtype=str).set_index("item")["label"]
        for sample, kept in samples(votes, truth):
            for name, method in methods.items():
                where = {"set": path.parent.name, "sample": sample, "method": name}
                rows.append({**where, **score(method(kept), truth)})
        if "crowd-kit" in methods:
            gaps.append(gap_to_crowd_kit(votes))
    if not rows:
        parser.error("no subfolder holds a votes.csv of categories")
    report(pd.DataFrame(rows))
    if gaps:
        print(f"\nClassic against crowd-kit, ten rounds: probabilities differ by {max(gaps):.0e}")


if __name__ == "__main__":
    main()
