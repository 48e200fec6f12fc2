"""`annotate model probe`, from files to scores."""

import csv
import json
import random

import pytest

from annotate import models
from annotate.errors import InputError
from annotate.models.pairs import probing
from annotate.models.pairs.data import read_labelled
from annotate.models.pairs.methods import bestgen
from annotate.models.pairs.probing import WordResources
from tests.support.lab import annotate

WHO, DOES = ["man", "woman", "dog", "cat"], ["singing", "running", "eating", "sleeping"]
HEADER = ("Sentence A", "Sentence B", "score", "label")


def made_up(count, seed=0):
    """The score falls with each change; negation contradicts, and another change is neutral."""
    draw, rows = random.Random(seed), []
    for _ in range(count):
        who, does = draw.choice(WHO), draw.choice(DOES)
        other = draw.choice([who, draw.choice(WHO)])
        negated = other == who and draw.random() < 0.4
        second = f"The {other} is {'not ' * negated}{does}"
        label = "contradiction" if negated else "entailment" if other == who else "neutral"
        score = round(5 - negated - 3 * (other != who) - draw.random() / 2, 2)
        rows.append([f"The {who} is {does}", second, score, label])
    return rows


@pytest.fixture
def write(tmp_path):
    def save(name, rows, header=HEADER):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / name

    return save


def test_joined_files_a_corpus_and_a_test_file(tmp_path, write):
    write("a.csv", made_up(60))
    write("b.csv", made_up(40, 1), ("premise", "hypothesis", "Score", "label"))
    write("test.csv", made_up(60, 2))
    (tmp_path / "corpus.txt").write_text("\n".join(row[0] for row in made_up(60)))
    words = "a.csv b.csv --target score --test test.csv --corpus corpus.txt --format json"

    done = annotate("model", "probe", *words.split(), cwd=tmp_path)

    found = json.loads(done.stdout)
    assert (found["metric"], found["training_pairs"], found["test_pairs"]) == ("r", 100, 60)
    names = "hypothesis_only wo swl add meanmaxsim regression stacked word_swap"
    assert list(found["scores"]) == names.split()
    assert all(0 <= score <= 1 for score in found["scores"].values())
    assert found["scores"]["meanmaxsim"] < found["scores"]["regression"]
    assert found["scores"]["stacked"] > 0.95


@pytest.mark.slow
def test_thirty_pairs_with_no_resource_say_what_was_left_out(tmp_path, write):
    write("a.csv", [*made_up(29), ["?", "!", 1, "rare"]])

    done = annotate("model", "probe", "a.csv", "--target", "label", "--folds", 2, cwd=tmp_path)

    assert done.returncode == 0, done.stderr
    assert "2-fold cross-validation on 30 pairs" in done.stdout
    assert "CA + discriminant analysis" in done.stdout
    assert "Left out: MeanMaxSim. LSA needs --wordnet DIR or --corpus FILE." in done.stdout


@pytest.mark.slow
def test_test_labels_change_no_prediction(write, monkeypatch):
    train, rows = write("a.csv", made_up(30)), made_up(30, 1)
    reversed_labels = [row[:2] + other[2:] for row, other in zip(rows, rows[::-1], strict=True)]
    seen, score = [], probing.score

    def recording(predicted, labels, numeric):
        seen[-1].append(predicted.tolist())
        return score(predicted, labels, numeric=numeric)

    monkeypatch.setattr(probing, "score", recording)
    monkeypatch.setattr(bestgen, "_REPEATS", 1)
    results = []
    for test in (rows, reversed_labels):
        seen.append([])
        results.append(models.probe(train, "label", test=write("t.csv", test), search=True))

    assert seen[0] == seen[1]
    assert results[0].scores["discriminant"] > 0.9 > results[1].scores["discriminant"]


def test_random_labels_cannot_be_learnt_under_cross_validation(write):
    draw = random.Random(0)
    rows = [[f"w{n} x{n}", f"w{n} " + f"y{n} " * 3, draw.random(), ""] for n in range(120)]

    found = models.probe(write("a.csv", rows), "score", folds=2)

    assert max(found.scores.values()) < 0.25


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("texts", [("same", "same"), ("?", "!"), ("猫", "犬 犬")])
@pytest.mark.parametrize("target", ["score", "label"])
def test_sentences_that_say_nothing_and_a_target_that_hardly_varies(write, texts, target):
    rows = [[*texts, 1, "x"]] * 19 + [[*texts, 2, "y"]]
    test = write("t.csv", rows[-5:])

    found = models.probe(write("a.csv", rows), target, test=test)

    assert set(json.loads(found.render("json"))["scores"].values()) == {
        0 if target == "score" else 0.8
    }


@pytest.mark.slow
def test_embeddings_add_a_second_stacked_model(write, minilm):
    data = read_labelled([write("a.csv", made_up(60))], "label", write("t.csv", made_up(20, 1)))

    found = probing.run_methods(data, WordResources(embedder=minilm))

    assert found.scores["stacked_embeddings"] > 0.9 > found.scores["majority"]


