"""Who gets in by an entry link, and into which account."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from annotate.mturk.extension import Extension
from annotate.rehearsal.visitor import Refused, Visitor
from tests.support.browsing import words
from tests.support.last_page import completion_code
from tests.support.panels import ENTRY, code
from tests.support.prolific_stand_in import TOKEN, prolific_stand_in


def test_places_hold_when_many_arrive_at_once_and_a_double_click_takes_one(project):
    project.open(places=3)
    browsers = {project.link(f"p{n}"): project.browser() for n in range(8)}
    for link, browser in browsers.items():
        assert browser.get(link).status_code == 200
    assert project.shifts() == []  # A previewer only looks.

    with ThreadPoolExecutor(16) as pool:
        clicks = [link for link in browsers for _ in range(2)]
        replies = list(pool.map(lambda link: browsers[link].post(link), clicks))

    assert len(project.shifts()) == 3
    assert len({reply.url.path for reply in replies if reply.status_code == 200}) == 3
    assert sum("All places are taken for now" in reply.text for reply in replies) == 10


def test_an_id_opens_no_account_in_another_browser(project, market, site, hire):
    project.open(places=5)
    invited = {hire("ann").id, hire("ben (panel)").id}
    project.arrive("ann").work(2)
    project.arrive("ben")
    assert not invited & {shift.worker_id for shift in project.shifts()}

    other = project.browser()
    other.get(project.link("someone else"))
    for reply in (other.get(project.link("ANN")), other.post(project.link("ann"))):
        assert "This id has already started" in reply.text
        assert code(reply) is None
    assert "Open your private link" in other.get("/").text

    # Someone who has truly lost their cookie gets a new link from the operator.
    other.get(market.invite([project.shifts()[0].worker_id], base_url=site, renew=True)[0].url)
    assert code(other.get(project.link("ann"))) == "C0DE"


def test_one_browser_finds_each_of_its_codes_again(project):
    project.open(hits_per_shift=1)
    second = copy.copy(project)
    second.name = "q"
    second.open(hit={"Title": "Other"}, token="u" * 40, code="SECOND")
    browser = project.arrive("ann")
    browser.work()
    assert "Other" in browser.start(second.link("ann")).text
    browser.work()
    project.change(open=False)

    assert code(browser.get(project.link("ann"))) == "C0DE"
    assert code(browser.get(second.link("ann"))) == "SECOND"


def test_a_bad_link_an_unfilled_id_and_no_cookies_use_no_place(project, site):
    project.open()
    browser = project.browser()
    assert browser.get(f"{site}/enter/{'x' * 40}?id=ann").status_code == 404
    for given in (
        "",
        " ",
        "%SURVEY_CODE%",
        "{{id}}",
        "${e://Field/id}",
        "ID",
        "a\0",
        "a\nb",
        "x" * 129,
    ):
        assert "lacks your participant id" in browser.post(project.link(given)).text
    assert "needs a cookie" in browser.post(project.link("ann")).text
    assert project.shifts() == []


def test_a_full_link_can_grow_and_a_closed_one_lets_shifts_end(project, market, clock):
    project.open(places=1)
    project.arrive("ann").work(2)
    assert "This study is full" in project.arrive("ben").last.text
    project.change(places=3)
    ben = project.arrive("ben")
    assert not project.extension.workers().complete

    project.change(open=False)
    assert "This study has closed" in project.arrive("cy").last.text
    assert code(ben.work(2)) == "C0DE"
    assert project.extension.workers().complete
    market.invite_class("Ling 101", places=5, expires=60)
    assert not project.extension.workers().complete
    clock.now += 60
    assert project.extension.workers().complete


def test_entries_are_checked_and_belong_to_their_requester(project, market, refused):
    project.open()
    project.arrive("ann")
    bad = ["javascript:alert(1)", "//a.org", "https://{participant}.org", "https://a.org/\r\nX: y"]
    for change in (
        *({"redirect": address} for address in [*bad, "https://a.org/{id}", "https://[/"]),
        {"places": 0},
        {"hits_per_shift": 0},
        {"parameter": "a&b"},
    ):
        with refused("ParameterValidationError"):
            project.extension.put_entry("p", replace(ENTRY, **change))
    for change in ({"code": None}, {"token": "short"}):
        with refused("InvalidParameterValue"):
            project.extension.put_entry("p", replace(ENTRY, **change))

    market.create_key("rival")
    rival = Extension(market.client("rival"))
    with refused("ProjectDoesNotExist"):
        rival.put_entry("p", ENTRY)
    rival.put_project("p", hit_type_ids=[], max_hits_per_worker=None, currency="USD")
    with refused("InvalidParameterValue", "has that Token"):
        rival.put_entry("p", ENTRY)
    rival.put_entry("p", replace(ENTRY, token="r" * 40, open=False))
    assert rival.shifts("p") == []
    assert project.arrive("ben").last.url.path.startswith("/work/")


@pytest.fixture
def prolific(project):
    with prolific_stand_in() as stand_in:
        study = stand_in.add_study()
        stand_in.hits = project.open(parameter="PROLIFIC_PID", prolific_study=study, places=1)
        stand_in.study = study
        yield stand_in


def link_of(project, arrival):
    return project.link(arrival.participant, STUDY_ID=arrival.study, SESSION_ID=arrival.id)


def test_prolific_must_vouch_for_participant_study_and_status(project, prolific, hire):
    real, other = prolific.arrive(prolific.study), prolific.arrive(prolific.study)
    elsewhere = replace(prolific.arrive(prolific.add_study()), study=prolific.study)
    browser = project.browser()
    browser.get(link_of(project, real))
    assert not prolific.calls
    for claim in (
        replace(real, id="0" * 24),
        replace(real, participant=other.participant),
        elsewhere,
    ):
        assert browser.start(link_of(project, claim)).status_code == 403
    for status, text in (("RESERVED", "Start the study"), ("RETURNED", "no longer active")):
        prolific.set_status(other.id, status)
        assert text in browser.start(link_of(project, other)).text
    assert project.shifts() == []

    # Prolific counts the places, and the HITs are for its participants alone.
    for arrival in (real, prolific.arrive(prolific.study)):
        with Visitor(link_of(project, arrival)) as visitor:
            while job := visitor.accept_next():
                visitor.submit(job, {"a": "1"})
            assert completion_code(visitor) == "C0DE"
    assert (project.shifts()[0].submission, project.shifts()[0].hits_done) == (real.id, 2)
    invited = hire("ann")
    assert invited.accept_next() is None
    with pytest.raises(Refused):
        invited.accept(prolific.hits[2]["HITId"])


def test_only_an_active_submission_resumes_its_shift(project, prolific, clock):
    arrival = prolific.arrive(prolific.study)
    link, first, second = link_of(project, arrival), project.browser(), project.browser()
    first.start(link)
    first.work(stop="on")
    clock.now += 7200
    assert "Open the study again from Prolific" in first.press("/next").text

    assert "Task 2 of 2" in second.start(link).text
    assert code(second.work()) == "C0DE"
    prolific.complete(arrival.id)
    assert code(first.get(link)) == code(second.get(link)) == "C0DE"
    assert "no longer active" in project.browser().start(link).text
    again = prolific.submissions["1" * 24] = replace(arrival, id="1" * 24, status="ACTIVE")
    assert "been here before" in project.browser().start(link_of(project, again)).text


def test_without_prolific_an_arrival_is_asked_to_try_again(
    project, prolific, site, monkeypatch, caplog
):
    link, browser = link_of(project, prolific.arrive(prolific.study)), project.browser()
    assert browser.get(site + ENTRY.path).status_code == 400
    prolific.fail("get_submission", 503, times=2)
    replies = [browser.start(link)]
    for token in ("a-wrong-secret", ""):
        monkeypatch.setenv("PROLIFIC_TOKEN", token)
        replies.append(browser.start(link))
    replies.append(browser.get(site + ENTRY.path))

    assert {(reply.status_code, "Try again" in words(reply)) for reply in replies} == {(503, True)}
    logged = "\n".join(r.getMessage() for r in caplog.records if r.name == "annotate.market")
    assert logged.count("cannot be checked") == 4
    assert not any(
        secret in logged for secret in (TOKEN, "a-wrong-secret", ENTRY.token, link[-24:])
    )
    assert project.shifts() == []
    monkeypatch.setenv("PROLIFIC_TOKEN", TOKEN)
    assert browser.start(link).url.path.startswith("/work/")
