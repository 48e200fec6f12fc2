"""A study, its market and a few workers, driven through random steps over a bad network."""

import random
import tempfile
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    rule,
    run_state_machine_as_test,
)

from annotate.errors import StudyError, UnavailableError
from annotate.market.rules import work
from annotate.market.rules.refusals import RefusedError
from annotate.market.schema import base
from annotate.market.schema.requesters import request_tokens
from annotate.mturk import client
from annotate.mturk.xml import answers_xml
from annotate.units import decimal_text
from tests.faults.network import DOUBTS, FAULTS, Network
from tests.support.invariants import (
    ALWAYS,
    EXCUSES,
    Diary,
    answer,
    configure,
    create_study,
    ledger_agrees,
    read_books,
    require,
)
from tests.support.lab import Killed, Lab

ACCURACIES = {"Ana": 1, "Bo": 1, "Cy": 1, "Di": 0.5, "Ed": 0}
ITEMS, VOTES, TARGET_HOURLY = 16, 3, 600
MINUTE, HOUR, DAY = 60, 3600, 86_400
# Past the time allowed, the HITs' lifetime, and auto-approval.
WAITS = (31 * MINUTE, 3 * HOUR, 2 * DAY)
# Past ten runs, Hypothesis spends most of its time on near copies of earlier ones.
RUNS_PER_SEED = 8

# Into wider ranges Hypothesis mixes constants from whatever code is loaded, so runs would differ.
seeds = st.integers(0, 99)
deeds = st.sampled_from(
    ["review", "publish", "wait", "bonus", "overrule"] * 2 + ["top_up", "reopen", "watch", "close"]
)
networks = st.sampled_from([*[FAULTS, DOUBTS] * 3, *((fault,) for fault in FAULTS), ()])


class StillLab(Lab):
    """Time passes only when a step says so, so that a run can be repeated."""

    def clock(self):
        return 1_800_000_000 + self.offset


