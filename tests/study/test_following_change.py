"""A process that keeps what it has read says what a new one says, and asks the market less."""

import random
from contextlib import suppress

import pytest

from annotate import AnnotateError, Study
from annotate.market.rules import consent
from tests.support.lab import careful, careless, configure, scoring, write_pairs

MANNERS = {"ann": careful, "bob": careful, "cat": careful, "dan": careless}


def all_that_it_says(study):
    review = study.review(confirm=lambda _: False)
    return vars(study.status()), vars(review), study.controls(), study.votes().to_dict("list")


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))])
def test_what_is_kept_never_changes_an_answer(new_lab, seed):
    lab, chance = new_lab(40, votes_per_item=3, min_controls=3), random.Random(seed)
    manners = MANNERS | {"eve": scoring(1, 0, 0, 1, 1)}

    def other():
        return Study(lab.folder, client=lab.study._client, clock=lab.clock)

    def work():
        name = chance.choice(sorted(manners))
        lab.work(name, manners[name], hits=chance.randint(1, 2))

    def rule():
        ruling = chance.choice(["keep", "drop", "reverse"])
        chance.choice([lab.study, other()]).review(**{ruling: [chance.choice(sorted(lab.ids))]})

    def retire():
        lab.study.review(retire=[chance.choice(lab.study.controls()).id])

    def wait():
        lab.offset += chance.choice([60, 900, 8 * 86_400])

    def grow():
        lab.study.add_items(write_pairs(lab.folder.parent / "more.csv", chance.randint(41, 70)))

    def withdraw():
        with lab.market.store.write() as tx:
            consent.erase_worker(tx, chance.choice(sorted(lab.ids)))

    actions = [
        *[work] * 8,
        *[lab.study.review] * 3,
        *(lab.study.collect, lab.study.publish, rule, retire, wait, grow, withdraw),
        lambda: other().review(),
        lambda: configure(lab.folder, min_controls=chance.randint(2, 5)),
    ]
    lab.study.publish(3)
    lab.work("ann", hits=1)
    for _ in range(25):
        with suppress(AnnotateError):
            chance.choice(actions)()
        lab.study.collect()  # whoever collects first is told of a withdrawal, once
        assert all_that_it_says(lab.study) == all_that_it_says(other())


def test_a_round_asks_only_for_the_answers_that_are_new(new_lab):
    lab = new_lab(100, min_controls=2)
    lab.study.publish()
    lab.work("ann")
    lab.study.review(), lab.study.review()
    listed, asked = [], []

    def note(operation, request, forward):
        status, body = forward(request)
        listed.append(len(body))
        asked.extend(request["HITIds"] if operation == "GetAnswers" else ())
        return status, body

    lab.interfere = note
    lab.study.review()
    assert not asked
    assert sum(listed) < 2000

    lab.work("bob", hits=1)
    lab.study.review()
    assert set(asked) == {lab.assignments("bob")[0]["HITId"]}
    assert not lab.calls.keys() & {"ListHITs", "ListAssignmentsForHIT"}