def test_blanks_decimal_commas_and_unseen_labels(write):
    rows = [*made_up(20), ["a", "b", "3,5", ""], ["a", " ", 1, "neutral"], ["a", "b", "NA", ""]]
    rows.append(["a", "b", "3,165", ""])
    train, test = write("a.csv", rows), write("t.csv", [*made_up(5), ["a", "b", 1, "odd"]])

    scale, classes = read_labelled([train], "score"), read_labelled([train], "label", test)

    assert scale.labels[20:].tolist() == [3.5, 3.165]
    assert "2 pairs (first: " in scale.notes[0]
    assert "a.csv, row 23" in scale.notes[0]
    assert classes.labels[-1] == -1
    assert "t.csv, row 7: no training pair has the label 'odd'" in classes.notes[1]


def test_an_accent_typed_in_two_ways_makes_one_class(write):
    rows = [["a", "b", 1, label] for label in ["lie\u0301", *["lié", "autre"] * 10]]

    data = read_labelled([write("a.csv", rows)], "label")

    assert (data.classes, data.labels[0]) == (("autre", "lié"), 1)


def test_codes_of_classes_are_a_scale_unless_told_otherwise(write):
    train = write("a.csv", [["a", "b", n % 3] for n in range(21)], ("left", "right", "code"))

    guessed = read_labelled([train], "code", columns=["left", "right"])
    told = read_labelled([train], "code", columns=["left", "right"], kind="classification")

    assert (guessed.classes, told.classes) == ((), ("0", "1", "2"))
    assert "--kind classification" in guessed.notes[0]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (made_up(19), {}, "a.csv: 19 labelled pairs, and the probe needs at least 20"),
        ([["a", "b", "", ""]] * 30, {}, r"0 labelled pairs.*blank.*a.csv, row 2"),
        ([["a", "b", 3, "x"]] * 30, {}, "a.csv: score is '3' for every pair"),
        ([["a", "b", 3, "x"]] * 30, {"target": "label"}, "a.csv: label is 'x' for every pair"),
        ([*made_up(30), ["a", "b", "4..5", ""]], {}, "a.csv, row 32: the target '4..5'"),
        ([*made_up(30), ["a", "b", "1,234", ""]], {}, "row 32: the target '1,234'"),
        ([*made_up(30), ["a", "b", "inf", ""]], {}, "row 32: the target 'inf'"),
        ([["a" * 5001, "b", 1, ""]], {}, "row 2: a sentence passes the limit"),
        (made_up(30), {"kind": "classification"}, "allow at most 15 classes"),
        (made_up(30), {"target": "gold"}, "'gold'; its columns are 'Sentence A'.* --target"),
        (made_up(30), {"target": "Sentence B"}, "three different columns"),
        (made_up(30), {"columns": ["x"]}, "Name two sentence columns"),
        (made_up(30), {"test": made_up(4)}, "t.csv: 4 labelled pairs"),
        (made_up(30), {"test": [["a", "b", 3, ""]] * 5}, "t.csv: score is '3' for every pair"),
        (made_up(30), {"target": "label", "test": [["a", "b", 3, "N"]] * 5}, "Spell the labels"),
        (made_up(30), {"test": made_up(5), "folds": 3}, "only without --test"),
        (made_up(30), {"corpus": "nowhere.txt"}, "nowhere.txt does not exist"),
        (made_up(30), {"wordnet": "nowhere"}, "no folder nowhere"),
    ],
)
def test_bad_input_is_named(write, rows, options, message):
    if "test" in options:
        options = {**options, "test": write("t.csv", options["test"])}

    with pytest.raises(InputError, match=message):
        models.probe(write("a.csv", rows), **{"target": "score", **options})


@pytest.mark.parametrize("text", ["", "the and of", "dog dog cat cat"])
def test_a_corpus_that_is_too_small(tmp_path, write, text):
    (tmp_path / "corpus.txt").write_text(text)

    with pytest.raises(InputError, match=r"corpus\.txt: too little text"):
        models.probe(write("a.csv", made_up(30)), "score", corpus=tmp_path / "corpus.txt")


def test_our_own_export_is_read(tmp_path, write):
    rows = made_up(24)
    votes = [(n, who, row[3], *row[:2]) for n, row in enumerate(rows) for who in "ab"]
    write("votes.csv", votes, ("item", "worker", "label", "sentence_A", "sentence_B"))
    assert annotate("export", "votes.csv", "-o", "labels.jsonl", cwd=tmp_path).returncode == 0

    data = read_labelled([tmp_path / "labels.jsonl"], "label")

    assert data.texts == [tuple(row[:2]) for row in rows]
    assert [data.classes[int(code)] for code in data.labels] == [row[3] for row in rows]
