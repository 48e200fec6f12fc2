from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import pytest

from annotate.errors import MarketError
from annotate.market.rules import requesters
from annotate.market.rules.pay import payouts
from annotate.market.wire.in_process import in_process_client
from annotate.mturk.accounts import Payment
from annotate.mturk.extension import Extension
from annotate.mturk.xml import html_question
from tests.support.browsing import Browser, words


@pytest.fixture
def ann(client, publish, hire, complete):
    """Has $0.40 approved, a bonus of $1.00, $0.40 waiting, and one rejection."""
    ann = hire("Ann")
    approved, rejected, _ = (complete(ann, publish()) for _ in range(3))
    client.approve_assignment(AssignmentId=approved)
    client.reject_assignment(AssignmentId=rejected, RequesterFeedback="No.")
    client.send_bonus(WorkerId=ann.id, AssignmentId=approved, BonusAmount="1.00", Reason="<Good>")
    return ann


def books(market, **scope):
    """Currency, earned, paid, owed and undecided."""
    with market.store.read() as tx:
        return [astuple(account)[2:] for account in payouts.accounts(tx, **scope)]


def pay(market, amount, worker="ann", note="Private", requester=None, **details):
    payment = Payment(worker, amount, **details)
    return bool(market.record_payments([payment], note=note, requester=requester))


def test_a_payment_is_recorded_once_and_shown(market, site, ann, clock):
    assert books(market) == [("USD", 140, 0, 140, 40)]
    assert [pay(market, 100, who, reference="T1") for who in ("ANN", ann.id)] == [True, False]
    clock.now += 3600

    assert books(market) == [("USD", 180, 100, 80, 0)]
    with Browser(site, ann.link) as http:
        history = words(http.get("/history"))
    assert "Earned $1.80 Paid $1.00 Owed to you $0.80" in history
    assert "$1.00 From the requester: <Good>" in history
    assert "Private" not in history


def test_no_more_is_paid_than_is_owed(market, ann):
    for amount, changes in [(141, {}), (0, {}), (-5, {}), (1, {"currency": "EUR"})]:
        with pytest.raises(MarketError, match="is owed"):
            pay(market, amount, **changes)
    with pytest.raises(MarketError, match="No worker"):
        pay(market, 1, "bob")

    with ThreadPoolExecutor(6) as pool:
        attempts = [pool.submit(pay, market, 60) for _ in range(6)]

    assert sum(attempt.exception() is None for attempt in attempts) == 2
    assert books(market) == [("USD", 140, 120, 20, 40)]


def test_currencies_stay_apart_and_work_keeps_its_own(
    market, client, publish, complete, ann, refused
):
    hit = publish(Reward="2.00", AutoApprovalDelayInSeconds=0)

    def price_in(currency):
        Extension(client).put_project(
            "p", hit_type_ids=[hit["HITTypeId"]], max_hits_per_worker=None, currency=currency
        )

    price_in("GBP")
    price_in("EUR")
    complete(ann, hit)
    with refused("RequestError", "pay in EUR"):
        price_in("GBP")
    assert pay(market, 200, currency="EUR", reference="T1")
    assert pay(market, 140, reference="T1")
    price_in("EUR")
    assert books(market) == [("EUR", 200, 200, 0, 0), ("USD", 140, 140, 0, 40)]


def test_each_requesters_account_adds_up(market, complete, ann):
    with market.store.write() as tx:
        requesters.create_key(tx, name="phonetics", balance=None)
    other = in_process_client(lambda target, body: market.handle(target, body, "phonetics"))
    hit = other.create_hit(
        Title="T",
        Description="D",
        Reward="3.00",
        AssignmentDurationInSeconds=60,
        AutoApprovalDelayInSeconds=0,
        LifetimeInSeconds=60,
        Question=html_question("<p>Q"),
    )
    complete(ann, hit["HIT"])

    pay(market, 50, requester="phonetics")
    pay(market, 200)

    assert books(market, requester="local") == [("USD", 140, 140, 0, 40)]
    assert books(market, requester="phonetics") == [("USD", 300, 110, 190, 0)]
    with pytest.raises(MarketError, match="No requester"):
        books(market, requester="nobody")
