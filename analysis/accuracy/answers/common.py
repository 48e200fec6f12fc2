"""What the measurements of every kind of answer share. Answers stay text, as in the files."""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import fmean, median

import pandas as pd

from annotate.study.folder.controls import Control
from annotate.study.folder.settings import QualitySettings
from annotate.study.quality.rules import ControlAnswer, RuleVerdict, verdicts_so_far
from annotate.tasks.model import Task
from annotate.tasks.scaffold import new_task

Grader = Callable[[str, str], bool]
"""Whether this (item, answer) passes as a control."""
Answerer = Callable[[str, Random], str]
"""A simulated worker's answer to an item."""

QUALITY = QualitySettings()
CONTROL_SHARE = 0.2
DRAWS = 20
CARELESS_WORKERS = 200


def data_folder(description: str | None) -> Path:
    """Return the command's one argument."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds answers/ and crowd/")
    folder: Path = parser.parse_args().data
    return folder


def read_csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def read_crowd(folder: Path) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return the votes (item, worker, answer), and the reference answer for each item."""
    truth = read_csv(folder / "truth.csv")
    references = dict(zip(truth["item"], truth.iloc[:, 1], strict=True))
    return read_csv(folder / "answers.csv"), references


def subsample(votes: pd.DataFrame, per_item: int, seed: int) -> pd.DataFrame:
    """Keep at most `per_item` votes on each item, drawn at random."""
    return votes.sample(frac=1, random_state=seed).groupby("item").head(per_item)


def print_replay(
    votes: pd.DataFrame,
    referenced: Iterable[str],
    *,
    passes: Grader,
    score: Callable[[str, str], float],
    careless: Mapping[str, Answerer],
) -> None:
    """Print whom a study's default rule rejects if a fifth of the `referenced` items are controls.

    The better half of the workers is chosen by their mean `score` (of an item and an answer,
    higher is better) on all referenced items. A worker who sees too few controls cannot be
    rejected, so the share among those who see enough is printed too.
    """
    items = sorted(set(referenced) & set(votes["item"]))
    known = votes[votes["item"].isin(items)]
    grades: dict[str, list[tuple[str, bool]]] = {}
    scores: dict[str, list[float]] = {}
    for item, worker, answer in zip(known["item"], known["worker"], known["answer"], strict=True):
        grades.setdefault(worker, []).append((item, passes(item, answer)))
        scores.setdefault(worker, []).append(score(item, answer))
    middle = median(map(fmean, scores.values()))

    chance = Random(0)
    halves: dict[bool, list[list[bool]]] = {True: [], False: []}
    for _ in range(DRAWS):
        controls = set(chance.sample(items, round(CONTROL_SHARE * len(items))))
        for worker, graded in grades.items():
            record = [right for item, right in graded if item in controls]
            chance.shuffle(record)
            halves[fmean(scores[worker]) >= middle].append(record)

    print(f"  {'':32}{'right':>8}{'rejected':>10}{'of judged':>11}{'left out':>10}")
    _print_row("better half", halves[True])
    _print_row("worse half", halves[False])
    seen = 2 * QUALITY.min_controls
    for name, answerer in careless.items():
        drawn = (chance.choices(items, k=seen) for _ in range(CARELESS_WORKERS))
        records = [[passes(item, answerer(item, chance)) for item in each] for each in drawn]
        _print_row(f"{name}, {seen} controls", records)


def _print_row(name: str, records: list[list[bool]]) -> None:
    """Rejected: failed at any review, with one after each HIT. Left out: or not passing at last."""
    step = QUALITY.controls_per_hit
    verdicts = [_verdicts(record) for record in records]
    rejected = ["fail" in each[step - 1 :: step] + each[-1:] for each in verdicts]
    judged = [r for r, v in zip(rejected, verdicts, strict=True) if len(v) >= QUALITY.min_controls]
    left_out = [r or v[-1:] == ["wait"] for r, v in zip(rejected, verdicts, strict=True)]
    right = [each for record in records for each in record]
    cells = ((right, 8), (rejected, 10), (judged, 11), (left_out, 10))
    print(f"  {name:32}" + "".join(f"{fmean(c):{w}.1%}" if c else " " * w for c, w in cells))


def _verdicts(record: list[bool]) -> list[RuleVerdict]:
    # The default rule looks only at whether each answer was right.
    control = Control("", "", {}, {}, "")
    answers = [ControlAnswer(control, _any_task(), (), right, False) for right in record]
    return list(verdicts_so_far(answers, QUALITY))


@cache
def _any_task() -> Task:
    return new_task("relations")


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def print_scaling(
    votes: pd.DataFrame, steps: Mapping[str, Callable[[pd.DataFrame], object]]
) -> None:
    """Print each step's CPU time and peak memory on the votes, and on ten copies of them.

    A copy has its own workers and items: "3/i7" is the item "i7" in copy 3.
    """
    for name, step in steps.items():
        step(votes.head(200))  # Imports are not timed.
        for copies in (1, 10):
            parts = (
                votes.assign(item=f"{n}/" + votes["item"], worker=f"{n}/" + votes["worker"])
                for n in range(copies)
            )
            many = pd.concat(parts, ignore_index=True)
            seconds = cpu_seconds(partial(step, many))
            tracemalloc.start()
            step(many)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"  {name:20}{len(many):>9,} votes{seconds:8.2f} CPU s{peak:8.1f} MB")
