"""Appeals, reports, the inbox, the profile and qualifications, as a worker meets them."""

import re

import pytest

from annotate.market.rules.requirements import ADULT, LOCALE, NUMBER_APPROVED
from annotate.mturk.extension import Extension
from tests.support.browsing import Browser, create_tested_type, hidden, words


@pytest.fixture
def ann(hire):
    return hire("ann")


@pytest.fixture
def http(site, ann):
    with Browser(site, ann.link) as http:
        yield http


def test_an_appeal_is_made_once_and_closed_by_reversal(
    site, client, publish, hire, complete, ann, http
):
    assignment = complete(ann, publish())
    path = f"/appeal/{assignment}"
    assert http.fill(path, **http.csrf, text="Early").status_code == 409
    client.reject_assignment(AssignmentId=assignment, RequesterFeedback="Wrong.")
    assert path in http.get("/history").text
    with Browser(site, hire("bob").link) as bob:
        assert bob.post(path, data=bob.csrf | {"text": "Mine"}).status_code == 404
    assert http.fill(path, text=" ").status_code == 400
    assert "y" * 2001 in http.fill(path, text="y" * 2001).text

    for text in ("It was\r\n\x1bright.", "Again"):
        assert "Appeal sent" in words(http.fill(path, text=text))

    (appeal,) = Extension(client).complaints()
    assert (appeal.kind, appeal.assignment_id, appeal.text) == (
        "appeal",
        assignment,
        "It was\nright.",
    )
    client.approve_assignment(AssignmentId=assignment, OverrideRejection=True)
    assert Extension(client).complaints() == []
    assert "Approved on appeal" in words(http.get("/history"))


def test_reports_are_bounded_and_a_reply_reaches_the_inbox_once(client, publish, http, refused):
    path, extension = f"/report/{publish()['HITId']}", Extension(client)
    statuses = [http.fill(path, text=f"Image {n}").status_code for n in (0, *range(11))]
    assert statuses == [200] * 11 + [409]
    assert "Inbox" not in words(http.get("/"))
    first = extension.complaints()[0]
    assert (first.kind, first.assignment_id, first.text) == ("broken", None, "Image 0")

    for _ in range(2):
        extension.answer_complaint(first.id, "<Fixed>")

    assert len(extension.complaints()) == 9
    assert "Inbox 1 unread" in words(http.get("/"))
    assert words(http.get("/inbox")).count("<Fixed>") == 1
    assert "unread" not in words(http.fill("/inbox"))
    with refused("ComplaintDoesNotExist"):
        extension.answer_complaint("NONE", "Hello")


def test_no_step_is_offered_to_a_worker_whose_record_falls_short(publish, ann, http):
    publish(
        QualificationRequirements=[
            {"QualificationTypeId": type_id, "Comparator": "EqualTo", "IntegerValues": [1]}
            for type_id in (ADULT, NUMBER_APPROVED)
        ]
    )
    shown = words(http.get("/"))
    assert "qualified" in shown
    assert "Fill in profile" not in shown


def test_a_profile_opens_work_that_asks_for_it(publish, ann, http):
    place = [{"Country": "US", "Subdivision": "CA"}]
    publish(
        QualificationRequirements=[
            {"QualificationTypeId": LOCALE, "Comparator": "In", "LocaleValues": place},
            {"QualificationTypeId": ADULT, "Comparator": "EqualTo", "IntegerValues": [1]},
        ]
    )
    assert "Fill in profile" in words(http.get("/"))
    assert http.fill("/account", country="ZZ").status_code == 400
    assert "California" in words(http.fill("/account", country="US", adult="on"))
    assert ann.accept_next() is None
    http.fill("/account", country="US", region="CA", adult="on")
    assert ann.accept_next() is not None


def test_passing_a_test_opens_the_work(client, publish, ann, http):
    type_id = create_tested_type(client)
    needs = {"QualificationTypeId": type_id, "Comparator": "EqualTo", "IntegerValues": [7]}
    publish(QualificationRequirements=[needs])
    before = http.post("/start", data=hidden(http.get("/")))
    assert "You will have 10 minutes from when you start" in words(before)
    test = http.post(f"/qualifications/{type_id}", data=http.csrf)
    field = re.search(r'type="checkbox" name="([^"]+)"', test.text)[1]
    assert "Question 1:" in words(http.post(test.url, data=http.csrf))

    for _ in range(2):
        result = http.post(test.url, data=http.csrf | {field: ["cat", "dog"]})

    assert "You passed" in words(result)
    assert "Passed Score 7" in words(http.get("/qualifications"))
    assert ann.accept_next() is not None


def test_a_late_test_says_so(client, http, clock):
    test = http.post(f"/qualifications/{create_tested_type(client)}", data=http.csrf)
    clock.now += 600
    assert "ran out" in words(http.post(test.url, data=http.csrf))


def test_a_request_waits_for_the_requester(client, publish, http):
    type_id = client.create_qualification_type(
        Name="Trained", Description="Ask us.", QualificationTypeStatus="Active"
    )["QualificationType"]["QualificationTypeId"]
    publish(QualificationRequirements=[{"QualificationTypeId": type_id, "Comparator": "Exists"}])

    http.post(f"/qualifications/{type_id}", data=http.csrf)

    assert "Your request is with the requester" in words(http.get("/"))
    assert "already asked" in words(http.post(f"/qualifications/{type_id}", data=http.csrf))
    assert client.list_qualification_requests()["NumResults"] == 1


def test_a_bonus_sends_one_message(client, publish, complete, ann, http):
    bonus = {"WorkerId": ann.id, "AssignmentId": complete(ann, publish()), "BonusAmount": "1.50"}
    client.send_bonus(**bonus, Reason="For your comments.", UniqueRequestToken="once")
    with pytest.raises(client.exceptions.RequestError):
        client.send_bonus(**bonus, Reason="For your comments.", UniqueRequestToken="once")

    inbox = words(http.get("/inbox"))

    assert inbox.count("A bonus for you: $1.50") == inbox.count("For your comments.") == 1


def test_a_double_tap_on_closing_still_shows_the_receipt(publish, complete, ann, http):
    complete(ann, publish())
    form, cookies = hidden(http.get("/close")) | {"sure": "on"}, dict(http.cookies)
    for _ in range(2):
        http.cookies = cookies
        assert form["receipt"] in words(http.post("/close", data=form))
