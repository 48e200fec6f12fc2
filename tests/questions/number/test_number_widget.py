"""The box and the slider in real browsers, and a study from its start to its export."""

import json
import re

import pytest
from playwright.sync_api import expect

from annotate import rehearse
from annotate.languages.language import Language
from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task
from tests.questions.number.tasks import asking
from tests.support.accessibility import LAPTOP, PHONE, SETUP, faults_of
from tests.support.lab import annotate, configure, read_csv, write_csv
from tests.support.task_frames import Worker

pytestmark = pytest.mark.slow

RATING = new_task("rating")
ROWS = [{"text": "The soup was cold."}, {"text": "A fine evening."}, {"text": "So-so."}]


def values(page):
    return page.locator("#mturk_form .answer").evaluate_all("all => all.map((box) => box.value)")


def place(slider, share):
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    return box["x"] + 12 + share * (box["width"] - 24), box["y"] + box["height"] / 2


def test_by_keyboard_alone(worker):
    worker.open(RATING, ROWS)
    worker.press("1 1 Enter")
    expect(worker.page.locator(".refused")).to_contain_text("Enter a number from 0 to 10.")

    worker.press("Backspace 0 Enter 7 Tab ArrowLeft Enter Tab 3 Enter Enter")

    assert worker.posted() == {"rating_1": "10", "rating_2": "6", "rating_3": "3"}


def test_an_untouched_slider_is_no_answer_but_its_middle_can_be_chosen(worker):
    worker.open(RATING, ROWS[:2])
    page, sliders = worker.page, worker.page.get_by_role("slider")
    page.mouse.click(*place(sliders.first, 0.5))
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_have_text("Please answer this one first.")
    expect(sliders.last).to_have_attribute("aria-valuetext", "Not answered")
    assert values(page) == ["5", ""]

    expect(page.locator(".moving")).to_have_count(0)
    page.mouse.move(*place(sliders.last, 0.2))
    page.mouse.down()
    page.mouse.move(*place(sliders.last, 1.02))
    page.mouse.up()
    page.mouse.move(*place(sliders.last, 0.4))
    worker.press("Enter Enter")

    assert worker.posted() == {"rating_1": "5", "rating_2": "10"}


def test_by_touch_right_to_left_in_the_dark(new_worker):
    worker = new_worker(viewport=PHONE, has_touch=True, color_scheme="dark")
    worker.page.add_init_script(SETUP)
    settings = 'slider = true\nmin = -1\nmax = 1\nstep = 0.1\nmin_text = "سيئ"\nmax_text = "ممتاز"'
    worker.open(asking(settings, "ما رأيك؟"), ROWS[:2], language=Language("ar", {}))

    worker.tap(*place(worker.page.get_by_role("slider").first, 0.35))

    assert values(worker.page) == ["0.3", ""]
    assert faults_of(worker.page, "number-phone") == []


def test_a_scroll_that_starts_on_the_slider_is_no_answer(browser, server):
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        worker = Worker(context.new_page(), server)
        worker.open(RATING, ROWS * 3)
        x, y = place(worker.page.get_by_role("slider").nth(1), 0.5)
        screen = context.new_cdp_session(worker.page)
        for kind, up in (("Start", 0), ("Move", 5), ("Move", 40), ("Move", 90), ("End", None)):
            points = [] if up is None else [{"x": x + 2, "y": y - up}]
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

        worker.page.wait_for_function("scrollY > 0")
        assert set(values(worker.page)) == {""}


def test_the_box_and_the_server_take_the_same_answers(new_worker):
    worker = new_worker(viewport=LAPTOP)
    worker.page.add_init_script(SETUP)
    task = asking('min = -1.1\nmax = 2000\nstep = 0.1\nunit = "kg"\nrequired = false')
    worker.open(task, ROWS[:2])
    box = worker.page.get_by_role("textbox").first
    good = [
        "6,5",
        " 0.3 ",
        "−1.1",
        "0",
        ",5",
        "7.",
        "0,100",
        "\u0666\u066b\u0665",
        "\uff17",
        "\u096d",
    ]
    bad = [" ", "-", "1,200", "1,200.5", "1.2.3", "²", "6 kg", "-1.2", "2000.1", "0.25", "\ufeff1"]

    check = "(box, all) => all.filter((t) => (box.closest('.widget').set(t), box.validity.valid))"

    assert box.evaluate(check, good + bad) == good
    assert [text for text in good + bad if task.questions[0].parse(text, {})] == good
    box.fill("1,200")
    box.blur()
    assert faults_of(worker.page, "number-typed") == []
    box.fill("")
    worker.press("Enter 6 , 5 Enter Enter")
    assert worker.posted() == {"n_2": "6,5"}


