"""A market whose time the test moves, its site, a requester and workers."""

from contextlib import ExitStack, contextmanager

import pytest
from botocore.exceptions import ClientError

from annotate.market import Market, running_site
from annotate.mturk.xml import html_question
from annotate.rehearsal.visitor import Visitor
from tests.support.panels import Project


class Clock:
    now = 1_800_000_000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """What `Market` takes as `database`. Whatever uses this runs on both."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else ""


@pytest.fixture
def market(tmp_path, database, clock):
    with Market(tmp_path, database=database, clock=clock) as market:
        yield market


@pytest.fixture
def client(market):
    return market.client()


@pytest.fixture
def site(market):
    with running_site(market) as url:
        yield url


@pytest.fixture
def publish(client):
    """`publish(html, **changes)` creates a HIT: $0.40, ten minutes to do, open for a day."""

    def create(html="<p>Question</p>", **changes):
        request = {
            "Title": "Label phrases",
            "Description": "Say how they relate.",
            "Reward": "0.40",
            "AssignmentDurationInSeconds": 600,
            "AutoApprovalDelayInSeconds": 3600,
            "LifetimeInSeconds": 86_400,
            "Question": html_question(html),
        }
        return client.create_hit(**request | changes)["HIT"]

    return create


@pytest.fixture
def hire(market, site):
    """`hire(name)` is a signed-in Visitor, with its `id` and `link`."""
    with ExitStack() as visitors:

        def sign_in(name):
            (invitation,) = market.invite([name], base_url=site)
            visitor = visitors.enter_context(Visitor(invitation.url))
            visitor.id, visitor.link = invitation.worker_id, invitation.url
            return visitor

        yield sign_in


@pytest.fixture
def project(client, publish, site):
    """`project.open()` publishes three HITs behind a link with two places, for two HITs each."""
    with ExitStack() as browsers:
        yield Project(client, publish, site, browsers)


@pytest.fixture
def complete():
    """`complete(worker, hit)` accepts and submits, and returns the assignment's id."""

    def work(visitor, hit, answers=None):
        job = visitor.accept(hit["HITId"])
        visitor.submit(job, answers or {"label": "E"})
        return job.assignment_id

    return work


@pytest.fixture
def refused():
    """`with refused(code, text)` expects that MTurk error."""

    @contextmanager
    def expect(code, text=""):
        with pytest.raises(ClientError) as caught:
            yield
        reply = caught.value.response
        assert code in (reply["Error"]["Code"], reply.get("TurkErrorCode", "").rpartition(".")[2])
        assert text in reply["Error"]["Message"]

    return expect
