import json

import pytest
from botocore.exceptions import ClientError

from annotate.market import Market
from annotate.mturk.xml import html_question

TARGET = "MTurkRequesterServiceV20170117."


def state(client, hit):
    found = client.get_hit(HITId=hit["HITId"])["HIT"]
    counters = (found[f"NumberOfAssignments{n}"] for n in ("Available", "Pending", "Completed"))
    return found["HITStatus"], *counters


def test_a_hit_comes_back_as_it_was_sent(publish, clock):
    hit = publish("<p>é 🐶</p>", MaxAssignments=3, RequesterAnnotation="batch 1", Reward="1.5")

    assert hit["Question"] == html_question("<p>é 🐶</p>")
    assert (hit["Reward"], hit["RequesterAnnotation"]) == ("1.50", "batch 1")
    assert (hit["QualificationRequirements"], hit["HITReviewStatus"]) == ([], "NotReviewed")
    assert hit["Expiration"].timestamp() == clock.now + 86_400
    assert len(hit["HITId"]) == 30


def test_equal_properties_share_a_hit_type(publish):
    assert publish()["HITTypeId"] == publish(Reward="0.4")["HITTypeId"]
    assert publish()["HITTypeId"] != publish(Reward="0.41")["HITTypeId"]


def test_states_and_counters_follow_the_work(client, publish, hire, refused):
    hit, ann = publish(), hire("ann")
    assert state(client, hit) == ("Assignable", 1, 0, 0)
    job = ann.accept(hit["HITId"])
    assert state(client, hit) == ("Unassignable", 0, 1, 0)
    with refused("InvalidHITState", "currently in the state 'Unassignable'"):
        client.delete_hit(HITId=hit["HITId"])
    ann.submit(job, {"label": "E"})
    assert state(client, hit) == ("Reviewable", 0, 0, 0)
    with refused("InvalidHITState", "Approve or reject"):
        client.delete_hit(HITId=hit["HITId"])
    client.reject_assignment(AssignmentId=job.assignment_id, RequesterFeedback="No.")
    assert state(client, hit) == ("Reviewable", 0, 0, 1)

    client.delete_hit(HITId=hit["HITId"])

    assert state(client, hit)[0] == "Disposed"
    assert client.list_hits()["HITs"] == []
    with refused("InvalidHITState", "'Disposed'"):
        client.delete_hit(HITId=hit["HITId"])
    with refused("HITDoesNotExist"):
        client.update_expiration_for_hit(HITId=hit["HITId"], ExpireAt=2_000_000_000)


def test_a_hit_expires_and_reopens(client, publish, hire, clock):
    hit, ann = publish(MaxAssignments=2), hire("ann")
    clock.now += 86_400
    assert state(client, hit) == ("Reviewable", 2, 0, 0)
    assert ann.accept_next() is None

    client.update_expiration_for_hit(HITId=hit["HITId"], ExpireAt=clock.now + 60)
    job = ann.accept_next()
    client.update_expiration_for_hit(HITId=hit["HITId"], ExpireAt=0)

    assert state(client, hit) == ("Unassignable", 1, 1, 0)
    ann.submit(job, {"label": "E"})
    assert state(client, hit) == ("Reviewable", 1, 0, 0)


def test_a_token_lasts_for_ever_and_names_the_first_hit(client, publish, clock, refused):
    hit = publish(UniqueRequestToken="one")
    clock.now += 400 * 86_400
    with refused("HitAlreadyExists", f'The HIT with ID "{hit["HITId"]}" already exists.'):
        publish(UniqueRequestToken="one")
    assert client.list_hits()["NumResults"] == 1


def test_a_refused_request_does_not_spend_its_token(publish, refused):
    with refused("XMLParseError", "There was an error parsing the XML"):
        publish(UniqueRequestToken="one", Question="<oops")
    assert publish(UniqueRequestToken="one")["HITStatus"] == "Assignable"


