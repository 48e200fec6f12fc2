"""Replays a real crowd's votes through boto3 and the worker site, and checks what comes back.

    python -m analysis.papers.replay_crowd DATA/crowd/rte

The folder holds votes.csv (item, worker, label) and truth.csv (item, label). Every item must have
the same number of votes.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from analysis.papers.stopwatch import Stopwatch
from annotate import Market, Study
from annotate.market import running_site
from annotate.rehearsal.visitor import Visitor
from annotate.study.folder.inputs import Inputs
from annotate.study.ledger.store import read_record
from annotate.tasks.model import answer_field


def make_study(folder: Path, votes: pd.DataFrame) -> Study:
    items = votes["item"].unique()
    pd.DataFrame({"id": items, "text": items}).to_csv(folder / "source.csv", index=False)
    (per_item,) = set(votes.groupby("item").size())
    study = Study.create(
        folder,
        folder / "source.csv",
        task="classify",
        options=sorted(set(votes["label"])),
        votes=per_item,
        reward="0",
        seed=0,
    )
    settings = folder / "study.toml"
    settings.write_text(settings.read_text().replace("items_per_hit = 10", "items_per_hit = 1"))
    return study


def submit_votes(folder: Path, votes: pd.DataFrame) -> dict[str, str]:
    """Each worker signs in and answers their own items. Returns their names by worker id."""
    record = read_record(folder)
    hit_ids = {record.pages[hit.page].items[0].id: str(hit.hit_id) for hit in record.hits}
    field = answer_field(Inputs(folder).task.questions[0].name, 1)
    with Market(folder) as market, running_site(market) as site:
        invitations = market.invite(list(votes["worker"].unique()), base_url=site)
        for invitation in invitations:
            own = votes[votes["worker"] == invitation.name]
            with Visitor(invitation.url) as visitor:
                for item, label in zip(own["item"], own["label"], strict=True):
                    visitor.submit(visitor.accept(hit_ids[item]), {field: label})
    return {invitation.worker_id: invitation.name for invitation in invitations}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with votes.csv and truth.csv")
    data = parser.parse_args().data
    votes = pd.read_csv(data / "votes.csv", dtype=str)
    truth = pd.read_csv(data / "truth.csv", dtype=str).set_index("item")["label"]
    timed = Stopwatch()
    with tempfile.TemporaryDirectory() as scratch:
        study = make_study(Path(scratch), votes)
        with timed("publish"):
            hits = study.publish().hits
        with timed("submit through the site"):
            names = submit_votes(study.folder, votes)
        with timed("collect"):
            study.collect()
        back, labels, agreement = (
            study.votes(),
            study.results().labels(),
            study.results().agreement(),
        )

    back["worker"] = back["worker"].map(names)
    intact = len(votes.merge(back, on=["item", "worker", "label"]))
    right = labels["label"] == labels["item"].map(truth)
    expected = (right[~labels["tied"]].sum() + agreement.ties / len(agreement.labels)) / len(right)
    print(f"{hits:,} HITs, {agreement.workers} workers")
    print(f"{len(back):,} votes came back; {intact:,} of {len(votes):,} are as recorded")
    print(f"kappa {agreement.kappa:.4f}, {agreement.ties} ties")
    print(f"majority accuracy {right.mean():.1%} ({expected:.1%} with ties at chance)")
    timed.print()
    if not intact == len(back) == len(votes):
        raise SystemExit("Votes were lost or changed.")


if __name__ == "__main__":
    main()
