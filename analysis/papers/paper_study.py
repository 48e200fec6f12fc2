"""Runs a study the size of Pavlick et al. (2015) with a simulated crowd, one fifth careless.

    python -m analysis.papers.paper_study DATA/relations/pavlick2015/pairs.tsv

Honest simulated workers aim at the file's `label` column.
"""

import argparse
import random
import shutil
import tempfile
from pathlib import Path

from analysis.papers.stopwatch import Stopwatch
from annotate import Market, Study
from annotate.market import running_site
from annotate.rehearsal.crowd import Crowd, SimulatedClock
from annotate.rehearsal.rehearse import outcomes, right_answers
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import csv_source
from annotate.tables.read import read_table
from annotate.tables.write import write_table

VOTES = 5


def run(pairs: Path, size: int, seed: int, scratch: Path) -> None:
    timed, folder = Stopwatch(), scratch / "study"
    table = read_table(pairs)
    sample = csv_source(table.columns, random.Random(seed).sample(table.rows, size))
    (scratch / "pairs.csv").write_bytes(sample.encode())
    with timed("init"):
        study = Study.create(folder, scratch / "pairs.csv", votes=VOTES, seed=seed)
    with timed("plan and publish"):
        published = study.publish()
    shutil.copytree(folder, scratch / "uncollected")

    inputs = Inputs(folder)
    (question,) = inputs.task.questions
    right = right_answers(inputs, question, "label")
    truth = {(item, question.name): label for item, label in right.items()}
    clock = SimulatedClock()
    study = Study(folder, clock=clock)
    with Market(folder, clock=clock) as market, running_site(market) as site:
        crowd = Crowd(
            market,
            site,
            clock,
            folder,
            truth,
            careless=0.2,
            seed=seed,
            time_allowed=inputs.settings.hits.time_allowed,
        )
        with timed("crowd, with its reviews"):
            crowd.finish_study(timed("review")(study.review), published.assignments, VOTES, None)
        # The reviews have collected bit by bit. This copy's ledger has no answer yet.
        with timed("collect everything"):
            collected = Study(scratch / "uncollected", client=market.client()).collect()
    review = study.review()
    with timed("export"):
        labels = study.results().labels()
        write_table(labels, scratch / "labels.csv")
    with timed("agreement"):
        agreement = study.results().agreement()

    print(f"Simulated workers. {published.hits:,} HITs, {collected.new:,} assignments")
    print(f"{len(labels):,} of {size:,} pairs labelled; fewest good votes {labels['votes'].min()}")
    for kind, (workers, failed) in outcomes(crowd.members, review.workers).items():
        print(f"{kind}: {failed} of {workers} rejected ({failed / max(workers, 1):.1%})")
    print(f"kappa {agreement.kappa:.3f}, cost ${review.spend.committed / 100:,.2f}")
    timed.print()
    if len(labels) < size or labels["votes"].min() < VOTES:
        raise SystemExit("Some pairs ended short.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="a table with p1, p2 and label")
    parser.add_argument("--size", type=int, default=9603)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(given.pairs, given.size, given.seed, Path(scratch))


if __name__ == "__main__":
    main()
