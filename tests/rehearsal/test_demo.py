"""The demo of each bundled task, and the simulated run that it leaves."""

import json
import shutil
from contextlib import ExitStack

import pandas as pd
import pytest

from annotate import Market, Study
from annotate.errors import InputError, StudyError
from annotate.rehearsal.demo import run_demo
from annotate.rehearsal.samples import make_sample
from annotate.tables.tabular import SIMULATED
from annotate.tasks.scaffold import bundled_tasks
from tests.support.dashboard import Server, text
from tests.support.lab import Lab, annotate, configure, read_csv, write_csv, write_pairs


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "d"
    run_demo(folder, "classify")
    return folder


@pytest.fixture
def demo(made, tmp_path):
    return shutil.copytree(made, tmp_path / "d")


def run(*words, cwd):
    done = annotate(*words, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def check_results_are_marked(folder):
    for command in ("status", "agreement", "workers"):
        assert SIMULATED in run(command, cwd=folder)
    shutil.rmtree(folder / "out")
    for words in (["export"], ["export", "--votes", "-o", "out/votes.csv"], ["adjudicate"]):
        run(*words, cwd=folder)
    for name in ("labels", "votes", "disputes"):
        assert {row["simulated"] for row in read_csv(folder / "out" / f"{name}.csv")} == {"True"}
    run("report", cwd=folder)
    assert "Simulated data." in (folder / "out" / "report.html").read_text("utf-8")


@pytest.mark.parametrize("task", bundled_tasks())
def test_every_bundled_task_has_a_sample(task, tmp_path):
    assert len(read_csv(make_sample(task, tmp_path).items)) >= 30


@pytest.mark.slow
@pytest.mark.parametrize("task", sorted({*bundled_tasks()} - {"relations", "classify"}))
def test_the_demo_finishes_a_study_of_every_task(task, tmp_path):
    printed = run("demo", "d", "--task", task, cwd=tmp_path)

    status = Study(tmp_path / "d").status()
    assert status.complete_items == status.items
    check_results_are_marked(tmp_path / "d")
    if task in ("compare", "rank", "best-worst"):
        assert "rank d" in printed
        assert SIMULATED in run("rank", "d", cwd=tmp_path)
    else:
        assert float(printed.partition("the right answers: ")[2].partition("%")[0]) > 85


@pytest.mark.slow
def test_every_results_command_reads_the_simulated_run_and_says_so(demo):
    check_results_are_marked(demo)

    assert Study(demo).votes()["simulated"].tolist() == [True] * 250


def test_simulated_work_is_never_money_owed_or_gold(demo):
    study, gold = Study(demo), (demo / "gold.csv").read_bytes()

    status = json.loads(run("status", "--format", "json", cwd=demo))
    assert (status["simulated"], status["complete_items"]) == (True, 50)
    assert (status["spend"]["approved"], status["hourly_pay"]) == (0, None)
    with Market(demo) as market:
        assert study.payouts() == market.payouts() == []
    with pytest.raises(StudyError, match="No worker is called"):
        study.bonus(["simulated-honest-1"], "1.00", "Thanks")
    with pytest.raises(StudyError, match="No item has"):
        study.promote_gold()
    assert (demo / "gold.csv").read_bytes() == gold


@pytest.mark.slow
def test_publishing_starts_afresh_without_simulated_votes_or_decisions_on_them(demo):
    study = Study(demo)
    sheet = study.disputes().head(1).assign(label="fault")
    assert study.adjudicate(sheet).decided == 1
    assert "adjudicator" in set(study.results().labels()["label_source"])

    assert "afresh" in study.plan(study.publish).preview.notes[0]
    assert study.status().simulated
    assert study.publish().hits == 5
    with ExitStack() as stack:
        Lab(demo, stack).work("me", hits=1)

    assert (study.status().simulated, len(study.votes()), len(study.decisions())) == (False, 10, 0)
    assert "simulated" not in study.results().labels()
    assert [account.name for account in study.payouts()] == ["me"]


@pytest.mark.slow
def test_the_demo_leaves_a_published_study_and_its_outputs_alone(demo):
    with ExitStack() as stack:
        lab = Lab(demo, stack)
        lab.study.publish()
        lab.work("me", hits=1)
    run("export", cwd=demo)  # Which collects nothing.
    labels = (demo / "out" / "labels.csv").read_bytes()

    printed = run("demo", ".", "--task", "classify", cwd=demo)

    assert "only its real work" in printed
    assert (demo / "out" / "labels.csv").read_bytes() == labels
    assert len(read_csv(demo / "out" / "simulated-labels.csv")) == 50
    assert len(Study(demo).votes()) == 10


@pytest.mark.slow
def test_a_second_run_follows_the_settings_and_keeps_decisions_and_other_files(demo):
    study = Study(demo)
    study.adjudicate(pd.DataFrame({"item": ["1"], "label": ["fault"]}))
    assert len(study.votes()) == 250
    configure(demo, votes_per_item=1)
    own = write_csv(demo / "out" / "labels.csv", [["item", "label"], ["1", "simulated"]])

    assert run_demo(demo, "classify").labels.name == "simulated-labels.csv"

    assert (len(study.votes()), len(study.decisions())) == (50, 1)
    assert read_csv(own) == [{"item": "1", "label": "simulated"}]


def test_another_task_or_study_in_the_folder_is_refused_untouched(demo, tmp_path):
    own = Study.create(tmp_path / "own", write_pairs(tmp_path / "pairs.csv", 3)).folder
    before = files_of(tmp_path)

    for folder, task in ((demo, "tags"), (own, "relations")):
        with pytest.raises(StudyError, match=f"not the demo of the {task} task"):
            run_demo(folder, task)
    with pytest.raises(InputError, match="Did you mean 'boxes'"):
        run_demo(tmp_path / "new", "boxs")

    assert files_of(tmp_path) == before


def test_the_simulated_run_never_reaches_the_market_that_the_settings_name(demo, monkeypatch):
    monkeypatch.setenv("ANNOTATE_DATABASE_URL", "not a database")

    assert Study(demo).status().complete_items == 50


def test_the_dashboard_shows_the_simulated_run_with_nothing_owed(demo):
    with ExitStack() as stack:
        owner = Server(demo, stack).person("Olga", "owner")

        assert "Simulated workers." in text(owner.sees("Fleiss κ"))
        assert "Simulated workers." in text(owner.sees("simulated-guesser-5", "workers"))
        owner.sees("Publish all", "publish")
        owner.sees("Nobody is owed anything", "pay")
