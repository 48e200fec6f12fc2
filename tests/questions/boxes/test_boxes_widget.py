"""Drawing boxes in real browsers, from one widget to a whole study."""

import json
import re

import pytest
from playwright.sync_api import expect
from pycocotools.coco import COCO

from annotate.questions.boxes.images import shown_size, upright
from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task
from tests.questions.boxes.drawing import RED, Hand, inline, photo, red_box
from tests.support.accessibility import PHONE, SETUP, faults_of
from tests.support.lab import annotate, configure, write_csv

pytestmark = pytest.mark.slow

TASK = new_task("boxes")
ROW = {"image": inline(photo())}


def near(*boxes, within=1):
    return [[*(pytest.approx(edge, abs=within) for edge in box[:4]), box[4]] for box in boxes]


def start(worker, rows=(ROW,), task=TASK, **options):
    worker.page.add_init_script(SETUP)
    worker.open(task, rows, **options)
    return Hand(worker.page.locator(".item annotate-boxes").first)


def test_by_mouse(worker):
    hand = start(worker)
    hand.drag(200, 150, 100, 50)
    hand.use("animal")
    hand.drag(150, 100, 450, 200)
    assert hand.boxes == near([*RED, "person"], [150, 100, 400, 200, "animal"])

    hand.click(120, 70)
    hand.drag(120, 70, 130, -40)
    hand.drag(210, 100, 240, 120)
    hand.use("vehicle")
    edited = near([110, 0, 240, 120, "vehicle"], [150, 100, 400, 200, "animal"], within=2)
    assert hand.boxes == edited
    assert faults_of(worker.page, "boxes-laptop") == []

    hand.use("Delete")
    assert len(hand.boxes) == 1
    hand.use("Undo")
    assert hand.boxes == edited
    for _ in range(5):
        hand.use("Undo")
    assert hand.boxes is None

    hand.use("Zoom in")
    hand.use("Zoom in")
    assert hand.at(400, 0)[0] - hand.at(0, 0)[0] > 1000
    hand.drag(190, 140, 196, 148)
    worker.press("Enter Enter")
    assert json.loads(worker.posted()["boxes_1"]) == near([190, 140, 196, 148, "person"])


def test_by_keyboard(worker):
    hand = start(worker, [ROW, ROW])
    worker.press("b")
    ((left, top, right, bottom, _),) = hand.boxes
    worker.press("Alt+ArrowLeft Alt+ArrowLeft Alt+Shift+ArrowDown 2")
    moved = [left - 2, top, right - 2, bottom + 1, "vehicle"]
    assert hand.boxes == [moved]

    worker.press("ArrowUp " * 25)
    assert hand.boxes[0][1::2] == [0, bottom + 1 - top]
    worker.press("Control+z b Shift+Tab Backspace")
    assert hand.boxes == [[left, top, right, bottom, "vehicle"]]
    worker.press("z n Escape Enter")
    worker.wait_until_in_view(".current .stage")
    worker.press("n Enter")

    posted = worker.posted()
    assert (json.loads(posted["boxes_1"])[0], posted["boxes_2"]) == (moved, "[]")


