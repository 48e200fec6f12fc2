"""The dashboard as people meet it. Set SCREENSHOTS to a folder to keep a picture of each page."""

import re
from contextlib import ExitStack

import pytest

from annotate.dashboard.clerks import Clerks
from annotate.market.rules import complaints
from annotate.questions.question import as_text
from annotate.study.folder.inputs import Inputs
from annotate.tasks.model import bundled_tasks
from tests.support.accessibility import PHONE, SETUP, faults_of
from tests.support.dashboard import Server, until
from tests.support.kinds import differing, disagree, source_for
from tests.support.lab import careless, write_csv

pytestmark = pytest.mark.slow
LAPTOP = {"width": 1280, "height": 800}
PAGES = (
    "task task?text=1 settings publish people items workers controls pay queue models results log"
)
ATTACK = '"><img src=x onerror="top.acted=window.acted=1"><script>acted=1</script>{{7*7}}'


def visit(page, url):
    page.goto(url)
    page.wait_for_selector("main:not(:has([data-waiting]))")
    if page.locator("#preview").count():
        page.wait_for_selector("#preview iframe:not([hidden])")
    page.wait_for_load_state()


def click(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def test_someone_with_no_terminal_does_a_whole_study(tmp_path, new_context):
    """The clerks are real processes here."""
    items = write_csv(tmp_path / "reviews.csv", [["text"], *([f"review {n}"] for n in range(12))])
    with ExitStack() as stack:
        server = Server(tmp_path / "lab", stack, Clerks(""))
        page = new_context(viewport=LAPTOP).new_page()
        page.set_default_timeout(60_000)
        page.goto(server.link("Olga", "owner"))
        page.get_by_role("link", name="New study").click()
        page.get_by_label("Name of the study").fill("Reviews")
        page.get_by_label("A table with one item").set_input_files(items)
        page.locator("[name=options]").fill("good\nbad")
        page.get_by_label("Good votes").fill("2")
        click(page, "Make the study")

        instructions = page.locator("[name=instructions]")
        instructions.fill("")
        instructions.press_sequentially("Judge the film, not the cinema.", delay=30)
        page.frame_locator("#preview iframe:not([hidden])").get_by_text(
            "not the cinema."
        ).wait_for()
        page.keyboard.type(" Be kind.")  # The preview has not taken the keyboard.
        click(page, "Save")
        page.get_by_text("Saved the task").wait_for()
        lab = server.open("reviews")
        assert Inputs(lab.folder).task.instructions == "Judge the film, not the cinema. Be kind."

        page.get_by_role("link", name="Get ready").click()
        click(page, "Publish all")
        page.get_by_text("2 HITs with 12 items, for $1.60.").wait_for()
        page.get_by_role("button", name="Publish").dblclick()
        page.get_by_role("link", name="Continue").click()
        page.get_by_role("link", name="invite or recruit them").click()
        page.get_by_label("Their names").fill("Ana\nBen")
        click(page, "Make links")
        lab._links = {name: page.get_by_label(name).input_value() for name in ("Ana", "Ben")}
        page.get_by_role("link", name="Continue").click()
        page.get_by_text("0 of 24 good votes").wait_for()
        lab.work("Ana")
        lab.work("Ben", lambda slot, _: "bad" if slot.id == "7" else "good")
        page.get_by_text("24 of 24 good votes").wait_for()  # With no reload.

        click(page, "Turn watch on")
        click(page, "Go ahead, with no more questions")
        page.get_by_text("Every published item has its votes").wait_for()
        page.get_by_role("link", name="Adjudicate").click()
        page.frame_locator("iframe").get_by_text("bad", exact=True).click()
        page.get_by_text("Nothing is left to decide").wait_for()
        page.get_by_role("link", name="Results", exact=True).click()
        click(page, "Make the training set")
        file = page.request.get(server.url + page.get_by_text("Download").get_attribute("href"))

        assert re.search(r"(?m)^7,review 6,bad,(good|bad),adjudicator,", file.text())
        assert (lab.statuses(), len(lab.hits())) == ({"Approved": 4}, 2)


@pytest.mark.parametrize(("scheme", "viewport"), [("light", LAPTOP), ("dark", PHONE)])
def test_no_page_has_a_fault_of_accessibility_whether_empty_or_full(
    server, browser, scheme, viewport
):
    with browser.new_context(color_scheme=scheme, viewport=viewport) as context:
        context.add_init_script(SETUP)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))

        def judge(name, url=None):
            if url:
                visit(page, url)
            page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
            faults.extend(faults_of(page, f"dashboard-{scheme}-{re.sub(r'[^a-z]+', '-', name)}"))

        judge("refused", f"{server.url}/dashboard/")
        judge("no studies", server.link("Olga", "owner"))
        judge("new", f"{server.url}/dashboard/studies/-/new")
        lab, base = (
            server.study("pairs", 60, votes_per_item=3),
            f"{server.url}/dashboard/studies/pairs/",
        )
        for path in ["", *PAGES.split()]:
            judge(f"empty {path}", base + path)
        lab.study.publish(5)
        lab.work("Ana")
        lab.work(
            "Ben",
            lambda slot, q: (
                slot.accepts[q.name][0] if hasattr(slot, "accepts") else "EN"[int(slot.id) % 2]
            ),
        )
        lab.work("Cy", careless)
        with server.market.store.write() as tx:
            complaints.report(tx, lab.ids["Ana"], 1, "The page is blank.")
        until(lambda: page.goto(base + "workers") and page.get_by_text("Cy").count())
        judge("overview", base)
        click(page, "Review")
        page.wait_for_selector("[data-phase=asking]")
        judge("plan")
        click(page, "Apply")
        page.wait_for_selector("[data-phase=done]")
        item = f"item?item={lab.study.disputes()['item'][0]}"
        for path in [*PAGES.split()[4:], "workers/3", item]:
            judge(path, base + path)
        judge("studies", f"{server.url}/dashboard/")

    assert faults == []


