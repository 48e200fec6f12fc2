"""Measures how spans are combined and how their controls are marked.

    python -m analysis.accuracy.answers.spans DATA

The peer is crowd-kit's Dawid–Skene on the BIO tag of each word, and is left out unless installed.
"""

import re
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from random import Random
from statistics import fmean

import pandas as pd

from analysis.accuracy.answers import common
from analysis.accuracy.answers.spans_crowds import HABITS, Crowd, simulate
from annotate.questions.spans.analysis import SpansAnalysis
from annotate.questions.spans.combine import combine_spans
from annotate.questions.spans.shape import (
    PASS_MARK,
    Span,
    Spans,
    dump_spans,
    read_spans,
    similarity,
)
from annotate.questions.spans.tokens import Stretch, touched

Texts = Mapping[str, str]
Labels = Mapping[str, Spans]
SEEDS = range(10, 13)


def words(text: str) -> list[Stretch]:
    return [found.span() for found in re.finditer(r"\S+", text)]


def ours(votes: pd.DataFrame, texts: Texts | None, method: str = "sequence") -> Labels:
    labels = combine_spans(votes, texts, method=method)["label"]
    return {str(item): read_spans(label) for item, label in labels.items()}


def crowd_kit(votes: pd.DataFrame, texts: Texts) -> Labels:
    from crowdkit.aggregation import DawidSkene

    units = {item: words(texts[item]) for item in votes["item"].unique()}
    rows = []
    for item, worker, answer in votes[["item", "worker", "answer"]].to_numpy():
        tags = ["O"] * len(units[item])
        for start, end, label in read_spans(answer):
            for n, place in enumerate(touched(units[item], start, end)):
                tags[place] = ("I" if n else "B") + label
        rows += [(f"{item} {place}", worker, tag) for place, tag in enumerate(tags)]
    table = pd.DataFrame(rows, columns=["task", "worker", "label"])
    chosen = DawidSkene(n_iter=100).fit_predict(table).to_dict()
    labels = {}
    for item, places in units.items():
        spans: list[Span] = []
        before = "O"
        for place, (start, end) in enumerate(places):
            tag = chosen[f"{item} {place}"]
            if tag == f"I{before[1:]}":
                spans[-1] = spans[-1]._replace(end=end)
            elif tag != "O":
                spans.append(Span(start, end, tag[1:]))
            before = tag
        labels[item] = tuple(spans)
    return labels


def f1(labels: Labels, truth: Labels, texts: Texts | None = None) -> float:
    """Return the micro F1 of exact spans, or with `texts` of labelled words."""

    def marks(spans: Spans, item: str) -> set[object]:
        if texts is None:
            return set(spans)
        units = words(texts[item])
        return {(n, label) for a, b, label in spans for n in touched(units, a, b)}

    pairs = [(marks(labels.get(item, ()), item), marks(truth[item], item)) for item in truth]
    return 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def print_accuracy(votes: pd.DataFrame, items: pd.DataFrame, truth: Labels) -> None:
    methods: dict[str, Callable[[pd.DataFrame, Texts], Labels]] = {
        "sequence": ours,
        "no texts": lambda votes, texts: ours(votes, None),
        "majority": lambda votes, texts: ours(votes, texts, "majority"),
    }
    if find_spec("crowdkit"):
        methods["crowd-kit"] = crowd_kit

    def print_row(name: str, crowds: list[Crowd]) -> None:
        print(f"  {name:34}", end="")
        for combine in methods.values():
            runs = [(combine(crowd.votes, crowd.texts), crowd) for crowd in crowds]
            exact = fmean(f1(labels, crowd.truth) for labels, crowd in runs)
            by_word = fmean(f1(labels, crowd.truth, crowd.texts) for labels, crowd in runs)
            print(f"{exact:8.1f} {by_word:4.1f}", end="")
        print(flush=True)

    print(f"{'F1, exact and by word':36}" + "".join(f"{name:>13}" for name in methods))
    texts = dict(zip(items["item"], items["text"], strict=True))
    test = {item: truth[item] for item in items.loc[items["split"] == "test", "item"]}
    print_row("real crowd, test half", [Crowd(votes, texts, test)])
    for size in (3, 2):
        samples = [common.subsample(votes, size, seed) for seed in SEEDS]
        print_row(
            f"the same, {size} workers an item", [Crowd(each, texts, test) for each in samples]
        )
    for name, habits in HABITS.items():
        print_row(f"simulated: {name}", [simulate(habits, seed=seed) for seed in SEEDS])


def print_controls(votes: pd.DataFrame, texts: Texts, truth: Labels, mark: float) -> None:
    names = sorted({span.label for spans in truth.values() for span in spans})

    def some_words(item: str, chance: Random, count: int | None) -> str:
        units = words(texts[item])
        marked = units if count is None else chance.sample(units, count)
        return dump_spans(Span(*unit, chance.choice(names)) for unit in marked)

    common.print_replay(
        votes,
        truth,
        passes=lambda item, answer: similarity(read_spans(answer), truth[item]) >= mark,
        score=lambda item, answer: similarity(read_spans(answer), truth[item]),
        careless={
            "empty": lambda item, chance: "[]",
            "random words": lambda item, chance: some_words(item, chance, len(truth[item])),
            "every word": lambda item, chance: some_words(item, chance, None),
            "the whole text": lambda item, chance: dump_spans(
                [Span(0, len(texts[item]), chance.choice(names))]
            ),
        },
    )


def main() -> None:
    folder = common.data_folder(__doc__) / "answers" / "spans"
    votes, references = common.read_crowd(folder)
    items = common.read_csv(folder / "items.csv")
    texts = dict(zip(items["item"], items["text"], strict=True))
    truth = {item: read_spans(cell) for item, cell in references.items()}
    print_accuracy(votes, items, truth)
    print(f"Controls, passing at {PASS_MARK}")
    print_controls(votes, texts, truth, PASS_MARK)
    print("Time and memory")
    copies = {f"{n}/{item}": text for n in range(10) for item, text in texts.items()}
    table = pd.DataFrame({"text": copies})
    common.print_scaling(
        votes,
        {
            "combining": lambda many: combine_spans(many, copies),
            "agreement": lambda many: SpansAnalysis("", "", many, items=table).agreement(),
        },
    )


if __name__ == "__main__":
    main()
