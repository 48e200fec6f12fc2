"""Each kind of question and each form mode, and drafts, as a worker meets them in Chromium."""

import json
import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from annotate.market import running_site
from annotate.market.schema.questions import drafts
from annotate.mturk.layout import layout_question
from annotate.mturk.xml import parse_answers
from tests.mturk.forms import SURVEY
from tests.support.network import cut_off

NO_FORM = """
<link rel="stylesheet" href="https://s3.amazonaws.com/mturk-public/bs30/css/bootstrap.min.css">
<div class="panel panel-primary"><div class="panel-heading">Is ${thing-1} alive?</div>
<div class="panel-body"><p class="hidden">Unseen</p>
<label><input type="checkbox" name="why" value="moves"> Moves</label>
<label><input type="checkbox" name="why" value="eats"> Eats</label>
<input class="form-control" name="word" aria-label="Word" required><input type="hidden" name="seen">
</div></div><script>
localStorage.n = 1; sessionStorage.setItem("n", 2); document.cookie = "n=3; path=/";
const parent = localStorage.getItem("n") + sessionStorage.n + document.cookie;
addEventListener("load", () => {
  document.mturk_form.seen.value = `${parent} ${submitButton.type} ${turkGetParam("no", "-")}`;
});
</script>"""
OWN_FORM = """<!DOCTYPE html><html><head>
<script src="https://s3.amazonaws.com/mturk-public/externalHIT_v1.js"></script></head><body>
<form method="post" action="https://workersandbox.mturk.com/mturk/externalSubmit">
<p>${thing-1}</p><input name="word" aria-label="Word"></form>
<textarea name="after" aria-label="After"></textarea><script>turkSetAssignmentID()</script>
</body></html>"""
CROWD = """<script src="https://assets.crowd.aws/crowd-html-elements.js"></script>
<crowd-form FORMAT>
<crowd-instructions link-text="How to"><short-summary>Be quick.</short-summary></crowd-instructions>
<crowd-classifier name="mood" header="Which mood?" categories="['Glad', 'Sad, very', 'Can't say']">
  <classification-target>${thing-1}</classification-target>
  <short-instructions>Pick one.</short-instructions>
  <full-instructions header="In full">Read it first.</full-instructions>
</crowd-classifier>
<crowd-image-classifier name="photo" header="What is it?" categories='["Icon", "Bird"]'
  src="/static/icon.svg"></crowd-image-classifier>
<crowd-input name="word" label="Word" required></crowd-input>
<crowd-input name="unused" label="Unused"></crowd-input>
<crowd-text-area name="story" label="Story" rows="2"></crowd-text-area>
<crowd-checkbox name="flaws" value="dim">Dim</crowd-checkbox>
<crowd-checkbox name="flaws" value="blurry">Blurry</crowd-checkbox>
<crowd-checkbox name="sure" checked>Sure</crowd-checkbox>
<crowd-radio-group>
  <crowd-radio-button name="btn1" value="yes">Yes</crowd-radio-button>
  <crowd-radio-button name="btn2" value="no">No</crowd-radio-button>
</crowd-radio-group>
<crowd-slider name="much" min="1" max="9" step="2"></crowd-slider>
<label><input type="radio" name="plain" value="a"> Plain A</label>
<label><input type="radio" name="plain" value="b"> Plain B</label>
</crowd-form><script>
document.querySelector("crowd-form").onsubmit = (event) => {
  if (document.querySelector("[name=word]").value === "veto") event.preventDefault();
};
</script>"""
EXTERNAL = b"""<!doctype html><form method="post"><input type="hidden" name="assignmentId">
<input name="kept" aria-label="Kept"><button>Send</button></form><script>
const query = new URLSearchParams(location.search), form = document.forms[0];
form.action = query.get("turkSubmitTo") + "/mturk/externalSubmit";
form.assignmentId.value = query.get("assignmentId");
form.kept.value = self.origin;
</script>"""


def layout(template):
    return layout_question(template, {"thing-1": "<i>a fern</i>"})


@pytest.fixture
def task(page):
    return page.frame_locator("#task")


@pytest.fixture
def begin(page, market, site, publish):
    """`begin(question)` publishes a HIT and opens its preview."""

    def preview(question, **changes):
        hit = publish(Question=question, **changes)
        page.goto(market.invite(["ann"], base_url=site)[0].url)
        page.goto(f"{site}/hits/{hit['HITId']}")
        return hit

    return preview


