"""`annotate model predict`, and PPDB as a study's items."""

import gzip
import json

import pandas as pd
import pytest

pytest.importorskip("sklearn", reason="needs the models extra")

from annotate.models.relations import predicting
from annotate.models.relations.model_file import FORMAT
from tests.support.lab import annotate, read_csv, write_csv

RULES = (
    "[NN] ||| car ||| auto ||| p(e|f)=0 ||| 0-0\n"
    "[X] ||| [A,1] car ||| [A,1] van ||| -logp(e1|e2)=2 Equivalence=1 ||| 0-0 ||| Equivalence\n"
    "[X] ||| [A,1] of [B,2] ||| [B,2] [A,1] ||| p(e|f)=1.5 ||| 0-0\n"
)


@pytest.fixture
def predict(tmp_path):
    """Runs a model whose log odds of synonym are 1 - p(e|f) with a rule, and -1 without."""
    from annotate.models.relations.resources import Resources, fingerprint

    (tmp_path / "ppdb.gz").write_bytes(gzip.compress(RULES.encode()))
    model = {
        "kind": "annotate relation model",
        "format": FORMAT,
        "labels": ["synonym", "independent"],
        "weighting": "none",
        "simulated": False,
        "needs": {"ppdb": fingerprint(Resources(ppdb=[tmp_path / "ppdb.gz"]), "ppdb").model_dump()},
        "intercepts": [-1, 0],
        "weights": {"paraphrase": {"has a rule": [2, 0], "p(e|f)": [-1, 0], "Equivalence": [9, 0]}},
    }
    (tmp_path / "model.json").write_text(json.dumps(model))
    return lambda *words: annotate(
        "model", "predict", "model.json", *words, "--ppdb", "ppdb.gz", cwd=tmp_path
    )


@pytest.mark.parametrize("batch", [1, 2, 50])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl", "parquet"])
def test_ppdb_is_labelled_in_order(predict, tmp_path, monkeypatch, suffix, batch):
    monkeypatch.setattr(predicting, "BATCH_PAIRS", batch)
    done = predict("ppdb.gz", "-o", f"out.{suffix}", "--format", "json")
    counts = {"pairs": 3, "labels": {"synonym": 1, "independent": 2}, "syntactic": 2}
    assert json.loads(done.stdout) == counts
    found = {
        "csv": pd.read_csv,
        "tsv": pd.read_table,
        "jsonl": lambda path: pd.read_json(path, lines=True, precise_float=True),
        "parquet": pd.read_parquet,
    }[suffix](tmp_path / f"out.{suffix}").fillna("")
    assert list(found) == ["p1", "p2", "label", "confidence", "syntactic", "category", "ppdb_label"]
    assert found.to_numpy().tolist() == [
        ["car", "auto", "synonym", 0.731059, False, "NN", ""],
        ["car", "van", "independent", 0.731059, True, "X", "Equivalence"],
        ["of", "", "independent", 0.622459, True, "X", ""],
    ]


def test_a_table_keeps_its_other_columns_and_its_text_stays_text(predict, tmp_path):
    rows = [("a", "b", "Label", "=x"), ("car", "auto", "E", "-1"), ("=1+1", 'a "b";c', "N", "@x")]
    write_csv(tmp_path / "in.csv", rows)
    done = predict("in.csv", "--columns", "a,b", "-o", "out.csv")
    assert "apostrophe before 3 cells" in done.stderr
    assert "Wrote 2 pairs to out.csv" in done.stdout
    first, second = read_csv(tmp_path / "out.csv")
    assert (first["label"], first["input_Label"], first["'=x"]) == ("synonym", "E", "-1")
    assert (second["p1"], second["p2"], second["'=x"]) == ("'=1+1", 'a "b";c', "'@x")
    predict("in.csv", "--columns", "a,b", "-o", "out.csv", "--keep-formulas")
    assert read_csv(tmp_path / "out.csv")[1]["p1"] == "=1+1"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (RULES + "[X] ||| cut", "in.txt, line 4: 2 fields"),
        ("p1,p2\n", "no pairs"),
        ("", "is empty"),
    ],
)
def test_a_fault_leaves_the_earlier_output(predict, tmp_path, monkeypatch, text, problem, suffix):
    monkeypatch.setattr(predicting, "BATCH_PAIRS", 1)
    (tmp_path / "in.txt").write_text(text)
    (tmp_path / f"out.{suffix}").write_text("earlier")
    before = set(tmp_path.iterdir())
    done = predict("in.txt", "-o", f"out.{suffix}")
    assert done.returncode == 1
    assert problem in done.stderr
    assert (tmp_path / f"out.{suffix}").read_text() == "earlier"
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(("name", "problem"), [("in.csv", "made from"), ("out.xls", ".csv, .tsv")])
def test_an_unfit_output_is_refused(predict, tmp_path, name, problem):
    write_csv(tmp_path / "in.csv", [("p1", "p2"), ("a", "b")])
    done = predict("in.csv", "-o", name)
    assert done.returncode == 1
    assert problem in done.stderr


def test_ppdb_files_start_a_study_and_add_to_it(tmp_path):
    (tmp_path / "ppdb.gz").write_bytes(gzip.compress(RULES.encode()))
    (tmp_path / "more").write_text(RULES + "[JJ] ||| big ||| large ||| p(e|f)=1 ||| 0-0\n")
    made = annotate("init", "study", "--items", "ppdb.gz", cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    assert "one side has no words: 1" in made.stderr
    added = annotate("add", "study", "--items", "more", cwd=tmp_path)
    assert added.returncode == 0, added.stderr
    items = read_csv(tmp_path / "study" / "items.csv")
    assert [(item["p1"], item["p2"], item["syntactic"]) for item in items] == [
        ("car", "auto", "False"),
        ("car", "van", "True"),
        ("big", "large", "False"),
    ]
