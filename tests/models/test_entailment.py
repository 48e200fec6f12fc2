import json
import shutil
import subprocess

import pytest
from statsmodels.stats.contingency_tables import mcnemar as reference

from annotate.models import LexiconFile
from annotate.models.entailment import lexicons
from annotate.models.entailment.aligner import judge, reduce_sentence
from annotate.models.entailment.axioms import write_axioms
from annotate.models.entailment.evaluate import mcnemar
from annotate.wordnet.reader import read_wordnet
from tests.support.lab import annotate, write_csv
from tests.wordnet.conftest import TINY

PAIRS = [
    ("p1", "p2", "label", "confidence"),
    ("animals", "Dogs", "hypernym", 0.9),
    ("sofa", "couch", "E", 0.8),
    ("couch", "sofa", "synonym", 0.8),
    ("hot", "cold", "antonym", 0.7),
    ("cat", "dog", "alternation", 0.4),
    ("baker", "oven", "other-related", 0.9),
]


@pytest.fixture
def lexicon(tmp_path):
    return write_csv(tmp_path / "lexicon.csv", PAIRS)


@pytest.fixture
def prolog(require):
    require(shutil.which("swipl"), "needs SWI-Prolog (swipl)")

    def ask(path, goal):
        command = ["swipl", "-q", "-f", "none", "-g", goal, "-t", "halt", str(path)]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return ask


def test_prolog_loads_the_axioms_and_answers(tmp_path, lexicon, prolog):
    done = annotate("model", "axioms", lexicon, "-o", "wordnet.pl", cwd=tmp_path)

    assert "Wrote 13 axioms" in done.stdout
    goal = r"isan(dogs,1,X,1), isnotaa(cold,1,Y,1), \+ synn(baker,_,_,_), write(X-Y)"
    assert prolog(tmp_path / "wordnet.pl", goal) == "animals-hot"


def test_a_loose_accent_joins_its_letter(tmp_path):
    write_axioms([("cafe\u0301", "place", "hyponym")], tmp_path / "w.pl")

    assert r"isan('caf\xe9\',1,'place',1)." in (tmp_path / "w.pl").read_text()


def test_any_text_reaches_prolog_as_it_was(tmp_path, prolog):
    texts = ["o'clock", "a\\", "x').%", "/*", "é狗😀", "\x00\x7f", "_x", "1", "dynamic", "[]", '"']
    write_axioms([(text, "z", "hyponym") for text in texts], tmp_path / "w.pl")

    goal = r"forall(isan(X,1,z,1), (atom(X), atom_codes(X,C), write(C), nl)), \+ synr(a,_,_,_)"
    lines = prolog(tmp_path / "w.pl", goal).splitlines()
    assert ["".join(map(chr, json.loads(line))) for line in lines] == sorted(texts)


@pytest.mark.parametrize(
    ("choice", "facts"),
    [
        ({}, (1, 2)),
        ({"without": ["M"]}, (1, 1)),
        ({"without": ["exclusion"]}, (1, 0)),
        ({"without": ["hyponym"]}, (0, 2)),
        ({"min_confidence": 0.7}, (1, 1)),
    ],
)
def test_pairs_can_be_left_out(tmp_path, lexicon, choice, facts):
    found = LexiconFile(lexicon, **choice).export_axioms(tmp_path / "w.pl").facts

    assert (found["isan"], found["isnotan"]) == facts


def test_wordnet_gives_base_forms_and_relations(tmp_path):
    for name, text in TINY.items():
        (tmp_path / name).write_text(text)
    wordnet = read_wordnet(tmp_path)
    facts = write_axioms([("animals", "Dogs", "hypernym")], tmp_path / "w.pl", wordnet)
    between = lexicons.from_wordnet(wordnet)

    assert sum(facts.values()) == 1
    assert "isan('dog',1,'animal',1)." in (tmp_path / "w.pl").read_text()
    assert (between("rex", "animal"), between("animal", "rex")) == ({"hyponym"}, set())
    assert between("big", "large") == {"synonym"}
    assert between("big", "little") == {"exclusion"}


@pytest.mark.parametrize(
    ("premise", "hypothesis", "answer"),
    [
        ("The big dogs are running", "An animal runs", "entailment"),
        ("An animal runs", "A dog runs", "neutral"),
        ("No animal is running", "A dog isn't running", "entailment"),
        ("No dog is running", "No animal is running", "neutral"),
        ("A dog runs", "There is no animal running", "contradiction"),
        ("No dog runs", "An animal runs", "neutral"),
        ("The tea is cold", "The tea is hot", "contradiction"),
        ("A dog runs", "A dog and an animal run", "neutral"),
    ],
)
def test_the_aligners_rules(premise, hypothesis, answer):
    known = lexicons.from_entries([("animal", "dog", "hypernym"), ("hot", "cold", "antonym")])

    assert judge(reduce_sentence(premise), reduce_sentence(hypothesis), known) == answer


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (3, 12), (7, 7), (300, 240)])
def test_mcnemar_matches_statsmodels(wins, losses):
    first = [True] * wins + [False] * losses + [True, False]
    second = [False] * wins + [True] * losses + [True, False]

    assert mcnemar(first, second) == pytest.approx(reference([[1, wins], [losses, 1]]).pvalue)


def test_a_lexicon_is_scored_beside_its_controls(tmp_path, lexicon):
    problems = [
        ("premise", "hypothesis", "label"),
        ("A dog runs", "An animal runs", "ENTAILMENT"),
        ("An animal runs", "A dog runs", "NEUTRAL"),
        ("The tea is hot", "The tea is cold", "CONTRADICTION"),
        ("A sofa burns", "A couch burns", "ENTAILMENT"),
    ]
    words = ("model", "entail", lexicon, "--test", write_csv(tmp_path / "test.csv", problems))
    found = json.loads(annotate(*words, "--format", "json", cwd=tmp_path).stdout)

    scores = {score["lexicon"]: score["accuracy"] for score in found["scores"]}
    assert (scores["No lexicon"], scores["The lexicon"]) == (0.25, 1)
    assert scores["Its pairs as synonyms"] == 0.5
    assert found["scores"][1]["p_against_none"] == pytest.approx(0.25)
    assert "not Nutcracker" in annotate(*words, cwd=tmp_path).stdout

    write_csv(tmp_path / "test.csv", [*problems, ("A", "B", "maybe")])
    assert "test.csv, row 6" in annotate(*words, cwd=tmp_path).stderr


def test_a_fault_in_the_lexicon_leaves_the_old_axioms(tmp_path, lexicon):
    (tmp_path / "w.pl").write_text("old")
    write_csv(lexicon, [*PAIRS, ("a", "b", "akin", 1)])
    done = annotate("model", "axioms", lexicon, "-o", "w.pl", cwd=tmp_path)

    assert (done.returncode, (tmp_path / "w.pl").read_text()) == (1, "old")
    assert "row 8: the label 'akin'" in done.stderr