def test_a_preview_takes_no_answer(worker):
    worker.open(RATING, ROWS[:1], assignment="ASSIGNMENT_ID_NOT_AVAILABLE")
    worker.page.mouse.click(*place(worker.page.get_by_role("slider"), 0.3))
    assert values(worker.page) == [""]


def test_the_bundled_example_and_practice(new_worker):
    worker = new_worker(viewport={"width": 1200, "height": 700})
    worker.page.add_init_script(SETUP)
    toml = re.sub(r"(?m)^# (?=\[\[|\[entry|\w+ = )", "", RATING.toml_source)
    worker.open(parse_task(toml, RATING.html_source), ROWS)
    page, dialog = worker.page, worker.page.get_by_role("dialog")
    expect(page.locator(".example em")).to_have_text("9 points")
    page.get_by_role("button", name="Try the practice").click()

    page.mouse.click(*place(dialog.get_by_role("slider"), 0.8))
    worker.press("Enter")

    expect(dialog.get_by_role("status")).to_contain_text("Our answer is “4 – 6 points”.")
    expect(dialog.get_by_role("textbox")).to_have_value("8")
    assert faults_of(page, "number-practice") == []
    worker.press("Enter")
    assert values(page) == [""] * 3


def stars(text):
    return int(text.split()[0])


def test_a_study_from_its_start_to_its_export(new_lab, page, tmp_path):
    rows = [(f"{n} stars", n) for n in (0, 3, 7, 10)]
    items = write_csv(tmp_path / "films.csv", [("text", "truth"), *rows])
    lab = new_lab(source=items, create={"task": "rating", "votes": 2, "columns": ["text"]})
    keys = (0, 1, "4 to 6", 8, 9, "9-10")
    gold = [(f"{n} points", key) for n, key in zip((0, 1, 5, 8, 9, 10), keys, strict=True)]
    write_csv(lab.folder / "gold.csv", [("text", "label"), *gold])
    configure(lab.folder, gold="gold.csv", controls_per_hit=6, min_controls=4)
    assert rehearse(lab.folder).accuracy >= 0.75
    lab.study.publish()
    lab.work("Lazy", lambda slot, question: "5")

    page.goto(lab.market.invite(["Ana"], base_url=lab.site)[0].url)
    page.get_by_role("button", name="Start").click()
    task = page.frame_locator("#task")
    cards = task.locator(".item")
    expect(cards).to_have_count(10)
    with page.expect_response(lambda reply: reply.url.endswith("/draft")):
        cards.first.get_by_role("textbox").fill("4")
    page.reload()
    expect(cards.first.get_by_role("slider")).to_have_value("4")
    for card in cards.all():
        card.get_by_role("textbox").fill(f"{stars(card.locator('.text').inner_text())},0")
    task.get_by_role("button", name="Submit").press("Enter")
    page.get_by_text("Your answers are saved").first.wait_for()
    lab.study.review()
    assert lab.statuses("Lazy") == {"Rejected": 1}
    lab.work("Ben", lambda slot, question: str(max(stars(slot.shown["text"]) - 1, 0)))
    lab.study.review()

    assert annotate("export", "--method", "mean", "-o", "out.csv", cwd=lab.folder).returncode == 0
    labels = [float(row["label"]) for row in read_csv(lab.folder / "out.csv")]
    assert labels == [0, 2.5, 6.5, 9.5]
    agreement = json.loads(annotate("agreement", "--format", "json", cwd=lab.folder).stdout)
    # Mean squares of 106.375 / 3 between the items and 1.5 / 4 within them.
    assert agreement["icc_1k"] == pytest.approx(1 - (1.5 / 4) / (106.375 / 3))
