"""The distributional, path, translation and paraphrase groups, on examples worked by hand."""

from math import log, sqrt

import pytest

pytest.importorskip("sklearn", reason="needs the models extra")

from annotate.models.relations.groups import distributional, paraphrase
from annotate.models.relations.matching import CachedRecords, read_parses
from annotate.models.relations.resources import Resources, open_groups
from annotate.readers.corpora.pairs import Pair, read_pairs


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file"):
        (tmp_path / name).write_text(text)
        return [tmp_path / name]

    return save


def parses(*sentences):
    """CoNLL-U from words written as form/head/relation."""
    return "\n".join(
        "".join(
            "{}\t{}\t_\t_\t_\t_\t{}\t{}\t_\t_\n".format(at, *word.split("/"))
            for at, word in enumerate(sentence.split(), 1)
        )
        for sentence in sentences
    )


def opened(name, **resources):
    return open_groups([name], Resources(**resources))[name]


def one(group, p1, p2):
    (found,) = group.features([Pair(p1, p2)])
    return found


PETS = parses(
    "Big/2/amod dogs/3/nsubj run/0/root",
    "Dogs/2/nsubj run/0/root",
    "dogs/2/nsubj bark/0/root",
    "cats/2/nsubj run/0/root",
    "cats/2/nsubj purr/0/root",
)


def test_a_phrase_has_the_edges_that_leave_it(saved):
    assert distributional.contexts(read_parses(saved(PETS)), [("dogs", "big dogs")]) == {
        "dogs": {"amod:gov:big": 1, "nsubj:dep:run": 2, "nsubj:dep:bark": 1},
        "big dogs": {"nsubj:dep:run": 1},
    }


def test_distributional_similarities(saved):
    # dogs: run 2, big 1, bark 1. cats: run 1, purr 1.
    group = opened("distributional", parses=saved(PETS))
    assert one(group, "Dogs", "cats") == pytest.approx(
        {
            "contexts 1": log(1 + 3),
            "contexts 2": log(1 + 2),
            "difference": log(1 + 1),
            "shared": log(1 + 1),
            "jaccard": 1 / 4,
            "lin": 3 / 6,
            "weeds 1": 2 / 4,
            "weeds 2": 1 / 2,
            "clarke 1": 1 / 4,
            "clarke 2": 1 / 2,
            "balprec 1": 1 / 2,
            "balprec 2": 1 / 2,
        }
    )
    narrow = one(group, "big dogs", "dogs")
    assert narrow["difference"] == pytest.approx(-log(1 + 2))
    assert (narrow["weeds 1"], narrow["weeds 2"]) == (1, 2 / 4)
    assert narrow["balprec 1"] == pytest.approx(sqrt(3 / 5))
    assert narrow["balprec 2"] == pytest.approx(sqrt(3 / 5 * 2 / 4))
    assert not any(one(group, "owls", "").values())


@pytest.mark.parametrize(
    ("p1", "p2", "flags"),
    [
        ("dogs", "cats", {"X <nsubj chase obj> Y", "X conj> Y"}),
        ("cats", "dogs", {"X <obj chase nsubj> Y", "X <conj Y"}),
        ("big dogs", "small cats", {"X <nsubj chase obj> Y"}),
        ("big", "small", {"X <amod dogs <nsubj chase obj> cats amod> Y"}),
        ("big", "very", set()),  # six nodes
        ("big dogs", "dogs", {"never together"}),
        ("big", "and", {"never together"}),
        ("owls", "dogs", {"unseen 1", "never together"}),
        ("dogs", "big cats", {"unseen 2", "never together"}),
    ],
)
def test_paths(saved, p1, p2, flags):
    text = parses(
        "Big/2/amod dogs/3/nsubj chase/0/root very/5/advmod small/6/amod cats/3/obj",
        "dogs/0/root and/3/cc cats/1/conj",
    )
    group = opened("path", parses=saved(text))
    assert one(group, p1, p2) == dict.fromkeys(flags, 1)
    assert group.least_pairs == 5