def test_places_are_added_once_per_token(client, publish, refused):
    hit = publish(MaxAssignments=9)
    more = {"HITId": hit["HITId"], "NumberOfAdditionalAssignments": 2, "UniqueRequestToken": "t"}
    client.create_additional_assignments_for_hit(**more)
    with refused("RequestError", 'The idempotency token "t" has already been processed.'):
        client.create_additional_assignments_for_hit(**more)
    assert state(client, hit) == ("Assignable", 11, 0, 0)


def test_only_the_empty_last_page_lacks_a_token(client, publish, refused):
    ids = [publish()["HITId"] for _ in range(20)]

    pages = list(client.get_paginator("list_hits").paginate())

    assert [(p["NumResults"], "NextToken" in p) for p in pages] == [(10, True)] * 2 + [(0, False)]
    assert [hit["HITId"] for page in pages for hit in page["HITs"]] == ids
    for token in ("nonsense", "after-9999999999"):
        with refused("ParameterValidationError", "NextToken"):
            client.list_hits(NextToken=token)


def test_what_breaks_a_limit_is_refused_by_name(client, publish):
    entity = '<!DOCTYPE a [<!ENTITY b "c">]><HTMLQuestion>&b;</HTMLQuestion>'
    locale = {"QualificationTypeId": "00000000000000000071", "Comparator": "Exists"}
    for changes, named in [
        ({"Reward": "0.405"}, "Reward"),
        ({"Reward": "9" * 30}, "Reward"),
        ({"Reward": "1\n"}, "Reward"),
        ({"Title": "x" * 129}, "Title"),
        ({"Title": " "}, "Title"),
        ({"Title": "half \ud83d"}, "Title"),
        ({"MaxAssignments": 0}, "MaxAssignments"),
        ({"MaxAssignments": 2**70}, "MaxAssignments"),
        ({"LifetimeInSeconds": 29}, "LifetimeInSeconds"),
        ({"AutoApprovalDelayInSeconds": 2_592_001}, "AutoApprovalDelayInSeconds"),
        ({"UniqueRequestToken": "x" * 65}, "UniqueRequestToken"),
        ({"Question": entity}, "DTD"),
        ({"Question": "<ExternalQuestion/>"}, "no ExternalURL"),
        ({"HITReviewPolicy": {"PolicyName": "x"}}, "does not support"),
        ({"AssignmentReviewPolicy": {"PolicyName": "x"}}, "parameter AssignmentReviewPolicy"),
        ({"HITLayoutId": "3ABC"}, "--mturk-template"),
        ({"Question": html_question("<crowd-polygon>")}, "not support.*crowd-polygon"),
        ({"QualificationRequirements": [locale | {"Comparator": "Is"}]}, "enum value set"),
    ]:
        with pytest.raises(ClientError, match=named):
            publish(**changes)
    assert client.list_hits()["HITs"] == []


def test_unknown_and_unimplemented_things_say_so(client, market, refused):
    with refused("HITDoesNotExist", "Hit NOPE does not exist."):
        client.get_hit(HITId="NOPE")
    with refused("ValidationException", "less than or equal to 100"):
        client.list_hits(MaxResults=101)
    with refused("RequestError", "does not support the operation GetFileUploadURL"):
        client.get_file_upload_url(AssignmentId="A", QuestionIdentifier="q")
    for operation, body, kind in [
        ("Dance", b"{}", "UnknownOperationException"),
        ("GetHIT", b"{", "SerializationException"),
        ("GetHIT", b"[]", "ValidationException"),
        ("GetHIT", b"{}", "ValidationException"),
        ("ListHITs", b'{"MaxResults": true}', "ValidationException"),
        ("UpdateExpirationForHIT", b'{"HITId": "A", "ExpireAt": NaN}', "ValidationException"),
    ]:
        status, reply = market.handle(TARGET + operation, body)
        assert (status, json.loads(reply)["__type"]) == (400, kind)


