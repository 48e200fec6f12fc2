import sqlite3
from contextlib import closing

import pytest

from annotate import AnnotateError, Study
from annotate.study.ledger.store import read_record
from tests.support.lab import careful, configure, write_csv


@pytest.mark.slow
def test_261_assignments_come_back_over_three_pages(new_lab):
    lab = new_lab(1, votes_per_item=261, gold="none")
    lab.study.publish()
    for number in range(261):
        lab.work(f"worker {number}", hits=1)

    assert [lab.study.collect().new for _ in range(2)] == [261, 0]
    assert lab.study.votes()["worker"].nunique() == 261
    assert lab.study.status().undecided == 261


def test_a_deleted_hit_keeps_its_answers_and_warns_once(new_lab):
    lab = new_lab(20, votes_per_item=1)
    lab.study.publish()
    lab.work("ana", hits=1)
    lab.study.review()
    (done,) = lab.assignments()
    lab.api.delete_hit(HITId=done["HITId"])
    lab.work("ana")

    collected = lab.study.collect()

    (warning,) = collected.warnings
    assert done["HITId"] in warning
    assert len(lab.study.votes()) == 20


def test_pointing_at_another_endpoint_says_where_the_hits_are(new_lab):
    lab = new_lab(10)
    lab.study.publish()
    configure(lab.folder, endpoint="http://127.0.0.1:9")

    for step in (lab.study.collect, lab.study.status, lab.study.publish, lab.study.review):
        with pytest.raises(AnnotateError, match='HITs are on "local"'):
            step()


def test_a_market_that_knows_none_of_the_hits_is_not_taken_for_an_empty_one(new_lab):
    lab, other = new_lab(10), new_lab(10)
    lab.study.publish()

    with pytest.raises(AnnotateError, match="knows none of them"):
        Study(lab.folder, client=other.api).collect()


def test_status_sees_new_answers_and_stores_nothing(new_lab):
    lab = new_lab(20, votes_per_item=2)
    lab.study.publish(1)
    lab.work("ana")

    status = lab.study.status()

    assert (status.items, status.published_items, status.hits, status.planned_hits) == (
        20,
        10,
        1,
        2,
    )
    assert (status.votes, status.votes_wanted, status.uncollected) == (10, 20, 1)
    assert (status.spend.undecided, status.spend.reserved) == (40, 40)
    assert "annotate review" in status.next_steps[0]
    assert read_record(lab.folder).assignments == {}


def test_collecting_works_while_the_task_is_half_edited(new_lab):
    lab = new_lab(10)
    lab.study.publish()
    lab.work("ana")
    (lab.folder / "task.toml").write_text("title = ")
    (lab.folder / "items.csv").unlink()

    assert lab.study.collect().new == 1


def test_votes_keep_the_version_of_the_task_that_they_answered(new_lab):
    lab = new_lab(20, votes_per_item=1)
    lab.study.publish(1)
    task = lab.folder / "task.toml"
    task.write_text(task.read_text().replace('"alternation"', '"exclusive"'))
    lab.study.publish()
    lab.work("ana", lambda slot, q: careful(slot, q) if hasattr(slot, "accepts") else "M")
    lab.study.collect()

    by_version = lab.study.votes().groupby("task_version")["label"].agg(set)

    assert sorted(map(sorted, by_version)) == [["alternation"], ["exclusive"]]
    assert lab.study.results().agreement().labels["alternation"].items == 10


def test_each_question_of_a_task_has_its_own_results(new_lab, tmp_path):
    source = write_csv(tmp_path / "in.csv", [("text",), ("one",), ("two",)])
    lab = new_lab(source=source, create={"task": "classify", "options": ["a", "b"], "votes": 1})
    with (lab.folder / "task.toml").open("a") as task:
        task.write('\n[[questions]]\nname = "tone"\nprompt = "Tone?"\noptions = ["warm", "cold"]\n')
    lab.study.publish()
    lab.work("ana")
    lab.study.collect()

    assert set(lab.study.results("tone").labels()["label"]) == {"warm"}
    with pytest.raises(AnnotateError, match=r"--question: .*tone"):
        lab.study.results().labels()


def test_a_newer_ledger_is_refused(new_lab):
    lab = new_lab(10)
    lab.study.publish()
    with closing(sqlite3.connect(lab.folder / ".annotate" / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE annotate_format SET version = 99")

    with pytest.raises(AnnotateError, match=r"ledger.sqlite has format 99.*Upgrade"):
        lab.study.collect()
