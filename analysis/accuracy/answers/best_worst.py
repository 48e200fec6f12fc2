"""Check best-worst scores against published ones, and measure their intervals' coverage."""

import json
import time

import numpy as np
import pandas as pd

from analysis.accuracy.answers.common import data_folder, read_csv
from analysis.accuracy.answers.comparison_crowds import coverage, draw_tuples, orders, scores_of
from annotate.stats.ranking.best_worst import rank_best_worst
from annotate.stats.ranking.leaderboard import Ranking

STRENGTHS = np.random.default_rng(0).normal(size=40)


def simulated(tuples: int, per_tuple: int, seed: int) -> Ranking:
    chance = np.random.default_rng(seed)
    shown = draw_tuples(chance, len(STRENGTHS), tuples, 4).repeat(per_tuple, axis=0)
    best, *_, worst = orders(chance, shown, STRENGTHS[shown]).T
    return rank_best_worst(pd.DataFrame({"shown": shown.tolist(), "best": best, "worst": worst}))


def main() -> None:
    folder = data_folder(__doc__) / "answers" / "best-worst"
    answers = read_csv(folder / "answers.csv")
    votes = pd.DataFrame(answers["answer"].map(json.loads).tolist())
    start = time.process_time()
    ranking = rank_best_worst(votes.assign(shown=answers["item"].str.split("|")))
    print(f"{len(votes):,} votes ranked in {time.process_time() - start:.1f} CPU s")
    # The source hides many comments under the one name "masked", which has no published score.
    published = read_csv(folder / "published.csv").set_index("object")["score"].astype(float)
    gaps = (scores_of(ranking)[published.index] - published).abs()
    print(f"Largest difference from {len(gaps):,} published scores: {gaps.max():.4f}")
    print(f"Split-half Spearman correlation: {ranking.split_half:.3f}")

    truth = scores_of(simulated(200_000, 1, 0)).sort_index().to_numpy(float)
    for tuples, per_tuple in ((40, 4), (80, 1), (80, 6), (400, 3)):
        results = [coverage(simulated(tuples, per_tuple, seed), truth) for seed in range(1, 101)]
        covered, width = np.mean(results, axis=0)
        print(
            f"Simulated, {tuples} tuples × {per_tuple}: coverage {covered:.3f}, width {width:.2f}"
        )


if __name__ == "__main__":
    main()
