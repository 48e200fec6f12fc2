"""`annotate model train`: the solver, the splits, the table of labels and the model file."""

import itertools
import json
import pickle
import random

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from annotate.errors import InputError
from annotate.models import Resources, read_model, train_relations, write_model
from annotate.models.relations.evaluation import lexical_splits, score, stratified_folds
from annotate.models.relations.labelled import read_labelled
from annotate.models.relations.regression import fit
from annotate.readers.corpora.pairs import Pair
from tests.support.lab import annotate, careful, write_csv

HEADER = ("p1", "p2", "label")
ROWS = [
    row
    for n in range(15)
    for row in (
        (f"small w{n}", f"w{n}", "narrower"),
        (f"x{n}", f"big x{n}", "wider"),
        (f"y{n}", f"z{n}", "apart"),
    )
]


@pytest.fixture
def labels(tmp_path):
    return write_csv(tmp_path / "labels.csv", [HEADER, *ROWS])


@pytest.fixture
def saved(labels):
    write_model(train_relations(labels, folds=2, ablation=False).model, labels.parent / "m.json")
    return labels.parent / "m.json"


@pytest.mark.parametrize("weighting", ["balanced", "none"])
def test_the_solver_agrees_with_scikit_learn_on_standardised_numbers(weighting):
    draw = np.random.default_rng(0)
    flags, numbers = draw.random((400, 260)) < 0.05, draw.normal(3, [1, 50], (400, 2))
    y = np.digitize(numbers[:, 0] + flags[:, :40].sum(axis=1) + draw.normal(size=400), [3, 6])
    x, scaled = np.hstack([flags, numbers]), np.hstack([flags, numbers / numbers.std(axis=0)])
    weights = None if weighting == "none" else weighting
    theirs = LogisticRegression(class_weight=weights, solver="newton-cg", tol=1e-9).fit(scaled, y)

    ours = fit(csr_array(x), y, np.ones(262, dtype=int), weighting).weights

    found = softmax(x @ ours[:-1] + ours[-1], axis=1)
    assert found == pytest.approx(theirs.predict_proba(scaled), abs=0.01)


def test_a_feature_needs_enough_pairs_among_the_training_rows():
    x, y = csr_array([[1.0, 1], [1, 1], [0, 0], [0, 0], [0, 1]]), np.array([0, 0, 1, 1, 0])
    assert fit(x, y, np.array([3, 3]), "none").weights[:2].any(axis=1).tolist() == [False, True]
    assert not fit(x[:4], y[:4], np.array([3, 3]), "none").weights[:2].any()


def test_scores_of_a_worked_example():
    found = score(np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 0, 0]), "abcd", 1)
    assert (found.classes["a"].precision, found.classes["a"].recall) == (2 / 4, 2 / 3)
    assert found.macro_f1 == pytest.approx((4 / 7 + 1 / 2 + 0) / 3)
    assert (found.accuracy, found.majority) == (0.5, 0.5)


def test_folds_spread_each_class_and_keep_twins_together():
    pairs = [Pair(f"a{n}", f"b{n}") for n in range(53)] + [Pair("B7", "a7")]
    y = np.array([0] * 50 + [1] * 3 + [0])
    folds = stratified_folds(pairs, y, 10, seed=1)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(54))
    for train, test in folds:
        assert not set(train) & set(test)
        assert (7 in test) == (53 in test)
        assert y[test].sum() <= 1


def test_a_lexical_split_shares_no_content_lemma():
    nouns = ["dog", "cat", "car", "tree", "road", "boy", "hat", "cup", "pen", "bird"]
    pairs = [Pair(f"the {a}s", f"a {b}") for a in nouns for b in nouns]
    splits = lexical_splits(pairs, np.arange(len(pairs)) % 2, seed=0)
    assert len(splits) == 3
    for split in splits:
        seen, unseen = ({nouns[at] for row in rows for at in divmod(row, 10)} for rows in split)
        assert not seen & unseen


def test_random_labels_score_at_chance_even_when_every_pair_is_repeated(tmp_path):
    draw = random.Random(0)
    rows = [(f"a{n}", f"b{n}", draw.choice(["yes", "no"])) for n in range(150)]
    path = write_csv(tmp_path / "noise.csv", [HEADER, *rows, *rows])
    assert train_relations(path, ablation=False).cross_validation.scores.macro_f1 < 0.6


