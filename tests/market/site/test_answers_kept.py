"""No tab, device, outage or slip of the finger loses an answer without a word."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from annotate.market import running_site
from annotate.mturk.xml import parse_answers
from tests.support.browsing import create_tested_type
from tests.support.network import cut_off, reconnect

pytestmark = pytest.mark.slow

ITEM = "<p><input type=radio name=q{0} value=a><input type=radio name=q{0} value=b></p>"
TASK = f"""<!doctype html><form method=post action=/mturk/externalSubmit>
{"".join(map(ITEM.format, range(12)))}<input type=range name=level><button>Send</button></form>
<script>addEventListener("keydown", (event) => document.title += event.key)</script>"""


@pytest.fixture
def database():
    return ""


@pytest.fixture
def hit(publish):
    return publish(TASK)


class Tab:
    def __init__(self, context, address):
        self.page = context.new_page()
        self.page.goto(address)
        self.task = self.page.frame_locator("#task")

    def start(self):
        self.page.get_by_role("button", name="Start").click()
        self.page.wait_for_url("**/work/*")
        return self

    def option(self, number, value="a"):
        return self.task.locator(f"[name=q{number}][value={value}]")

    def answer(self, *numbers, value="a"):
        for number in numbers:
            self.option(number, value).click()

    def save(self, *numbers, value="a"):
        """Answer, and wait until the site has the last."""
        self.answer(*numbers, value=value)
        state = f"{self.page.url}/state"
        key = f'["radio","q{numbers[-1]}","{value}"]1'
        for _ in range(100):
            if self.page.evaluate(
                "async (url) => (await (await fetch(url)).json()).draft", state
            ).get(key):
                return
            self.page.wait_for_timeout(100)
        pytest.fail("The answer was never saved.")

    def submit(self):
        self.task.get_by_role("button", name="Send").click()

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()


@pytest.fixture
def device(new_context, market, site):
    """`device()` is Ann's task, open on one more device."""
    link = market.invite(["ann"], base_url=site)[0].url

    def open_task():
        tab = Tab(new_context(), link)
        tab.page.get_by_role("button", name="Start").or_(
            tab.page.get_by_text("Resume")
        ).first.click()
        tab.page.wait_for_url("**/work/*")
        tab.option(0).wait_for()
        return tab

    return open_task


def recorded(client, hit):
    (assignment,) = client.list_assignments_for_hit(HITId=hit["HITId"])["Assignments"]
    return parse_answers(assignment["Answer"])


@pytest.mark.parametrize("second_is", ["a tab", "a device"])
def test_drafts_merge_by_answer(hit, device, client, second_is):
    first = device()
    second = device() if second_is == "a device" else Tab(first.page.context, first.page.url)
    first.task.locator("[name=level]").fill("70")
    first.save(0, 1, 2, 3, 4)
    second.save(5, 6, 7, 8, 9)
    second.save(0, value="b")
    first.save(10)

    expect(first.task.locator(":checked")).to_have_count(11)
    second.page.reload()
    expect(second.task.locator(":checked")).to_have_count(11)
    first.submit()
    first.sees("Your answers are saved")
    assert recorded(client, hit) == {f"q{n}": "a" for n in range(11)} | {"q0": "b", "level": "70"}


def test_a_stale_device_undoes_nothing(hit, device, clock):
    phone = device()
    cut_off(phone.page)
    phone.answer(0, 1)
    phone.sees("not answering")
    address, context = phone.page.url, phone.page.context
    phone.page.close()
    clock.now += 100
    laptop = device()
    laptop.save(2, 0, value="b")

    phone = Tab(context, address)

    for number, value in enumerate("bab"):
        expect(phone.option(number, value)).to_be_checked()
    laptop.page.reload()
    expect(laptop.task.locator(":checked")).to_have_count(3)


def test_a_second_submission_is_not_called_saved(hit, device, client):
    first, second = device(), device()
    cut_off(second.page)
    second.answer(0, value="b")
    second.submit()
    first.answer(0)
    first.submit()
    first.sees("Your answers are saved")

    reconnect(second.page)

    second.sees("Your changes were not recorded")
    assert recorded(client, hit)["q0"] == "a"


def test_a_correction_replaces_a_submission_that_waits(hit, device, client):
    tab = device()
    tab.answer(0, 1)
    cut_off(tab.page)
    tab.submit()
    tab.sees("Your answers are kept")
    tab.answer(1, value="b")
    tab.page.wait_for_timeout(300)

    reconnect(tab.page)

    tab.sees("Your answers are saved")
    assert recorded(client, hit) == {"q0": "a", "q1": "b", "level": "50"}


def test_returning_asks_first_and_the_other_device_is_told(hit, device, site):
    first, second = device(), device()
    second.save(0)
    second.page.goto(site)
    second.page.get_by_text("Return task").click()
    second.page.get_by_text("Keep working").click()
    expect(second.option(0)).to_be_checked()
    second.page.goto(site)
    second.page.get_by_text("Return task").click()
    cut_off(first.page)
    second.page.get_by_text("Return and stop").click()
    second.sees("The task was returned")

    first.answer(1)
    reconnect(first.page)

    first.sees("This task was returned")


@pytest.mark.parametrize("page_is", ["open", "closed"])
def test_work_that_our_outage_held_up_counts(hit, new_context, market, client, clock, page_is):
    context = new_context()
    with running_site(market) as url:
        tab = Tab(context, market.invite(["ann"], base_url=url)[0].url).start()
        tab.save(0)
    tab.submit()
    tab.sees("Your answers are kept")
    if page_is == "closed":
        tab.page.close()
    clock.now += 3600

    with running_site(market, port=urlsplit(url).port):
        if page_is == "closed":
            clock.now += 3600
            tab = Tab(context, url)
        tab.page.get_by_text("Your answers are saved").or_(
            tab.page.get_by_text("Already received")
        ).first.wait_for()

    assert recorded(client, hit)["q0"] == "a"


def test_keys_reach_the_task_after_the_bar_is_used(hit, device):
    tab = device()
    for control in ("h1", ".report", "[name=stop]"):
        tab.page.locator(control).click() if control == "h1" else tab.page.locator(control).focus()
        tab.page.keyboard.press("1")
    tab.page.frames[1].wait_for_function("document.title === '111'")


def test_a_test_counts_down_and_outlasts_a_reload(new_context, market, site, client):
    create_tested_type(client)
    page = Tab(new_context(), market.invite(["ann"], base_url=site)[0].url).page
    page.goto(f"{site}/qualifications")
    page.get_by_text("You will have 10 minutes").wait_for()
    page.get_by_role("button", name="Take the test").click()
    page.get_by_label("dog").check()

    page.reload()

    expect(page.get_by_label("dog")).to_be_checked()
    expect(page.get_by_label("cat")).not_to_be_checked()
    expect(page.get_by_role("timer")).to_have_text("9 min left")
