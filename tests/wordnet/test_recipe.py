import pytest

from annotate.wordnet import recipe


@pytest.fixture(scope="module")
def usable(wordnet):
    return recipe.usable_words(wordnet, lambda word: 2.9 if word == "sofa" else 3.0)


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("able", "unable", True),
        ("comic", "comedy", False),
        ("applaud", "applause", True),
        ("pause", "cease", False),
        ("fight", "light", True),
        ("stone", "shore", True),  # Two edits in five letters: a similarity of exactly 0.6.
        ("couch", "sofa", False),
    ],
)
def test_look_alike(first, second, alike):
    assert recipe.look_alike(first, second) is recipe.look_alike(second, first) is alike


def test_affixed():
    pairs = ["able unable", "useful useless", "export import", "cold hot", "lose win"]

    assert [recipe.affixed(*pair.split()) for pair in pairs] == [True, True, True, False, False]


@pytest.mark.slow
def test_only_plain_common_inoffensive_base_forms_are_usable(usable):
    words = {word for word, _ in usable}
    too_rare, short, inflected, blocked, marked = "sofa", "go", "glasses", "goddamned", "shit"

    assert {("couch", "noun"), ("tired", "adj"), ("buy", "verb")} <= usable
    assert words.isdisjoint({too_rare, short, inflected, blocked, marked})


@pytest.mark.slow
def test_synonyms_share_their_main_sense(wordnet, usable):
    pairs = recipe.synonyms(wordnet, usable)

    assert ("buy", "purchase", "verb") in pairs
    assert ("car", "machine", "noun") not in pairs


@pytest.mark.slow
def test_antonyms_are_direct(wordnet, usable):
    pairs = recipe.antonyms(wordnet, usable)

    assert {("large", "small", "adj"), ("big", "little", "adj")} <= set(pairs)
    assert ("large", "little", "adj") not in pairs


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "independent"),
    [
        ("sofa", "wisdom", True),
        ("sofa", "automobile", False),  # Both are artifacts.
        ("entity", "sofa", False),  # An ancestor.
        ("bee", "honey", False),  # Named in a definition.
    ],
)
def test_independent(wordnet, first, second, independent):
    one, other = (recipe.neighbourhood(wordnet, word, "noun") for word in (first, second))

    assert recipe.independent(one, other) is recipe.independent(other, one) is independent
