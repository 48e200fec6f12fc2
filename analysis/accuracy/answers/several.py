"""Measures `combine_tags` and the controls of the kind `several`.

    python -m analysis.accuracy.answers.several DATA

The peer is crowd-kit's Dawid–Skene on each option, if it is installed: see
analysis/speed/peer_speed.py.
"""

import json
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis.accuracy.answers import common
from annotate.questions.several.analysis import SeveralAnalysis
from annotate.questions.several.combine import combine_tags
from annotate.questions.several.question import Several
from annotate.questions.several.shape import dump_tags, jaccard, read_tags

Crowd = tuple[pd.DataFrame, pd.DataFrame]
"""The votes, and items by options: 1, 0, or NaN without a reference."""

DRAWS = 3
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")


def ours(method: str, votes: pd.DataFrame, options: list[str]) -> pd.DataFrame:
    table = combine_tags(votes, method=method)
    return table.reindex(columns=[f"has_{o}" for o in options]).set_axis(options, axis=1) == 1


def crowd_kit(votes: pd.DataFrame, options: list[str]) -> pd.DataFrame:
    from crowdkit.aggregation import DawidSkene

    tags, columns = votes["answer"].map(read_tags), {}
    for option in options:
        ticks = votes.assign(task=votes["item"], label=[int(option in each) for each in tags])
        with warnings.catch_warnings(action="ignore"):
            columns[option] = DawidSkene(n_iter=100).fit_predict(ticks) == 1
    return pd.DataFrame(columns)


def f1(method: Callable[[pd.DataFrame, list[str]], pd.DataFrame], crowd: Crowd) -> float:
    """Return micro F1, in percent, on the cells that have a reference."""
    votes, truth = crowd
    found = method(votes, list(truth.columns)).reindex(truth.index) & truth.notna()
    right = truth == 1
    return float(200 * (found & right).sum().sum() / (found.sum().sum() + right.sum().sum()))


def simulated(
    seed: int,
    *,
    items: int = 500,
    workers: int = 40,
    per_item: int = 3,
    rarest: float = 0.05,
    hit: float = 0.7,
    stray: float = 0.04,
    random_share: float = 0,
) -> Crowd:
    """Eight options. Rates differ by worker, by option and by both, and a few workers do most."""
    chance, options = np.random.default_rng(seed), np.array(list("abcdefgh"))
    truth = chance.random((items, 8)) < np.geomspace(rarest, 0.4, 8)
    spreads = ((0.7, (2, workers, 1)), (0.5, (2, 1, 8)), (0.5, (2, workers, 8)))
    rates = expit(logit([[[stray]], [[hit]]]) + sum(chance.normal(0, *s) for s in spreads))
    rates[:, chance.random(workers) < random_share] = 0.25
    busy = np.arange(1, workers + 1) ** -0.7
    rows = [
        (item, worker, options[chance.random(8) < np.where(applies, *rates[::-1, worker])])
        for item, applies in enumerate(truth)
        for worker in chance.choice(workers, per_item, replace=False, p=busy / busy.sum())
    ]
    votes = pd.DataFrame(rows, columns=["item", "worker", "answer"])
    return votes, pd.DataFrame(truth * 1, columns=options)


def emotions(folder: Path, least: int = 30) -> Crowd:
    """Turn ratings of six emotions, from 0 to 100, into ticks where they reach `least`."""

    def ticks(file: str, index: list[str]) -> pd.DataFrame:
        tables = {e: pd.read_csv(folder / f"affect_{e}" / file) for e in EMOTIONS}
        return (
            pd.DataFrame({e: t.groupby(index)["label"].first() for e, t in tables.items()}) >= least
        )

    given = ticks("votes.csv", ["item", "worker"])
    answers = [dump_tags(given.columns[row]) for row in given.to_numpy()]
    return given.index.to_frame(index=False).assign(answer=answers), ticks(
        "truth.csv", ["item"]
    ) * 1


def crowds(data: Path, real: Crowd) -> Iterator[tuple[str, list[Crowd]]]:
    for name, (votes, truth) in {"relations": real, "emotions": emotions(data / "crowd")}.items():
        yield name, [(votes, truth)]
        for n in (3, 2):
            few = [(common.subsample(votes, n, seed), truth) for seed in range(DRAWS)]
            yield f"{name}, {n} votes an item", few
    for name, make in {
        "three workers in all": partial(simulated, workers=3),
        "600 workers": partial(simulated, workers=600),
        "rare options": partial(simulated, rarest=0.005),
        "workers who miss little": partial(simulated, hit=0.95),
        "workers who tick too much": partial(simulated, hit=0.9, stray=0.2),
        "40% random workers": partial(simulated, per_item=5, random_share=0.4),
        "30 items": partial(simulated, items=30, workers=8),
    }.items():
        yield f"simulated: {name}", [make(seed) for seed in range(DRAWS)]


def print_controls(votes: pd.DataFrame, cells: dict[str, str], options: list[str]) -> None:
    question = Several.model_validate({"name": "q", "prompt": "", "options": options})
    keys = {item: question.read_key(cell, {}) for item, cell in cells.items()}

    def score(item: str, answer: str) -> float:
        needed, allowed = read_tags(keys[item][0]), read_tags(keys[item][-1])
        return jaccard(read_tags(answer) - (allowed - needed), needed)

    common.print_replay(
        votes,
        keys,
        passes=lambda item, answer: question.is_right(answer, keys[item]),
        score=score,
        careless={
            "empty": lambda item, chance: "[]",
            "random": lambda item, chance: question.guess({}, chance),
            "coin flips": lambda item, c: dump_tags(o for o in options if c.random() < 0.5),
            "everything": lambda item, chance: dump_tags(options),
        },
    )


def agreement(votes: pd.DataFrame) -> str:
    return SeveralAnalysis("", "tags", votes).agreement().render()


def main() -> None:
    data = common.data_folder(__doc__)
    votes, references = common.read_crowd(data / "answers" / "several")
    known = {item: json.loads(cell) for item, cell in references.items()}
    options = sorted(set[str]().union(*map(read_tags, votes["answer"])))
    print(agreement(votes))

    print("\nControls: the references that name a relation, tolerating options with no reference")
    cells = {
        item: dump_tags(o if o in marks else f"{o}?" for o in options if marks.get(o, 1))
        for item, marks in known.items()
    }
    print_controls(votes, {i: cell for i, cell in cells.items() if any(known[i].values())}, options)
    print("Controls: all references, though those that name no relation tolerate nearly anything")
    print_controls(votes, cells, options)
    print("Controls: the combined labels, tolerating nothing")
    print_controls(votes, dict(combine_tags(votes)["label"].map(dump_tags)), options)

    print("\nTime and memory")
    common.print_scaling(votes, {"combine_tags": combine_tags, "agreement": agreement})

    methods: dict[str, Callable[[pd.DataFrame, list[str]], pd.DataFrame]]
    methods = {name: partial(ours, name) for name in ("dawid-skene", "majority")}
    if find_spec("crowdkit"):
        methods["crowd-kit"] = crowd_kit
    print(f"\n{'Micro F1':40}" + "".join(f"{name:>13}" for name in methods))
    for name, draws in crowds(data, (votes, pd.DataFrame.from_dict(known, orient="index"))):
        scores = (fmean(f1(method, crowd) for crowd in draws) for method in methods.values())
        print(f"{name:40}" + "".join(f"{score:13.1f}" for score in scores), flush=True)


if __name__ == "__main__":
    main()