def test_hits_are_set_aside_for_review_and_back(client, publish, hire, complete, refused):
    def listed(**filters):
        return [hit["HITId"] for hit in client.list_reviewable_hits(**filters)["HITs"]]

    done, held, expired, still_open = publish(), publish(), publish(Reward="1"), publish()
    ann = hire("ann")
    complete(ann, done)
    ann.accept(held["HITId"])
    for hit in (held, expired):
        client.update_expiration_for_hit(HITId=hit["HITId"], ExpireAt=0)
    assert listed() == [done["HITId"], expired["HITId"]]
    assert listed(HITTypeId=expired["HITTypeId"]) == [expired["HITId"]]
    with refused("InvalidHITState", "'Assignable'. This operation can be called with a status of"):
        client.update_hit_review_status(HITId=still_open["HITId"])
    with refused("InvalidHITState", "status of: Reviewing"):
        client.update_hit_review_status(HITId=done["HITId"], Revert=True)

    for hit in (done, expired):
        client.update_hit_review_status(HITId=hit["HITId"])
    assert (listed(), listed(Status="Reviewing")) == ([], [done["HITId"], expired["HITId"]])
    client.update_hit_review_status(HITId=done["HITId"], Revert=True)
    client.delete_hit(HITId=expired["HITId"])
    assert (listed(), listed(Status="Reviewing")) == ([done["HITId"]], [])

    client.update_hit_review_status(HITId=done["HITId"])
    client.create_additional_assignments_for_hit(
        HITId=done["HITId"], NumberOfAdditionalAssignments=1
    )
    complete(hire("bob"), done)
    assert listed() == [done["HITId"]]


def test_a_new_type_cannot_change_the_pay_of_accepted_work(client, publish, hire, refused):
    hit, ann = {"HITId": publish()["HITId"]}, hire("ann")
    cheaper, retitled = publish(Reward="0.10"), publish(Title="Better title")
    job = ann.accept(hit["HITId"])
    with refused("InvalidHITState", "its reward cannot change"):
        client.update_hit_type_of_hit(**hit, HITTypeId=cheaper["HITTypeId"])

    client.update_hit_type_of_hit(**hit, HITTypeId=retitled["HITTypeId"])
    client.update_hit_type_of_hit(HITId=retitled["HITId"], HITTypeId=cheaper["HITTypeId"])

    ann.submit(job, {"label": "E"})
    found = client.get_assignment(AssignmentId=job.assignment_id)["HIT"]
    assert (found["Title"], found["Reward"]) == ("Better title", "0.40")
    assert client.get_hit(HITId=retitled["HITId"])["HIT"]["Reward"] == "0.10"
    client.put_project(Name="p", Currency="EUR", HITTypeIds=[publish()["HITTypeId"]])
    with refused("InvalidHITState", "its project cannot change"):
        client.update_hit_type_of_hit(**hit, HITTypeId=publish()["HITTypeId"])


def test_a_workers_share_follows_a_hit_to_its_new_type(client, publish, hire, complete):
    ann, done, retitled = hire("ann"), publish(), publish(Title="Better title")
    complete(ann, done)
    client.update_hit_type_of_hit(HITId=done["HITId"], HITTypeId=retitled["HITTypeId"])
    untouched = publish()
    for name, hit in [("old", untouched), ("new", retitled)]:
        client.put_project(
            Name=name, Currency="USD", HITTypeIds=[hit["HITTypeId"]], MaxHITsPerWorker=1
        )

    assert ann.accept_next().hit_id == untouched["HITId"]
    complete(ann, untouched)
    assert ann.accept_next() is None


def test_the_client_ignores_the_users_aws_settings(market, publish, tmp_path, monkeypatch):
    hit = publish()
    (tmp_path / "config").write_text("[not ini")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    for name in ("PROFILE", "RETRY_MODE", "MAX_ATTEMPTS", "DEFAULTS_MODE", "ENDPOINT_URL"):
        monkeypatch.setenv(f"AWS_{name}", "nonsense")
    monkeypatch.setenv("AWS_USE_FIPS_ENDPOINT", "true")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")

    with Market(market.folder, database=market.database, clock=market.clock) as reopened:
        assert reopened.client().list_hits()["HITs"] == [hit]
