import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotate.errors import MarketError
from annotate.market.rules import accounts
from annotate.mturk.extension import Extension
from tests.support.browsing import Browser, hidden, words


@pytest.fixture
def open_class(market, clock):
    def invite(limit=2, **changes):
        with market.store.write() as tx:
            terms = {"limit": limit, "expires_at": clock.now + 60} | changes
            return accounts.invite_class(tx, "Ling 101", **terms)

    return invite


@pytest.fixture
def arrive(site):
    def join(path, name):
        with Browser(site) as http:
            return http.post(path, data={"name": name})

    return join


def names(client):
    return sorted(Extension(client).workers().names.values())


def private_link(reply):
    return re.search(r'id="link"[^>]*>([^<]+)', reply.text)[1]


def test_looking_uses_no_place_and_joining_gives_a_private_link(site, client, open_class):
    path = open_class(limit=1, locale="us-ca")
    with Browser(site) as http:
        assert [http.get(path).status_code for _ in range(3)] == [200] * 3
        form = hidden(http.get(path)) | {"name": "<Zoë>"}
        link, again = (private_link(http.post(path, data=form)) for _ in range(2))
        assert link == again
        assert "Hello, <Zoë>" in words(http.get(path))
    with Browser(site, link) as elsewhere:
        elsewhere.fill("/account", country="FR")
        assert "United States, California" in words(elsewhere.get("/account"))
    assert names(client) == ["<Zoë>"]


def test_a_crowd_cannot_pass_the_limit(client, open_class, arrive):
    path = open_class(limit=3)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: arrive(path, f"student {n}"), range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [410] * 5
    assert len(names(client)) == 3


def test_someone_elses_name_opens_nothing_and_uses_no_place(market, client, open_class, arrive):
    (ann,) = market.invite(["Ann Lee"])
    path = open_class(limit=1)
    for name in (" ann  LEE", "Ann\u200b Lee", "\uff21nn Lee", ann.worker_id, "\u200b", "x" * 201):
        reply = arrive(path, name)
        assert (reply.status_code, "set-cookie" in reply.headers) == (400, False)
    assert arrive(path, "Alexanderthegr").status_code == 200
    assert names(client) == ["Alexanderthegr", "Ann Lee"]


def test_a_form_left_on_a_shared_computer_makes_a_second_account(site, open_class):
    path = open_class()
    with Browser(site) as http:
        form = hidden(http.get(path))
        links = {private_link(http.post(path, data=form | {"name": name})) for name in "ab"}
    assert len(links) == 2


def test_a_link_ends_by_expiry_or_renewal(open_class, arrive, clock):
    old = open_class()
    arrive(old, "ann")
    with pytest.raises(MarketError, match="--renew"):
        open_class()
    clock.now += 60
    assert "has expired" in words(arrive(old, "bob"))

    new = open_class(renew=True)

    statuses = [arrive(*each).status_code for each in [(old, "bob"), (new, "bob"), (new, "cy")]]
    assert statuses == [404, 200, 410]


def test_unusable_terms_are_refused(open_class):
    for bad in ({"limit": 0}, {"expires_at": 0}, {"locale": "UK"}, {"locale": "US-ZZ"}):
        with pytest.raises(MarketError):
            open_class(**bad)
