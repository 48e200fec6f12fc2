"""Where a worker stands with the tests that open work asks for."""

from dataclasses import dataclass
from typing import Literal

from annotate.market.rules import offers, qualifying, requirements
from annotate.market.rules.refusals import Refusal
from annotate.market.store import Row, Transaction


@dataclass(frozen=True)
class RequiredTest:
    """A test, and a row of `TERMS` for work that asks for it."""

    test: qualifying.Offered
    terms: Row
    state: Literal["ahead", "failed", "passed"]
    """Failed is also a test that was left until its time ran out."""

    @property
    def path(self) -> str:
        return f"/qualifications/{self.test.type_id}"


def required_tests(tx: Transaction, worker_id: str) -> list[RequiredTest]:
    """List the tests that open work asks for, but for those that are pending or were revoked."""
    tests = {
        offered.type_id: offered
        for offered in qualifying.requestable(tx, worker_id)
        if offered.has_test and offered.status not in ("pending", "revoked")
    }
    required = []
    for offer in offers.list_offers(tx, worker_id) if tests else ():
        for requirement in offer.terms.requirements:
            test = tests.get(requirement["QualificationTypeId"])
            if test is None or requirement["Comparator"] == "DoesNotExist":
                continue
            if requirements.score_meets(requirement, test.score):
                required.append(RequiredTest(test, offer.terms, "passed"))
            elif offer.refusal is Refusal.NOT_QUALIFIED:
                ahead = test.status in ("available", "testing")
                required.append(RequiredTest(test, offer.terms, "ahead" if ahead else "failed"))
    return required


def by_test(tx: Transaction, worker_id: str) -> dict[str, RequiredTest]:
    """Return one for each test. A test is passed only if it opens all the work that asks for it."""
    ordered = sorted(required_tests(tx, worker_id), key=lambda each: each.state != "passed")
    return {each.test.type_id: each for each in ordered}
