"""Marking spans in real browsers, and a study from its start to its export."""

import json
import re

import pytest
from playwright.sync_api import expect

from annotate import rehearse
from annotate.languages.language import Language
from annotate.tasks.model import parse_task
from tests.questions.spans.tasks import AWKWARD, ENTITIES, asking, at
from tests.support.accessibility import LAPTOP, PHONE, SETUP, faults_of
from tests.support.lab import annotate, configure, write_csv
from tests.support.task_frames import Worker

pytestmark = pytest.mark.slow

TEXT = "Ada Okafor left the Bank of Spain for Lisbon, where she now writes about rivers and ports."
ROWS = [{"text": TEXT}, {"text": "It rained."}]


def word(place, text):
    return place.locator("u").get_by_text(text, exact=True).first


def marked(place):
    value = place.locator(".answer[name]:not([name=''])").first.input_value()
    return json.loads(value) if value else None


def drag(page, first, last):
    word(page, first).hover()
    page.mouse.down()
    word(page, last).hover()
    page.mouse.up()


def test_by_keyboard_alone(worker):
    worker.open(ENTITIES, ROWS)
    worker.press("ArrowRight Shift+ArrowRight 1 ArrowRight 2 Delete")
    worker.press("ArrowRight ArrowRight Shift+ArrowRight Shift+ArrowRight Space")
    worker.press("ArrowRight ArrowRight 3 End 4 Control+z Enter 0 Enter")

    names = {"Ada Okafor": "PER", "Bank of Spain": "ORG", "Lisbon": "LOC"}
    posted = {name: json.loads(value) for name, value in worker.posted().items()}
    assert posted == {"entities_1": [at(TEXT, *name) for name in names.items()], "entities_2": []}


def test_by_mouse_with_offsets_in_code_points(new_worker):
    worker = new_worker(viewport=LAPTOP)
    page = worker.page
    page.add_init_script(SETUP)
    worker.open(ENTITIES, [{"text": AWKWARD}])
    word(page, "Jose\u0301").click()
    page.get_by_role("button", name="Place").click()
    drag(page, "York", "saw")
    drag(page, "New", "York")
    word(page, "北").click()
    word(page, "京").click(modifiers=["Shift"])
    word(page, "مِصر").click()
    word(page, "amp").click()
    page.locator(".passage b").last.click()

    places = [at(AWKWARD, words, "LOC") for words in ("New York", "北京", "مِصر")]
    assert marked(page) == [at(AWKWARD, "Jose\u0301", "PER"), *places]
    assert faults_of(page, "spans-laptop") == []
    page.get_by_role("button", name="Undo").click()
    assert marked(page)[-1] == at(AWKWARD, "amp", "LOC")


def test_spans_may_overlap_and_the_last_one_gone_is_no_answer(worker):
    page = worker.page
    worker.open(asking("overlaps = false", "overlaps = true"), ROWS)
    worker.press("2")
    drag(page, "Bank", "Spain")
    worker.press("3")
    word(page, "Spain").click()
    assert marked(page) == [at(TEXT, "Bank of Spain", "ORG"), at(TEXT, "Spain", "LOC")]

    word(page, "Spain").click()
    page.locator(".passage b").click()
    assert marked(page) is None


def test_part_of_an_arabic_word_by_keyboard_in_the_dark(new_worker):
    worker, text = new_worker(viewport=PHONE, color_scheme="dark"), "بمِصر التقى أحمد صديقه Sam."
    worker.page.add_init_script(SETUP)
    task = asking('snap = "tokens"', 'snap = "characters"', '"Place"', '"مكان"')
    worker.open(task, [{"text": text}], language=Language("ar", {}))

    worker.press("ArrowLeft ArrowLeft Shift+ArrowLeft Shift+ArrowLeft 3")

    assert marked(worker.page) == [at(text, "مِصر", "LOC")]
    assert faults_of(worker.page, "spans-arabic") == []


