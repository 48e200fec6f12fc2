"""Small sources for the tests of tables and exports."""

import random

import pandas as pd

from annotate.questions.choice.analysis import ChoiceAnalysis


def source_of(*ballots, **facts):
    """Item i gets the votes in `ballots[i]`, from the workers A0, A1 and so on."""
    rows = [
        (str(item), f"A{worker}", label)
        for item, ballot in enumerate(ballots)
        for worker, label in enumerate(ballot)
    ]
    return ChoiceAnalysis(
        "votes.csv", "q", pd.DataFrame(rows, columns=["item", "worker", "label"]), **facts
    )


def noisy_source(items, labels="123", **facts):
    draw = random.Random(0)
    truths = draw.choices(labels, range(len(labels), 0, -1), k=items)
    ballots = [
        [t if draw.random() < 0.6 else draw.choice(labels) for _ in range(4)] for t in truths
    ]
    return source_of(*ballots, **facts)
