import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from annotate.market import running_site
from annotate.mturk.xml import parse_answers


@pytest.mark.slow
def test_eleven_of_twelve_answers_outlast_a_restart(new_lab, page):
    lab = new_lab(10)
    lab.study.publish()
    task = page.frame_locator("#task")
    with running_site(lab.market) as url:
        page.goto(lab.market.invite(["ann"], base_url=url)[0].url)
        page.get_by_role("button", name="Start").click()
        expect(task.locator("output")).to_have_text("Answered: 0 of 12")
        page.wait_for_load_state()
        with page.expect_response(lambda reply: "_12" in (reply.request.post_data or "")):
            for key in [*"1234", "ArrowRight", *"1231231"]:
                page.keyboard.press(key)
        sentences = task.locator(".blank").all_inner_texts()
        chosen = task.locator(":checked").evaluate_all("all => all.map(e => [e.name, e.value])")
        page.evaluate("localStorage.clear()")

    with running_site(lab.market, port=urlsplit(url).port):
        page.reload()
        expect(task.locator("output")).to_have_text("Answered: 11 of 12")
        assert task.locator(".blank").all_inner_texts() == sentences
        expect(task.locator(".question").nth(4)).to_have_class(re.compile("current"))
        # A key answers only a question that is in sight.
        expect(task.locator(".question.current")).to_be_in_viewport(ratio=0.9)
        with page.expect_response("**/externalSubmit"):
            page.keyboard.press("2")
            page.keyboard.press("Enter")

    (assignment,) = lab.assignments()
    answers = parse_answers(assignment["Answer"])
    assert len(chosen) == 11
    assert dict(chosen).items() <= answers.items()