def test_heads_that_go_round_in_a_circle_do_not_hang(saved):
    assert one(opened("path", parses=saved(parses("a/2/x b/1/y c/0/root"))), "a", "c") == {}


def test_shared_translations(saved):
    rows = [
        "english language translation",
        *("car fr voiture", "car fr auto", "car fr auto", "car de Auto", "car de Wagen"),
        *("car de Karre", "car de Kiste", "auto fr auto", "auto de auto", "auto de PKW"),
        *("wagon de Wagen", "self de voiture"),
    ]
    group = opened("translation", translations=saved("\n".join(rows).replace(" ", "\t")))
    sides = {
        "in fr": (1 / 2, 1),
        "in de": (1 / 4, 1 / 2),
        "pooled": (2 / 6, 2 / 3),
        "mean": (3 / 8, 3 / 4),
        "min": (1 / 4, 1 / 2),
        "max": (1 / 2, 1),
    }
    expected = {f"{name} {at + 1}": both[at] for name, both in sides.items() for at in (0, 1)}
    assert one(group, "car", "auto") == one(group, "Cars", "auto") == pytest.approx(expected)
    german = one(group, "wagon", "car")
    assert (german["min 1"], german["mean 1"], german["max 1"]) == (0, 1 / 2, 1)
    assert one(group, "car", "self") == one(group, "car", "owl") == {}


def test_lists_of_paraphrases(saved):
    group = paraphrase.Paraphrase(saved("car auto vehicle van\nauto vehicle motor\n"))
    assert one(group, "car", "auto") == pytest.approx(
        {
            "paraphrases 1": log(1 + 3),
            "paraphrases 2": log(1 + 2),
            "listed by 1": 1,
            "shared": log(1 + 1),
            "jaccard": 1 / 4,
            "share of 1": 1 / 3,
            "share of 2": 1 / 2,
        }
    )
    phrases = one(group, "a red car", "a van")
    assert (phrases["words of 1"], phrases["words of 2"]) == (1 / 2, 0)


RULES = (
    "[X] ||| [A,1] car ||| [A,1] auto ||| -logp(e1|e2)=9 ||| 0-0 ||| Independent\n"
    "[NN] ||| car ||| auto ||| -logp(e1|e2)=2 Equivalence=0.9 AGigaSim=NA ||| 0-0 ||| Equivalence\n"
    "[VB] ||| car ||| auto ||| -logp(e1|e2)=3 Exclusion=0.9 ||| 0-0 ||| Exclusion\n"
)


def test_a_rule_gives_its_scores_and_never_its_relation(saved):
    group = paraphrase.Paraphrase(saved(RULES))
    assert one(group, "car", "auto") == {"p(e|f)": 2, "has a rule": 1}
    assert one(group, "auto", "car") == {"has a reversed rule": 1}
    assert one(group, "car", "owl") == {}


def test_a_pair_from_ppdb_brings_its_own_scores_and_the_resource_is_not_searched(saved):
    resource = saved(RULES)
    group = paraphrase.Paraphrase(resource)
    resource[0].unlink()
    pairs = list(read_pairs(*saved(RULES, "input")).rows)
    assert list(group.features(pairs)) == [{"p(e|f)": n, "has a rule": 1} for n in (9, 2, 3)]


def test_rules_and_lists_may_be_given_together(saved):
    found = one(paraphrase.Paraphrase(saved(RULES) + saved("car auto", "lists")), "car", "auto")
    assert (found["p(e|f)"], found["listed by 1"]) == (2, 1)


@pytest.mark.parametrize(("most", "readings"), [(4, 2), (3, 4)])
def test_only_a_small_resource_stays_in_memory(most, readings):
    read = []
    records = CachedRecords(lambda name: read.append(name) or name, ["ab", "cd"], most)
    assert list(records) == list(records) == list("abcd")
    assert len(read) == readings