def test_two_taps_or_a_drag_mark_and_a_scroll_does_not(browser, server):
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        page = context.new_page()
        page.add_init_script(SETUP)
        Worker(page, server).open(ENTITIES, ROWS * 2)
        screen = context.new_cdp_session(page)

        def swipe(text, right, down):
            box = word(page, text).bounding_box()
            for kind, share in (
                ("Start", 0),
                ("Move", 0.1),
                ("Move", 0.6),
                ("Move", 1),
                ("End", 0),
            ):
                point = {"x": box["x"] + 9 + right * share, "y": box["y"] + 9 + down * share}
                points = [] if kind == "End" else [point]
                screen.send(
                    "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
                )

        page.get_by_role("button", name="Organisation").first.tap()
        word(page, "Bank").tap()
        assert marked(page) is None
        word(page, "Spain").tap()
        page.get_by_role("button", name="Person").first.tap()
        swipe("Ada", 60, 0)
        assert faults_of(page, "spans-phone") == []
        swipe("rivers", 0, -90)

        page.wait_for_function("scrollY > 0")
        assert marked(page) == [at(TEXT, "Ada Okafor", "PER"), at(TEXT, "Bank of Spain", "ORG")]


def test_a_preview_takes_no_answer(worker):
    worker.open(ENTITIES, ROWS, assignment="ASSIGNMENT_ID_NOT_AVAILABLE")
    word(worker.page, "Ada").click(force=True)
    assert marked(worker.page) is None


def test_the_bundled_example_and_practice(new_worker):
    worker = new_worker(viewport={"width": 1200, "height": 700})
    page, dialog = worker.page, worker.page.get_by_role("dialog")
    page.add_init_script(SETUP)
    toml = re.sub(r"(?m)^# (?=\[\[|\[entry|\w+ = )", "", ENTITIES.toml_source)
    worker.open(parse_task(toml, ENTITIES.html_source), ROWS)
    expect(page.locator(".example .passage b")).to_have_text(["Person", "Organisation", "Place"])
    assert faults_of(page, "spans-example") == []
    page.get_by_role("button", name="Try the practice").click()

    word(dialog, "Madrid").click()
    worker.press("3 ArrowRight Space Enter")

    expect(dialog.get_by_role("status")).to_contain_text("Compare your answer with ours.")
    expect(dialog.locator(".passage b")).to_have_text(["Place", "Person", "Organisation", "Place"])
    word(dialog, "won").click(force=True)
    assert marked(dialog) == [[0, 9, "LOC"], [27, 33, "PER"]]
    assert faults_of(page, "spans-practice") == []
    assert marked(page.locator("#mturk_form")) is None


def test_a_study_from_its_start_to_its_export(new_lab, page, tmp_path):
    texts = [f" {AWKWARD} Ana ", "Ana sings.", "It was Ana."]
    items = write_csv(tmp_path / "news.csv", [("text",), *zip(texts)])
    lab = new_lab(source=items, create={"task": "entities", "votes": 2})
    gold = [(f"On day {n}, Ana left home.", '[["Ana","PER"]]') for n in range(4)]
    write_csv(lab.folder / "gold.csv", [("text", "label"), *gold])
    configure(lab.folder, gold="gold.csv", controls_per_hit=4, min_controls=4)
    assert not rehearse(lab.folder).outcomes["honest"].failed
    lab.study.publish()
    lab.work("Lazy", lambda slot, question: "[]")

    page.goto(lab.market.invite(["Ana"], base_url=lab.site)[0].url)
    page.get_by_role("button", name="Start").click()
    task = page.frame_locator("#task")
    cards = task.locator(".item")
    expect(cards).to_have_count(7)
    with page.expect_response(lambda reply: reply.url.endswith("/draft")):
        word(cards.first, "Ana").click()
    page.reload()
    expect(cards.first.locator(".passage b")).to_have_text("Person")
    for card in cards.all()[1:]:
        word(card, "Ana").click()
    task.get_by_role("button", name="Submit").press("Enter")
    page.get_by_text("Your answers are saved").first.wait_for()
    lab.study.review()
    assert lab.statuses("Lazy") == {"Rejected": 1}
    lab.work("Ben", lambda slot, question: json.dumps([at(slot.shown["text"], "Ana", "PER")]))
    lab.study.review()

    assert annotate("export", "-o", "out.jsonl", cwd=lab.folder).returncode == 0
    rows = list(map(json.loads, (lab.folder / "out.jsonl").read_bytes().splitlines()))
    assert [(row["text"], row["label"], row["agreement"]) for row in rows] == [
        (text, [at(text, "Ana", "PER")], 1) for text in texts
    ]
    annotate("export", "--format", "conll", "-o", "out.conll", cwd=lab.folder)
    assert (lab.folder / "out.conll").read_text("utf-8").count("Ana\tB-PER") == 3
