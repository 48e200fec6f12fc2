"""A text question's limits, keys and ways to combine."""

import pandas as pd
import pytest

from annotate import InputError, Results
from annotate.questions.text.analysis import TextAnalysis
from annotate.questions.text.question import FreeText
from annotate.study.review.summary import KindAccuracy, kinds_table


def question(**settings):
    return FreeText(name="said", kind="text", prompt="What is said?", **settings)


def results(answers, asked, current=()):
    votes = pd.DataFrame({"item": "1", "worker": list("abc"), "label": answers})
    return Results(TextAnalysis("study", "said", votes).declared([asked], current))


@pytest.mark.parametrize(
    ("posted", "answer"),
    [
        ("a\r\nb\r\n😀", "a\nb\n😀"),
        (" abcde\r\n", "abcde"),
        ("abcdef", None),
        ("a\r\nb", None),
        ("ab    ", None),
    ],
)
def test_limits_count_a_line_end_and_an_emoji_once(posted, answer):
    assert question(min_length=4, max_length=5).parse(posted, {}) == answer


@pytest.mark.parametrize(
    "settings",
    [
        {"min_length": 0},
        {"min_length": 9, "max_length": 8},
        {"max_length": 10**6},
        {"pass_mark": 0},
    ],
)
def test_settings_that_cannot_work_are_named(settings):
    with pytest.raises(InputError, match=list(settings)[-1]):
        question(**settings).check([])


def test_a_control_passes_on_its_nearest_text():
    asked = question(pass_mark=0.75)
    key = asked.read_key("It is nine\r\nfifteen. | it is 9:15", {})

    assert asked.is_right("it is 9 15", key)
    assert asked.is_right("is nine fifteen", key)
    assert not asked.is_right("it is", key)


def test_a_key_may_hold_a_bar():
    key = ["a|b", "c\\", "d\\|e"]

    assert question().read_key(question().write_key(key), {}) == key


def test_only_texts_that_agree_in_every_word_are_promoted():
    assert question().agreed_key({"a b c", "A b c."}, {}) == ["A b c."]
    assert question().agreed_key({"a b c", "a b d"}, {}) is None
    assert question(combine="none").agreed_key({"a b c"}, {}) is None


@pytest.mark.parametrize(("least", "most"), [(1, 1), (5, 5), (300, 400)])
def test_constant_answers_fit_any_limits(least, most):
    asked = question(min_length=least, max_length=most)

    assert all(asked.parse(answer, {}) == answer for answer in asked.constant_answers)


def test_reasons_are_all_kept_and_no_agreement_is_claimed():
    reasons = results(["too rude", "a <b>slur</b>", "too rude"], question(combine="none"))

    assert reasons.labels()["label"].tolist() == [["a <b>slur</b>", "too rude", "too rude"]]
    assert "were not combined" in reasons.report()
    assert "word agreement was" not in reasons.report()
    assert "a &lt;b&gt;slur" in reasons.report()


def test_combine_can_be_changed_after_the_votes_are_in():
    answers = ["a b x", "a y c", "z b c"]

    assert results(answers, question()).labels()["label"][0] == "a b c"
    assert (
        results(answers, question(), [question(combine="central")]).labels()["label"][0] in answers
    )


def test_the_report_marks_the_words_that_lost():
    report = results(["a <i> c", "a b c", "a b c"], question()).report()

    assert "a &lt;<mark>i</mark>&gt; c" in report


def test_review_shows_no_nameless_row_for_controls_without_a_kind():
    rows = kinds_table({"": KindAccuracy(4, 3, 4, 3)}).splitlines()[2:]
    assert [row.split() for row in rows] == [["all", "4", "75%", "75%"]]
