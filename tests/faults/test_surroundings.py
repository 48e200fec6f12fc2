"""A full disk, a read-only folder, Ctrl-C, a closed pipe, and two commands at once."""

import os
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from annotate import Market, Study
from annotate.database import sqlite
from annotate.study.ledger.store import Ledger, study_lock
from tests.faults.child import NOBODY, Child, files_up_to, without_privileges
from tests.support.lab import annotate, read_csv, write_pairs

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /dev/full"),
]
BONUS = ("bonus", "ana", "ben", "--amount", "0.25", "--reason", "Thanks", "-y")


@pytest.fixture
def study(tmp_path):
    """Not a lab, whose open databases a forked child must not inherit."""
    return Study.create(tmp_path / "study", write_pairs(tmp_path / "in.csv", 60), seed=7).folder


@pytest.fixture
def answered(new_lab):
    """A collected study with two workers' answers, in a place that `nobody` can reach."""
    lab = new_lab(20, reward="0.10", budget="10.00")
    lab.study.publish()
    lab.work("ana")
    lab.work("ben")
    lab.study.collect()
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o755)
        folder = shutil.copytree(lab.folder, Path(home, "study"))
        Market(folder).close()  # This empties the log that was copied along.
        assert annotate("export", cwd=folder).returncode == 0
        yield folder


def hits(folder):
    with Market(folder) as market:
        return len(market.client().list_hits(MaxResults=100).get("HITs", []))


def assert_finishes(folder):
    assert annotate("publish", "-y", cwd=folder).returncode == 0
    assert hits(folder) == Study(folder).status().hits == 6


def owed(folder):
    with Market(folder) as market:
        return [account.owed for account in market.payouts()]


def assert_told(ended, words, status=1):
    assert ended.returncode == status, ended.stderr
    assert re.search(words, ended.stderr), ended.stderr


@pytest.mark.parametrize("room", [1_000, 40_000, 150_000, 550_000])
def test_a_disk_that_fills_while_publishing_loses_and_repeats_nothing(study, room):
    assert_told(Child("publish", "-y", cwd=study, prepare=files_up_to(room)).result(), "free space")
    assert_finishes(study)


@pytest.mark.parametrize(("words", "cents"), [(("review", "-y"), 20), (BONUS, 25)])
def test_a_disk_that_fills_between_payments_pays_each_worker_once(answered, words, cents):
    too_little, too_much = 0, 2**19
    while True:
        assert too_much - too_little > 4096, "no size stops it part of the way"
        room = (too_little + too_much) // 2
        folder = shutil.copytree(answered, answered.with_name(str(room)))
        ended = Child(*words, cwd=folder, prepare=files_up_to(room)).result()
        if 0 < (paid := sum(owed(folder))) < 2 * cents:
            break
        too_little, too_much = (too_little, room) if paid else (room, too_much)

    assert_told(ended, "free space")
    assert annotate(*words, cwd=folder).returncode == 0
    assert owed(folder) == [cents, cents]
    assert Study(folder).status().spend.approved == 2 * cents


def test_sqlite_out_of_pages_says_that_the_disk_is_full(study, monkeypatch):
    Study(study).publish(1)
    configure = sqlite._configure

    def with_no_room(connection, record):
        configure(connection, record)
        connection.execute("PRAGMA max_page_count=1")

    with monkeypatch.context() as patch:
        patch.setattr(sqlite, "_configure", with_no_room)
        assert_told(annotate("publish", "-y", cwd=study), "disk is full")
    assert_finishes(study)


def test_a_full_disk_leaves_no_half_made_study(tmp_path):
    words = ("init", "study", "--items", write_pairs(tmp_path / "in.csv", 500))

    assert_told(Child(*words, cwd=tmp_path, prepare=files_up_to(6000)).result(), "free space")

    assert annotate(*words, cwd=tmp_path).returncode == 0
    assert Study(tmp_path / "study").status().items == 500


def test_a_full_disk_keeps_the_last_report(answered):
    report = answered / "out" / "report.html"
    report.write_text("the last one")
    before = sorted(report.parent.iterdir())

    def fill_once_read():
        results = Study.results
        Study.results = lambda *a, **k: (results(*a, **k), files_up_to(1000)())[0]

    assert_told(Child("report", cwd=answered, prepare=fill_once_read).result(), "free space")
    assert (report.read_text(), sorted(report.parent.iterdir())) == ("the last one", before)


def to_full_device():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


def to_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    os.dup2(writer, 1)


