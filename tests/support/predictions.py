"""Simulated items with a truth, a model that is surer when it is right, and people."""

import numpy as np
import pandas as pd

from annotate import Results


def population(size, seed=0, shares=(0.6, 0.3, 0.1)):
    random, labels = np.random.default_rng(seed), np.array(["good", "bad", "mixed"])
    truth, confidence = random.choice(3, size, p=shares), random.beta(6, 1.2, size)
    answer = np.where(
        random.random(size) < confidence, truth, (truth + random.integers(1, 3, size)) % 3
    )
    table = pd.DataFrame(
        {"answer": labels[answer], "confidence": confidence, "truth": labels[truth]}
    )
    table["item"] = [f"i{n}" for n in range(size)]
    return table.assign(text=table["truth"] + " " + table["item"])


def judged(table, items=None, workers="abc", **reading):
    """The results of people who give the truth on these items, with the model's beside them."""
    rows = table if items is None else table.iloc[items]
    votes = pd.concat(rows[["item"]].assign(worker=w, label=rows["truth"]) for w in workers)
    return Results.read(votes, **reading).with_predictions(table.drop(columns="truth"), model="m")
