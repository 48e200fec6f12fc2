"""Measures how texts are combined and graded, on CrowdSpeech test-clean and simulated crowds.

    python -m analysis.accuracy.answers.text DATA

DATA/answers/text holds answers.csv and truth.csv, from Pavlichenko, Stelmakh and Ustalov (2021).
Where crowd-kit is installed (see analysis/speed/peer_speed.py), its ROVER runs beside ours.
"""

import re
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec
from statistics import fmean

import pandas as pd
from rapidfuzz.distance import Levenshtein

from analysis.accuracy.answers import common
from analysis.accuracy.answers.text_crowds import CROWDS, simulated
from annotate.questions.text.combine import combine_texts
from annotate.questions.text.shape import PASS_MARK, distance, read_text_answer, similarity
from annotate.stats.ballots import read_ballots
from annotate.stats.distance_alpha import distance_alpha

Method = Callable[[pd.DataFrame], "pd.Series[str]"]


def scored_words(text: str) -> list[str]:
    return re.sub(r"[^\w'\s]", "", text.lower()).split()


def word_error(labels: "pd.Series[str]", truth: Mapping[str, str]) -> float:
    pairs = ((scored_words(text), scored_words(truth[str(item)])) for item, text in labels.items())
    return 100 * fmean(Levenshtein.distance(label, right) / len(right) for label, right in pairs)


def ours(method: str, votes: pd.DataFrame) -> "pd.Series[str]":
    return combine_texts(votes, method=method)["label"]


def rover(votes: pd.DataFrame) -> "pd.Series[str]":
    from crowdkit.aggregation import ROVER

    table = votes.rename(columns={"item": "task", "answer": "text"})
    labels: pd.Series[str] = ROVER(scored_words, " ".join).fit_predict(table)
    return labels


def compare(
    name: str, votes: pd.DataFrame, truth: Mapping[str, str], methods: Mapping[str, Method]
) -> None:
    row = f"  {name:34}"
    for combine in methods.values():
        start = time.process_time()
        labels = combine(votes)
        seconds = time.process_time() - start
        row += f"{word_error(labels, truth):8.2f} ({seconds:4.1f})"
    print(row, flush=True)


def print_accuracy(votes: pd.DataFrame, truth: Mapping[str, str]) -> None:
    methods: dict[str, Method] = {name: partial(ours, name) for name in ("words", "central")}
    if find_spec("crowdkit"):
        methods["ROVER"] = rover
    for combine in methods.values():
        combine(votes.head(50))  # Imports are not timed.
    print(f"{'Word error, % (CPU s)':36}" + "".join(f"{name:>15}" for name in methods))
    compare("CrowdSpeech", votes, truth, methods)
    for size in (3, 2):
        compare(f"  {size} votes a clip", common.subsample(votes, size, 0), truth, methods)
    for name, crowd in CROWDS.items():
        compare(f"simulated: {name}", *simulated(crowd, [*truth.values()]), methods)


def print_controls(votes: pd.DataFrame, truth: Mapping[str, str]) -> None:
    texts = [*truth.values()]
    vocabulary = " ".join(texts).split()
    common_words = " ".join(pd.Series(vocabulary).value_counts().index[:100])
    print(f"\nControls, passing from {PASS_MARK}")
    common.print_replay(
        votes,
        truth,
        passes=lambda item, answer: similarity(answer, truth[item]) >= PASS_MARK,
        score=lambda item, answer: similarity(answer, truth[item]),
        careless={
            "empty": lambda item, chance: ".",
            "random words": lambda item, chance: " ".join(
                chance.choices(vocabulary, k=len(truth[item].split()))
            ),
            "another clip": lambda item, chance: chance.choice(texts),
            "every common word": lambda item, chance: common_words,
            "first 3 words": lambda item, chance: " ".join(truth[item].split()[:3]),
        },
    )


def main() -> None:
    votes, truth = common.read_crowd(common.data_folder(__doc__) / "answers" / "text")
    print_accuracy(votes, truth)
    print_controls(votes, truth)
    print("\nTime and memory")
    common.print_scaling(
        votes,
        {
            "combine_texts": combine_texts,
            "α": lambda many: distance_alpha(read_ballots(many, read_text_answer), distance),
        },
    )


if __name__ == "__main__":
    main()
