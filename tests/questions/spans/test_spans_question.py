"""Tokens, settings, answers and keys."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate import InputError, StudyError
from annotate.questions.spans.tokens import characters, tokens
from tests.questions.spans.tasks import AWKWARD, ENTITIES, asking, at

QUESTION = ENTITIES.questions[0]
OVERLAPPING = asking("overlaps = false", "overlaps = true").questions[0]
TEXT = "New York Times staff love New York and Yorkshire."
ITEM = {"text": TEXT}


def test_tokens_keep_what_a_reader_sees_as_one():
    assert [AWKWARD[a:b] for a, b in tokens(AWKWARD)] == [
        *("👩‍👩‍👧", "Jose\u0301", "saw", "New", "York", ",", "北", "京", "and", "مِصر"),
        *("<", "b", ">", "&", "amp", ";"),
    ]
    assert characters("e\u0301\r\n🇫🇷\u200f \u200fx") == [(0, 2), (4, 6), (9, 10)]


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_is_cut_as_any_other_text_is(text):
    assert tokens(text) == tokens(f"{text} é")[:-1]


@given(st.text())
def test_the_widgets_pieces_are_the_whole_text(text):
    assert "".join(QUESTION.pieces({"text": text})) == text


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ([[0, 2, "LOC"]], "cannot mark 'Ne'"),
        ([[0, 4, "LOC"]], "cannot mark 'New '"),
        ([[0, 3, "LOK"]], "Did you mean 'LOC'"),
        ([[0, 99, "LOC"]], "ends after the text"),
        ([[0, 8, "LOC"], [4, 14, "ORG"]], "overlaps 'York Times'"),
        ([["Paris", "LOC"]], "'Paris' is not in the text"),
        ([["shire", "LOC"]], "cannot mark 'shire'"),
        ([["staff", "LOC"], ["staff", "PER"]], "overlaps"),
    ],
)
def test_what_the_widget_cannot_give_is_refused(written, message):
    assert QUESTION.parse(json.dumps(written), ITEM) is None
    with pytest.raises(InputError, match=message):
        QUESTION.read_key(json.dumps(written), ITEM)


@pytest.mark.parametrize(
    ("question", "written", "spans"),
    [
        (QUESTION, [["York", "LOC"]], [[4, 8, "LOC"], [30, 34, "LOC"]]),
        (QUESTION, [["York", "LOC"], [0, 14, "ORG"]], [[0, 14, "ORG"], [30, 34, "LOC"]]),
        (QUESTION, [["York", "LOC"], ["York Times", "ORG"]], [[4, 14, "ORG"], [30, 34, "LOC"]]),
        (OVERLAPPING, [["Times", "PER"], [0, 14, "ORG"]], [[0, 14, "ORG"], [9, 14, "PER"]]),
    ],
)
def test_a_key_may_quote_its_words(question, written, spans):
    assert json.loads(question.read_key(json.dumps(written), ITEM)[0]) == spans


def test_a_page_posts_keys_and_results_hold_names():
    question = asking('name = "LOC",', 'name = "LOC", key = "3",').questions[0]
    assert question.parse('[[0,3,"3"]]', ITEM) == '[[0,3,"LOC"]]'
    assert question.describe('[[0,3,"LOC"]]').key == '[[0,3,"3"]]'


@pytest.mark.parametrize(
    ("answer", "passes"),
    [
        ([at(TEXT, "New York Times", "ORG")], True),
        ([at(TEXT, "York Times", "ORG"), at(TEXT, "Yorkshire", "PER")], True),
        ([], False),
        ([[0, len(TEXT), "ORG"]], False),
        ([[*unit, "LOC"] for unit in tokens(TEXT)], False),
    ],
)
def test_a_control_forgives_slips_but_not_marking_nothing_or_everything(answer, passes):
    key = QUESTION.read_key('[["New York Times","ORG"],["Yorkshire","LOC"]]', ITEM)
    assert QUESTION.is_right(json.dumps(answer), key) == passes


def test_only_answers_that_are_all_but_equal_become_a_key():
    whole, half = '[[0,3,"LOC"],[4,8,"LOC"]]', '[[0,3,"LOC"]]'
    assert QUESTION.agreed_key([whole], ITEM) == [whole]
    assert QUESTION.agreed_key([whole, half], ITEM) is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"text", kind = "text"', '"text", kind = "markdown"', "no text to mark"),
        ("overlaps = false", 'field = "txt"', "Did you mean 'text'"),
        ('"ORG", text', '"PER", text', "'PER' stands for two options"),
        ('text = "Place"', "abstain = true", "cannot abstain"),
        ("# pass_mark = 0.3", "pass_mark = 30", "pass_mark"),
    ],
)
def test_a_faulty_setting_is_named(old, new, message):
    with pytest.raises(StudyError, match=message):
        asking(old, new)