def test_what_a_group_adds_is_the_loss_without_it(tmp_path):
    rows = [(f"{'un' if n % 4 else 'xy'}w{n}", f"w{n}", f"kind {n % 4 > 0}") for n in range(40)]
    path = write_csv(tmp_path / "labels.csv", [HEADER, *rows])
    whole = train_relations(path, folds=5, weighting="none").cross_validation
    plain = train_relations(path, folds=5, weighting="none", extras=False)
    without = plain.cross_validation.scores.macro_f1
    assert whole.scores.macro_f1 == 1
    assert whole.adds == pytest.approx({"lexical": 0, "extras": 1 - without})
    assert without < 0.7


def test_the_command_saves_a_model_that_labels_new_pairs(labels):
    words = ("model", "train", labels, "--folds", 3)
    done = annotate(*words, "-o", "m.json", "--format", "json", cwd=labels.parent)
    assert json.loads(done.stdout)["macro_f1"] == 1
    model = read_model(labels.parent / "m.json")
    pairs = [Pair("small cat", "cat"), Pair("cat", "big cat"), Pair("q1", "r2")]
    assert model.predict(pairs, model.open(Resources()))[0] == ["narrower", "wider", "apart"]
    text = annotate(*words, cwd=labels.parent).stdout
    assert all(part in text for part in ("3 folds", "Lexical split", "What each group adds"))
    assert "is made from" in annotate(*words, "-o", labels, cwd=labels.parent).stderr


def test_the_order_of_the_rows_does_not_matter(labels, tmp_path):
    other = write_csv(tmp_path / "other.csv", [HEADER, *reversed(ROWS)])
    found = [train_relations(path, folds=3).to_dict() for path in (labels, other)]
    assert found[0] == found[1]


def test_three_pairs_are_enough_to_run(tmp_path):
    rows = [("dog", "pet", "is"), ("dog", "cup", "not"), ("cup", "pet", "not")]
    found = train_relations(write_csv(tmp_path / "few.csv", [HEADER, *rows]))
    assert found.cross_validation.scores.splits == 3
    assert found.cross_validation.scores.classes["is"].recall == 0
    assert found.lexical_split is None
    assert "Fewer pairs than the 3 folds: is (1), not (2)." in found.notes[0]