def accept(page):
    page.get_by_role("button", name="Accept and start").click()
    page.wait_for_url("**/work/*")


def received(page, client, hit):
    page.get_by_text("that was the last task").wait_for()
    (assignment,) = client.list_assignments_for_hit(HITId=hit["HITId"])["Assignments"]
    return parse_answers(assignment["Answer"])


def stored_drafts(market):
    with market.store.read() as tx:
        return tx.db.scalars(sa.select(drafts.c.content)).all()


def wait_until_saved(page, market, text):
    for _ in range(200):
        if any(text in draft for draft in stored_drafts(market)):
            return
        page.wait_for_timeout(50)
    pytest.fail(f"No draft holds {text!r}.")


@pytest.mark.slow
def test_a_template_without_a_form(page, task, begin, client):
    hit = begin(layout(NO_FORM))
    expect(task.locator("#submitButton")).to_be_disabled()
    accept(page)
    expect(task.locator("i")).to_have_text("a fern")
    expect(task.get_by_text("Unseen")).to_be_hidden()
    task.get_by_label("Moves").check()
    task.get_by_label("Eats").check()
    task.get_by_role("button", name="Submit").click()
    task.get_by_label("Word").fill("é 🐶")
    task.get_by_role("button", name="Submit").click()

    answers = {"why": "moves|eats", "word": "é 🐶", "seen": "12n=3 submit -"}
    assert received(page, client, hit) == answers


@pytest.mark.slow
def test_a_template_with_its_own_form(page, task, begin, client):
    hit = begin(layout(OWN_FORM))
    accept(page)
    task.get_by_label("Word").fill("one")
    task.get_by_label("After").fill("two\nlines")
    task.get_by_role("button", name="Submit").click()
    assert received(page, client, hit) == {"word": "one", "after": "two\r\nlines"}


@pytest.mark.slow
@pytest.mark.parametrize("flat", [False, True])
def test_crowd_elements_answer_as_documented_and_survive_a_reload(
    page, task, begin, client, market, flat
):
    hit = begin(layout(CROWD.replace("FORMAT", 'answer-format="flatten-objects"' * flat)))
    accept(page)
    for label in ("Glad", "Can't say", "Bird", "Blurry", "No", "Yes", "Plain B"):
        task.get_by_role("checkbox" if label == "Blurry" else "radio", name=label).check()
    task.get_by_role("slider").fill("7")
    task.get_by_label("Story").fill('a "b"')
    task.get_by_label("Word").fill("veto")
    task.get_by_role("button", name="Submit").click()
    wait_until_saved(page, market, "veto")
    page.reload()
    expect(task.get_by_label("Word")).to_have_value("veto")
    task.get_by_label("Word").fill("12")
    task.get_by_role("button", name="Submit").click()

    answers = received(page, client, hit)
    if flat:
        assert answers == {
            "mood.label": "Can't say",
            "photo.label": "Bird",
            "word": "12",
            "story": 'a "b"',
            "flaws.dim": "false",
            "flaws.blurry": "true",
            "sure.on": "true",
            "much": "7",
            "btn1.yes": "true",
            "btn2.no": "false",
            "plain.a": "false",
            "plain.b": "true",
        }
    else:
        assert list(answers) == ["taskAnswers"]
        assert json.loads(answers["taskAnswers"]) == [
            {
                "mood": {"label": "Can't say"},
                "photo": {"label": "Bird"},
                "word": "12",
                "story": 'a "b"',
                "flaws": {"dim": False, "blurry": True},
                "much": 7,
                "sure": {"on": True},
                "btn1": {"yes": True},
                "btn2": {"no": False},
                "plain": {"a": False, "b": True},
            }
        ]
    assert stored_drafts(market) == []


@pytest.mark.slow
def test_a_question_form_keeps_its_answers_when_refused(page, task, begin, client, market):
    hit = begin(SURVEY)
    expect(task.get_by_role("heading", name="About your pets")).to_be_visible()
    accept(page)
    for label in ("Large", "Cat", "Dog", "Fish"):
        task.get_by_label(label, exact=True).check()
    task.get_by_role("textbox", name="Your age").fill("31")
    task.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_have_text("Not submitted. Question 2: Choose at most 2.")
    wait_until_saved(page, market, "31")
    page.reload()
    expect(task.get_by_role("textbox", name="Your age")).to_have_value("31")
    task.get_by_label("Dog").uncheck()
    task.get_by_role("button", name="Submit").click()
    assert received(page, client, hit) == {"size": "large", "pets": "cat|fish", "age": "31"}


