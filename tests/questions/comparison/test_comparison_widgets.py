"""Comparing in real browsers, from one widget to a whole study."""

import json
from collections import Counter

import pytest
from playwright.sync_api import expect
from scipy.stats import chisquare

from annotate.study.folder.inputs import Inputs
from annotate.study.ledger.store import read_record
from annotate.study.votes import study_source
from annotate.tasks.scaffold import new_task
from tests.questions.boxes.drawing import inline, photo
from tests.questions.comparison.tasks import EACH, PAIR, task_of, uncommented
from tests.questions.test_entry_widgets import open_test
from tests.support.accessibility import PHONE, SETUP, faults_of
from tests.support.lab import configure, write_csv

pytestmark = pytest.mark.slow

WIDE = {"width": 1280, "height": 800}
TALK = [
    ("user", "What is a *prime*?"),
    ("assistant", "A number with two divisors."),
    ("user", "List some."),
]
ROW = {
    "prompt": json.dumps([{"role": role, "content": text} for role, text in TALK]),
    "output_1": "The first few are:\n\n- **2**, the only even one\n- 3\n- 5",
    "output_2": "```python\n[n for n in range(2, 50) if all(n % d for d in range(2, n))]\n```",
    "output_3": "Primes go on for ever, as Euclid showed, so that no list of them is complete. "
    * 3,
    "output_4": "Four and six.",
}
WORDS = {"prompt": "Which is warmer?", "x": "sun", "y": "snow"}


def start(worker, task, rows, **options):
    worker.page.add_init_script(SETUP)
    worker.open(task, rows, **options)
    return worker.page.locator(".item").first


def shown(item):
    cards = item.locator(".comparison").first.locator(".card")
    return cards.evaluate_all("cards => cards.map((card) => card.dataset.place)")


def button(parent, name):
    return parent.get_by_role("button", name=name, exact=True)


def test_an_output_keeps_its_lines(new_worker):
    verse = ROW | {"output_1": "old pond\na frog jumps  \nsplash"}
    item = start(new_worker(viewport=WIDE), new_task("compare"), [verse])
    lines = item.locator("[data-place=output_1] p").inner_text()
    assert lines == "old pond\na frog jumps\nsplash"


def test_outputs_stand_side_by_side_and_a_key_chooses_by_letter(new_worker):
    worker = new_worker(viewport=WIDE)
    item = start(worker, new_task("compare"), [ROW] * 3)
    left, right = (card.bounding_box() for card in item.locator(".card").all())
    assert (left["y"], left["x"] < right["x"]) == (right["y"], True)
    orders = [shown(each) for each in worker.page.locator(".item").all()]

    worker.press("b =")
    assert faults_of(worker.page, "pairwise-laptop") == []
    button(worker.page.locator(".item").last, "A").click()
    worker.press("Enter")

    answers = [orders[0][1], "tie", orders[2][0]]
    assert [json.loads(text) for text in worker.posted().values()] == [
        {"order": order, "answer": answer} for order, answer in zip(orders, answers, strict=True)
    ]


def test_orders_are_even_and_differ_by_assignment_and_item(worker):
    task, drawn = task_of('kind = "ranking", options = ["a", "b", "c"]', fields='["prompt"]'), []
    for assignment in ("A1", "A2", "A3", "A1"):
        worker.open(task, [WORDS] * 80, assignment=assignment)
        drawn.append(worker.page.locator(".ranks").all_text_contents())

    assert drawn[0] == drawn[3]
    assert sum(a == b for a, b in zip(drawn[0], drawn[1], strict=True)) < 25
    counts = Counter(drawn[0] + drawn[1] + drawn[2])
    assert len(counts) == 6
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_a_question_about_each_candidate_follows_its_letter(worker):
    follow_up = 'kind = "text", show_if = { q = "tie" }'
    task = task_of(PAIR + ", ties = true", EACH, PAIR + ", required = false", follow_up)
    start(worker, task, [{**WORDS, "x": "sun\nand sand"}] * 4)
    items = worker.page.locator(".item").all()
    orders = [shown(item) for item in items]
    assert len({tuple(order) for order in orders}) == 2
    for item in items:
        assert item.locator(".card:visible").count() == 2
        assert item.locator("legend .about").all_inner_texts() == ["A", "B"]
        worker.press("=")
        assert item.locator("textarea, .answer").last.is_visible()
        button(item, "A").first.press("Enter")
        worker.press("1 2 b")
        assert not item.locator("textarea, .answer").last.is_visible()
    assert faults_of(worker.page, "pairwise-for-each") == []
    button(items[0], "Clear").press("Enter")
    button(worker.page, "Submit").press("Enter")

    posted = worker.posted()
    assert "s_1" not in posted
    for position, order in enumerate(orders, 1):
        ratings = {"x": posted[f"r_1_{position}"], "y": posted[f"r_2_{position}"]}
        assert [ratings[place] for place in order] == ["good", "bad"]
    assert json.loads(posted["s_4"]) == {"order": orders[3], "answer": orders[3][1]}


