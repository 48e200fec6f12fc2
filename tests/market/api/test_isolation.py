"""Requesters cannot see or touch each other's data. The cases come from the service model."""

import pytest
from botocore import xform_name
from botocore.exceptions import ClientError

from annotate.market.operations import OPERATIONS
from annotate.market.rules import complaints, qualifying, work
from annotate.market.schema import metadata
from annotate.market.schema.people import workers
from annotate.mturk.session import service_model
from annotate.mturk.xml import html_question

FILLERS = {
    "BonusAmount": "1",
    "Currency": "USD",
    "ExpireAt": 0,
    "LifetimeInSeconds": 60,
    "MustBeRequestable": False,
    "NumberOfAdditionalAssignments": 1,
    "Question": html_question("<p>Question</p>"),
}


def shape_of(operation):
    model = service_model()
    return model["shapes"][model["operations"][operation]["input"]["shape"]]


def filled(operation, **members):
    required = shape_of(operation).get("required", ())
    return {name: FILLERS.get(name, "x") for name in required} | members


def everything(market):
    with market.store.read() as tx:
        return {
            name: tx.db.execute(table.select()).all() for name, table in metadata.tables.items()
        }


@pytest.fixture
def ann(worker):
    return worker("ann")


@pytest.fixture
def owned(market, client, publish, define, ann, worker, do):
    """One of everything that the client can own, by the parameter that names it."""
    type_id = define()
    client.associate_qualification_with_worker(QualificationTypeId=type_id, WorkerId=ann)
    requirement = {"QualificationTypeId": type_id, "Comparator": "Exists"}
    hit = publish(QualificationRequirements=[requirement], MaxAssignments=2, UniqueRequestToken="t")
    assignment_id, bob = do(ann, hit), worker("bob")
    client.send_bonus(WorkerId=ann, AssignmentId=assignment_id, BonusAmount="1", Reason="Thanks.")
    client.reject_assignment(AssignmentId=assignment_id, RequesterFeedback="No.")
    client.put_project(Name="x", Currency="USD", HITTypeIds=[hit["HITTypeId"]])
    with market.store.write() as tx:
        qualifying.start_request(tx, bob, type_id)
        complaints.appeal(tx, work.find(tx, assignment_id), "Please look again.")
    client.create_worker_block(WorkerId=bob, Reason="Spam.")
    client.update_expiration_for_hit(HITId=hit["HITId"], ExpireAt=0)
    (asked,) = client.list_qualification_requests()["QualificationRequests"]
    return {
        "HITId": hit["HITId"],
        "HITTypeId": hit["HITTypeId"],
        "HITTypeIds": [hit["HITTypeId"]],
        "AssignmentId": assignment_id,
        "QualificationTypeId": type_id,
        "QualificationRequestId": asked["QualificationRequestId"],
        "ComplaintId": client.list_complaints()["Complaints"][0]["ComplaintId"],
    }


def test_anothers_id_is_as_good_as_no_id_in_every_operation(market, requester, owned, ann):
    other = requester("other")
    terms = {"Title": "t", "Description": "d", "Reward": "1", "AssignmentDurationInSeconds": 60}
    own = other.create_hit(**filled("CreateHIT", **terms, Question=FILLERS["Question"]))["HIT"]
    own_ids = {"HITId": own["HITId"], "HITTypeId": own["HITTypeId"], "WorkerId": ann}
    before, tried = everything(market), set()

    assert other.get_answers(HITIds=[owned["HITId"]])["Rows"] == "[]"
    assert "Project" not in other.get_project(Name="x", HITId=owned["HITId"])
    for operation in OPERATIONS.keys() - {"GetProject", "GetAnswers"}:
        shape = shape_of(operation)
        ids = {name for name in shape["members"] if name.endswith(("Id", "Ids"))}
        base = filled(operation, **{n: v for n, v in own_ids.items() if n in filled(operation)})
        cases = [
            {name: owned[name]}
            for name in ids - {"WorkerId", "WorkerIds", "HITLayoutId", "FormerHITIds"}
        ]
        if "QualificationRequirements" in shape["members"]:
            needs = {"QualificationTypeId": owned["QualificationTypeId"], "Comparator": "Exists"}
            cases.append(terms | {"QualificationRequirements": [needs]})
        for case in cases:
            with pytest.raises(ClientError, match="does not exist"):
                getattr(other, xform_name(operation))(**base | case)
            tried.add(operation)

    assert len(tried) >= 29
    assert everything(market) == before


