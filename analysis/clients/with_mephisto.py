"""A study's life through Mephisto's `mturk_utils`. Start it with run.py."""

import os
from types import SimpleNamespace

import boto3
from checks import check, first_answer
from mephisto.abstractions.providers.mturk import mturk_utils as turk

session = boto3.Session(profile_name="a_requester", region_name="us-east-1")
client = session.client("mturk", endpoint_url=turk.SANDBOX_ENDPOINT, config=turk.botoconfig)
worker = os.environ["mturk_worker_id"]  # noqa: SIM112
check("sandbox recognized", turk.client_is_sandbox(client), True)
check("balance", turk.get_requester_balance(client), 10_000)
kind = turk.find_or_create_qualification(client, "trained_sandbox", "Did the training")
check("qualification found", turk.find_qualification(client, "trained_sandbox"), (True, kind))
turk.give_worker_qualification(client, worker, kind, 3)
needs = [
    {"qualification_name": "trained", "comparator": "GreaterThan", "value": 2},
    {"qualification_name": "banned", "comparator": "DoesNotExist", "value": None},
]


def hit_type(title: str) -> object:
    task = SimpleNamespace(
        task_title=title,
        task_description="A task",
        task_tags=["chat", "test"],
        task_reward=0.3,
        assignment_duration_in_seconds=1800,
    )
    return turk.create_hit_type(client, task, needs)


url = os.environ["TASK_URL"] + "?a=1&b=2"
_, hit, _ = turk.create_hit_with_hit_type(client, 0, url, hit_type("Answer me"))
work = first_answer(lambda: turk.get_assignments_for_hit(client, hit))["AssignmentId"]
check("reviewable", turk.get_hit(client, hit)["HIT"]["HITStatus"], "Reviewable")
turk.reject_work(client, work, "Too quick")
check("rejected", turk.get_assignment(client, work)["Assignment"]["AssignmentStatus"], "Rejected")
turk.approve_assignments_for_hit(client, hit, override_rejection=True)
check("approved", turk.get_assignment(client, work)["Assignment"]["AssignmentStatus"], "Approved")
check("bonus", turk.pay_bonus(client, worker, 0.1, work, "Thanks", "token-1"), True)
check("message", turk.email_worker(client, worker, "Hello", "More soon"), (True, ""))
check("message to nobody", turk.email_worker(client, "ANOBODY", "Hello", "More soon")[0], False)
turk.block_worker(client, worker, "Spam")
check("block", turk.is_worker_blocked(client, worker), True)
turk.unblock_worker(client, worker, "A mistake")
check("unblock", turk.is_worker_blocked(client, worker), False)
turk.remove_worker_qualification(client, worker, kind)
_, unused, _ = turk.create_hit_with_hit_type(client, 650, url, hit_type("Leave me"))
turk.expire_hit(client, unused)
expired = turk.get_hit(client, unused)["HIT"]
check("expiry", (expired["HITStatus"], expired["NumberOfAssignmentsAvailable"]), ("Reviewable", 1))
turk.create_compensation_hit_with_hit_type(client, "Our server failed", hit_type("Compensation"))
hits = [hit for hits in turk.get_outstanding_hits(client).values() for hit in hits]
check("HITs, with a compensation form", len(hits), 3)
still_open = turk.expire_and_dispose_hits(client, hits, quiet=True)
check("open HIT expired, not deleted", len(still_open), 1)
check("then deleted", turk.expire_and_dispose_hits(client, still_open, quiet=True), [])
turk.delete_qualification(client, kind)
check("qualification deleted", turk.find_qualification(client, "trained_sandbox"), (True, None))
