"""What the site serves for each kind of question, and how it keeps drafts."""

import json
import re

import httpx
import pytest
import sqlalchemy as sa

from annotate.languages.language import Languages
from annotate.market.rules.drafts import MAX_CHARACTERS
from annotate.market.schema.questions import drafts
from annotate.market.site.assets import retarget, with_task_scripts
from annotate.market.site.rendering import render
from annotate.mturk.question_form import parse_form
from tests.mturk.forms import SURVEY, form, question, text


@pytest.fixture
def ann(site, hire):
    """A Visitor whose `http` is signed in too."""
    visitor = hire("ann")
    with httpx.Client(base_url=site, trust_env=False, follow_redirects=True, verify=False) as http:
        csrf = re.search(r'"csrf" value="(\w+)"', http.get(visitor.link).text)[1]
        visitor.http = http
        visitor.save = lambda job, draft, csrf=csrf: (
            http.post(
                f"/work/{job.assignment_id}/draft", data={"csrf": csrf, "draft": draft}
            ).status_code
        )
        yield visitor


def form_fields(form, values=None):
    return render(Languages()["en"], "question_fields.html", form=form, values=values or {})


def test_amazons_addresses_are_replaced_but_not_in_an_items_text():
    item = "<p>See https://www.mturk.com/mturk/externalSubmit</p>"
    page = (
        "<form action='https://www.mturk.com/mturk/externalSubmit?a=1'>"
        '<link href="//s3.amazonaws.com/mturk-public/bs30/css/bootstrap.min.css">'
        "<script src=http://s3.amazonaws.com/mturk-public/externalHIT_v1.js></script>"
    )
    served = retarget(page + item, "https://lab.test")
    assert served.endswith(item)
    assert re.findall(r"https://lab\.test([^?]+)", served) == [
        "/mturk/externalSubmit",
        "/static/old-template.css",
        "/static/external-hit.js",
    ]


def test_our_script_comes_first_but_after_the_doctype():
    start = "\n<!-- a --><!DOCTYPE html>"
    assert with_task_scripts(f"{start}<p>").startswith(f'{start}<script src="/static/')
    assert with_task_scripts("<p>").startswith("<script")


def test_a_forms_content_cannot_run_or_post_on_an_account_page():
    html = (
        "<![CDATA[</div></form><b style='a' onclick='b'>Bold</b><input name=csrf>"
        "<a href='javascript:c'>c</a><img src='/sign-out'><style>d</style>]]>"
    )
    content = f"<FormattedContent>{html}</FormattedContent><Text>&lt;script></Text>"
    asked = parse_form(form(question('"q', text(), content)))

    fields = form_fields(asked, {'"q': ['"><script>']})

    assert "<b>Bold</b>" in fields
    assert not re.search('</form|style[=>]|onclick|csrf|javascript|sign-out|<script|""q', fields)


def test_a_refused_form_comes_back_filled_in_and_can_be_mended(client, publish, ann):
    publish(Question=SURVEY)
    job = ann.accept_next()
    answers = {"assignmentId": job.assignment_id, "size": "large", "pets": "dog", "age": "7"}

    refused = ann.http.post("/mturk/externalSubmit", data=answers)

    assert refused.status_code == 400
    assert "Question 3: Give a number of at least 18." in refused.text
    assert re.findall(r'value="(\w+)" checked', refused.text) == ["large", "dog"]
    ann.submit(job, answers | {"age": "70"})
    assert "Already received" in ann.http.post("/mturk/externalSubmit", data=answers).text
    xml = client.get_assignment(AssignmentId=job.assignment_id)["Assignment"]["Answer"]
    assert "<SelectionIdentifier>dog</SelectionIdentifier>" in xml


def test_only_another_origin_keeps_its_origin_and_only_it_may_be_framed(publish, ann, site):
    for origin, keeps in [("https://lab.test:8443", True), (site, False)]:
        xml = f"<ExternalQuestion><ExternalURL>{origin}/a</ExternalURL></ExternalQuestion>"
        reply = ann.http.get(f"/hits/{publish(Question=xml)['HITId']}")
        assert ("allow-same-origin" in reply.text) == keeps
        assert reply.headers["content-security-policy"].endswith(f"; frame-src 'self' {origin}")


def test_a_draft_is_bounded_private_and_gone_when_the_work_ends(market, publish, hire, ann, clock):
    def kept():
        with market.store.read() as tx:
            return sorted(json.loads(d)["q"] for d in tx.db.scalars(sa.select(drafts.c.content)))

    submitted, returned, late = jobs = [ann.accept(publish()["HITId"]) for _ in range(3)]
    for job, draft in [(late, "first"), *zip(jobs, "abc", strict=True)]:
        assert ann.save(job, json.dumps({"q": draft})) == 204
    assert ann.save(late, "x" * (MAX_CHARACTERS + 1)) == 413
    assert ann.save(late, "x", csrf="") == 403
    assert ann.save(hire("bob").accept(publish()["HITId"]), "x") == 404
    assert kept() == ["a", "b", "c"]

    ann.submit(submitted, {"label": "E"})
    ann.give_back(returned)
    assert ann.save(submitted, "x") == 409
    assert kept() == ["c"]
    clock.now += 600
    ann.save(ann.accept(publish()["HITId"]), '{"q": "d"}')
    assert kept() == ["d"]
