"""Every page of ours passes axe-core, in light and in dark, and fits a phone."""

import pytest

from annotate.market.rules import accounts
from annotate.market.rules.pay import payouts
from annotate.mturk.accounts import Payment
from annotate.mturk.extension import Extension
from annotate.tasks.render import render_page
from annotate.tasks.scaffold import new_task
from tests.support.accessibility import LAPTOP, PHONE, SETUP, faults_of
from tests.support.browsing import create_tested_type


@pytest.fixture
def audit(page, site):
    """`audit(name, path)` judges a page, or the open one. Faults are listed when the test ends."""
    faults = []
    page.add_init_script(SETUP)

    def judge(name, path=None):
        if path:
            page.goto(site + path)
        page.wait_for_load_state()
        for scheme, size in (("light", LAPTOP), ("dark", PHONE)):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            page.set_viewport_size(size)
            faults.extend(faults_of(page, f"{name}-{scheme}"))

    judge.faults = faults
    return judge


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


@pytest.mark.slow
def test_a_fault_inside_a_task_is_found(page, market, site, publish, audit):
    hit = publish("<!doctype html><img src='/static/icon.svg'>")
    page.goto(market.invite(["ann"], base_url=site)[0].url)
    audit("faulty", f"/hits/{hit['HITId']}")
    assert any("image-alt" in fault for fault in audit.faults)


@pytest.mark.slow
def test_joining_and_consent(page, market, client, publish, clock, audit):
    with market.store.write() as tx:
        link = accounts.invite_class(tx, "Linguistics 101", limit=5, expires_at=clock.now + 60)
    Extension(client).put_project(
        "p",
        hit_type_ids=[publish()["HITTypeId"]],
        max_hits_per_worker=None,
        currency="USD",
        consent="We study how people read short phrases.\n\nYour answers will be published.",
    )
    audit("notice", "/")
    audit("class", link)
    page.get_by_label("Your name").fill("Ann Lee")
    press(page, "Join")
    audit("joined")
    press(page, "I have saved it")
    press(page, "Start")
    audit("consent")
    press(page, "I agree, start")
    audit("account", "/account")
    press(page, "Withdraw")
    audit("withdraw")
    assert audit.faults == []


@pytest.mark.slow
def test_the_account(page, market, client, publish, hire, complete, audit):
    ann, type_id = hire("Ann Lee"), create_tested_type(client)
    approved, rejected, _ = (complete(ann, publish()) for _ in range(3))
    client.approve_assignment(AssignmentId=approved)
    client.reject_assignment(AssignmentId=rejected, RequesterFeedback="2 of 10 checks were right.")
    client.send_bonus(WorkerId=ann.id, AssignmentId=approved, BonusAmount="1", Reason="Careful.")
    client.notify_workers(Subject="More work", MessageText="From Monday.", WorkerIds=[ann.id])
    with market.store.write() as tx:
        payouts.record_payment(tx, Payment(ann.id, 50), note="", requester=None)
    needs = [{"QualificationTypeId": type_id, "Comparator": "Exists"}]
    publish(Title="Sort animals", QualificationRequirements=needs)
    for _ in range(2):
        publish()
    ann.accept_next()

    page.goto(ann.link)
    audit("home")
    press(page, "Return task")
    audit("return")
    audit("qualifications", "/qualifications")
    press(page, "Take the test")
    audit("test")
    press(page, "History")
    page.get_by_text("Bonuses and payments").click()
    audit("history")
    press(page, "Appeal")
    audit("appeal")
    press(page, "Inbox")
    page.locator(".unread").wait_for(state="detached")
    audit("inbox")
    audit("ended", f"/work/{approved}")
    audit("frame-notice", f"/task/any?assignmentId={approved}")
    audit("close", "/close")
    page.get_by_role("checkbox").check()
    press(page, "Close and erase")
    audit("receipt")
    assert audit.faults == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "row"),
    [("relations", {"p1": "a dog", "p2": "an animal"}), ("classify", {"text": "A fine film."})],
)
def test_the_bundled_tasks(page, market, site, publish, audit, template, row):
    hit = publish(render_page(new_task(template), [row] * 2))
    page.goto(market.invite(["ann"], base_url=site)[0].url)
    audit(f"preview-{template}", f"/hits/{hit['HITId']}")
    press(page, "Accept and start")
    audit(f"work-{template}")
    page.get_by_role("link", name="Leave this task").click()
    audit(f"leave-{template}")
    assert audit.faults == []


@pytest.mark.slow
def test_a_shift_from_arrival_to_the_panel(page, project, client, site, audit):
    test = create_tested_type(client)
    required = [{"QualificationTypeId": test, "Comparator": "Exists"}]
    form = (
        "<!doctype html><html lang='en'><title>Task</title><main><h1>Task</h1>"
        "<form method='post' action='/mturk/externalSubmit'><input type=hidden name=a value=1>"
        "<input type='hidden' name='assignmentId'><button>Send</button></form></main><script>"
        "document.forms[0].assignmentId.value = new URL(location).searchParams.get('assignmentId')"
        "</script>"
    )
    # To a browser, this is another site.
    panel = site.replace("127.0.0.1", "localhost") + "/health?id="
    hit = {"html": form, "QualificationRequirements": required}
    project.open(consent="We study words.", hit=hit, redirect=panel + "{participant}")
    page.goto(project.link("4711"))
    audit("entry")
    press(page, "Start")
    consent_page = page.url
    press(page, "I do not agree")
    audit("shift-declined")
    page.goto(consent_page)
    press(page, "I agree")
    audit("shift-test")
    press(page, "Start the test")
    page.get_by_label("cat").check()
    press(page, "Send my answers")
    audit("shift-work")
    page.get_by_label("Pause after this task").check()
    page.frame_locator("#task").get_by_role("button", name="Send").click()
    page.wait_for_url("**/?news=stopped")
    audit("shift-paused")
    press(page, "Carry on")
    page.frame_locator("#task").get_by_role("button", name="Send").click()
    page.wait_for_url(panel + "4711")

    page.goto(project.link("4711"))
    assert page.locator("#code").inner_text() == "C0DE"
    audit("shift-finished")
    page.context.clear_cookies()
    page.goto(project.link("4711"))
    audit("entry-elsewhere")
    assert audit.faults == []
