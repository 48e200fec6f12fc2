"""A submission that was made in time counts, unless that would take another worker's place."""

import pytest

from annotate.market import running_site
from annotate.mturk.extension import Extension
from tests.support.browsing import Browser, words


@pytest.fixture
def send(site, clock):
    began = clock.now

    def post(job, after):
        form = {"assignmentId": job.assignment_id, "label": "E"}
        with Browser(site) as http:
            headers = {"Submitted-At": str(began + after)}
            return http.post("/mturk/externalSubmit", data=form, headers=headers)

    return post


def submitted(client, hit):
    return len(client.list_assignments_for_hit(HITId=hit["HITId"])["Assignments"])


def test_only_work_that_was_made_in_time_is_let_in_and_only_once(
    publish, hire, send, client, clock
):
    hit = publish()
    job = hire("ann").accept_next()
    clock.now += 900

    assert "Time ran out" in words(send(job, after=601))
    assert "Your answers are saved" in words(send(job, after=599))
    assert "Already received" in words(send(job, after=599))
    assert submitted(client, hit) == 1
    assert hire("bob").accept_next() is None


@pytest.mark.parametrize("taker", ["ann", "bob"])
def test_the_requester_hears_of_work_whose_place_has_gone(
    publish, hire, send, client, clock, taker
):
    hit, workers = publish(), {name: hire(name) for name in ("ann", "bob")}
    job = workers["ann"].accept_next()
    clock.now += 900
    workers[taker].submit(workers[taker].accept_next(), {"label": "C"})

    for _ in range(2):
        assert "no fault of yours" in words(send(job, after=599))

    assert submitted(client, hit) == 1
    (report,) = Extension(client).complaints()
    assert report.worker_id == workers["ann"].id


def test_a_restart_holds_the_places_that_timed_out_meanwhile(publish, hire, market, clock):
    publish()
    hire("ann").accept_next()
    bob = hire("bob")
    clock.now += 900

    with running_site(market):
        assert bob.accept_next() is None
        clock.now += 120
        assert bob.accept_next() is not None


def test_a_renewed_link_shuts_out_the_old_devices_late_work(publish, hire, send, market, clock):
    publish()
    job = hire("ann").accept_next()
    clock.now += 900
    market.invite(["ann"], renew=True)

    assert send(job, after=599).status_code == 404