def keys_for(question, answer):
    """What an adjudicator types to give an answer, or None if that takes a pointer."""
    if question.kind == "choice":
        return [str(list(question.labels).index(answer) + 1)]
    if question.kind == "pairwise":
        return ["=" if answer == "tie" else question.text_of(answer).lower()]
    return [*answer, "Enter"] if question.kind in ("number", "text") else None


@pytest.mark.parametrize("task", bundled_tasks())
def test_every_kind_is_drawn_and_decided_from_the_keyboard(server, browser, tmp_path, task):
    source, create = source_for(task, tmp_path)
    lab = server.study(task, source=source, create=create)
    disagree(lab)
    inputs, first = Inputs(lab.folder), lab.study.disputes()["item"][0]
    (question,), (item,) = inputs.task.questions, [i for i in inputs.items if i.id == first]
    wanted = differing(question, item.shown)[2]
    keys = keys_for(question, wanted)
    if question.drawn_field:  # These start from the combined answer, which Enter accepts.
        crowd = lab.study.results().labels().set_index("item")["label"][first]
        keys, wanted = ["Enter"], question.parse(as_text(crowd), item.shown)
    elif question.kind == "several":
        keys, wanted = ["2", "Enter"], as_text([question.options[1].name])
    elif keys is None:
        letters = [question.text_of(place).lower() for place in question.places]
        keys = [*(letters if question.kind == "ranking" else letters[:: len(letters) - 1]), "Enter"]
        wanted = question.answer_for(question.places)

    with browser.new_context(viewport=LAPTOP) as context:
        context.add_init_script(SETUP)
        page, base = context.new_page(), f"{server.url}/dashboard/studies/{task}/"
        visit(page, server.link("Olga", "owner", task))
        faults = faults_of(page, f"kind-{task}-overview")
        visit(page, f"{base}item?item={first}")
        drawn = page.frame_locator("iframe").locator("figcaption").all_inner_texts()
        assert ({"Ana", "Ben"} <= set(drawn)) == question.is_drawn
        faults += faults_of(page, f"kind-{task}-item")
        visit(page, f"{base}queue")
        faults += faults_of(page, f"kind-{task}-queue")
        page.locator("[name=note]").fill("Clear to me.")
        page.keyboard.press("Enter")
        page.frame_locator("iframe").locator(".question:focus-within").wait_for()
        for key in keys:
            page.keyboard.press(key)
        page.get_by_text("Your last decision").wait_for()

    (decision,) = lab.study.decisions().itertuples()
    assert (decision.item, decision.answer, decision.note) == (first, wanted, "Clear to me.")
    assert faults == []


def test_the_queue_has_keys_for_a_note_a_skip_and_going_back(server, new_context, tmp_path):
    source, create = source_for("classify", tmp_path)
    lab = server.study("keys", source=source, create=create)
    disagree(lab)
    page = new_context().new_page()
    visit(page, server.link("Eve", "adjudicator", "keys"))

    def press(key, then):
        page.frame_locator("iframe").locator(".question:focus").wait_for()
        page.keyboard.press(key)
        page.locator(then).wait_for()

    press("s", "text=Number 2 of 4")
    press("w", "[name=note]:focus")
    page.keyboard.type("Sure enough")
    page.keyboard.press("Enter")
    press("2", "text=Number 3 of 4")
    press("u", "q:text('Sure enough')")


def test_neither_users_text_nor_a_tasks_html_can_act(server, page, tmp_path):
    items = write_csv(tmp_path / "items.csv", [("id", "text"), (ATTACK, ATTACK)])
    create = {"task": "classify", "options": [ATTACK, "plain"], "prompt": ATTACK, "votes": 2}
    lab = server.study("hostile", source=items, create=create)
    base = f"{server.url}/dashboard/studies/hostile/"
    with (lab.folder / "task.html").open("a") as template:
        template.write(f"""<script>
            const tries = [
              () => top.document.cookie, () => document.cookie, () => (top.location = "{base}log"),
              async () => (await fetch("{base}people", {{ credentials: "include" }})).text(),
            ];
            Promise.allSettled(tries.map(async (each) => each())).then((all) =>
              document.body.append("got " + all.filter((each) => !each.reason).length));
            </script>""")
    lab.study.publish()
    lab.work(ATTACK[:60])
    lab.work("Ben", lambda slot, _: "plain")
    with server.market.store.write() as tx:
        complaints.report(tx, lab.ids["Ben"], 1, ATTACK)
    visit(page, server.link(ATTACK, "owner"))

    visit(page, base + "task")
    page.frame_locator("#preview iframe").get_by_text("got 0").wait_for(state="attached")
    visit(page, base + "items")
    for url in [
        page.locator("td a").evaluate("a => a.href"),
        *(base + p for p in ["", "workers/1", *PAGES.split()]),
    ]:
        visit(page, url)
        assert page.url == url
        for frame in page.frames:
            assert not frame.evaluate("window.acted || document.querySelector('img[src=x]')"), url
