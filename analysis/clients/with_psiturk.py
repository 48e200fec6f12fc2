"""A study's life through psiTurk's `MTurkServices`. Start it with run.py."""

import os
from datetime import timedelta
from typing import Any

from checks import check, first_answer
from psiturk.amt_services import MTurkServices


def data(response: Any) -> Any:
    if not response.success:
        raise response.exception
    return response.data


turk = MTurkServices()
check("balance", float(data(turk.check_balance())), 10_000)
kind = turk.mtc.create_qualification_type(
    Name="Took part", Description="Earlier study", QualificationTypeStatus="Active"
)["QualificationType"]["QualificationTypeId"]
check("qualification types", len(data(turk.list_qualification_types("took"))), 1)
settings = {
    "title": "Answer me",
    "description": "An experiment",
    "keywords": "psychology, perception",
    "reward": 0.5,
    "duration": timedelta(hours=1),
    "lifetime": timedelta(days=1),
    "max_assignments": 2,
    "ad_location": os.environ["TASK_URL"],
    "approve_requirement": 95,
    "number_hits_approved": 0,
    "require_master_workers": False,
    "us_only": True,
    "require_qualification_ids": [],
    "block_qualification_ids": [kind],
    "advanced_qualifications": [],
}
hit = data(turk.create_hit(settings))["HITId"]
for _ in range(11):
    data(turk.create_hit({**settings, "title": "Leave me"}))
check("HITs over two pages", len(data(turk.get_all_hits())), 12)
work = first_answer(lambda: data(turk.get_assignments("Submitted", hit)))["assignmentId"]
check("undecided", data(turk.get_hit(hit)).options["number_submissions_needing_action"], 1)
data(turk.reject_assignment(work))
check("rejection", data(turk.get_assignment(work))["status"], "Rejected")
data(turk.unreject_assignment(work))
check("reversal", data(turk.get_assignment(work))["status"], "Approved")
check("second approval refused", turk.approve_assignment(work).success, False)
data(turk.bonus_assignment(work, None, 0.25, "Accurate"))
check("bonus", turk.mtc.list_bonus_payments(HITId=hit)["BonusPayments"][0]["BonusAmount"], "0.25")
data(turk.extend_hit(hit, 3, 60))
check("extension", data(turk.get_hit(hit)).options["max_assignments"], 5)
check("early deletion refused", turk.delete_hit(hit).success, False)
data(turk.expire_hit(hit))
check("expiry", data(turk.get_hit(hit)).options["is_expired"], True)
data(turk.delete_hit(hit))
check("deletion", len(data(turk.get_all_hits())), 11)
