import re
import time
from urllib.parse import urlsplit

import pytest

from annotate.mturk.xml import parse_answers

TASK = """<!doctype html><h1>NAME</h1>
<form method="post"><input type="hidden" name="assignmentId"><input name="key"></form>
<script>
const query = new URLSearchParams(location.search), form = document.forms[0];
form.action = query.get("turkSubmitTo") + "/mturk/externalSubmit";
form.assignmentId.value = query.get("assignmentId");
addEventListener("keydown", (event) => { form.key.value = event.key; form.submit(); });
</script>"""


@pytest.fixture
def start(page, market, site, publish):
    """`start(*names)` publishes a HIT per name and opens the list of work."""

    def open_site(*names):
        hits = [publish(TASK.replace("NAME", name)) for name in names]
        page.goto(market.invite(["ann"], base_url=site)[0].url)
        return hits

    return open_site


def wait_for_task(page, name):
    page.frame_locator("#task").get_by_role("heading", name=name).wait_for()
    page.wait_for_load_state()


def pending(client):
    return [hit["NumberOfAssignmentsPending"] for hit in client.list_hits()["HITs"]]


@pytest.mark.slow
def test_keys_work_at_once_and_the_next_hit_opens_by_itself(page, start, client):
    hits = start("first", "second")
    page.get_by_role("link", name="Preview").click()
    wait_for_task(page, "first")
    page.get_by_role("button", name="Accept and start").click()
    page.wait_for_url("**/work/*")

    for name, key in [("first", "1"), ("second", "2")]:
        wait_for_task(page, name)
        page.keyboard.press(key)

    page.get_by_text("that was the last task").wait_for()
    replies = [client.list_assignments_for_hit(HITId=hit["HITId"]) for hit in hits]
    answers = [parse_answers(reply["Assignments"][0]["Answer"]) for reply in replies]
    assert answers == [{"key": "1"}, {"key": "2"}]


@pytest.mark.slow
def test_a_page_costs_the_four_requests_that_the_load_benchmark_sends(page, start):
    start("first", "second", "third")
    page.get_by_role("button", name="Start").click()
    wait_for_task(page, "first")
    # Stopped, so that a slow machine does not add the page's regular checks.
    page.clock.set_fixed_time(time.time())
    page.keyboard.press("1")
    wait_for_task(page, "second")
    page.wait_for_load_state("networkidle")
    sent = []
    page.on("request", lambda each: sent.append(f"{each.method} {urlsplit(each.url).path}"))

    page.frames[1].evaluate("document.forms[0].submit()")
    wait_for_task(page, "third")
    page.wait_for_load_state("networkidle")

    assert [re.sub("[0-9A-Z]{30}", "ID", each) for each in sent if "/static/" not in each] == [
        "POST /mturk/externalSubmit",
        "POST /work/ID/continue",
        "GET /work/ID",
        "GET /task/ID",
    ]


@pytest.mark.slow
def test_stopping_never_leaves_a_place_held(page, start, client):
    start("first", "second", "third")
    page.get_by_role("button", name="Start").click()
    wait_for_task(page, "first")
    page.get_by_label("Stop after this task").check()
    page.keyboard.press("1")
    page.get_by_text("Your answers are saved. Thank you!").wait_for()
    assert pending(client) == [0, 0, 0]

    page.get_by_role("button", name="Start").click()
    wait_for_task(page, "second")
    page.get_by_role("button", name="Return task").click()
    page.get_by_role("button", name="Skip to another").click()
    wait_for_task(page, "third")
    page.get_by_label("Leave this task").click()
    page.get_by_role("button", name="Return and stop").click()
    page.get_by_text("The task was returned").wait_for()
    assert pending(client) == [0, 0, 0]


@pytest.mark.slow
def test_a_late_worker_is_told_and_can_go_on(page, start, clock):
    start("first")
    page.get_by_role("button", name="Start").click()
    wait_for_task(page, "first")
    page.wait_for_load_state("networkidle")
    # Both clocks move: with the browser's left behind, an answer would count as held up in transit.
    clock.now += 600
    page.clock.set_system_time(time.time() + 601)
    page.keyboard.press("1")

    page.get_by_role("heading", name="Time ran out").wait_for()
    page.get_by_role("button", name="Take another task").click()
    wait_for_task(page, "first")
    assert page.get_by_role("timer").inner_text() in ("10 min left", "9 min left")


def test_a_task_cannot_read_or_act_on_the_account(page, start, client):
    start("first", "second")
    page.get_by_role("button", name="Start").click()
    wait_for_task(page, "first")
    address = page.url

    reached = page.frames[1].evaluate("""async () => {
      const tries = {
        own: () => document.title,
        cookie: () => Reflect.get(Document.prototype, "cookie", document),
        parent: () => parent.document.title,
        history: async () => (await fetch("/history", {credentials: "include"})).text(),
        navigate: () => { top.location = "/history"; },
      };
      const reached = [];
      for (const [name, attempt] of Object.entries(tries)) {
        try { await attempt(); reached.push(name); } catch {}
      }
      const post = {method: "POST", mode: "no-cors", credentials: "include"};
      const id = new URLSearchParams(location.search).get("assignmentId");
      await fetch(`/work/${id}/return`, post).catch(() => {});
      parent.postMessage("submitted", "*");
      return reached;
    }""")
    with page.expect_response("**/state"):
        page.frames[1].evaluate("location = '/history'")

    assert reached == ["own"]
    assert page.url == address
    assert pending(client) == [1, 0]
