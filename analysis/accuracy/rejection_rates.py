"""How often each rule rejects a simulated worker who is reviewed after every HIT.

    python -m analysis.accuracy.rejection_rates [--workers 5000]

Two controls in each HIT, their kinds in rotation from any starting point, errors independent.
The first table is exact. The others run the study's own rules on its own planned pages.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import mean

from annotate.study.folder.controls import Control, load_controls
from annotate.study.folder.items import Item
from annotate.study.folder.pages import Page, plan_pages
from annotate.study.folder.settings import QualitySettings, Settings
from annotate.study.quality.rules import grade_control, honest_accuracy, verdicts_so_far
from annotate.tasks.model import Task
from annotate.tasks.scaffold import new_task

Answerer = Callable[[Control, Random], str]

# The chance of a right answer on an independent, a synonym and an antonym control.
WORKERS = {
    "honest, as in the paper": (0.92, 0.70, 0.64),
    "the same, kinds at random": (mean((0.92, 0.70, 0.64)),) * 3,
    "guesser": (1 / 8, 3 / 8, 1 / 8),
    "always one answer": (1.0, 0.0, 0.0),
}
HITS = 25
SETTINGS = Settings.model_validate(
    {"format": 1, "id": "rates", "seed": 0, "pay": {"reward": "0", "budget": "0"}}
)
THRESHOLD, SEQUENTIAL = QualitySettings(), QualitySettings(rule="sequential")


def rejected(accuracies: tuple[float, ...], min_controls: int, first_kind: int) -> float:
    surviving = {0: 1.0}
    for seen in range(1, 2 * HITS + 1):
        accuracy = accuracies[(first_kind + seen) % len(accuracies)]
        after: dict[int, float] = defaultdict(float)
        for correct, chance in surviving.items():
            after[correct + 1] += chance * accuracy
            after[correct] += chance * (1 - accuracy)
        judged = seen % 2 == 0 and seen >= min_controls
        surviving = {n: chance for n, chance in after.items() if not judged or 2 * n >= seen}
    return 1 - sum(surviving.values())


def answerers(task: Task) -> dict[str, list[Answerer]]:
    """Where a row has several, the table shows the one that is caught least."""
    (question,) = task.questions
    names = list(question.labels)
    committed = [name for name in names if not question.describe(name).abstain]

    def honest(change: float) -> Answerer:
        def answer(control: Control, chance: Random) -> str:
            right = control.accepts[question.name]
            if chance.random() < honest_accuracy(control, task, SEQUENTIAL) + change:
                return right[0]
            return next(name for name in names if name not in right)

        return answer

    def guesser(among: list[str]) -> Answerer:
        return lambda _, chance: chance.choice(among)

    def constant(name: str) -> Answerer:
        return lambda *_: name

    return {
        "honest": [honest(0)],
        "honest, 10 points worse": [honest(-0.1)],
        "guesser": [guesser(committed), *([guesser(names)] if names != committed else [])],
        "always one answer": [constant(name) for name in names],
    }


def failures(
    pages: Sequence[Page], answerer: Answerer, hits: Sequence[int], workers: int
) -> list[float]:
    """For each rule, the share of workers failed within each number of HITs."""
    chance, task = Random(0), pages[0].task
    controls = [[slot for slot in page.slots if isinstance(slot, Control)] for page in pages]
    question = task.questions[0]
    marks = {
        (control.id, name): grade_control(control, {question.name: name}, task)
        for page in controls
        for control in page
        for name in question.labels
    }
    firsts: list[list[float]] = [[], []]
    for _ in range(workers):
        start = chance.randrange(len(pages) - max(hits))
        answers = [
            marks[control.id, answerer(control, chance)]
            for page in controls[start : start + max(hits)]
            for control in page
        ]
        for first, quality in zip(firsts, (THRESHOLD, SEQUENTIAL), strict=True):
            found = enumerate(verdicts_so_far(answers, quality), 1)
            at = (seen / 2 for seen, finding in found if finding == "fail" and seen % 2 == 0)
            first.append(next(at, float("inf")))
    return [mean(at <= most for at in first) for first in firsts for most in hits]


def simulate(title: str, task: Task, controls: Sequence[Control], workers: int) -> None:
    items = [Item(str(n), {"text": f"item {n}"}, {}) for n in range(1500)]
    pages, hits = list(plan_pages(items, controls, task, SETTINGS)), (2, 5, 10, HITS)
    within = "".join(f"{n:8}" for n in hits)
    print(f"\n{title:<26}{'threshold, within HITs':>32}{'sequential, within HITs':>32}")
    print(f"{'':<26}{within}{within}")
    for name, some in answerers(task).items():
        # Only the starting page varies for a constant answerer.
        enough = min(workers, 300) if name == "always one answer" else workers
        rates = [failures(pages, answerer, hits, enough) for answerer in some]
        print(f"{name:<26}" + "".join(f"{min(each):8.2%}" for each in zip(*rates, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=5000)
    workers = parser.parse_args().workers
    print(f"Rejected within {HITS} HITs     min_controls = 0   min_controls = 10")
    for name, accuracies in WORKERS.items():
        rates = [mean(rejected(accuracies, least, k) for k in range(3)) for least in (0, 10)]
        print(f"{name:<28}{rates[0]:16.1%}{rates[1]:20.1%}")

    relations = new_task("relations")
    simulate("relations", relations, load_controls(Path(), "wordnet", relations, {}), workers)
    for options in (2, 3, 5):
        labels = [f"label {n}" for n in range(options)]
        task = new_task("classify", options=labels)
        question = task.questions[0].name
        controls = [
            Control(f"{label} {n}", label, {"text": f"{label} {n}"}, {question: [label]}, "own")
            for label in labels
            for n in range(50)
        ]
        simulate(f"{options} options", task, controls, workers)


if __name__ == "__main__":
    main()
