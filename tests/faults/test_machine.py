"""Random faults break no invariant, and each invariant does break without its safeguard."""

from collections import Counter

import pytest

from annotate.market.rules import work
from annotate.market.schema.questions import answers
from annotate.study import publish
from annotate.study.hits import orders, replacements
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.store import Ledger
from annotate.study.pay import bonuses
from tests.faults.machine import drive
from tests.faults.network import DOUBTS, FAULTS
from tests.support.invariants import Broken

TURNS_OF_EVENTS = {
    "submits twice",
    "returns",
    "submitted too late",
    "expired with free places",
    "auto-approved",
    "rejection reversed",
    "over budget",
}
CHANGES = {
    "CreateHITWithHITType",
    "CreateAdditionalAssignmentsForHIT",
    "UpdateExpirationForHIT",
    "AssociateQualificationWithWorker",
    "ApproveAssignment",
    "RejectAssignment",
    "CreateWorkerBlock",
    "SendBonus",
}


def test_a_short_run_breaks_nothing(tmp_path):
    seen = drive(tmp_path, "lossless", runs=2, steps=6)

    assert seen["submits"]
    assert seen.keys() & FAULTS


@pytest.mark.slow
def test_a_long_run_breaks_nothing(pytestconfig, tmp_path):
    """It must also have met what it is there to try."""
    runs, luck = (pytestconfig.getoption(name) for name in ("--fault-runs", "--fault-seed"))

    seen = Counter()
    for stopping in ("fixed", "lossless", "confident"):
        seen += drive(tmp_path, stopping, runs=runs, steps=15, luck=luck)

    print({event: n for event, n in seen.items() if isinstance(event, str)})
    assert {*FAULTS, *TURNS_OF_EVENTS} - seen.keys() == set()
    in_doubt = {operation for operation in CHANGES for fault in DOUBTS if seen[operation, fault]}
    assert in_doubt == CHANGES


def untokened(monkeypatch, operation):
    call = Endpoint.call

    def without_token(endpoint, name, **parameters):
        if name == operation:
            del parameters["UniqueRequestToken"]
        return call(endpoint, name, **parameters)

    monkeypatch.setattr(Endpoint, "call", without_token)


def hit_tokens(monkeypatch):
    untokened(monkeypatch, "CreateHITWithHITType")


def tokens_on_added_places(monkeypatch):
    untokened(monkeypatch, "CreateAdditionalAssignmentsForHIT")


def bonus_tokens(monkeypatch):
    untokened(monkeypatch, "SendBonus")


def budget_check(monkeypatch):
    for module in (publish, bonuses):
        monkeypatch.setattr(module, "_check_affordable", lambda *_: None)


def qualification_on_repacked_pages(monkeypatch):
    def open_to_all(endpoint, task, _voters):
        return orders.hit_type(endpoint, task)

    monkeypatch.setattr(replacements, "round_type", open_to_all)


def first_submission_stands(monkeypatch):
    submit = work.submit

    def overwrite(tx, assignment, xml):
        if not submit(tx, assignment, xml):
            theirs = answers.c.assignment_seq == work.find(tx, assignment).seq
            tx.db.execute(answers.update().where(theirs).values(xml=xml))

    monkeypatch.setattr(work, "submit", overwrite)


def statuses_read_back(monkeypatch):
    store = Ledger.store_assignments

    def only_new(ledger, fetched):
        known = ledger.read().assignments
        if new := [assignment for assignment in fetched if assignment.id not in known]:
            store(ledger, new)

    monkeypatch.setattr(Ledger, "store_assignments", only_new)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("take_out", "stopping", "invariant"),
    [
        (hit_tokens, "fixed", "no_duplicate_hit"),
        (tokens_on_added_places, "fixed", "no_duplicate_hit"),
        (bonus_tokens, "fixed", "no_duplicate_payment"),
        (first_submission_stands, "fixed", "no_lost_answer"),
        (qualification_on_repacked_pages, "lossless", "no_second_vote"),
        (budget_check, "fixed", "within_budget"),
        (statuses_read_back, "fixed", "ledger_agrees"),
    ],
)
def test_the_runs_notice_a_missing_safeguard(monkeypatch, tmp_path, take_out, stopping, invariant):
    take_out(monkeypatch)

    with pytest.raises(Broken, match=f"^{invariant}: "):
        drive(tmp_path, stopping, runs=100, steps=10, only=invariant)