class Machine(RuleBasedStateMachine):
    def __init__(self, scratch, stopping, only, luck, seen):
        super().__init__()
        self.scratch, self.only, self.luck, self.seen = scratch, only, luck, seen
        self.stopping, self.stack, self.sound = stopping, ExitStack(), False

    @initialize(budget=st.sampled_from([500, 60, 500, 100]), luck=seeds, faults=networks)
    def start(self, budget, luck, faults):
        self.chance = random.Random(f"{self.luck} {luck}")
        scratch = self.stack.enter_context(tempfile.TemporaryDirectory(dir=self.scratch))
        ids = SimpleNamespace(randbelow=random.Random(0).randrange)
        self.stack.enter_context(mock.patch.object(base, "secrets", ids))
        self.stack.enter_context(mock.patch.object(client, "sleep"))
        create_study(
            folder := Path(scratch) / "study",
            ITEMS,
            id="faults",
            items_per_hit=2,
            votes_per_item=VOTES,
            stopping=self.stopping,
            lifetime="2h",
            auto_approve_after="1d",
            min_controls=4,
            reward="0.05",
            budget=decimal_text(budget),
            target_hourly=decimal_text(TARGET_HOURLY),
        )
        self.lab = StillLab(folder, self.stack)
        self.study, self.store = self.lab.study, self.lab.market.store
        self.ids = {i.name: i.worker_id for i in self.lab.market.invite(list(ACCURACIES))}
        honest = {self.ids[name] for name, accuracy in ACCURACIES.items() if accuracy == 1}
        self.diary = Diary(VOTES, budget, TARGET_HOURLY, honest)
        self.held, self.limit, self.careless = {}, 3, "Ed"
        self.command(partial(self.study.publish, self.limit), faults, again=True)
        self.bustle(10)

    @rule(deed=deeds, faults=networks, again=st.booleans())
    def step(self, deed, faults, again):
        """One rule for all: given several, Hypothesis turns most of them off in each run."""
        if call := getattr(self, deed)():
            self.command(call, faults, again)
        self.bustle(self.chance.choice([0, 4, 10]))
        self.check()

    def publish(self):
        """A careless newcomer comes too, or rejections would end with the first block."""
        self.limit += self.chance.choice([0, 2, 2])
        (newcomer,) = self.lab.market.invite([f"Newcomer {len(self.ids)}"])
        self.careless, self.ids[newcomer.name] = newcomer.name, newcomer.worker_id
        return partial(self.study.publish, self.limit)

    def review(self):
        return partial(self.study.review, trust_gold=True)

    def reopen(self):
        self.set_budget(self.diary.budget + 10)
        return partial(self.review(), reopen=True)

    def overrule(self):
        ruling = self.chance.choice(["reverse", "keep", "drop"])
        name = self.chance.choice([self.careless, "Ed", "Di", "Cy"])
        self.log(ruling, name)
        if ruling == "drop":
            self.diary.honest.discard(self.ids[name])
        return partial(self.review(), **{ruling: [name]})

    def watch(self):
        def interrupt(_round):
            raise Killed

        return partial(self.study.watch, trust_gold=True, on_round=interrupt)

    def close(self):
        return partial(self.study.close, trust_gold=True)

    def bonus(self):
        """Both reasons pay the same, so a list of payments cannot tell them apart by amount."""
        reason = self.chance.choice(["Thanks", "Sorry"])
        workers = sorted({a.worker_id for a in self.check().work if a.submitted_at}) or ["Ana"]
        self.diary.bonuses |= {(worker, reason): 3 for worker in workers}
        return partial(self.study.bonus, workers, "0.03", reason)

    def top_up(self):
        return self.study.top_up

    def wait(self):
        undecided, seconds = self.check().with_status("Submitted"), self.chance.choice(WAITS)
        self.log("time passes", f"{seconds} s")
        self.lab.offset += seconds
        with self.store.write() as tx:
            if seconds > DAY:  # As Amazon does.
                tx.db.execute(request_tokens.delete())
        books = self.check()
        if len(books.with_status("Submitted")) < len(undecided):
            self.log("auto-approved")
        if any(hit.expired and hit.free_places for hit in books.hits.values()):
            self.log("expired with free places")

    def teardown(self):
        """With the network mended and money to spare, the books must come to agree."""
        with self.stack:
            if self.sound and self.only in (None, "ledger_agrees"):
                self.set_budget(1_000_000)
                self.command(self.study.top_up, ())
                require("ledger_agrees", ledger_agrees(self.check(), self.diary, self.study))

    def set_budget(self, cents):
        self.diary.budget = cents
        configure(self.lab.folder, budget=decimal_text(cents))

    def command(self, call, faults, again=False):
        """With `again`, the user runs it once more if it was cut short."""
        mended = self.lab.interfere
        self.lab.interfere = network = Network(faults, self.chance, self.bustle, self.log)
        self.sound, ended = False, False
        try:
            assert not getattr(call(), "refused", ())
            ended = True
        except Killed:
            pass
        except UnavailableError:
            assert network.lost >= 3, "gave up without trying again"
        except StudyError as error:
            if not any(excuse in str(error) for excuse in EXCUSES):
                raise
            self.log("over budget" if "budget" in str(error) else "too early")
            ended = True
        finally:
            self.lab.interfere = mended
        self.check()
        if again and not ended:
            self.command(call, ())

    def check(self):
        self.sound = False
        books = read_books(self.lab.market)
        if any(a.id in self.diary.rejected for a in books.with_status("Approved")):
            self.seen["rejection reversed"] = 1
        self.diary.rejected.update(assignment.id for assignment in books.with_status("Rejected"))
        for promise in ALWAYS:
            if self.only in (None, promise.__name__):
                require(promise.__name__, promise(books, self.diary))
        self.sound = True
        return books

    def bustle(self, turns):
        """Workers accept, and then submit, return, or keep the HIT for their next turn."""
        for _ in range(turns):
            name = self.chance.choice([*ACCURACIES, self.careless, self.careless])
            if not (job := self.held.pop(name, None) or self.accept(name)):
                continue
            deed = self.chance.choice(["submits"] * 5 + ["submits twice", "returns", "holds"])
            self.log(deed, f"{name} on HIT {job.hit_seq}")
            if deed == "returns":
                with self.store.write() as tx:
                    work.give_back(tx, job)
            elif deed == "holds":
                self.held[name] = job
            else:
                self.lab.offset += MINUTE
                page = read_books(self.lab.market).hits[job.hit_seq].xml
                for _ in range(1 + (deed == "submits twice")):
                    self.submit(job.id, answer(page, ACCURACIES.get(name, 0), self.chance))

    def accept(self, name):
        with self.store.write() as tx:
            taken = work.accept_next(tx, self.ids[name], None)
            return taken and work.find(tx, taken)

    def submit(self, assignment, answers):
        try:
            with self.store.write() as tx:
                work.submit(tx, assignment, answers_xml(answers))
        except RefusedError:
            self.log("submitted too late")
        else:
            self.diary.answers.setdefault(assignment, answers)

    def log(self, event, subject=""):
        note(f"  {subject} {event}")
        self.seen.update([event, (subject, event)])


def drive(scratch, stopping, runs, steps, *, only=None, luck=0):
    """Check every invariant, or `only` one, and count what happened. Failures are not shrunk."""
    seen = Counter()
    for done in range(0, runs, RUNS_PER_SEED):
        options = settings(
            max_examples=min(RUNS_PER_SEED, runs - done),
            stateful_step_count=steps,
            phases=[Phase.generate],
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        own = f"{luck} {stopping} {done}"
        machine = seed(own)(lambda own=own: Machine(scratch, stopping, only, own, seen))
        run_state_machine_as_test(machine, settings=options)
    return seen
