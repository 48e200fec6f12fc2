"""The lexical, WordNet, extras and embeddings groups, each on worked examples."""

from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.models.relations.features import matrix
from annotate.models.relations.groups.embeddings import cosine_features
from annotate.models.relations.groups.extras import extras_features
from annotate.models.relations.groups.lexical import lexical_features
from annotate.models.relations.groups.wordnet import WordNetFlags
from annotate.models.relations.groups.wordnet_extras import WordNetExtras
from annotate.readers.corpora.pairs import Pair


def features(group, p1, p2):
    return {name: float(value) for name, value in group(p1, p2).items() if value}


def cosines(embedder):
    return lambda p1, p2: next(cosine_features(embedder, [Pair(p1, p2)]))


@pytest.fixture(scope="module")
def flags(wordnet):
    return WordNetFlags(wordnet)


def test_lexical_features_of_a_worked_example():
    ones = ["p2 in p1", "either multiword", "word=the", "word=dog", "p1 word=the", "p1 word=dog"]
    ones += ["p2 word=dog", "p1 tag=DT", "p1 tag=NN", "p2 tag=NN"]
    numbers = {
        "p1 words": log(1 + 2),
        "p2 words": log(1 + 1),
        "shared tags": log(1 + 1),
        "levenshtein": log(1 + 4),
        "hamming": log(1 + 7),
        "jaccard": 1 / 2,
    }
    found = features(lexical_features, "The  dog", "dog")
    assert found == pytest.approx(dict.fromkeys(ones, 1) | numbers)


def test_a_plural_has_the_coarse_tag_of_its_singular():
    found = features(lexical_features, "guitars", "violin")
    assert {"same coarse tags", "both single words"} <= found.keys()
    assert "same tags" not in found


@pytest.mark.parametrize(
    ("p1", "p2", "present", "absent"),
    [
        ("the dogs", "a dog", {"lemmas equal"}, {"same last word", "p1 adds=dog"}),
        ("small boy", "boy", {"lemmas more, same head=True", "p1 adds=small"}, {"p1 adds=boy"}),
        ("police", "police officer", {"lemmas fewer, same head=False"}, {"same last word"}),
        ("red car", "blue car", {"lemmas crossing", "swap=red>blue", "same last word"}, set()),
        ("isn't running", "runs", {"one negated, lemmas equal"}, set()),
        ("no man", "not a man", {"lemmas equal"}, {"one negated"}),
        ("café", "cafe\u0301", {"lemmas equal"}, set()),
        ("unable", "able", {"lemmas apart", "negating prefix"}, {"same stem"}),
        ("eu", "european union", {"initials"}, {"negating prefix"}),
        ("on", "off", {"lemmas apart", "either way=off|on"}, {"lemmas apart, same head=True"}),
    ],
)
def test_extras(p1, p2, present, absent):
    found = features(extras_features, p1, p2).keys()
    assert present <= found
    assert not absent & found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("p1", "p2", "flag"),
    [
        ("sofas", "Couch", "noun synonym"),
        ("poodle", "animal", "noun hyponym"),
        ("animal", "poodle", "noun hypernym"),
        ("paris", "national capital", "noun hyponym"),
        ("hot", "cold", "adj antonym"),
        ("finger", "hand", "noun holonym"),
        ("hand", "finger", "noun meronym"),
        ("kill", "die", "verb cause"),
        ("snore", "sleep", "verb entailment"),
        ("teach", "teacher", "verb derivation"),
        ("huge", "large", "adj similar-to"),
        ("happy", "cheerful", "adj also-see"),
        ("heavy", "weight", "adj attribute"),
        ("violin", "cello", "noun alternation"),
        ("teaspoon", "glacier", "noun independent"),
        ("teaspoon", "zrb", "noun unknown"),
    ],
)
def test_wordnet_finds_each_relation(flags, p1, p2, flag):
    assert flag in features(flags.features, p1, p2)


@pytest.mark.slow
def test_wordnet_raises_no_other_flag(flags):
    unknown = {"verb unknown", "adj unknown", "adv unknown"}
    assert features(flags.features, "poodle", "animal").keys() == {"noun hyponym", *unknown}
    assert features(flags.features, "sofa", "couch").keys() == {"noun synonym", *unknown}


@pytest.mark.slow
def test_wordnet_extras_compare_the_words_that_differ(flags):
    found = features(WordNetExtras(flags).features, "a small poodle", "the small dogs")
    assert {"hyponym, lemmas crossing", "first sense hyponym", "p2 defines p1"} <= found.keys()
    assert not {"first sense hypernym", "p1 defines p2"} & found.keys()
    # A dog has 14 synsets above it, and is the poodle's only parent.
    assert found["first senses' likeness"] == pytest.approx(2 * 15 / (15 + 16))


def test_cosines_of_a_worked_example():
    class Compass:
        def vectors(self, texts):
            known = {"red car": (1, 0), "blue car": (0.6, 0.8), "red": (0, 1), "blue": (0.96, 0.28)}
            return np.array([known[text] for text in texts])

    assert features(cosines(Compass()), "red car", "blue car") == pytest.approx(
        {
            "cosine": 0.6,
            "cosine over 0.3": 0.3,
            "cosine over 0.5": 0.1,
            "cosine, lemmas crossing": 0.6,
            "differing": 0.28,
        }
    )


def test_minilm_puts_synonyms_closer_than_strangers(minilm):
    near, far = (features(cosines(minilm), "sofa", other)["cosine"] for other in ("couch", "tax"))
    assert near > 0.7 > 0.4 > far


@pytest.mark.slow
@given(st.text(max_size=12), st.text(max_size=12))
def test_any_text_has_finite_features(flags, p1, p2):
    for group in (lexical_features, extras_features, flags.features, WordNetExtras(flags).features):
        assert np.isfinite(list(features(group, p1, p2).values())).all()


def test_a_matrix_leaves_out_unknown_features():
    found = matrix([{"b": 2, "new": 5, "newer": 1}, {}, {"a": True}], {"a": 0, "b": 1})
    assert found.toarray().tolist() == [[0, 2], [0, 0], [1, 0]]
