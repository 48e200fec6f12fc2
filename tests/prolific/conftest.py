import pytest

from annotate.rehearsal.visitor import Visitor
from tests.support.lab import careful
from tests.support.last_page import completion_code
from tests.support.prolific_stand_in import prolific_stand_in


@pytest.fixture
def service():
    with prolific_stand_in() as stand_in:
        yield stand_in


@pytest.fixture
def published(new_lab, service):
    """Two HITs that need two votes each, and hold enough controls to judge a worker."""

    def make(pairs=4, limit=None, **settings):
        usual = {"items_per_hit": 2, "votes_per_item": 2, "min_controls": 4}
        lab = new_lab(pairs, **usual | {"reward": "0.75", "budget": "20.00"} | settings)
        lab.study.publish(limit)
        lab.market.base_url = lab.site
        return lab

    return make


@pytest.fixture
def recruited(published):
    """A shift of two HITs pays $1.50, and costs $2.00 with fees."""

    def make(*args, **settings):
        lab = published(*args, **settings)
        lab.study.recruit_prolific(minutes=6)
        return lab

    return make


@pytest.fixture
def do_shift(service):
    """A participant comes from Prolific, works on the real site, and goes back with its code."""

    def work(lab, answer=careful, hits=None, comes_back=True):
        arrival, done = service.arrive(), 0
        with Visitor(arrival.url) as visitor:
            while done != hits and (job := visitor.accept_next()):
                visitor.submit(job, lab.answers(job, answer))
                done += 1
            if comes_back:
                service.complete(arrival.id, completion_code(visitor), seconds=300)
        return arrival

    return work
