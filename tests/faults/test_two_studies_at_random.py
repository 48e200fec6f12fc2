"""Two studies share a market through random publishing, work, review, edits and withdrawals.

Each step is checked against the market's own tables and a diary kept outside them.
"""

import random
from collections import Counter
from contextlib import ExitStack

import pytest

from annotate import StudyError
from annotate.study.folder.controls import Control
from annotate.study.hits.outbox import hit_mark
from annotate.types import Payment
from tests.support.lab import careful, careless, configure
from tests.support.shared_market import SharedMarket

STEPS, ITEMS = 60, 18
WILLING = ["ann", "bob", "cyd", "dan", "eve"]
"""Honest, and never dropped or gone. They alone must be able to finish both studies."""
OTHERS = ["fay", "gus", "hal", "ivy"]
CARELESS = ["gus", "hal"]
CURRENCIES = {"a": "GBP", "b": "USD"}
_HITS = "hits JOIN hit_types ON hit_types.id = hits.type_id"
_WORK = f"{_HITS} JOIN assignments ON hit_seq = hits.seq"
_ITS = "WHERE annotation LIKE :mark"
_ALL_OF_A_STUDY = (
    f"SELECT hits.*, hit_types.* FROM {_HITS} {_ITS}",
    f"SELECT assignments.* FROM {_WORK} {_ITS}",
    f"SELECT xml FROM {_WORK} JOIN answers ON assignment_seq = assignments.seq {_ITS}",
    f"SELECT bonuses.* FROM {_WORK} JOIN bonuses ON assignment_id = assignments.id {_ITS}",
    "SELECT * FROM projects WHERE name = :name",
    "SELECT blocks.* FROM blocks LEFT JOIN projects ON projects.id = project_id "
    "WHERE name = :name OR project_id IS NULL",
    "SELECT consents.* FROM consents JOIN projects ON projects.id = project_id WHERE name = :name",
)


