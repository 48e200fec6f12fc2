"""An audit of any task, from the sample to a mixed data set."""

import json
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import binomtest

from annotate import InputError, Study, StudyError, draw_sample, label_with_model
from annotate.audit.any_task import _draw
from annotate.tasks.model import load_task
from tests.support.lab import Lab, annotate, careful, read_csv
from tests.support.model_server import item_of, model_server
from tests.support.predictions import judged, population


def truthful(slot, _):
    return slot.shown["text"].split()[0]


def run(folder, line):
    done = annotate(*line.split(), cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_from_a_models_labels_to_a_mixed_data_set(tmp_path):
    table = population(800)
    table.drop(columns="truth").to_csv(tmp_path / "gpt.csv", index=False)
    run(tmp_path, "audit check --predictions gpt.csv --total 200 --votes 3")
    assert len(read_csv(tmp_path / "check" / "items.csv")) == 200
    assert list(read_csv(tmp_path / "check" / "items.csv")[0]) == ["text", "id"]

    with ExitStack() as stack:
        lab = Lab(tmp_path / "check", stack)
        lab.study.publish()
        for n in range(18):  # Even one HIT puts a worker in the test.
            assert lab.work(f"w{n}", truthful, hits=1) == 1

        def result(line):
            return json.loads(run(tmp_path, f"{line} --format json"))

        assert result("model compare check")["models"]["gpt"]["annotators"] == 18
        low, high = result("audit check")["accuracy"]["interval"]
        assert low < (table["answer"] == table["truth"]).mean() < high
        before = result("model estimate check")
        low, high = before["estimates"]["good"]["interval"]
        assert low < (table["truth"] == "good").mean() < high

        mixture = result("model mix check --max-error 0.08")
        assert mixture["by_model"] + mixture["by_people"] == 800
        assert lab.study.publish().items == mixture["unpublished"] == mixture["by_people"] - 200 > 0
        for n in range(3):
            lab.work(f"w{n}", truthful)
        assert result("model estimate check")["estimates"] == before["estimates"]
        standing = result("model compare check")["models"]["gpt"]
        assert (
            standing["items"] == sum(sum(r.values()) for r in standing["confusion"].values()) == 200
        )
        run(tmp_path, "export check -o labels.csv")

    labels = pd.DataFrame(read_csv(tmp_path / "labels.csv")).merge(table, on=["item", "text"])
    assert len(labels) == 800
    assert (labels["label_source"] == "model").sum() == mixture["by_model"]
    assert 0 < (labels["label"] != labels["truth"]).mean() <= 0.08


@pytest.mark.slow
def test_a_study_that_a_model_has_labelled_publishes_only_what_it_is_unsure_of(new_lab):
    table = population(200).set_index("text", drop=False)
    create = {"task": "classify", "options": ["good", "bad", "mixed"], "votes": 1}
    lab = new_lab(source=table[["text"]].reset_index(drop=True), create=create)
    with model_server(lambda r: {"label": table["answer"][item_of(r)["text"]]}) as server:
        server.sureness = lambda request: table["confidence"][item_of(request)["text"]]
        label_with_model(lab.folder, "m", base_url=server.url)
    lab.study.publish(8)
    lab.work("ann", truthful)

    mixture = lab.study.mix(max_error=0.15)
    assert lab.study.publish().items == mixture.unpublished < 120
    lab.work("ann", truthful)
    assert "publish_rest" not in [step.name for step in lab.study.status().steps]
    results = lab.study.results()
    assert len(results.labels()) == 200
    assert (results.estimate().labelled, results.agreement().votes) == (80, mixture.by_people)

    (lab.folder / "mix.json").unlink()
    assert lab.study.publish().items == mixture.by_model


def test_the_stored_chances_weigh_the_sample_back_to_the_whole():
    labels = pd.Series(["usual"] * 19_000 + ["other"] * 940 + ["rare"] * 50 + ["odd"] * 10)
    labels.index = labels.index.map(str)
    sample = _draw(labels, 500, seed=3)
    drawn = labels[list(sample.chances)]

    assert len(drawn) == 500
    assert len(sample.random) >= 400
    assert (drawn == "odd").sum() == 10
    assert (drawn == "rare").sum() >= 25
    weights = 1 / pd.Series(sample.chances)
    assert weights.sum() == pytest.approx(20_000)
    assert weights[drawn == "rare"].sum() == pytest.approx(50)


@pytest.mark.slow
def test_precision_is_clopper_and_pearsons_and_recall_covers():
    table, random, covered = population(3000), np.random.default_rng(0), []
    is_bad = table["truth"] == "bad"
    recall = (table["answer"][is_bad] == "bad").mean()
    for _ in range(12):
        drawn = random.choice(3000, 200, replace=False)
        figures = judged(table, drawn, workers="a").model_accuracy().labels["bad"]
        said = is_bad[drawn][table["answer"][drawn] == "bad"]
        exact = binomtest(int(said.sum()), len(said)).proportion_ci()
        assert figures.precision.interval == pytest.approx(exact)
        covered.append(figures.recall.interval[0] < recall < figures.recall.interval[1])
        assert np.ptp(figures.recall.interval) < 0.25
    assert sum(covered) >= 11


def test_spans_are_audited_span_by_span():
    table = pd.DataFrame(
        {"item": range(40), "text": "Ada met Bo", "truth": '[[0,3,"PER"],[8,10,"PER"]]'}
    )
    table["answer"] = ['[[0,3,"PER"]]', '[[0,3,"PER"],[4,7,"PER"]]'] * 20
    figures = judged(table, kind="spans").model_accuracy().labels["PER"]
    assert (figures.precision.estimate, figures.recall.estimate) == pytest.approx((2 / 3, 1 / 2))


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({}, {"p1": "a", "p2": "b", "label": ["ForwardEntailment", "E"]}),
        ({"task": "rating"}, {"text": "a", "answer": [1, 2]}),
        ({"task": "tags", "options": ["x", "y"]}, {"text": "a", "answer": ['["x"]', "x|y"]}),
        ({"task": "entities"}, {"text": "Ada", "answer": ['[[0,3,"PER"]]', "[]"]}),
        ({"task": "entailment"}, {"sentence_A": "a", "sentence_B": "b", "label": ["E", "neutral"]}),
        ({"task": "compare"}, {"output_1": "a", "output_2": "b", "answer": ["output_1", "tie"]}),
        ({"label": "guess", "columns": ["answer"]}, {"answer": "a", "guess": ["x", "y"]}),
    ],
)
def test_any_task_can_be_audited_with_no_confidence(tmp_path, options, columns):
    table = pd.concat([pd.DataFrame(columns)] * 20)
    study = draw_sample(tmp_path / "a", table, total=30, votes=2, **options)
    assert len(study.predictions()) == 40
    with ExitStack() as stack:
        lab = Lab(study.folder, stack)
        lab.study.publish()
        lab.work("ann", lambda s, q: careful(s, q) if q.has_kappa else q.constant_answers[0])
    assert study.results().model_accuracy().labelled == 30


