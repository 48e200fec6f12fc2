"""Ticking options in real browsers."""

import json

import pytest
from playwright.sync_api import expect

from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task
from tests.support.accessibility import LAPTOP, PHONE, SETUP, faults_of
from tests.support.lab import annotate, configure, write_csv

pytestmark = pytest.mark.slow

TAGS = new_task("tags")
OPTIONS = list(TAGS.questions[0].labels)
ROWS = [{"text": "The senate voted to fund new hospitals."}, {"text": "It will rain on Tuesday."}]
FOLLOW_UP = """
[[questions]]
name = "team"
prompt = "Is it a team sport?"
options = ["yes", "no"]
show_if = { tags = "sport" }
"""
TRAINING = """
[[examples]]
item = { text = "A museum opens." }
answers = { tags = ["culture", "business"] }
why = "It sells tickets."
[[practice]]
item = { text = "A new vaccine." }
answers = { tags = ["science", "health"] }
why = "Research on medicine."
"""


def tags(settings="min = 0", more=""):
    return parse_task(
        TAGS.toml_source.replace("\nmin = 0", f"\n{settings}") + more, TAGS.html_source
    )


def box(worker, name):
    return worker.page.get_by_role("checkbox", name=name).first


def test_keys_tick_and_untick_and_enter_moves_on(worker):
    worker.open(TAGS, ROWS)

    worker.press("4 1 3 1 Enter 2 0 Enter")

    assert worker.posted() == {"tags_1": '["health","politics"]', "tags_2": "[]"}


def test_a_tick_clears_none_and_no_tick_is_no_answer(worker):
    worker.open(TAGS, ROWS[:1])

    worker.press("0 ArrowLeft 2")
    assert worker.chosen() == ["culture"]
    box(worker, "culture").click()
    worker.press("Enter")

    expect(worker.page.get_by_role("alert")).to_have_text("Please answer this one first.")
    worker.press("Tab Tab Space Enter Enter")
    assert worker.posted() == {"tags_1": '["culture"]'}


def test_the_bounds_are_stated_and_kept(worker):
    worker.open(tags("min = 2\nmax = 3"), ROWS[:1])
    expect(worker.page.locator(".hint")).to_contain_text("Choose 2 to 3.")
    expect(box(worker, "None of these")).to_have_count(0)

    for keys, message in (("1", "Choose at least 2."), ("2 3 4", "Choose at most 3.")):
        worker.press(f"{keys} Enter")
        expect(worker.page.get_by_role("alert")).to_have_text(message)
    worker.press("1 Enter Enter")

    assert worker.posted() == {"tags_1": '["culture","health","politics"]'}


def test_a_tick_opens_a_follow_up_and_an_optional_answer_can_be_cleared(worker):
    worker.open(tags("required = false", FOLLOW_UP), ROWS)

    worker.press("1 6 Enter 2 6 6 Enter Enter")

    assert worker.posted() == {"tags_1": '["business","sport"]', "team_1": "no"}


@pytest.mark.parametrize(
    ("viewport", "scheme"), [(PHONE, "dark"), (LAPTOP, "light")], ids=["phone", "laptop"]
)
def test_touch_and_practice_have_no_accessibility_fault(new_worker, viewport, scheme):
    worker = new_worker(viewport=viewport, has_touch=True, color_scheme=scheme)
    page = worker.page
    page.add_init_script(SETUP)
    worker.open(tags(more=TRAINING), ROWS[:1])
    expect(page.locator(".example em")).to_have_text("business + culture")

    for name in ("health", "politics"):
        worker.tap_on(page.locator("main label", has_text=name))
    assert faults_of(page, f"several-{scheme}") == []
    page.get_by_role("button", name="Try the practice").click()
    for name in ("science", "health"):
        page.locator("dialog label", has_text=name).click()
    page.get_by_role("button", name="Check").click()

    expect(page.locator("dialog [role=status]")).to_contain_text("Right.")
    assert faults_of(page, f"several-practice-{scheme}") == []
    page.get_by_role("button", name="Finish").click()
    page.get_by_role("button", name="Submit").click()
    assert worker.posted() == {"tags_1": '["health","politics"]'}


@pytest.fixture
def lab(new_lab, tmp_path):
    texts = ["sport and culture", "nothing", "health"]
    items = write_csv(tmp_path / "news.csv", [("text",), *((text,) for text in texts)])
    lab = new_lab(source=items, create={"task": "tags", "votes": 1})
    gold = [(f"only {option}", f"{option}|{OPTIONS[n - 1]}?") for n, option in enumerate(OPTIONS)]
    write_csv(lab.folder / "gold.csv", [("text", "label"), *gold])
    configure(lab.folder, gold="gold.csv", controls_per_hit=4, min_controls=4)
    return lab


def test_from_a_new_study_to_the_export(lab, page):
    lab.study.publish()
    assert lab.work("Lazy", lambda slot, question: json.dumps(OPTIONS)) == 1
    lab.study.review()
    assert lab.statuses("Lazy") == {"Rejected": 1}

    page.goto(lab.market.invite(["Ana"], base_url=lab.site)[0].url)
    page.get_by_role("button", name="Start").click()
    task = page.frame_locator("#task")
    expect(task.locator("output")).to_have_text("Answered: 0 of 7")
    page.wait_for_load_state()
    with page.expect_response(lambda reply: "tags_7" in (reply.request.post_data or "")):
        for text in task.locator(".item .text").all_inner_texts():
            keys = [str(n) for n, option in enumerate(OPTIONS, 1) if option in text]
            for key in [*keys, "Enter"] if keys else ["0"]:
                page.keyboard.press(key)
    page.reload()
    expect(task.locator(":checked")).to_have_count(8)
    with page.expect_response("**/externalSubmit"):
        task.get_by_role("button", name="Submit").click()
    lab.study.review()

    assert annotate("export", "-o", "labels.jsonl", cwd=lab.folder).returncode == 0
    rows = map(json.loads, (lab.folder / "labels.jsonl").read_text().splitlines())
    assert [(r["label"], r["has_sport"], r["share_health"], r["has_science"]) for r in rows] == [
        (["culture", "sport"], 1, 0, 0),
        ([], 0, 0, 0),
        (["health"], 0, 1, 0),
    ]