def test_lists_hold_nothing_of_anothers(client, requester, owned):
    other, lists = requester("other"), []
    for operation in OPERATIONS:
        request = filled(operation)
        needs_an_id = operation == "ListBonusPayments" or any(n.endswith("Id") for n in request)
        if operation.startswith("List") and not needs_an_id:
            assert getattr(other, xform_name(operation))(**request)["NumResults"] == 0
            lists.append(getattr(client, xform_name(operation))(**request)["NumResults"])
    assert lists.count(1) >= 7
    assert other.list_hits_for_qualification_type(QualificationTypeId="0" * 18 + "71")["HITs"] == []


def test_blocks_names_and_tokens_are_each_requesters_own(market, client, requester, owned, do):
    other = requester("other")
    blocked = client.list_worker_blocks()["WorkerBlocks"][0]["WorkerId"]
    terms = {"Reward": "1", "AssignmentDurationInSeconds": 60, "Question": FILLERS["Question"]}
    hit = other.create_hit(**filled("CreateHIT", **terms), UniqueRequestToken="t")["HIT"]
    other.create_qualification_type(Name="Skill", Description="d", QualificationTypeStatus="Active")

    other.delete_worker_block(WorkerId=blocked)

    assert client.list_worker_blocks()["NumResults"] == 1
    assert other.get_assignment(AssignmentId=do(blocked, hit))["HIT"]["HITId"] == hit["HITId"]


def test_names_and_messages_are_for_those_who_worked_for_you(
    market, client, publish, ann, worker, do, inbox
):
    def roster(requester):
        reply = requester.list_workers()
        return [found["Name"] for found in reply["Workers"]], reply["Complete"]

    hit, bob = publish(MaxAssignments=2), worker("bob")
    do(ann, hit)
    with market.store.write() as tx:
        work.accept(tx, bob, hit["HITId"])

    reply = client.notify_workers(Subject="Hi", MessageText="<b>", WorkerIds=[ann, bob, "AX", ann])

    assert roster(client) == (["ann"], False)
    assert roster(market.client()) == (["ann", "bob"], True)
    failures = reply["NotifyWorkersFailureStatuses"]
    assert [failure["WorkerId"] for failure in failures] == [bob, "AX"]
    assert {failure["NotifyWorkersFailureCode"] for failure in failures} == {"HardFailure"}
    assert inbox() == [(ann, "Hi", "<b>")]
    do(bob, hit)
    assert roster(client) == (["ann", "bob"], True)


def test_a_closed_account_is_paid_but_not_named_or_written_to(
    market, client, publish, define, ann, do, inbox
):
    assignment_id = do(ann, publish())
    with market.store.write() as tx:
        tx.db.execute(workers.update().values(closed_at=tx.now))

    reply = client.notify_workers(Subject="Hi", MessageText="Hello, Ann.", WorkerIds=[ann])
    client.associate_qualification_with_worker(
        QualificationTypeId=define(), WorkerId=ann, SendNotification=True
    )
    client.send_bonus(WorkerId=ann, AssignmentId=assignment_id, BonusAmount="1", Reason="Thanks.")

    assert (len(reply["NotifyWorkersFailureStatuses"]), inbox()) == (1, [])
    assert client.list_workers()["Workers"] == []
    assert client.list_bonus_payments(AssignmentId=assignment_id)["NumResults"] == 1
