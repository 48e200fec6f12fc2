"""Measure rankings from pairs: order, choix and crowd-kit, coverage and adaptive rounds.

Needs choix and crowd-kit.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from analysis.accuracy.answers.common import cpu_seconds, read_crowd
from analysis.accuracy.answers.comparison_crowds import (
    HABITS,
    coverage,
    draw_tuples,
    in_order,
    on_prompts,
    pair_votes,
    scores_of,
    scores_over_all_prompts,
)
from annotate.errors import InputError
from annotate.stats.ranking.design import Design, Matchup
from annotate.stats.ranking.needs import pair_needs
from annotate.stats.ranking.pairs import bradley_terry, rank_pairs
from annotate.stats.votes import Floats


def for_crowd_kit(votes: pd.DataFrame) -> pd.DataFrame:
    return votes.assign(label=votes["left"].where(votes["outcome"] == 1, votes["right"]))


def print_real(data: Path) -> None:
    import choix
    from crowdkit.aggregation import NoisyBradleyTerry

    votes, grades = read_crowd(data / "answers" / "pairwise")
    truth = pd.Series(grades).astype(float)
    votes[["left", "right"]] = votes["item"].str.split("|", expand=True)
    votes["outcome"] = votes["answer"] == votes["left"]
    swap = np.random.default_rng(0).random(len(votes)) < 0.5
    swapped = votes.assign(
        left=votes["left"].mask(swap, votes["right"]),
        right=votes["right"].mask(swap, votes["left"]),
        outcome=votes["outcome"] ^ swap,
    )
    print(f"{'Pairs in order, real crowd':36}{'as filed':>10}{'shuffled':>10}")
    methods: dict[str, Callable[[pd.DataFrame], pd.Series[float]]] = {
        "rank_pairs": lambda v: scores_of(rank_pairs(v)),
        "rank_pairs, sides unknown": lambda v: scores_of(rank_pairs(v, sides_known=False)),
        "bradley_terry": bradley_terry,
        "crowd-kit NoisyBradleyTerry": lambda v: NoisyBradleyTerry().fit_predict(for_crowd_kit(v)),
    }
    for name, method in methods.items():
        shares = (in_order(method(each), truth) for each in (votes, swapped))
        print(f"  {name:34}" + "".join(f"{share:10.4f}" for share in shares))

    ours = bradley_terry(votes)
    losers = votes["right"].where(votes["outcome"], votes["left"])
    number = {name: at for at, name in enumerate(ours.index)}
    duels = [(number[a], number[b]) for a, b in zip(votes["answer"], losers, strict=True)]
    theirs = choix.opt_pairwise(len(ours), duels, alpha=0.5, tol=1e-9)  # α is 1 / (2 × variance).
    print(f"Largest difference from choix: {np.abs(ours - theirs).max():.1e}")


def print_simulated() -> None:
    print(f"{'Pairs in order, simulated':56}{'plain':>8}{'weighed':>8}")
    for candidates, pairs, repeats, workers in ((20, 200, 3, 12), (200, 600, 6, 200)):
        for habit in HABITS:
            shares = []
            for chance in map(np.random.default_rng, range(20)):
                truth = chance.normal(size=candidates)
                shown = draw_tuples(chance, candidates, pairs).repeat(repeats, axis=0)
                votes = pair_votes(chance, shown, truth[shown], workers, habit)
                try:
                    both = bradley_terry(votes), scores_of(rank_pairs(votes))
                except InputError:  # By chance the pairs do not connect.
                    continue
                shares.append([in_order(scores, pd.Series(truth)) for scores in both])
            name = f"{candidates} candidates, {len(shown)} votes, {workers} workers, {habit}"
            print(f"  {name:54}" + "".join(f"{share:8.3f}" for share in np.mean(shares, axis=0)))


def print_speed() -> None:
    from crowdkit.aggregation import BradleyTerry

    print(
        f"{'CPU s, a million votes':24}{'crowd-kit':>10}{'plain':>8}{'ratio':>8}{'rank_pairs':>12}"
    )
    chance = np.random.default_rng(0)
    for candidates in (20, 200, 2000):
        shown = draw_tuples(chance, candidates, 1_000_000)
        votes = pair_votes(chance, shown, chance.normal(size=candidates)[shown], 2000, "guessing")
        votes = for_crowd_kit(votes.astype({"left": str, "right": str, "worker": str}))
        runs = BradleyTerry(n_iter=100).fit_predict, bradley_terry, rank_pairs
        theirs, ours, whole = (cpu_seconds(partial(run, votes)) for run in runs)
        print(
            f"  {candidates:5} candidates{theirs:16.2f}{ours:8.2f}{theirs / ours:8.1f}{whole:12.1f}"
        )


def print_coverage() -> None:
    print(f"{'Coverage, correlated prompts':64}{'covered':>8}{'width':>7}{'by votes':>9}")
    for systems, prompts, each, workers, habit, spread in (
        (6, 3, 45, 20, "careful", 1),
        (6, 5, 45, 20, "careful", 1),
        (6, 10, 45, 20, "careful", 1),
        (2, 10, 10, 20, "careful", 1),
        (6, 30, 45, 20, "careful", 1),
        (6, 200, 15, 20, "careful", 1),
        (6, 200, 15, 1000, "careful", 1),
        (30, 100, 6, 20, "careful", 1),
        (6, 50, 30, 20, "guessing", 1),
        (6, 50, 30, 20, "one-sided", 1),
        (6, 50, 30, 20, "careful", 2.5),
    ):
        results = []
        for chance in map(np.random.default_rng, range(200)):
            strengths = chance.normal(0, spread, systems)
            shown = draw_tuples(chance, systems, prompts * each // 3).repeat(3, axis=0)
            prompt = np.arange(len(shown)) // 3 * prompts // (len(shown) // 3)
            merits = on_prompts(chance, strengths, prompts)[prompt[:, None], shown]
            votes = pair_votes(chance, shown, merits, workers, habit)
            truth = scores_over_all_prompts(strengths)
            by_prompts = coverage(rank_pairs(votes.assign(prompt=prompt)), truth)
            results.append([*by_prompts, coverage(rank_pairs(votes), truth)[0]])
        name = f"{systems} systems (sd {spread}), {prompts} prompts × {each}, {workers} {habit}"
        print("  {:62}{:8.3f}{:7.2f}{:9.3f}".format(name, *np.mean(results, axis=0)))


def buy_rounds(
    chance: Generator, merits: Floats, each: int, rounds: int, adaptive: bool
) -> Iterator[pd.DataFrame]:
    """Yield the votes so far after each round, as a study would design them; one vote an item."""
    names = list(map(str, range(merits.shape[1])))
    available = dict.fromkeys(map(str, range(len(merits))), names)
    made: list[Matchup] = []
    votes = pd.DataFrame()
    for _ in range(rounds):
        design = Design(available, 2, earlier=made, seed=int(chance.integers(2**31)))
        drawn: Iterator[Matchup] = chain(design.connecting(), design.balanced())
        if adaptive and made:
            needs = pair_needs(votes).astype({"left": str, "right": str})
            drawn = design.neediest(needs.itertuples(index=False, name=None))
        made += (new := list(islice(drawn, each)))
        shown = np.array([matchup.candidates for matchup in new]).astype(int)
        prompt = np.array([matchup.prompt for matchup in new]).astype(int)
        bought = pair_votes(chance, shown, merits[prompt[:, None], shown]).assign(prompt=prompt)
        yield (votes := pd.concat([votes, bought], ignore_index=True))


def print_adaptive(rounds: int = 5) -> None:
    print("Pairs in order after each round, then coverage")
    for systems, prompts, each, runs in (
        (8, 200, 150, 200),
        (20, 100, 300, 100),
        (100, 1, 250, 50),
    ):
        curves = []
        for adaptive in (False, True):
            results = []
            for chance in map(np.random.default_rng, range(runs)):
                strengths, spread = chance.normal(size=systems), float(prompts > 1)
                merits = on_prompts(chance, strengths, prompts, spread)
                bought = list(buy_rounds(chance, merits, each, rounds, adaptive))
                shares = [in_order(bradley_terry(v), pd.Series(strengths)) for v in bought]
                truth = scores_over_all_prompts(strengths, spread)
                results.append([*shares, coverage(rank_pairs(bought[-1]), truth)[0]])
            curves.append(np.mean(results, axis=0))
            name = f"{systems} candidates, {prompts} prompts, {'adaptive' if adaptive else 'even'}"
            print(f"  {name:40}" + "".join(f"{share:8.4f}" for share in curves[-1]))
        needed = each * np.interp(curves[0][-2], curves[1][:-1], range(1, rounds + 1))
        saved = 1 - needed / (each * rounds)
        print(f"  Saved for the order that {each * rounds} even ones give: {saved:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds answers/")
    parts: dict[str, Callable[[], None]] = {
        "real": lambda: print_real(options.data),
        "simulated": print_simulated,
        "speed": print_speed,
        "coverage": print_coverage,
        "adaptive": print_adaptive,
    }
    parser.add_argument("--only", choices=list(parts))
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name]()


if __name__ == "__main__":
    main()
