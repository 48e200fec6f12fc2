import csv
import io
import os
import subprocess
import sys

import pytest

from tests.support.lab import annotate, careless, read_csv, write_csv


def test_an_export_holds_the_items_and_only_their_good_votes(new_lab):
    lab = new_lab(20, votes_per_item=2, min_controls=0)
    lab.study.publish()
    lab.work("ana", hits=1)
    lab.work("bad", careless)
    lab.study.review()

    assert annotate("export", "-o", "labels.csv", cwd=lab.folder).returncode == 0

    rows = read_csv(lab.folder / "labels.csv")
    # Only the rejected worker saw the other ten.
    assert len(rows) == 10
    assert {(row["p1"], row["p2"]) for row in rows} < {
        (f"left {n}", f"right {n}") for n in range(20)
    }
    assert {(row["votes"], row["votes_cannot-tell"]) for row in rows} == {("1", "0")}
    assert all(row["label"] for row in rows)


@pytest.mark.slow
def test_text_arrives_whole_in_a_file_and_through_a_pipe_in_any_locale(tmp_path):
    labels = ["café", "狗 \U0001f436 \U00020bb7"]
    votes = [(item, worker, item) for item in labels for worker in "ab"]
    write_csv(tmp_path / "votes.csv", [("item", "worker", "label"), *votes])
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*words):
        command = [sys.executable, "-m", "annotate", *words]
        env = os.environ | ascii_only
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=True)

    run("export", "votes.csv", "-o", "labels.csv")
    piped = run("agreement", "votes.csv", "--format", "csv").stdout.decode()

    assert [row["label"] for row in read_csv(tmp_path / "labels.csv")] == labels
    assert set(labels) < {row["label"] for row in csv.DictReader(io.StringIO(piped))}
