"""Measure how lists are combined, and check Plackett–Luce scores against choix, which it needs."""

import json

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from analysis.accuracy.answers.common import data_folder, print_scaling, read_crowd, subsample
from analysis.accuracy.answers.comparison_crowds import (
    coverage,
    draw_tuples,
    on_prompts,
    orders,
    scores_of,
)
from annotate.questions.ranking.combine import METHODS, combine_rankings
from annotate.stats.ranking.leaderboard import Ranking
from annotate.stats.ranking.lists import rank_lists

Crowd = tuple[pd.DataFrame, dict[str, list[str]]]


def simulated(size: int, per_item: int, workers: int, noise: str, seed: int) -> Crowd:
    chance = np.random.default_rng(seed)
    items = 600 // per_item
    item = np.arange(items).repeat(per_item)
    worker = chance.random((items, workers)).argsort(axis=1)[:, :per_item].ravel()
    spreads = {
        "alike": np.ones(workers),
        "varied": chance.lognormal(0, 0.7, workers),
        "guessing": np.where(np.arange(workers) % 4, 0.8, 100),
    }
    merits = chance.normal(size=(items, size))
    felt = merits[item] + chance.normal(size=(len(item), size)) * spreads[noise][worker, None]
    answers = felt.argsort().astype(str).tolist()
    votes = pd.DataFrame({"item": item.astype(str), "worker": worker, "answer": answers})
    return votes, {str(at): order for at, order in enumerate(merits.argsort().astype(str).tolist())}


def print_taus(name: str, crowds: list[Crowd]) -> None:
    def tau(method: str) -> float:
        taus = [
            kendalltau(range(len(label)), [truth[str(item)].index(c) for c in label]).statistic
            for votes, truth in crowds
            for item, label in combine_rankings(votes, method=method)["label"].items()
        ]
        return float(np.mean(taus))

    print(f"  {name:52}" + "".join(f"{tau(method):10.4f}" for method in METHODS))


def print_coverage() -> None:
    strengths = np.linspace(-1, 1, 8)

    def rank(prompts: int, each: int, seed: int) -> Ranking:
        chance = np.random.default_rng(seed)
        shown = draw_tuples(chance, len(strengths), prompts * each, 4)
        prompt = np.arange(prompts).repeat(each)
        merits = on_prompts(chance, strengths, prompts)[prompt[:, None], shown]
        lists = orders(chance, shown, merits).tolist()
        return rank_lists(pd.DataFrame({"order": lists, "prompt": prompt}))

    truth = scores_of(rank(100_000, 2, 0)).sort_index().to_numpy(float)
    for prompts in (5, 20, 100):
        covered = np.mean([coverage(rank(prompts, 10, seed), truth)[0] for seed in range(1, 201)])
        print(f"Coverage with {prompts} correlated prompts: {covered:.3f}")


def main() -> None:
    import choix

    votes, references = read_crowd(data_folder(__doc__) / "answers" / "ranking")
    truth = {item: json.loads(order) for item, order in references.items()}
    print(f"{'Mean Kendall τ':54}" + "".join(f"{method:>10}" for method in METHODS))
    print_taus("real crowd", [(votes, truth)])
    print_taus("real crowd, 5 votes", [(subsample(votes, 5, seed), truth) for seed in range(50)])
    for size, per_item, workers in ((4, 3, 12), (4, 3, 600), (10, 5, 600), (10, 30, 600)):
        for noise in ("alike", "varied", "guessing"):
            crowds = [simulated(size, per_item, workers, noise, seed) for seed in range(5)]
            print_taus(
                f"simulated: {size} places, {per_item} of {workers} workers, {noise}", crowds
            )

    lists = votes.loc[votes["item"] == "US Holidays", "answer"].map(json.loads)
    ours = scores_of(rank_lists(lists.to_frame("order")))
    numbered = [tuple(map(ours.index.tolist().index, order)) for order in lists]
    theirs = choix.opt_rankings(len(ours), numbered, alpha=0.5)
    print(f"Largest difference from choix: {np.abs(ours - theirs).max():.1e}")
    print_coverage()
    print_scaling(votes, {"combine": combine_rankings})


if __name__ == "__main__":
    main()
