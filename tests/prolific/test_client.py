"""The client against the stand-in, whose exit fails on anything outside Prolific's spec."""

import os
import time
import traceback
from email.utils import formatdate
from types import SimpleNamespace

import httpx
import pytest

from annotate.errors import InputError, UnavailableError
from annotate.prolific import Prolific, ProlificBusyError, ProlificRefusalError
from tests.support.prolific_contract import SCHEMAS, spec_violations
from tests.support.prolific_stand_in import TOKEN


@pytest.fixture
def client(service):
    with Prolific.from_environment() as prolific:
        yield prolific


@pytest.fixture
def slept(monkeypatch):
    """The seconds that the client waits, on a clock of its own."""
    waits = []
    clock = SimpleNamespace(sleep=waits.append, monotonic=lambda: sum(waits), time=time.time)
    monkeypatch.setattr("annotate.prolific.transport.time", clock)
    return waits


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"project": None}, "project"),
        ({"reward": 1.5}, "reward"),
        ({"devices": ["desktop"]}, "devices"),
        ({"device_compatibility": ["phone"]}, "phone"),
        ({"content_warnings": ["sensitive", "explicit"]}, "content_warnings"),
    ],
)
def test_the_stand_in_refuses_a_wrong_study(service, client, change, named):
    sound = service.studies.pop(service.add_study())
    fields = {k: v for k, v in (sound | change).items() if v and k not in ("id", "status")}

    with pytest.raises(ProlificRefusalError, match=named):
        client.create_study(fields)

    assert service.violations
    service.violations.clear()


@pytest.mark.parametrize(
    ("method", "path", "body", "named"),
    [
        ("POST", "participant-groups/", {"name": "Blocked"}, "workspace_id"),
        ("POST", f"submissions/{'f' * 24}/transition/", {"action": "REJECT"}, "REJECT"),
        ("GET", "workspaces/?page=2", None, "page"),
        ("GET", "submissions/", None, "study"),
    ],
)
def test_the_stand_in_refuses_other_wrong_requests(service, method, path, body, named):
    url, headers = os.environ["PROLIFIC_URL"] + path, {"Authorization": f"Token {TOKEN}"}

    reply = httpx.request(method, url, json=body, headers=headers, trust_env=False)

    assert reply.status_code == 400
    assert named in service.violations.pop()


def test_the_spec_catches_wrong_requests_and_replies(require):
    require(SCHEMAS.is_file(), f"needs Prolific's OpenAPI schemas in {SCHEMAS}")
    route, body = "POST study-cost-calculator/", {"reward": 1, "total_available_places": 2}
    assert not spec_violations(route, None, body)
    assert spec_violations(route, None, body | {"reward": "1.00"})
    assert spec_violations(route, None, body | {"rewards": 1})
    assert spec_violations(route, 200, {"cost": 3})


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("count", [0, 100, 101])
def test_every_submission_is_listed_once(service, client, count, has_links):
    service.has_links, study = has_links, service.add_study()
    arrivals = [service.arrive() for _ in range(count)]

    listed = client.submissions(study)

    assert [(s.id, s.participant) for s in listed] == [(a.id, a.participant) for a in arrivals]


def test_one_submission(service, client):
    study, arrival = service.add_study(), service.arrive()
    with pytest.raises(ProlificRefusalError, match="not awaiting review"):
        client.approve(arrival.id)
    service.complete(arrival.id, seconds=90)
    service.fail("move_submission", "lost")
    client.approve(arrival.id)

    found = client.submission(arrival.id)

    assert (found.participant, found.study) == (arrival.participant, study)
    assert (found.status, found.seconds, found.bonuses) == ("APPROVED", 90, ())
    assert client.submission("f" * 24) is None
    assert client.submission("../users/me") is None
    assert service.calls["get_submission"] == 2


@pytest.mark.parametrize("fault", [408, 503, "lost"])
def test_only_safe_calls_are_repeated(service, client, fault):
    study, arrival = service.add_study(), service.arrive()
    for name in ("calculate", "pay_bonus"):
        service.fail(name, fault, times=3)
    bonus = client.prepare_bonus(study, {arrival.id: 150})

    assert client.cost(300, 2) == 800
    with pytest.raises(UnavailableError):
        client.pay_bonus(bonus.id)
    assert (bonus.amount, bonus.total) == (150, 200)
    assert service.calls["pay_bonus"] == 1
    assert arrival.bonuses == ([150] if fault == "lost" else [])


def test_a_429_is_repeated_whatever_the_call(service, client):
    study, arrival = service.add_study(), service.arrive()
    service.fail("pay_bonus", 429, times=3)

    client.pay_bonus(client.prepare_bonus(study, {arrival.id: 150}).id)

    assert (arrival.bonuses, service.calls["pay_bonus"]) == ([150], 4)


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("30", 30),
        (lambda: formatdate(time.time() + 30, usegmt=True), 30),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 0),
        ("Sun, 06 Nov 99999 08:49:37 GMT", 0),
        ("-5", 0),
        ("nan", 0),
    ],
)
def test_retry_after_is_waited_for(service, client, slept, status, header, seconds):
    service.fail("calculate", status, retry_after=header() if callable(header) else header)

    assert client.cost(300, 2) == 800
    assert sum(slept) == pytest.approx(seconds, abs=5)


@pytest.mark.parametrize(("patient", "seconds"), [(True, 3600), (False, 30)])
def test_a_long_retry_after_is_reported_and_kept(service, slept, patient, seconds):
    service.fail("calculate", 429, retry_after=str(seconds))
    for _ in range(2):
        with Prolific.from_environment(patient=patient) as client:
            with pytest.raises(ProlificBusyError, match=f"{seconds:,} seconds"):
                client.cost(300, 2)
            assert client.workspaces()
    assert (sum(slept), service.calls["calculate"]) == (0, 1)

    slept.append(seconds)
    with Prolific.from_environment(patient=patient) as client:
        assert client.cost(300, 2) == 800


def test_every_project_is_listed_once(service, client):
    for number in range(120):
        service.workspace.add_project(f"Project {number}")
    listed = client.projects(service.workspace.id)
    assert [project.id for project in listed] == list(service.workspace.projects)


def test_it_gives_up(service, client):
    service.fail("list_workspaces", 429, times=100)
    with pytest.raises(UnavailableError, match="429"):
        client.workspaces()


def test_both_shapes_of_error_are_read(service, client):
    study = service.add_study()
    with pytest.raises(ProlificRefusalError, match="reward: It is frozen"):
        client.update_study(study, {"reward": 500})
    with pytest.raises(ProlificRefusalError, match="submissions/: Not found"):
        client.submissions("f" * 24)


@pytest.mark.parametrize("token", ["wrong-s3cret", "s3cret\nX: y", "s3cret-é", ""])
def test_a_bad_token_is_never_shown(service, monkeypatch, token):
    with monkeypatch.context() as patch:
        patch.setenv("PROLIFIC_TOKEN", token)
        with (
            pytest.raises((InputError, ProlificRefusalError), match="PROLIFIC_TOKEN") as caught,
            Prolific.from_environment() as client,
        ):
            client.workspaces()
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "url", ["http://example.invalid/", "http://me:s3cret@127.0.0.1/", "127.0.0.1", "", "http://["]
)
def test_the_token_goes_nowhere_in_the_clear(monkeypatch, url):
    monkeypatch.setenv("PROLIFIC_TOKEN", "dummy")
    monkeypatch.setenv("PROLIFIC_URL", url)
    with pytest.raises(InputError, match="PROLIFIC_URL must be") as caught:
        Prolific.from_environment()
    assert "s3cret" not in str(caught.value)
