"""The task pages in both browsers, served under the sandbox policy of a task frame."""

import pytest

from annotate.questions.tables import Field
from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task
from tests.support.task_frames import Worker

pytestmark = pytest.mark.slow

RELATIONS = new_task("relations")
PAIRS = [{"p1": f"left {n}", "p2": f"right {n}"} for n in range(1, 9)]
TEXTS = [{"text": "one"}, {"text": "two"}]


def test_a_hit_is_done_from_the_keyboard(worker):
    worker.open(RELATIONS, PAIRS)
    worker.press("1 2 3 4 5 6 7 8 1")
    assert worker.page.inner_text("output") == "Answered: 8 of 8"
    worker.press("Enter")
    assert worker.posted() == {f"relation_{n}": key for n, key in enumerate("ESGOMRNX", 1)}


def test_the_sentence_follows_the_pointer_and_the_answer(worker):
    worker.open(RELATIONS, PAIRS[:1])
    sentence = worker.page.locator("legend")
    assert sentence.text_content() == "left 1 ___ right 1"
    worker.page.hover("[value=O]")
    assert sentence.text_content() == "left 1 is the exact opposite of right 1"
    worker.press("1")
    assert sentence.text_content() == "left 1 is the same as right 1"
    worker.page.hover("[value=N]")
    assert sentence.text_content() == "left 1 is the same as right 1"


@pytest.mark.parametrize(("query", "is_open"), [("&firstHit=1", True), ("", False)])
def test_a_phone_opens_the_instructions_on_the_first_hit_only(worker, query, is_open):
    worker.page.set_viewport_size({"width": 375, "height": 700})
    worker.open(RELATIONS, PAIRS[:1])
    worker.page.goto(worker.page.url + query)
    assert worker.page.locator(".example").first.is_visible() == is_open


def test_a_held_key_answers_once(worker):
    worker.open(RELATIONS, PAIRS)
    for _ in range(5):
        worker.page.keyboard.down("7")
    assert worker.chosen() == ["N"]


def test_an_answer_can_be_changed_and_work_resumes_where_it_stopped(worker):
    worker.open(RELATIONS, PAIRS[:3])
    worker.press("1 1 Backspace ArrowLeft 2 3 Backspace 4 Enter")
    assert list(worker.posted().values()) == ["S", "E", "O"]


def test_radio_buttons_keep_their_own_keys(worker):
    worker.open(RELATIONS, PAIRS[:2])
    worker.press("Tab ArrowDown ArrowDown Tab Space Enter")
    assert list(worker.posted().values()) == ["G", "E"]


def test_submitting_early_leads_to_the_unanswered_item(worker):
    worker.open(RELATIONS, PAIRS)
    worker.press("1 ArrowRight 1 1 1 1 1 ArrowRight")
    worker.page.click("button")
    assert "right 2" in worker.page.inner_text(".missed:has([role=alert])")
    worker.wait_until_in_view(".missed")
    assert worker.server.posts == []
    worker.press("4 5 Enter")
    assert "".join(worker.posted().values()) == "EOEEEEEM"


def test_a_key_does_not_answer_an_item_out_of_sight(worker):
    worker.open(RELATIONS, PAIRS)
    worker.page.evaluate("scrollTo(0, 2000)")
    worker.press("1")
    assert worker.chosen() == []
    worker.wait_until_in_view(".current")


def test_a_hit_is_done_by_touch_on_a_phone(browser, server):
    phone = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**phone, reduced_motion="reduce") as context:
        worker = Worker(context.new_page(), server)
        worker.open(RELATIONS, [{"p1": "x" * 90, "p2": "y"}, PAIRS[0]])
        assert worker.page.evaluate("document.documentElement.scrollWidth") == 320
        assert not worker.page.is_visible(".example >> nth=0")
        worker.page.tap("label:has([name=relation_1][value=S])")
        worker.wait_until_in_view(".current legend")
        worker.page.tap("label:has([name=relation_2][value=N])")
        worker.page.tap("button")
        assert worker.posted() == {"relation_1": "S", "relation_2": "N"}


def test_text_shows_as_typed(worker):
    texts = ["R&D", "a<b", "]]>", "{{ 1 }}", "</script>", "&amp;", "🐶𠮷", "two\n  lines"]
    worker.open(new_task("classify"), [{"text": text} for text in [*texts, "bell\a"]])
    assert worker.page.locator(".text").all_inner_texts() == [*texts, "bell␇"]


def test_a_hit_that_is_not_accepted_cannot_be_answered(worker):
    worker.open(RELATIONS, PAIRS, assignment="ASSIGNMENT_ID_NOT_AVAILABLE")
    worker.press("1 Enter")
    assert "Accept the task" in worker.page.inner_text("#task-notice")
    assert worker.page.locator("input:enabled, button:enabled").count() == 0
    assert worker.chosen() == []


def test_a_researchers_preview_can_be_answered_and_sends_nothing(worker):
    worker.open(RELATIONS, PAIRS[:1], preview=True)
    worker.press("1 Enter")
    assert "Nothing was sent" in worker.page.inner_text("#task-notice")
    assert worker.server.posts == []


@pytest.mark.parametrize(
    ("options", "keys", "expected"),
    [
        (["R&D", 'très "bien"'], "2 1", ['très "bien"', "R&D"]),
        (["2", "1", "0"], "0 2", ["0", "2"]),
        (["-1", "0", "1", "unsure"], "- 1 a", ["-1", "unsure"]),
        ([str(n) for n in range(1, 11)], "0 1", ["10", "1"]),
        ([str(n) for n in range(11)], "1 0 0 1", ["10", "1"]),
        ([f"topic{n}" for n in range(1, 37)], "3 6 1 Escape 0 2", ["topic36", "topic2"]),
    ],
)
def test_every_option_has_a_key_and_a_number_means_itself(worker, options, keys, expected):
    worker.open(new_task("classify", options=options), TEXTS)
    worker.press(f"{keys} Enter")
    assert list(worker.posted().values()) == expected


def test_images_and_several_questions(worker):
    task = new_task("classify", fields=[Field(name="photo", kind="image")], options=["cat", "dog"])
    scale = '[[questions]]\nname = "blur"\nprompt = "Blur?"\nordered = true\noptions = [1, 2, 3]'
    dot = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
    rows = [{"photo": dot}, {"photo": "/media/gone"}]
    worker.open(parse_task(task.toml_source + scale, task.html_source), rows)
    assert worker.page.locator("img").first.evaluate("image => image.naturalWidth") == 1
    assert worker.page.get_by_text("did not load").count() == 1
    worker.press("1 3 2 1 Enter")
    assert worker.posted() == {"label_1": "cat", "blur_1": "3", "label_2": "dog", "blur_2": "1"}


def test_a_bare_template_gets_a_working_form(worker):
    bare = """{% for item in items %}{{ item.text }}<select name="{{ input_name(item) }}">
        <option value="a">a<option value="b">b</select>{% endfor %}"""
    worker.open(parse_task(new_task("classify", options=["a", "b"]).toml_source, bare), TEXTS)
    worker.page.select_option("[name=label_1]", "b")
    worker.page.click("button")
    assert worker.page.evaluate("document.activeElement.name") == "label_2"
    worker.page.select_option("[name=label_2]", "a")
    worker.page.click("button")
    assert worker.posted() == {"label_1": "b", "label_2": "a"}
