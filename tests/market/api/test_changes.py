"""A cursor finds every change to a HIT or its work, and nothing else."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotate.market.rules import work
from annotate.mturk.xml import answers_xml


@pytest.fixture
def changes(client):
    """`changes()` gives the rows that changed since it was last called, by HIT id."""
    cursor = {}

    def look():
        reply = client.list_changes(**cursor)
        cursor["Cursor"] = reply["Cursor"]
        return {row[0]: row[2:9] for row in json.loads(reply["Rows"])}

    return look


def test_each_change_shows(client, clock, publish, hire, complete, changes):
    hit, other, ann = publish(MaxAssignments=2), publish(), hire("ann")
    hit_id = hit["HITId"]
    assert changes().keys() == {hit_id, other["HITId"]}

    # places, deleted, expired, in progress, submitted, approved, rejected
    ann.accept(hit_id)
    assert changes()[hit_id] == [2, False, False, 1, 0, 0, 0]
    clock.now += 601
    assert changes()[hit_id] == [2, False, False, 0, 0, 0, 0]
    assignment = complete(hire("bob"), hit)
    assert changes()[hit_id] == [2, False, False, 0, 1, 0, 0]
    client.reject_assignment(AssignmentId=assignment, RequesterFeedback="No.")
    assert changes()[hit_id] == [2, False, False, 0, 1, 0, 1]
    complete(hire("cat"), hit)
    changes()
    clock.now += 3601
    assert changes()[hit_id] == [2, False, False, 0, 2, 1, 1]
    client.create_additional_assignments_for_hit(HITId=hit_id, NumberOfAdditionalAssignments=1)
    assert changes()[hit_id][0] == 3
    clock.now += 86_400
    assert [row[2] for row in changes().values()] == [True, True]
    client.delete_hit(HITId=other["HITId"])
    assert changes()[other["HITId"]][1]


@pytest.mark.parametrize("database", [""])
def test_what_has_not_changed_is_not_listed(publish, hire, complete, changes):
    """PostgreSQL may list a HIT again, while any older transaction runs on its server."""
    hit, _ = publish(), publish()
    changes()
    assert changes() == {}
    complete(hire("ann"), hit)
    assert changes().keys() == {hit["HITId"]}


def test_work_that_commits_after_a_look_shows_in_the_next(market, client, publish):
    hit_id, (ann,) = publish()["HITId"], market.invite(["ann"])
    with ThreadPoolExecutor() as elsewhere, market.store.write() as tx:
        work.submit(tx, work.accept(tx, ann.worker_id, hit_id), answers_xml({"label": "E"}))
        during = elsewhere.submit(client.list_changes).result(timeout=30)
    after = client.list_changes(Cursor=during["Cursor"])

    assert [json.loads(reply["Rows"])[0][6] for reply in (during, after)] == [0, 1]


def test_a_cursor_from_before_a_restored_backup_lists_everything(client, publish):
    publish()
    reply = client.list_changes(Cursor=2**62)
    assert (reply["Complete"], reply["NumResults"]) == (True, 1)
