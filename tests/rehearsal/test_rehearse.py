import pytest

from annotate import AnnotateError, Study, rehearse
from annotate.rehearsal.habits import habit_of
from annotate.tasks.scaffold import new_task
from tests.support.lab import configure, write_csv


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    rows = [(f"a{n}", f"b{n}", "NO"[n % 2]) for n in range(50)]
    source = write_csv(tmp_path / "in.csv", [("p1", "p2", "known"), *rows])
    return Study.create(tmp_path / "s", source, seed=1).folder


@pytest.mark.slow
def test_a_rehearsal_is_marked_repeatable_and_leaves_the_study_alone(folder):
    before = contents(folder)

    first, second = (rehearse(folder, truth="known") for _ in range(2))

    assert contents(folder) == before
    assert first.to_dict() == second.to_dict()
    assert first.labels["simulated"].all()
    assert "Simulated" in first.agreement.render()
    assert first.labels["votes"].min() >= 5
    assert first.accuracy == (first.labels["label"] == ["independent", "antonym"] * 25).mean() > 0.8
    assert first.outcomes["guesser"].failed == 1
    assert (first.rules.hits, first.rules.in_use) == (5, "threshold")
    for failed in first.rules.failed.values():
        assert failed["honest"] < 0.05 < 0.5 < min(failed["guesser"], failed["constant"])
    assert first.rules.failed["sequential"] != first.rules.failed["threshold"]
    rejected = first.results.workers().query("verdict == 'fail'")
    assert (rejected["votes"] > 0).all()
    assert (rejected["seconds_per_item"] > 0.1).all()


def test_a_rehearsal_for_amazon_has_its_fees_and_never_calls_it(folder, monkeypatch):
    monkeypatch.setattr("annotate.study.hits.endpoint.remote_client", None)
    configure(folder, endpoint="mturk", gold="none")

    rehearsal = rehearse(folder, limit=2)

    assert (rehearsal.cost, rehearsal.accuracy, rehearsal.rules) == (2 * 5 * 48, None, None)


def test_right_answers_must_be_options(folder):
    with pytest.raises(AnnotateError, match="id '1': p1 is 'a0'"):
        rehearse(folder, truth="p1")
    with pytest.raises(AnnotateError, match="no column 'answer'"):
        rehearse(folder, truth="answer")


@pytest.mark.parametrize(
    ("right", "accuracy"),
    [(["independent"], 0.92), (["synonym", "hyponym", "hypernym"], 0.70), (["antonym"], 0.64)],
)
def test_honest_workers_have_the_papers_accuracies(right, accuracy):
    (question,), habit = new_task("relations").questions, habit_of(1, 0.2, seed=0)

    hits = sum(habit.answer("relations", question, right, {}) in right for _ in range(5000))

    assert hits / 5000 == pytest.approx(accuracy, abs=0.02)


def test_a_fifth_of_the_crowd_is_careless():
    kinds = [habit_of(number, 0.2, seed=0).kind for number in range(1, 101)]

    assert [kinds.count(kind) for kind in ("honest", "guesser", "constant")] == [80, 10, 10]
