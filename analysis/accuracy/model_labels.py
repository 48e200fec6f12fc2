"""PPI++, audits and mixed data sets, on real votes and real models' answers.

The folder has answers.csv (item, worker, answer) and models.csv (item, model, answer). The models
gave no confidence, so the share of the other models that agree stands in for one.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from annotate import InputError, Results
from annotate.stats.assisted import plain_mean, ppi_mean
from annotate.tables.tabular import text_table

LABELLED, SAMPLE = 100, 200
ERRORS = 0.05, 0.075, 0.1


def coverage(people: "pd.Series[str]", models: pd.DataFrame, draws: int) -> str:
    """For each label, the range over the models of how often an interval holds people's share."""
    random, rows = np.random.default_rng(0), []
    for label, count in people.value_counts().items():
        y, figures = np.array(people == label, float), []
        for _, answers in models.items():
            f, ends = np.array(answers[people.index] == label, float), []
            for _ in range(draws):
                some, rest = np.split(random.permutation(len(y)), [LABELLED])
                means = ppi_mean(y[some], f[some], f[rest]), plain_mean(y[some]), plain_mean(f)
                ends.append([mean.interval for mean in means])
            low, high = np.transpose(ends)
            figures.append([((low <= y.mean()) & (y.mean() <= high)).mean(1), (high - low).mean(1)])
        covers, widths = np.transpose(figures, (1, 2, 0))
        cells = (
            f"{c.min():.1%}–{c.max():.1%}, {w.mean():.3f}"
            for c, w in zip(covers, widths, strict=True)
        )
        rows.append([f"{label} ({count / len(y):.1%})", *cells])
    return text_table(["Covers, mean width", "PPI++", "People alone", "Model alone"], rows, "lrrr")


def mixing(votes: pd.DataFrame, models: pd.DataFrame, model: str, draws: int) -> str:
    """One vote on each item is held out, and judges both the people's labels and the mix.

    People alone reach the mix's accuracy by giving some of the items only one vote.
    """
    random, figures = np.random.default_rng(0), defaultdict[Any, list[Any]](list)
    agreeing = models.drop(columns=model).eq(models[model], axis=0).mean(axis=1)
    table = pd.DataFrame({"answer": models[model], "confidence": agreeing})
    for _ in range(draws):
        shuffled = votes.sample(frac=1, random_state=random)
        is_held = ~shuffled.duplicated("item")
        judge, cast = shuffled[is_held].set_index("item")["answer"], shuffled[~is_held]
        people = Results.read(cast).labels().set_index("item")["label"]
        single = cast.drop_duplicates("item").set_index("item")["answer"]
        figures["one vote"].append(
            [(single == judge[single.index]).mean(), len(single) / len(cast)]
        )
        sampled = cast[cast["item"].isin(random.choice(people.index, SAMPLE, replace=False))]
        results = Results.read(sampled).with_predictions(table.loc[people.index])
        _record_audit(figures, results, people, models[model][people.index])
        for error in ERRORS:
            try:
                labels = results.mixed(max_error=error).labels().set_index("item")
                kept = labels.loc[labels["label_source"] == "model", "label"]
            except InputError:  # Nothing can be guaranteed, so people label everything.
                kept = people[:0]
            mixed, wrong = (
                kept.reindex(people.index).fillna(people),
                (kept != people[kept.index]).sum(),
            )
            accuracy = ((each == judge[people.index]).mean() for each in (people, mixed))
            figures[error].append(
                [len(kept) / len(people), *accuracy, wrong / len(people) <= error]
            )
    (least_accuracy, least_bill), rows = np.mean(figures["one vote"], axis=0), []
    for error in ERRORS:
        saved, alone, both, held = np.mean(figures[error], axis=0)
        rival = np.interp(both, [least_accuracy, alone], [least_bill, 1])
        shares = error, saved, alone, both, 1 - (1 - saved) / rival, held
        rows.append([f"{share:.1%}" for share in shares])
    header = [f"{model}: errors", "Saved", "People alone", "Mixed", "At equal accuracy", "Held"]
    audited = ", ".join(
        f"{n} {np.mean(figures[n]):.1%}" for n in ("accuracy", "precision", "recall")
    )
    return f"{text_table(header, rows, 'lrrrrr')}\nAn audit's intervals cover: {audited}."


def _record_audit(
    figures: dict[Any, list[Any]],
    results: Results,
    people: "pd.Series[str]",
    model: "pd.Series[str]",
) -> None:
    audit, is_right = results.model_accuracy(), people == model
    truths = [("accuracy", audit.accuracy, is_right.mean())]
    for label, own in audit.labels.items():
        truths.append(("precision", own.precision, is_right[model == label].mean()))
        truths.append(("recall", own.recall, is_right[people == label].mean()))
    for name, figure, truth in truths:
        if figure:
            figures[name].append(figure.interval[0] <= truth <= figure.interval[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", default="gpt-4o", help="those to mix")
    parser.add_argument("--draws", type=int, default=1000, help="a tenth as many for mixing")
    args = parser.parse_args()
    votes, answers = (
        pd.read_csv(args.folder / name, dtype=str, keep_default_na=False)
        for name in ("answers.csv", "models.csv")
    )
    models = answers.set_index(["item", "model"])["answer"].unstack().dropna()
    votes = votes[votes["item"].isin(models.index)]
    people = Results.read(votes).labels().set_index("item")["label"]
    print(f"{len(people):,} items, {len(votes):,} votes\n")
    print(coverage(people, models, args.draws))
    for model in args.models.split(","):
        print(f"\n{mixing(votes, models, model, args.draws // 10)}")


if __name__ == "__main__":
    main()
