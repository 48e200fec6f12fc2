import csv
import io
import json
from dataclasses import replace

import pandas as pd
import pytest

from annotate import InputError, StudyError
from annotate.provenance import Screening
from annotate.questions.choice.analysis import ChoiceAnalysis
from annotate.reports.workers import render_workers, worker_table
from tests.support.lab import annotate, careless


def frame(*rows):
    return pd.DataFrame(rows, columns=["item", "worker", "label", "seconds"])


SCREENED = ChoiceAnalysis(
    "study",
    "q",
    frame(
        *[("1", "ana", "x", 2), ("2", "ana", "x", 4), ("3", "ana", "y", 60)],
        *[("1", "ben", "x", 5), ("2", "ben", "y", None), ("4", "new", "=1+1", None)],
    ),
    left_out=frame(("1", "bot", "y", 1), ("2", "bot", "y", 1)),
    screening=Screening(
        pd.DataFrame(
            {
                "worker": ["ana", "ana", "ben", "ben", "bot", "rejected"],
                "kind": "k",
                "correct": [True, True, True, False, False, False],
            }
        ),
        {"ana": "pass", "ben": "pass", "new": "pass", "bot": "wait", "rejected": "fail"},
        min_accuracy=0.5,
    ),
)
BARE = ChoiceAnalysis("votes.csv", "label", SCREENED.votes.drop(columns="seconds"))


def as_json(source, **options):
    return json.loads(render_workers(worker_table(source, **options), source, "json"))


@pytest.mark.parametrize("dtype", [str, "category"])
def test_every_worker_has_a_row_and_only_counted_votes_are_peers(dtype):
    types = dict.fromkeys(["item", "worker", "label"], dtype)
    votes, left_out = SCREENED.votes.astype(types), SCREENED.left_out.astype(types)

    rows = as_json(replace(SCREENED, votes=votes, left_out=left_out), names={"ana": "Ana"})

    assert [list(row.values()) for row in rows["workers"]] == [
        ["Ana", 3, 2, 1.0, 0.5, 4.0, "x", 2 / 3, "pass"],
        ["ben", 2, 2, 0.5, 0.5, 5.0, "x", 0.5, "pass"],
        ["bot", 2, 1, 0.0, 0.25, 1.0, "y", 1.0, "wait"],
        ["new", 1, 0, None, None, None, "=1+1", 1.0, "unchecked"],
        ["rejected", 0, 1, 0.0, None, None, None, None, "fail"],
    ]


def test_what_is_unknown_is_blank_and_never_zero():
    unknown = ["controls", "control_accuracy", "seconds_per_item", "verdict"]
    table = worker_table(BARE)
    rows = list(csv.DictReader(io.StringIO(render_workers(table, BARE, "csv"))))

    assert {row[name] for row in as_json(BARE)["workers"] for name in unknown} == {None}
    assert {row[name] for row in rows for name in unknown} == {""}
    assert rows[-1]["commonest"] == "'=1+1"
    header, _, ana, *_ = render_workers(table, BARE, "text").splitlines()
    assert header.split() == ["Worker", "Votes", "Agrees", "Commonest", "Share"]
    assert ana.split() == ["ana", "3", "50%", "x", "67%"]


@pytest.mark.parametrize("format", ["text", "markdown", "latex", "csv"])
def test_simulated_workers_are_marked(format):
    def marked(source):
        return "simulated" in render_workers(worker_table(source), source, format).lower()

    assert marked(replace(SCREENED, simulated=True))
    assert not marked(SCREENED)


def test_positions_are_not_workers():
    with pytest.raises(InputError, match=r"votes\.csv does not say who"):
        worker_table(replace(BARE, workers_known=False))


@pytest.mark.parametrize(("right", "seen"), [(46, 60), (29, 100), (199, 400), (2, 3), (3, 3)])
def test_control_accuracy_reads_as_in_review(right, seen):
    marks = [True] * right + [False] * (seen - right)
    answers = pd.DataFrame({"worker": "ana", "kind": "k", "correct": marks})
    source = replace(BARE, screening=Screening(answers, {"ana": "pass"}, 0.5))

    ana = render_workers(worker_table(source), source, "text").splitlines()[2]

    assert ana.split()[3] == f"{100 * right // seen}%"


def test_a_study_lists_its_workers_when_all_have_failed(new_lab):
    lab = new_lab(10, min_controls=1)
    lab.study.publish()
    lab.work("a", careless)
    lab.work("b", careless)
    lab.study.review(trust_gold=True)

    results = lab.study.results()

    assert results.workers()[["votes", "verdict"]].to_numpy().tolist() == [[10, "fail"]] * 2
    assert "fail" in results.merged({"x": ["E", "S"]}).render_workers()
    for needs_votes in (results.agreement, results.labels, results.single_votes, results.report):
        with pytest.raises(StudyError, match=r"no votes yet\. All answers so far are left out"):
            needs_votes()


def test_a_file_lists_its_workers_when_all_have_failed(tmp_path):
    (tmp_path / "votes.csv").write_text("item,worker,label\n1,a,x\n1,b,x\n2,a,y\n2,b,x\n")
    (tmp_path / "gold.csv").write_text("item,label\n1,y\n")
    flags = ("votes.csv", "--gold", "gold.csv")

    listed = annotate("workers", *flags, cwd=tmp_path)
    refused = annotate("agreement", *flags, cwd=tmp_path)

    assert (listed.returncode, listed.stdout.count("fail")) == (0, 2)
    assert (refused.returncode, "No votes are left: 2 of 2" in refused.stderr) == (1, True)
