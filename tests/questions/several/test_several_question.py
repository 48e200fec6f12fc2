"""The settings, answers and keys of a question of several options."""

import re
from itertools import combinations

import pandas as pd
import pytest

from annotate import InputError
from annotate.questions.several.analysis import SeveralAnalysis
from annotate.questions.several.question import Several
from annotate.questions.several.shape import dump_tags
from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task


def several(options="abcde", **settings):
    question = Several(name="tags", kind="several", prompt="?", options=list(options), **settings)
    question.check([])
    return question


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"options": "a"}, "two or more options"),
        ({"options": "aab"}, "name of two options"),
        ({"options": ["a", "a?"]}, "is tolerated"),
        ({"options": ["a", {"name": "b", "abstain": True}]}, "Remove abstain"),
        ({"min": 5}, "leaves no choice"),
        ({"min": 3, "max": 2}, "above max"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        several(**settings)


def test_the_server_keeps_the_bounds_and_the_options():
    posted = ["[]", '["a"]', '["a","a"]', '["b","a"]', '["a","b","c","d"]', '["a","z"]']

    parsed = [several(min=2, max=3).parse(text, {}) for text in posted]

    assert parsed == [None, None, None, '["a","b"]', None, None]


def test_a_page_posts_keys_and_results_hold_names():
    question = several([{"name": "z", "key": "1", "text": "Zed"}, "a|b", "[gone]", "why?"])

    assert question.describe('["a|b","z"]') == ('["1","a¦b"]', '["a|b","z"]', "Zed + a|b", False)
    assert question.parse('["1","a¦b"]', {}) == '["a|b","z"]'
    assert question.read_key("[gone]", {}) == ['["[gone]"]']
    for cell, key in (("why?", ['["why?"]']), ("Z|why??", ['["z"]', '["why?","z"]'])):
        assert question.read_key(cell, {}) == key == question.read_key(question.write_key(key), {})


@pytest.mark.parametrize(
    ("cell", "right", "wrong"),
    [
        ("a", ["a", "ab"], ["", "b", "abc"]),
        ("a|b?|c?", ["a", "abc", "abcd"], ["", "bc", "ade"]),
        ("a|b|c", ["ab", "abcd"], ["a", "abcde"]),
        ("[]", [""], ["a"]),
        ("a?", ["", "a"], ["b", "ab"]),
    ],
)
def test_what_a_control_passes(cell, right, wrong):
    question = several()
    key = question.read_key(cell, {})

    assert [a for a in (*right, *wrong) if question.is_right(dump_tags(a), key)] == right


def test_a_pass_mark_of_one_forgives_only_what_is_tolerated():
    question = several(pass_mark=1)
    key = question.read_key("a|b?", {})

    assert [question.is_right(dump_tags(a), key) for a in ("a", "ab", "ac")] == [True, True, False]


@pytest.mark.parametrize("cell", ["a", "a|b|c?", "a?|b?", "a|b|c"])
def test_no_number_of_random_ticks_beats_the_guess_rate(cell):
    question = several()
    key = question.read_key(cell, {})
    for size in range(1, 5):
        passes = [question.is_right(dump_tags(a), key) for a in combinations("abcde", size)]
        assert sum(passes) / len(passes) <= question.guess_rate(key)


def test_a_key_that_nobody_could_give_is_refused():
    with pytest.raises(InputError, match="has 3 options, and an answer needs 0 to 2"):
        several(max=2).read_key("a|b|c", {})


def test_every_version_keeps_its_votes_and_its_columns():
    votes = pd.DataFrame({"item": "i", "worker": [1, 2], "label": ['["old"]', '["b","old"]']})
    versions = [several(["b", "a"], min=1, max=1), several(["b", "old"])]
    source = SeveralAnalysis("study", "tags", votes).declared(versions, [])

    (row,) = source.aggregate("majority", []).filter(like="share_").to_dict("records")

    assert list(row.items()) == [("share_b", 0.5), ("share_a", 0), ("share_old", 1)]
    assert source.answer_sentences() == [
        "Workers could tick 1 of 2 options (b, a); in an earlier version, 1 to 2 of 2 options "
        "(b, old), or “None of these”."
    ]


def test_the_bundled_comments_work_when_uncommented():
    bundled = new_task("tags")
    source = re.sub(r"(?m)^# (\[\[?\w[\w.]*\]+$|\w+ = )", r"\1", bundled.toml_source)

    task = parse_task(source, bundled.html_source)

    assert (task.questions[0].max, len(task.examples), len(task.practice)) == (3, 1, 1)
    assert task.entry_test.items
