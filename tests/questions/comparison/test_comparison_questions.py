"""What comparisons accept, how their controls are marked, and what reaches a page."""

import json
from itertools import permutations

import pytest
from scipy.stats import kendalltau

from annotate import InputError, StudyError
from annotate.questions.ranking.question import share_in_order
from annotate.tasks.conversations import turns
from annotate.tasks.entry_test_form import question_form
from annotate.tasks.fitting import guess_field
from annotate.tasks.model import parse_task
from annotate.tasks.outline import outline
from annotate.tasks.render import render_guide, render_page, render_test
from annotate.tasks.sample_pages import check_template
from annotate.tasks.scaffold import new_task
from annotate.tasks.settings import Guide
from tests.questions.comparison.tasks import EACH, PAIR, task_of, uncommented

BUNDLED = ["compare", "rank", "best-worst"]


@pytest.mark.parametrize(
    ("name", "written", "answer"),
    [
        ("compare", "2", "output_2"),
        ("compare", " Tie", "tie"),
        ("compare", "3", None),
        ("compare", '{"order":["output_2","output_1"],"answer":"output_1"}', "output_1"),
        ("compare", '{"order":["output_2","output_1"],"answer":null}', None),
        ("rank", "B > A > C", '["output_2","output_1","output_3"]'),
        ("rank", '{"answer":[3,1,2]}', '["output_3","output_1","output_2"]'),
        ("rank", "[1,2]", None),
        ("rank", '[1,2,"output_2"]', None),
        ("rank", "[true,2,3]", None),
        ("best-worst", '{"worst":1,"best":4}', '{"best":"output_4","worst":"output_1"}'),
        ("best-worst", '{"best":1,"worst":"output_1"}', None),
        ("best-worst", '{"answer":{"best":"output_1"}}', None),
    ],
)
def test_an_answer_names_places(name, written, answer):
    assert new_task(name).questions[0].parse(written, {}) == answer


def test_a_tie_needs_the_setting():
    with pytest.raises(InputError, match="ties = true"):
        task_of(PAIR).questions[0].read_key("1|tie", {})


@pytest.mark.parametrize("order", [["x"], ["x", "x"], ["x", ["y"]], "xy", None])
def test_an_order_that_cannot_be_is_unknown_and_costs_no_answer(order):
    (question,), posted = task_of(PAIR).questions, json.dumps({"order": order, "answer": "y"})

    assert (question.parse(posted, {}), question.details(posted)) == ("y", {})


def test_the_share_of_pairs_in_order_is_kendalls():
    for order in permutations(range(4)):
        tau = kendalltau(order, range(4)).statistic
        assert share_in_order(order, range(4)) == pytest.approx((1 + tau) / 2)


@pytest.mark.parametrize("kind", ["ranking", "best-worst"])
@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("mark", ["", ", pass_mark = 1"])
def test_the_guess_rate_is_the_share_of_all_orders_that_pass(kind, size, mark):
    (question,) = task_of(f'kind = "{kind}", options = {list("abcde"[:size])}{mark}').questions
    answers = [question.answer_for(order) for order in permutations(question.places)]

    passed = sum(question.is_right(answer, answers[:1]) for answer in answers)

    assert question.guess_rate(answers[:1]) == pytest.approx(passed / len(answers))


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        (['kind = "pairwise"'], "give either"),
        (['kind = "pairwise", options = ["a", "b", "c"]'], "takes 2 candidates, not 3"),
        (['kind = "pairwise", options = ["a", "Tie"]'], "Rename it"),
        (['kind = "best-worst", compare = ["x", "y"]'], "3 to 26"),
        (['kind = "ranking", compare = ["x", "x"]'], "two candidates"),
        (['kind = "ranking", compare = ["x", "z"]'], "not one of the fields"),
        ([PAIR + ', named_by = ["a"]'], "a column for each"),
        ([PAIR + ', named_by = ["a", "prompt"]'], "workers would see"),
        ([PAIR + ", for_each = true"], "Remove for_each"),
        ([EACH, PAIR], "needs an earlier question"),
        ([PAIR, 'kind = "ranking", compare = ["y", "x"]'], "the same compare"),
        (['options = ["a", "b"]', PAIR + ', show_if = { q = "a" }'], "Remove show_if"),
        ([PAIR, EACH + ', kind = "spans", field = "prompt"'], "Remove field"),
    ],
)
def test_settings_that_cannot_work_are_refused(questions, message):
    with pytest.raises(StudyError, match=message):
        task_of(*questions)


def test_for_each_asks_once_about_each_candidate_with_its_own_follow_up():
    task = task_of(PAIR, EACH, EACH + ', kind = "spans", show_if = { r = "bad", q = "x" }')

    assert [q.name for q in task.questions] == ["q", "r_1", "r_2", "s_1", "s_2"]
    assert task.questions[-1].drawn_field == "y"
    assert dict(task.questions[-1].show_if) == {"r_2": ("bad",), "q": ("x",)}


def test_a_template_must_say_which_candidate_a_question_is_about():
    html = """{% for item in items %}{{ item.prompt }}{{ widget(item) }}
    {% for question in questions[1:] %}{% for option in question.options %}
    <input type="radio" name="{{ input_name(item, question) }}" value="{{ option.key }}">
    {% endfor %}{% endfor %}{% endfor %}"""

    with pytest.raises(StudyError, match="which candidate 'r_1'"):
        check_template(parse_task(task_of(PAIR, EACH).toml_source, html))


def test_candidates_are_shown_once_even_if_another_question_comes_first():
    task = task_of('options = ["clear", "unclear"]', PAIR)

    text = outline(render_page(task, [{"prompt": "PROMPT", "x": "ONE", "y": "TWO"}])).text

    assert [text.count(word) for word in ("PROMPT", "ONE", "TWO")] == [1, 1, 1]


@pytest.mark.parametrize("name", BUNDLED)
def test_the_comments_of_a_bundled_task_work_and_no_name_reaches_a_page(name):
    task = uncommented(name)
    guide = Guide(task.instructions, task.examples, task.practice, tuple(task.entry_test.items))
    row = {**task.examples[0].item, "system_1": "telltale"}
    check_template(task)

    for page in render_page(task, [row]), render_guide(task, guide, None), render_test(task, guide):
        assert "telltale" not in page
        assert "system_1" not in page
        assert "A names only one" in page or "Owl and crow" in page or "Only B" in page
    assert "<Text>B</Text>" in question_form(task, task.entry_test)


def test_each_turn_of_a_conversation_is_rendered_by_itself():
    messages = [
        {"role": "user", "content": "```\nnever closed"},
        {"role": "assistant", "model": "telltale", "content": [{"text": "**Yes** <img> \ud83d"}]},
        {"role": "<i>tool", "content": None},
    ]
    cell = json.dumps(messages)

    page = render_page(new_task("compare"), [{"prompt": cell, "output_1": "a", "output_2": "b"}])

    assert "<strong>Yes</strong> &lt;img&gt;" in page
    assert "&lt;i&gt;tool" in page
    assert "telltale" not in page
    assert guess_field("prompt", [cell]).kind == "markdown"


@pytest.mark.parametrize("cell", ["[]", "[1]", '["a"]', "[a](b)", '[{"role":1,"content":""}]'])
def test_other_cells_are_no_conversation(cell):
    assert turns(cell) == []