@pytest.mark.parametrize("words", [["publish", "-y"], ["status", "--format", "json"]])
def test_output_that_cannot_be_written_stops_the_command(study, words):
    assert_told(Child(*words, cwd=study, prepare=to_full_device).result(), "No space left")
    assert_told(Child(*words, cwd=study, prepare=to_closed_pipe).result(), "^$")
    assert hits(study) == 0


def make_read_only(folder):
    for path in (folder.parent, folder, *folder.rglob("*")):
        if os.geteuid() == 0:
            os.chown(path, NOBODY.pw_uid, NOBODY.pw_gid)
        if path != folder.parent:
            path.chmod(0o500 if path.is_dir() else 0o400)


@pytest.mark.parametrize("in_use", [True, False], ids=["copied in use", "at rest"])
def test_a_read_only_study_can_be_read_and_says_why_it_cannot_change(answered, in_use):
    def run(*words):
        return Child(*words, cwd=answered, prepare=without_privileges).result()

    with Market(answered) as market:
        # With these, `status` stops asking for more workers. So far only the log has them.
        market.invite(["cy", "di", "ed"])
        # These also load every module, from where `nobody` may not be allowed to.
        usual = {word: annotate(word, cwd=answered).stdout for word in ("status", "agreement")}
        if in_use:
            shutil.copytree(answered, answered.parent / "copy" / "study")
            answered = answered.parent / "copy" / "study"
    make_read_only(answered)

    for word, expected in usual.items():
        ended = run(word)
        assert ended.stdout == expected, ended.stderr
    assert run("export", "-o", answered.parent / "labels.csv").returncode == 0
    assert read_csv(answered.parent / "labels.csv") == read_csv(answered / "out" / "labels.csv")
    for words in (["export"], ["collect"], ["review", "-y"], ["invite", ".", "dee"]):
        assert_told(run(*words), "permissions")


def test_another_users_ledger_is_not_taken_for_an_empty_one(answered):
    make_read_only(answered)
    (answered / ".annotate").chmod(0)

    ended = Child("status", cwd=answered, prepare=without_privileges).result()

    assert_told(ended, "ledger.sqlite: Permission denied")


def test_ctrl_c_between_an_order_and_its_record(study):
    def interrupt_there():
        Ledger.hit_created = lambda *_: signal.raise_signal(signal.SIGINT)

    ended = Child("publish", "-y", cwd=study, prepare=interrupt_there).result()

    assert_told(ended, "Interrupted. Nothing is lost", status=130)
    assert hits(study) == 1
    assert_finishes(study)


def test_a_second_command_is_refused_while_the_first_changes_the_study(study):
    with study_lock(study):
        second, looking = annotate("publish", "-y", cwd=study), annotate("status", cwd=study)

    assert_told(second, "Another annotate command is changing")
    assert (looking.returncode, hits(study)) == (0, 0)


def test_a_command_at_its_question_holds_up_no_other(study):
    first = Child("publish", cwd=study)
    first.wait_for("Publish?")
    second = annotate("publish", "-y", cwd=study)

    assert_told(first.interrupt(), "nothing was done")
    assert (second.returncode, hits(study)) == (0, 6)


def test_two_publishers_that_start_together_order_each_hit_once(study):
    both = [Child("publish", "-y", cwd=study) for _ in range(2)]

    for ended in [child.result() for child in both]:
        assert ended.returncode == 0 or "Another annotate command" in ended.stderr
    assert hits(study) == 6


def test_two_bonuses_that_start_together_are_paid_once(answered):
    both = [Child(*BONUS, cwd=answered) for _ in range(2)]

    for ended in [child.result() for child in both]:
        assert ended.returncode == 0 or "Another annotate command" in ended.stderr
    assert owed(answered) == [25, 25]


def test_ctrl_c_ends_watch_and_frees_the_study(study):
    Study(study).publish(1)
    watch = Child("watch", "-y", cwd=study)
    watch.wait_for("Progress")

    assert_told(watch.interrupt(), "Interrupted", status=130)
    assert_finishes(study)


def test_ctrl_c_is_the_usual_end_of_serve(study):
    server = Child("serve", "--port", "0", "--no-log", cwd=study)
    site = re.search(r"http://[\d.:]+\d", server.wait_for("Ctrl-C"))[0]
    httpx.get(site, trust_env=False, timeout=60)

    assert server.interrupt().returncode == 0
    assert not list(study.glob(".annotate/*-wal"))
