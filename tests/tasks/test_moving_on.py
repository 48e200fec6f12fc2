"""No tap, key or restored draft gives an answer that the worker did not mean."""

import pytest

from annotate.tasks.scaffold import new_task

pytestmark = pytest.mark.slow

RELATIONS = new_task("relations")
PAIRS = [{"p1": f"left {n}", "p2": f"right {n}"} for n in range(1, 9)]
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True}
# The page's timers run only when a test says so, and a scroll takes no time.
STILL_TIME = """
let now = 0, last = 0;
const timers = new Map();
window.setTimeout = (run, delay = 0, ...given) => {
    timers.set(++last, [now + delay, () => run(...given)]);
    return last;
};
window.clearTimeout = (id) => timers.delete(id);
window.pass = async (milliseconds) => {
    for (const end = now + milliseconds; now < end; now++) {
        for (const [id, [due, run]] of timers) if (due <= now && timers.delete(id)) run();
    }
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
};
const scroll = scrollBy;
window.scrollBy = ({top}) => scroll(0, top);
"""


def start(new_worker, **device):
    worker = new_worker(**device)
    worker.page.add_init_script(f"{{{STILL_TIME}}}")
    worker.open(RELATIONS, PAIRS)
    return worker


def wait(worker, milliseconds):
    worker.page.evaluate(f"pass({milliseconds})")


def spot(worker, value):
    box = worker.page.locator(f"label:has([name=relation_1][value={value}])").bounding_box()
    return box["x"] + 60, box["y"] + box["height"] / 2


def answers(worker):
    checked = worker.page.locator("input:checked")
    return dict(checked.evaluate_all("all => all.map(i => [i.name, i.value])"))


@pytest.mark.parametrize(("gap", "second"), [(320, "G"), (380, "G"), (500, "O"), (700, "O")])
def test_a_second_tap_lands_where_it_was_aimed(new_worker, gap, second):
    worker = start(new_worker, **PHONE)
    first, then = spot(worker, "G"), spot(worker, second)
    worker.tap(*first)
    wait(worker, gap)
    worker.tap(*then)
    assert answers(worker) == {"relation_1": second}


def test_a_page_that_has_just_moved_takes_no_tap(new_worker):
    worker = start(new_worker, **PHONE)
    place = spot(worker, "G")
    worker.tap(*place)
    wait(worker, 800)
    assert worker.page.evaluate("scrollY") > 300
    worker.tap(*place)
    assert answers(worker) == {"relation_1": "G"}
    wait(worker, 400)
    worker.tap(*place)
    assert list(answers(worker)) == ["relation_1", "relation_2"]


def test_a_resting_pointer_previews_nothing(new_worker):
    worker = start(new_worker, viewport={"width": 800, "height": 450})
    x, y = spot(worker, "G")
    worker.page.mouse.click(x, y)
    for _ in range(2):
        wait(worker, 800)
    worker.page.mouse.move(x + 2, y)
    blank = worker.page.locator(".current .blank")
    assert blank.inner_text() == "___"
    worker.page.mouse.move(x + 40, y)
    assert blank.inner_text().startswith("is ")


def test_a_key_first_shows_a_question_that_is_below_a_long_item(worker):
    worker.open(new_task("classify", options=["a", "b"]), [{"text": "line\n" * 90}] * 2)
    for expected in ([], ["a"], ["a"], ["a", "a"]):
        worker.press("1")
        assert worker.chosen() == expected


def test_a_key_does_not_answer_what_was_scrolled_away_just_now(new_worker):
    worker = start(new_worker)
    worker.press("1")
    worker.page.evaluate("scrollTo(0, 2000)")
    worker.press("2")
    assert worker.chosen() == ["E"]


def test_the_side_arrows_never_change_an_answer(worker):
    worker.open(RELATIONS, PAIRS)
    worker.press("2")
    worker.page.focus("input:checked")
    worker.press("ArrowRight ArrowRight 3")
    worker.page.focus("[name=relation_3]:checked")
    worker.press("ArrowLeft")
    assert answers(worker) == {"relation_1": "S", "relation_3": "G"}
    assert "left 2" in worker.page.inner_text(".current")


@pytest.mark.parametrize("target", ["document", "document.body", "document.activeElement"])
def test_keys_that_the_site_forwards_work(worker, target):
    worker.open(RELATIONS, PAIRS)
    for key in ("2", "ArrowRight", "3"):
        worker.page.evaluate(
            f"key => {target}.dispatchEvent(new KeyboardEvent('keydown', {{key, bubbles: true}}))",
            key,
        )
    assert answers(worker) == {"relation_1": "S", "relation_3": "G"}


@pytest.mark.parametrize(
    "restore",
    [
        "radio.click()",
        """radio.checked = true;
        for (const name of ["input", "change"])
            radio.dispatchEvent(new Event(name, {bubbles: true}))""",
    ],
    ids=["click", "events"],
)
def test_a_restored_answer_moves_nothing(new_worker, restore):
    worker = start(new_worker)
    worker.press("ArrowRight")
    wait(worker, 2000)
    place = "[scrollY, document.activeElement.querySelector('input').name]"
    before = worker.page.evaluate(place)
    for position in (2, 7):
        radio = worker.page.locator(f"[name=relation_{position}][value=O]")
        radio.evaluate(f"radio => {{ {restore}; dispatchEvent(new Event('draftrestored')) }}")
    wait(worker, 2000)
    assert worker.page.evaluate(place) == before
    assert worker.page.inner_text("output") == "Answered: 2 of 8"