@pytest.fixture
def requester_site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.visits.append((self.path, self.headers["Cookie"]))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(EXTERNAL)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.visits = []
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


REACH_THE_ACCOUNT = """async (site) => {
  const tries = {
    own: () => document.title,
    cookie: () => { if (!document.cookie.includes("annotate")) throw 0 },
    parent: () => top.document.title,
    history: async () => (await fetch(site + "/history", {credentials: "include"})).text(),
    navigate: () => { top.location = site + "/history" },
  };
  const reached = [];
  for (const [name, attempt] of Object.entries(tries)) {
    try { await attempt(); reached.push(name) } catch {}
  }
  return reached;
}"""


@pytest.mark.slow
@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_an_external_question_has_its_own_origin_and_not_the_account(
    page, task, begin, client, site, requester_site, host
):
    origin = f"http://localhost:{requester_site.server_port}"
    url = escape(f"http://{host}:{requester_site.server_port}/task?list=a&b=1#top")
    hit = begin(f"<ExternalQuestion><ExternalURL>{url}</ExternalURL></ExternalQuestion>")
    expect(task.get_by_label("Kept")).to_have_value(origin)
    accept(page)
    expect(task.get_by_label("Kept")).to_have_value(origin)
    assert page.frames[1].evaluate(REACH_THE_ACCOUNT, site) == ["own"]
    task.get_by_role("button", name="Send").click()

    assert received(page, client, hit) == {"kept": origin}
    paths, cookies = zip(*requester_site.visits, strict=True)
    previewed, worked = (list(parse_qs(urlsplit(path).query)) for path in paths)
    assert previewed == ["list", "b", "assignmentId", "hitId"]
    assert worked == [*previewed, "workerId", "turkSubmitTo"]
    assert cookies == (None, None)


@pytest.mark.slow
def test_a_draft_is_the_workers_own_and_holds_no_password(page, task, begin, market, site):
    shuffled = """<p id="order"></p><script>order.textContent = Math.random()</script>
    <input type="password" name="pin" aria-label="Pin" oninput="this.type = 'text'">
    <select name="pet" aria-label="Pet"><option>cat<option>dog</select>
    <script>
    setTimeout(() => order.insertAdjacentHTML("afterend", "<input name=late>"), 150);
    </script>"""
    hit = begin(layout(shuffled), MaxAssignments=2)
    accept(page)
    task.get_by_label("Pin").fill("hunter2")
    task.get_by_label("Pet").select_option("dog")
    task.locator("[name=late]").fill("</script>&\"'")
    order = task.locator("#order").inner_text()
    page.reload()
    expect(task.locator("[name=late]")).to_have_value("</script>&\"'")
    expect(task.get_by_label("Pet")).to_have_value("dog")
    assert task.locator("#order").inner_text() == order
    wait_until_saved(page, market, "</script>")
    assert "hunter2" not in stored_drafts(market)[0]

    page.goto(market.invite(["bob"], base_url=site)[0].url)
    page.goto(f"{site}/hits/{hit['HITId']}")
    accept(page)
    expect(task.locator("[name=late]")).to_have_value("")
    expect(task.get_by_label("Pet")).to_have_value("cat")
    assert task.locator("#order").inner_text() != order


@pytest.mark.slow
def test_a_submission_made_while_the_site_is_down_arrives(page, task, market, client, publish):
    hit = publish(Question=layout(OWN_FORM))
    with running_site(market) as url:
        page.goto(market.invite(["ann"], base_url=url)[0].url)
        page.get_by_role("button", name="Start").click()
        task.get_by_label("Word").fill("kept")
        page.wait_for_load_state()
    task.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_contain_text("Your answers are kept")
    address, again = page.url, page.context.new_page()
    # A closing page tries once more, and that could reach the site before the new page does.
    cut_off(page)
    page.close()

    with running_site(market, port=urlsplit(url).port):
        again.goto(address)
        assert received(again, client, hit) == {"word": "kept", "after": ""}
        assert again.evaluate("localStorage.length") == 0