class World:
    def __init__(self, shared, seed):
        self.shared, self.chance = shared, random.Random(seed)
        self.studies = {
            name: shared.study(
                name,
                ITEMS,
                consent=f"Terms of {name}",
                currency=currency,
                items_per_hit=4,
                min_controls=2,
                stopping=self.chance.choice(["fixed", "lossless", "confident"]),
            )
            for name, currency in CURRENCIES.items()
        }
        self.present = {name: shared.worker(name) for name in (*WILLING, *OTHERS)}
        self.submitted = {}  # assignment id -> worker id, currency, cents
        self.bonuses = set()  # worker id, currency, reason; each is of 25 cents
        self.paid = Counter()
        for study in self.studies.values():
            study.publish(2)
            self.work(study, "ann")  # From now on the currency is fixed.

    def step(self):
        own, other = self.chance.sample(sorted(self.studies), 2)
        steps = {self.work: 8, self.review: 5, self.publish: 2, self.edit: 3, self.bonus: 2}
        steps |= {self.withdraw: 1, self.close: 0.5, self.pay: 1, self.jump: 1, self.erase: 0.4}
        (step,) = self.chance.choices([*steps], steps.values())
        before = self.state_of(other)
        step(self.studies[own])
        if step not in (self.jump, self.erase):
            assert self.state_of(other) == before, f"{step.__name__} in {own} changed {other}"
        self.check_pay()

    def state_of(self, name):
        values = {"name": name, "mark": f"{hit_mark(name)}%"}
        return [sorted(map(repr, self.shared.rows(query, **values))) for query in _ALL_OF_A_STUDY]

    def check_pay(self):
        statuses = dict(self.shared.rows("SELECT id, status FROM assignments"))
        earned = Counter()
        for assignment, (worker, currency, cents) in self.submitted.items():
            earned[worker, currency] += cents * (statuses[assignment] == "Approved")
        for worker, currency, _ in self.bonuses:
            earned[worker, currency] += 25
        accounts = {(a.worker_id, a.currency): a for a in self.shared.market.payouts()}
        assert +earned == +Counter({key: account.earned for key, account in accounts.items()})
        assert self.paid == +Counter({key: account.paid for key, account in accounts.items()})
        assert all(account.owed >= 0 for account in accounts.values())

    def work(self, study, name=None, hits=2):
        name = name or self.chance.choice(sorted(self.present))

        def honest(slot, question):
            return (
                careful(slot, question) if isinstance(slot, Control) else self.chance.choice("EES")
            )

        worker, now = self.present[name], self.shared.now
        jobs = worker.work(study, careless if name in CARELESS else honest, hits)
        self.shared.now = now  # Or a deadline of the other study's might pass.
        for job in jobs:
            ((cents,),) = self.shared.rows(
                f"SELECT reward FROM {_HITS} WHERE hits.id = :id", id=job.hit_id
            )
            self.submitted[job.assignment_id] = worker.id, CURRENCIES[study.folder.name], cents
        return jobs

    def publish(self, study):
        study.publish(self.chance.randint(1, 6))

    def review(self, study):
        ruling = self.chance.choice(["keep", "drop", "reverse", None, None])
        named = {ruling: [self.shared.workers[self.chance.choice(OTHERS)].id]} if ruling else {}
        try:
            done = study.review(**named, reopen=self.chance.random() < 0.3, trust_gold=True)
        except StudyError as error:
            if "30 days" not in str(error):
                raise
        else:
            assert not done.refused

    def close(self, study):
        assert not study.close(trust_gold=True).refused

    def bonus(self, study):
        currency = CURRENCIES[study.folder.name]
        workers = sorted(
            {w for w, paid_in, _ in self.submitted.values() if paid_in == currency}, key=self._order
        )
        worker, reason = self.chance.choice(workers), self.chance.choice(["Thanks", "Well done"])
        study.bonus([worker], "0.25", reason)
        self.bonuses.add((worker, currency, reason))

    def edit(self, study):
        name, consent = study.folder.name, study.folder / "consent.txt"
        match self.chance.choice(["fixed", "terms", "consent"]):
            case "fixed":
                configure(study.folder, **self.chance.choice([{"id": "new"}, {"currency": "INR"}]))
                for command in (self.review, self.bonus, self.publish):
                    with pytest.raises(StudyError, match="cannot change"):
                        command(study)
                study.collect()
                configure(study.folder, id=name, currency=CURRENCIES[name])
            case "terms":
                terms = {
                    "reward": ["0.40", "0.55"],
                    "max_hits_per_worker": [2, 100],
                    "votes_per_item": [3, 5],
                    "stopping": ["fixed", "lossless"],
                    "on_fail": ["reject", "exclude"],
                }
                setting = self.chance.choice(sorted(terms))
                configure(study.folder, **{setting: self.chance.choice(terms[setting])})
            case "consent":
                consent.write_text(f"Terms of {name}, draft {self.chance.random()}")
                if self.chance.random() < 0.3:
                    consent.unlink()
                study.collect()

    def withdraw(self, study):
        if worker := self.present.get(self.chance.choice(OTHERS)):
            worker.withdraw(study)

    def erase(self, _study):
        if worker := self.present.pop(self.chance.choice(OTHERS), None):
            self.shared.market.erase_worker(worker.id)

    def jump(self, _study):
        self.shared.now += self.chance.choice([3600, 4 * 86_400, 31 * 86_400])

    def pay(self, study):
        payments = [Payment(a.worker_id, a.owed, a.currency) for a in study.payouts() if a.owed]
        for payment in study.record_payments(payments):
            self.paid[payment.worker, payment.currency] += payment.amount

    def finish(self, study):
        configure(study.folder, max_hits_per_worker=100)
        for name in OTHERS:  # Those who will not come back have said so.
            if name in self.present:
                study.review(drop=[name], trust_gold=True)
        study.publish()
        for _ in range(40):
            study.review(reopen=True, trust_gold=True)
            if study.status().complete_items == ITEMS:
                break
            for name in WILLING:
                self.work(study, name, hits=100)
        assert study.status().complete_items == ITEMS, study.status().next_steps
        self.check_pay()

    def _order(self, worker_id):
        return [worker.id for worker in self.shared.workers.values()].index(worker_id)


def run(tmp_path, seed, database=""):
    with ExitStack() as stack:
        world = World(SharedMarket(tmp_path, stack, database), seed)
        for _ in range(STEPS):
            world.step()
        for study in world.studies.values():
            world.finish(study)
        assert len(world.shared.rows("SELECT id FROM workers")) == len(WILLING + OTHERS)


@pytest.mark.slow
def test_on_sqlite(tmp_path, pytestconfig):
    first = pytestconfig.getoption("--fault-seed")
    for seed in range(first, first + pytestconfig.getoption("--fault-runs")):
        print(f"--fault-seed {seed}")
        (tmp_path / str(seed)).mkdir()
        run(tmp_path / str(seed), seed)


@pytest.mark.slow
def test_on_postgres(tmp_path, postgres_url):
    run(tmp_path, 0, postgres_url)