def test_ranking_by_keyboard_and_by_dragging(new_worker):
    worker = new_worker(viewport=WIDE, reduced_motion="reduce")
    item = start(worker, new_task("rank"), [ROW] * 2)
    (a, b, c), last = shown(item), worker.page.locator(".item").last
    ranking = lambda: json.loads(item.locator(".answer").input_value())["answer"]  # noqa: E731

    worker.press("Enter")
    assert item.locator(".reminder").is_visible()
    worker.press("b b c")
    assert ranking() == [b, c, a]
    button(item, "Move A up").press("Enter")
    worker.press("Space Space")
    assert ranking() == [a, b, c]
    rows = item.locator(".row")
    rows.first.hover()
    worker.page.mouse.down()
    below = rows.last.bounding_box()
    worker.page.mouse.move(below["x"] + 99, below["y"] + below["height"], steps=4)
    worker.page.mouse.up()
    assert ranking() == [b, c, a]
    assert faults_of(worker.page, "ranking-laptop") == []
    order = shown(last)
    button(last, "Keep this order").click()
    worker.press("Enter")

    assert json.loads(worker.posted()["ranking_2"]) == {"order": order, "answer": order}


def test_ranking_by_touch(new_worker):
    worker = new_worker(viewport=PHONE, has_touch=True, color_scheme="dark")
    task = task_of('kind = "ranking", options = ["تفاح", "موز", "عنب"]', fields='["prompt"]')
    item = start(worker, task, [WORDS])
    a, b, c = shown(item)

    worker.tap_on(button(item, f"Move A {a} down"))
    expected = [b, a, c]
    if worker.page.context.browser.browser_type.name != "firefox":  # It takes no touches.
        screen = worker.page.context.new_cdp_session(worker.page)
        grips = [grip.bounding_box() for grip in item.locator(".grip").all()]
        for kind, grip in (("touchStart", grips[2]), ("touchMove", grips[0])):
            point = {"x": grip["x"] + 20, "y": grip["y"] + 5}
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expected = [c, b, a]

    expect(item.locator(".name bdi")).to_have_text(expected)
    assert faults_of(worker.page, "ranking-phone") == []


def test_the_best_cannot_be_the_worst_and_outputs_stack_on_a_phone(new_worker):
    worker = new_worker(viewport=PHONE, has_touch=True)
    item = start(worker, new_task("best-worst"), [ROW])
    order = shown(item)
    assert len({card.bounding_box()["x"] for card in item.locator(".card").all()}) == 1

    for name in ("Best: B", "Worst: B"):
        button(item, name).click()
    button(worker.page, "Submit").press("Enter")
    assert item.locator(".reminder").inner_text() == "Choose one in each column."
    button(item, "Best: D").press("Space")
    assert faults_of(worker.page, "best-worst-phone") == []
    worker.press("Enter")

    answer = {"best": order[3], "worst": order[1]}
    assert json.loads(worker.posted()["best_worst_1"]) == {"order": order, "answer": answer}


def test_images_by_keyboard_and_a_preview_takes_no_answer(new_worker):
    worker = new_worker(viewport=WIDE)
    fields = "[" + ", ".join(f'{{ name = "{name}", kind = "image" }}' for name in "wxyz") + "]"
    settings = f'kind = "best-worst", compare = {list("wxyz")}, ends = ["Most \'red\'", "Least"]'
    task, row = task_of(settings, fields=fields), dict.fromkeys("wxyz", inline(photo()))
    item = start(worker, task, [row], assignment="ASSIGNMENT_ID_NOT_AVAILABLE")
    button(item, "Most 'red': A").click(force=True)
    assert item.locator(".answer").input_value() == ""

    worker.open(task, [row])
    order = shown(item)
    worker.press("c c a")
    assert faults_of(worker.page, "best-worst-images") == []
    worker.press("Enter")

    assert json.loads(worker.posted()["q_1"])["answer"] == {"best": order[2], "worst": order[0]}