def test_an_export_loses_its_abstentions_and_on_request_its_ties(tmp_path):
    header = ("item", "p1", "p2", "source", "label", "tied", "cannot_tell", "simulated")
    kinds = ["antonym", "alternation", "synonym", "synonym", "pass", ""]
    rows = [(n, f"a{n}", "b", "web", k, n == 3, k == "pass", True) for n, k in enumerate(kinds)]
    path = write_csv(tmp_path / "export.csv", [header, *rows])
    found = read_labelled(path)
    assert (found.labels, found.simulated) == (["exclusion"] * 2 + ["synonym"] * 2, True)
    assert 'Left out, as "I cannot tell": 1 pair.' in found.notes
    assert read_labelled(path, drop_ties=True).labels == ["exclusion", "exclusion", "synonym"]
    assert read_labelled(path, split_exclusion=True).labels == kinds[:4]


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("E E S N X", "synonym synonym hyponym independent"),
        ("E E N C", "E E N C"),
        ("E E N", "E E N"),
        ("lié lie\u0301 non", "lié lié non"),
        ("synonym synonym antonym", "synonym synonym antonym"),
        ("synonym Synonym part part unsure", "synonym synonym part part"),
        ("Equivalence Equivalence ForwardEntailment", "synonym synonym hyponym"),
    ],
)
def test_any_set_of_labels(tmp_path, given, read):
    rows = [(n, f"a{n}", "b", label) for n, label in enumerate(given.split())]
    path = write_csv(tmp_path / "own.csv", [("id", "left", "right", "relation"), *rows])
    assert read_labelled(path).labels == read.split()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, ROWS[0], ROWS[3]], "bad.csv, column 'label': every pair is 'narrower'"),
        ([HEADER, ROWS[0], ("a", "b", "cannot-tell")], 'Left out, as "I cannot tell": 1 pair'),
        ([HEADER], "no pair has a label"),
        ([HEADER, *ROWS[:3]], "no label has two pairs"),
        ([HEADER, *ROWS[:2], ("a", " ", "wider")], "bad.csv, row 4: p2 is empty"),
        ([HEADER, ("a" * 2001, "b", "x")], "row 2: p1 has more than 2,000 characters"),
        ([HEADER, *((n, "b", n) for n in range(101))], "101 different labels"),
        ([HEADER, *(("a", "b", label) for label in "uuv")], "the same two phrases"),
        (ROWS, "has no column 'label'"),
        ([("a", "b", "c", "label"), "1234"], "--columns A,B"),
    ],
)
def test_a_bad_table_is_named(tmp_path, rows, message):
    write_csv(tmp_path / "bad.csv", rows)
    done = annotate("model", "train", "bad.csv", "-o", "m.json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert not (tmp_path / "m.json").exists()


@pytest.mark.parametrize("flag", ["--parses", "--ppdb", "--translations", "--wordnet"])
def test_a_missing_resource_is_named(labels, flag):
    done = annotate("model", "train", labels, flag, "nowhere", cwd=labels.parent)
    assert done.returncode == 1
    assert "nowhere" in done.stderr


def test_a_model_knows_its_resources_by_their_content(labels, tmp_path):
    ppdb, moved = tmp_path / "neighbours.txt", tmp_path / "moved.txt"
    ppdb.write_text("y1 z1 z2\ny2 z2\n")
    trained = train_relations(labels, Resources(ppdb=[ppdb]), folds=2, ablation=False).model
    write_model(trained, tmp_path / "m.json")
    model, given, pairs = (
        read_model(tmp_path / "m.json"),
        Resources(ppdb=[moved]),
        [Pair("y1", "z2")],
    )
    ppdb.rename(moved)

    groups = model.open(given)
    assert (model.probabilities(pairs, groups) == trained.probabilities(pairs, groups)).all()
    with pytest.raises(InputError, match=r"Add --ppdb \(neighbours.txt\)"):
        model.open(Resources())
    moved.write_text("y1 z1\n")
    with pytest.raises(InputError, match=r"--ppdb moved.txt differs .*\(neighbours.txt\)"):
        model.open(given)


def test_a_newer_or_damaged_model_is_refused(saved):
    whole = saved.read_bytes()
    changes = [
        ({"format": 2, "new": 1}, "has format 2"),
        ({"kind": "other"}, "is not a relation model"),
        ({"intercepts": [0.0]}, "one weight for each label"),
        ({"intercepts": [float("nan")] * 3}, "damaged at intercepts.0"),
        ({"labels": ["a", "a", "b"]}, "one weight for each label"),
        ({"weights": {"os": {}}}, "no group 'os'"),
        ({"weights": {"wordnet": {}}}, "its resources are not those"),
    ]
    cases = [(json.dumps(json.loads(whole) | edit).encode(), why) for edit, why in changes]
    cases += [(data, "is damaged") for data in (whole[:-50], b"", b"[" * 10**5, pickle.dumps({}))]
    for data, message in cases:
        saved.write_bytes(data)
        with pytest.raises(InputError, match=f"m.json .*{message}"):
            read_model(saved)


def test_a_model_file_cannot_choose_a_network_to_fetch(saved):
    stored = json.loads(saved.read_text())
    stored["weights"]["embeddings"] = {}
    stored["needs"]["embeddings"] = {"name": "other/network", "sha256": "0"}
    saved.write_text(json.dumps(stored))
    with pytest.raises(InputError, match=r"Add --embedding-model \(other/network\)"):
        read_model(saved).open(Resources())


def test_a_studys_export_trains_as_it_is(new_lab):
    keys = itertools.cycle("ENX")
    lab = new_lab(9)
    lab.study.publish()
    lab.work("Ana", lambda slot, q: careful(slot, q) if hasattr(slot, "accepts") else next(keys))
    lab.study.collect()
    assert annotate("export", "-o", "labels.csv", cwd=lab.folder).returncode == 0

    found = train_relations(lab.folder / "labels.csv", ablation=False).to_dict()

    assert (found["labels"], found["pairs"]) == (["independent", "synonym"], 6)
