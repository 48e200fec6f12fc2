"""Result files of spans, through the commands and into the programs that train on them."""

import json

import pytest

from tests.questions.spans.tasks import AWKWARD, at
from tests.support.lab import annotate, write_csv

TEXTS = {"a": AWKWARD, "b": "  Parisians love the Bank of Spain ", "c": "Nothing here"}
LABELS = {
    "a": [at(AWKWARD, "Jose\u0301", "PER"), at(AWKWARD, "北京", "a place")],
    "b": [
        at(TEXTS["b"], "Paris", "a place"),
        at(TEXTS["b"], "Bank of Spain", "ORG"),
        at(TEXTS["b"], "Spain", "a place"),
    ],
    "c": [],
}
TAGGED = [
    [("Jose\u0301", "B-PER"), ("北", "B-a_place"), ("京", "I-a_place")],
    [("Paris", "B-a_place"), ("Bank", "B-ORG"), ("of", "I-ORG"), ("Spain", "I-ORG")],
    [],
]
ITEMS = ("--items", "items.csv")


@pytest.fixture
def run(tmp_path):
    rows = [(item, worker, json.dumps(spans)) for item, spans in LABELS.items() for worker in "wxy"]
    rows += [(item, "z", '[[2, 4, "PER"]]') for item in LABELS]
    write_csv(tmp_path / "answers.csv", [("item", "worker", "answer"), *rows])
    write_csv(tmp_path / "items.csv", [("item", "text"), *TEXTS.items()])

    def command(name, *words, fails=False):
        done = annotate(name, "answers.csv", "--kind", "spans", *words, cwd=tmp_path)
        assert done.returncode == fails, done.stderr
        return done

    return command


def marked(pairs):
    return [(token, tag) for token, tag in pairs if tag != "O"]


@pytest.mark.parametrize("items", [ITEMS, ()])
def test_labels_keep_the_answers_shape(run, tmp_path, items):
    run("export", *items, "-o", "labels.jsonl")
    rows = list(map(json.loads, (tmp_path / "labels.jsonl").read_bytes().splitlines()))
    assert {row["item"]: row["label"] for row in rows} == LABELS
    assert not items or {row["item"]: row["text"] for row in rows} == TEXTS


def test_agreement_has_each_label(run):
    figures = json.loads(run("agreement", *ITEMS, "--format", "json").stdout)
    # Each of the 5 spans is in 3 of 4 votes, and each of z's 3 in one.
    assert figures["exact_f1"] == pytest.approx(5 * 6 / (5 * 9 + 3 * 3))
    assert figures["labels"]["ORG"] == pytest.approx({"exact_f1": 2 / 3, "token_f1": 2 / 3})
    assert 0 < figures["alpha"] < 1


def test_nltk_reads_the_conll_file(run, tmp_path, monkeypatch):
    import nltk
    from nltk.corpus.reader import ConllCorpusReader

    done = run("export", *ITEMS, "--format", "conll", "-o", "out")

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    reader = ConllCorpusReader(str(tmp_path / "out"), "train.conll", ["words", "pos"])
    sentences = list(reader.tagged_sents())
    assert list(map(marked, sentences)) == TAGGED
    assert [token for token, _ in sentences[1][:3]] == ["Paris", "ians", "love"]
    assert "Left out 1 span" in done.stderr


@pytest.mark.slow
def test_datasets_loads_the_tokens_with_numbered_tags(run, tmp_path):
    import datasets

    run("export", *ITEMS, "--format", "hf-tokens", "--split", "67/33", "-o", "out")

    loaded = datasets.load_dataset(str(tmp_path / "out"), cache_dir=str(tmp_path / "cache"))
    rows = sorted([*loaded["train"], *loaded["test"]], key=lambda row: row["id"])
    names = loaded["train"].features["ner_tags"].feature.int2str
    assert [marked(zip(r["tokens"], names(r["ner_tags"]), strict=True)) for r in rows] == TAGGED


def test_tokens_need_the_texts(run):
    assert "Pass --items" in run("export", "--format", "conll", "-o", "out", fails=True).stderr


def test_a_span_past_its_text_names_its_row(run, tmp_path):
    with (tmp_path / "answers.csv").open("a") as file:
        file.write('c,v,"[[0,13,""PER""]]"\n')
    message = " ".join(run("agreement", *ITEMS, fails=True).stderr.split())
    assert "answers.csv" in message
    assert "row 14: The span [0, 13, 'PER'] ends after the text" in message


def test_gold_may_quote(run, tmp_path):
    write_csv(tmp_path / "gold.csv", [("item", "label"), ("a", '[["北京","a place"]]')])
    done = run("workers", *ITEMS, "--gold", "gold.csv", "--format", "json")
    verdicts = {row["worker"]: row["verdict"] for row in json.loads(done.stdout)["workers"]}
    assert verdicts == {"w": "pass", "x": "pass", "y": "pass", "z": "fail"}


def test_the_report_draws_spans_on_their_text_as_text(run, tmp_path):
    run("report", *ITEMS, "-o", "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert ">北京</mark>" in report
    assert "&lt;b&gt;&amp;amp;" in report


@pytest.mark.parametrize(
    "target", [("labels.csv",), ("set", "--split", "50/50", "--format", "csv")]
)
def test_an_apostrophe_that_moves_the_spans_is_pointed_out(run, tmp_path, target):
    write_csv(tmp_path / "items.csv", [("item", "text"), *(TEXTS | {"c": "@ann hello"}).items()])
    assert "every span is off by one" in run("export", *ITEMS, "-o", *target).stderr


def test_a_forgotten_kind_is_suggested(run, tmp_path):
    done = annotate("agreement", "answers.csv", cwd=tmp_path)
    assert "--kind, with one of several, number, text, spans, boxes" in done.stderr