@pytest.mark.parametrize(
    ("name", "wrong", "right"),
    [("compare", "a", "b"), ("rank", "c b", "b a"), ("best-worst", "c b", "b c")],
)
def test_examples_and_practice_are_not_shuffled(new_worker, name, wrong, right):
    worker = new_worker(viewport=WIDE)
    item = start(worker, uncommented(name), [ROW])
    example = worker.page.locator(".example")
    assert shown(example) == sorted(shown(example))
    assert example.locator("[aria-pressed=true]").count() > 0
    dialog = worker.page.locator("dialog.practice")

    for keys, verdict in ((right, "Right."), (wrong, "Compare your answer")):
        worker.page.keyboard.press("Escape")
        worker.page.get_by_role("button", name="Try the practice").click()
        dialog.locator(".tool").first.focus()
        worker.press(keys)
        button(dialog, "Check").click()
        assert verdict in dialog.locator(".foot [role=status]").inner_text()

    assert dialog.locator(".key .comparison").is_visible()
    assert faults_of(worker.page, f"{name}-practice") == []
    assert item.locator(".answer").input_value() == ""


def test_a_study_from_its_start_to_its_votes(new_lab, page, tmp_path):
    columns = ("prompt", "output_1", "output_2", "system_1", "system_2")
    rows = [(f"Sum {n}", "right", "wrong", "alpha", "beta") for n in range(3)]
    items = write_csv(tmp_path / "pairs.csv", [columns, *rows])
    lab = new_lab(source=items, create={"task": "compare", "votes": 2})
    gold = [(f"Gold {n}", *["right", "wrong"][:: 1 - n % 2 * 2], 1 + n % 2) for n in range(4)]
    write_csv(lab.folder / "gold.csv", [(*columns[:3], "label"), *gold])
    configure(lab.folder, gold="gold.csv", controls_per_hit=4, min_controls=4)
    lab.study.publish()
    lab.work("Lazy", lambda slot, question: "tie")

    page.emulate_media(reduced_motion="reduce")
    page.goto(lab.market.invite(["Ana"], base_url=lab.site)[0].url)
    page.get_by_role("button", name="Start").click()
    task = page.frame_locator("#task")
    expect(task.locator(".sides")).to_have_count(7)
    items = task.locator(".item").all()
    orders = {item.locator(".field").first.inner_text(): shown(item) for item in items}
    with page.expect_response(lambda reply: reply.url.endswith("/draft")):
        items[0].get_by_role("button", name="right").click()
    page.reload()
    expect(items[0].locator("[aria-pressed=true]")).to_contain_text("right")
    for item in items[1:]:
        item.get_by_role("button", name="right").press("Space")
    task.get_by_role("button", name="Submit").press("Enter")
    page.get_by_text("Your answers are saved").first.wait_for()
    lab.study.review()

    assert lab.statuses("Lazy") == {"Rejected": 1}
    source = study_source(Inputs(lab.folder), read_record(lab.folder), None)
    prompts = source.items["prompt"][source.votes["item"]]
    names = {"output_1": "alpha", "output_2": "beta"}
    expected = [[names[place] for place in orders[each]] for each in prompts]
    assert source.votes["order"].map(json.loads).tolist() == expected
    assert len(prompts) == 3
    assert source.left_out["order"].isna().all()


def test_an_entry_test_marks_what_the_widget_posts(new_lab, browser, tmp_path):
    items = write_csv(tmp_path / "pairs.csv", [WORDS.keys(), WORDS.values()])
    lab = new_lab(source=items, create={"task": "classify", "columns": list(WORDS)}, gold="none")
    tested = '[[entry_test.items]]\nitem = { prompt = "Hot?", x = "ice", y = "fire" }\n'
    task = task_of(PAIR, more=tested + "answers = { q = 2 }")
    (lab.folder / "task.toml").write_text(task.toml_source, encoding="utf-8")
    with browser.new_context() as context:
        page, frame = open_test(lab, context)
        frame.get_by_role("button", name="fire").click()
        frame.get_by_role("button", name="Submit").press("Enter")
        expect(page.get_by_role("heading", name="You passed")).to_be_visible()
