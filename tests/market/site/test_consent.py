import re

import pytest

from annotate.market.rules import consent
from annotate.market.rules.pay import payouts
from annotate.mturk.accounts import Payment
from annotate.mturk.extension import Consent, Extension, consent_version
from annotate.mturk.xml import parse_answers
from tests.support.browsing import Browser, hidden, words

TEXT = "We study <words>.\n\nAsk us anything."


@pytest.fixture
def ask(client):
    def put(hit, text=TEXT):
        Extension(client).put_project(
            "p",
            hit_type_ids=[hit["HITTypeId"]],
            max_hits_per_worker=None,
            currency="USD",
            consent=text,
        )

    return put


@pytest.fixture
def zelda(hire):
    return hire("Zelda Quux")


@pytest.fixture
def http(site, zelda):
    with Browser(site, zelda.link) as http:
        yield http


def start(http):
    return http.post("/next", data=http.csrf).url.path


def answers(client, assignment_id):
    found = client.get_assignment(AssignmentId=assignment_id)["Assignment"]
    return found["AssignmentStatus"], parse_answers(found["Answer"])


def erased_ids(client):
    return {each["AssignmentId"] for each in client.list_erased_assignments()["ErasedAssignments"]}


def stored(market):
    return b"".join(path.read_bytes() for path in market.folder.glob(".annotate/*")).lower()


def test_work_waits_for_consent_and_a_refusal_can_be_changed(
    client, publish, ask, zelda, http, clock
):
    hit = publish()
    ask(hit)
    page = start(http)
    assert "We study <words>." in words(http.get(page))

    assert "You have declined" in words(http.fill(page, answer="decline"))
    assert [answer.agreed for answer in Extension(client).consents("p")] == [False]
    assert start(http) == page
    assert client.get_hit(HITId=hit["HITId"])["HIT"]["NumberOfAssignmentsPending"] == 0

    clock.now += 5
    assert http.fill(page, answer="agree").url.path.startswith("/work/")
    agreed = Consent(zelda.id, True, clock.now, None, consent_version(TEXT))
    assert Extension(client).consents("p") == [agreed]


def test_a_changed_text_asks_again_and_an_old_page_agrees_to_nothing(
    client, publish, ask, zelda, http
):
    hit = publish()
    ask(hit)
    page = start(http)
    old_form = hidden(http.get(page)) | {"answer": "agree"}
    http.post(page, data=old_form)
    ask(hit, TEXT.replace("\n", "\r\n") + "\n")
    zelda.give_back(zelda.accept_next())
    zelda.give_back(zelda.accept_next())

    ask(hit, "We also keep your timings.")

    assert start(http) == page
    assert "changed this text" in words(http.post(page, data=old_form))
    http.fill(page, answer="decline")
    assert [answer.agreed for answer in Extension(client).consents("p")] == [True, False]


def test_withdrawing_from_one_project_leaves_the_rest(
    market, client, publish, complete, ask, zelda, http, clock
):
    done, held, elsewhere = publish(), publish(), publish(Title="Other work")
    ask(done)
    page = start(http)
    http.fill(page, answer="agree")
    erased = complete(zelda, done, {"essay": "xylophone"})
    kept = complete(zelda, elsewhere, {"essay": "marimba"})
    zelda.accept(held["HITId"])
    withdraw = page.replace("consent", "withdraw")
    assert http.fill(withdraw).status_code == 400
    assert answers(client, erased) == ("Submitted", {"essay": "xylophone"})

    for _ in range(2):
        home = words(http.fill(withdraw, sure="on"))

    assert "You have withdrawn" in home
    assert "Label phrases" not in home
    assert answers(client, erased) == ("Approved", {})
    assert answers(client, kept) == ("Submitted", {"essay": "marimba"})
    assert client.get_hit(HITId=held["HITId"])["HIT"]["NumberOfAssignmentsAvailable"] == 1
    assert erased_ids(client) == {erased}
    assert Extension(client).consents("p")[0].withdrawn_at == clock.now
    again = http.csrf | {"answer": "agree", "version": consent_version(TEXT)}
    assert http.post(page, data=again).status_code == 409
    assert http.post(f"/hits/{held['HITId']}/accept", data=http.csrf).status_code == 409
    if not market.database:
        assert (b"xylophone" in stored(market), b"marimba" in stored(market)) == (False, True)


def test_a_closed_account_leaves_no_trace_and_is_still_paid(
    market, client, publish, complete, zelda, http
):
    essay = {"essay": "xylophone " * 3000}
    approved, rejected, waiting = (complete(zelda, publish(), essay) for _ in range(3))
    client.approve_assignment(AssignmentId=approved, RequesterFeedback="Thanks, Zelda")
    client.reject_assignment(AssignmentId=rejected, RequesterFeedback="Sorry, Zelda")
    client.send_bonus(WorkerId=zelda.id, AssignmentId=approved, BonusAmount="1", Reason="Zelda!")
    client.notify_workers(Subject="Zelda", MessageText="Dear Zelda", WorkerIds=[zelda.id])
    http.fill(f"/appeal/{rejected}", text="I am Zelda")
    http.fill("/account", country="NZ", adult="on")
    publish()
    job = zelda.accept_next()
    draft = http.csrf | {"draft": '{"essay": "vibraphone"}'}
    http.post(f"/work/{job.assignment_id}/draft", data=draft)
    client.create_worker_block(WorkerId=zelda.id, Reason="Zelda asked")
    market.record_payments([Payment(zelda.id, 30, reference="Zelda 1")], note="zelda@example.org")
    traces = (b"zelda", b"quux", b"xylophone", b"vibraphone")
    assert market.database or all(trace in stored(market) for trace in traces)
    warning = words(http.get("/close"))
    receipt = re.search("R(-[0-9A-F]{4}){4}", warning)[0]
    assert "You will be owed $1.50" in warning

    closed = words(http.fill("/close", sure="on"))

    assert f"{receipt} Earned $1.80 Paid $0.30 Owed to you $1.50" in closed
    assert not [trace for trace in traces if trace in stored(market)]
    assert [answers(client, each) for each in (waiting, rejected)] == [
        ("Approved", {}),
        ("Rejected", {}),
    ]
    assert erased_ids(client) == {approved, rejected, waiting}
    assert [complaint.text for complaint in Extension(client).complaints()] == [""]
    assert client.get_hit(HITId=job.hit_id)["HIT"]["NumberOfAssignmentsAvailable"] == 1
    assert http.get(zelda.link).status_code == 404
    with market.store.write() as tx:
        assert consent.erase_worker(tx, zelda.id) == receipt
        assert [(each.name, each.owed) for each in payouts.accounts(tx)] == [(receipt, 150)]
    assert not market.record_payments([Payment(receipt, 30, reference="Zelda 1")])
    market.record_payments([Payment(receipt.lower(), 150)])
    assert "Nothing is owed" in words(http.get(f"/receipt/{receipt}"))
    assert http.get("/receipt/R-0000").status_code == 404


def test_the_operator_can_erase_one_worker_by_name(market, client, publish, hire, complete, http):
    kept = complete(hire("bob"), publish())
    with market.store.write() as tx:
        consent.erase_worker(tx, "zelda quux")

    assert http.get("/history").status_code == 403
    assert answers(client, kept) == ("Submitted", {"label": "E"})
    hire("Zelda Quux")
    assert sorted(Extension(client).workers().names.values()) == ["Zelda Quux", "bob"]