def test_by_touch(new_worker):
    worker = new_worker(viewport=PHONE, has_touch=True, color_scheme="dark")
    hand = start(worker)
    if worker.page.context.browser.browser_type.name == "firefox":
        hand.drag(*RED)  # Playwright sends no touches to a stock Firefox.
        assert hand.boxes == near([*RED, "person"], within=2)
        return
    screen = worker.page.context.new_cdp_session(worker.page)

    def swipe(*fingers):
        paths = [(hand.at(*finger[:2]), hand.at(*finger[2:])) for finger in fingers]
        for kind, end in (("touchStart", 0), ("touchMove", 1)):
            points = [{"x": p[end][0], "y": p[end][1], "id": n} for n, p in enumerate(paths)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(RED)
    worker.tap(*hand.at(150, 100))
    swipe([150, 100, 190, 100])
    swipe([250, 160, 290, 200])
    assert hand.boxes == near([140, 50, 280, 190, "person"], within=3)
    assert faults_of(worker.page, "boxes-phone") == []

    before, middle = hand.boxes, hand.at(200, 150)
    swipe([160, 150, 120, 150], [240, 150, 280, 150])
    assert hand.at(300, 150)[0] - hand.at(200, 150)[0] == pytest.approx(151, abs=10)
    assert hand.at(200, 150) == pytest.approx(middle, abs=4)
    worker.tap_on(hand.widget.get_by_role("button", name="Delete"))
    worker.tap_on(hand.widget.get_by_role("button", name="Undo"))
    assert hand.boxes == before


def test_exported_images_are_turned_as_the_browser_turns_them(worker):
    tagged = [("JPEG", tag) for tag in range(2, 9)] + [("PNG", 6), ("WEBP", 6)]
    for content in (photo(*each) for each in tagged):
        worker.show(f'<img src="{inline(content)}">')
        size = worker.page.locator("img").evaluate("i => [i.naturalWidth, i.naturalHeight]")
        seen = red_box(worker.page.locator("img").screenshot())
        assert shown_size(content) == shown_size(upright(content)) == tuple(size)
        assert red_box(upright(content)) == pytest.approx(seen, abs=2)


def test_an_example_and_practice_as_the_bundled_task_writes_them(worker):
    comments = TASK.toml_source.partition("# [[examples]]")
    uncommented = re.sub(r"(?m)^# (?=\[|\w+ = )", "", comments[1] + comments[2])
    source = re.sub(r"https://\S+(street|park).jpg", ROW["image"], comments[0] + uncommented)
    hand = start(worker, task=parse_task(source, TASK.html_source))
    example = Hand(worker.page.locator(".example annotate-boxes"))
    example.drag(10, 10, 90, 40)
    assert example.widget.locator(".box").all_inner_texts() == ["person", "vehicle"]

    worker.page.get_by_role("button", name="Try the practice").click()
    practice = Hand(worker.page.locator("dialog annotate-boxes").first)
    practice.drag(*RED)
    worker.press("3 b Escape")
    assert [box[4] for box in practice.boxes] == ["person", "animal"]
    practice.drag(20, 20, 30, 30)
    assert practice.widget.locator(".box").last.bounding_box()["height"] < 20
    worker.page.get_by_role("button", name="Check").click()

    assert worker.page.locator("dialog .key .box").is_visible()
    assert faults_of(worker.page, "boxes-practice") == []
    assert hand.boxes is None


def test_a_preview_takes_no_box(worker):
    hand = start(worker, assignment="ASSIGNMENT_ID_NOT_AVAILABLE")
    hand.drag(*RED)
    worker.press("b n")
    assert hand.boxes is None


def test_a_study_from_its_start_to_its_export(new_lab, page, tmp_path):
    """Every photo is stored on its side, and shown with its red square at `square`."""
    square = [150, 100, 250, 200, "person"]
    for number in range(2):
        (tmp_path / f"{number}.jpg").write_bytes(photo(orientation=6) + bytes(number))
    items = write_csv(tmp_path / "photos.csv", [("image",), ("0.jpg",), ("1.jpg",)])
    lab = new_lab(source=items, create={"task": "boxes", "votes": 2})
    gold = [(inline(photo(orientation=6) + bytes(n)), json.dumps([square])) for n in range(2, 6)]
    write_csv(lab.folder / "gold.csv", [("image", "label"), *gold])
    configure(lab.folder, gold="gold.csv", controls_per_hit=4, min_controls=4)
    lab.study.publish()
    lab.work("Lazy", lambda slot, question: "[]")

    page.emulate_media(reduced_motion="reduce")
    page.goto(lab.market.invite(["Ana"], base_url=lab.site)[0].url)
    page.get_by_role("button", name="Start").click()
    task = page.frame_locator("#task")
    widgets = task.locator("annotate-boxes")
    expect(widgets).to_have_count(6)
    with page.expect_response(lambda reply: reply.url.endswith("/draft")):
        Hand(widgets.first).drag(*square[:4])
    page.reload()
    expect(widgets.first.locator(".box")).to_have_count(1)
    for widget in widgets.all()[1:]:
        Hand(widget).drag(*square[:4])
    task.get_by_role("button", name="Submit").press("Enter")
    page.get_by_text("Your answers are saved").first.wait_for()
    lab.study.review()
    assert lab.statuses("Lazy") == {"Rejected": 1}
    lab.work("Ben", lambda slot, question: '[[150,100,254,200,"person"]]')
    lab.study.review()

    assert annotate("export", "--format", "coco", "-o", "coco", cwd=lab.folder).returncode == 0
    coco = COCO(lab.folder / "coco/annotations/instances_train.json")
    assert [box["bbox"] for box in coco.anns.values()] == [[150, 100, 102, 100]] * 2
    assert [category["name"] for category in coco.cats.values()] == ["person", "vehicle", "animal"]
    exported = (lab.folder / "coco/images/train/0.jpg").read_bytes()
    assert red_box(exported) == pytest.approx(square[:4], abs=1)