def test_a_label_in_several_spellings_is_one_option(tmp_path):
    answers = ["Café", "cafe\u0301", *["café", "bar"] * 19]
    study = draw_sample(tmp_path / "a", pd.DataFrame({"text": range(40), "answer": answers}))
    assert list(load_task(study.folder).questions[0].labels) == ["bar", "café"]
    assert study.predictions()["answer"].value_counts().to_dict() == {"café": 21, "bar": 19}
    assert any("were merged" in note for note in study.notes)


def test_items_whose_ids_pandas_made_floats_are_found(tmp_path):
    guesses = pd.DataFrame({"id": range(40), "answer": ["x", "y"] * 20})
    (tmp_path / "items.csv").write_text("id,text\n" + "".join(f"{n}.0,t{n}\n" for n in range(40)))
    study = draw_sample(tmp_path / "a", guesses, items=tmp_path / "items.csv")
    texts = {row["id"]: row["text"] for row in read_csv(study.folder / "items.csv")}
    assert texts == {str(n): f"t{n}" for n in range(40)}


def test_images_are_found_beside_their_table_also_when_more_are_needed(tmp_path):
    (tmp_path / "data").mkdir()
    for n in range(80):
        Image.new("RGB", (2, 2), (n, 0, 0)).save(tmp_path / "data" / f"{n}.png")
    table = pd.DataFrame({"id": range(80), "image": [f"{n}.png" for n in range(80)]})
    table.to_csv(tmp_path / "data" / "items.csv", index=False)
    guesses = table[["id"]].assign(answer=["x", "y"] * 40, confidence=[0.9, 0.1] * 40)
    study = draw_sample(tmp_path / "a", guesses, items=tmp_path / "data" / "items.csv", total=50)
    with ExitStack() as stack:
        lab = Lab(study.folder, stack)
        lab.study.publish()
        lab.work("ann", lambda *_: "x")
    mixture = study.mix(max_error=0.1)
    assert len(list((study.folder / "media").iterdir())) == mixture.by_people > 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"total": 5}, "Draw 30 to"),
        ({"options": ["good", "bad"]}, "'mixed' is not an option"),
        ({"task": "tags"}, "Offer them all"),
        ({"items": pd.DataFrame({"id": ["i0"], "text": "a"})}, "lacks items"),
    ],
)
def test_a_bad_request_leaves_nothing(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        draw_sample(tmp_path / "a", population(50), **options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["sample.json", "mix.json"])
def test_a_newer_format_is_refused(tmp_path, name):
    folder = draw_sample(tmp_path / "a", population(50)).folder
    (folder / name).write_text('{"format": 2}')
    with pytest.raises(StudyError, match="Upgrade annotate-crowd"):
        Study(folder).predictions()


@pytest.mark.slow
def test_a_model_that_knows_only_the_sample_says_nothing_of_the_whole(tmp_path):
    study = draw_sample(tmp_path / "a", population(300), total=40, votes=1)
    with ExitStack() as stack:
        lab = Lab(study.folder, stack)
        lab.study.publish()
        lab.work("ann", truthful)
        label_with_model(study.folder, "local", base_url=stack.enter_context(model_server()).url)
    for method in (study.results().estimate, study.results().model_accuracy):
        with pytest.raises(
            InputError, match="answered 40 items, and this audit stands for about 300"
        ):
            method("local")
