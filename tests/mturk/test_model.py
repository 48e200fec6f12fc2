"""Our service model states what botocore's does, for as long as botocore has one."""

import json

import pytest
from botocore.exceptions import DataNotFoundError
from botocore.loaders import Loader

from annotate.mturk.model import botocore_files, extension
from annotate.mturk.session import new_session

# None of these changes a request or a reply.
REMARKS = {"documentation", "deprecated", "deprecatedMessage", "deprecatedSince", "idempotent"}


def facts(description):
    if not isinstance(description, dict):
        return description
    return {key: facts(value) for key, value in description.items() if key not in REMARKS}


def botocores(name):
    loader = Loader([Loader.BUILTIN_DATA_PATH], include_default_search_paths=False)
    try:
        return facts(loader.load_service_model("mturk", name))
    except DataNotFoundError:
        pytest.skip("this botocore has no MTurk to compare with")


def test_every_operation_shape_and_limit_agrees():
    ours, theirs = botocore_files()["service-2"], botocores("service-2")

    # Older releases lack `auth` and `protocols`.
    assert theirs.pop("metadata").items() <= ours.pop("metadata").items()
    assert ours == theirs


def test_every_paginator_agrees():
    assert botocore_files()["paginators-1"] == botocores("paginators-1")


def test_members_keep_their_order_which_the_aws_commands_output_follows():
    def order(model):
        return {name: list(shape.get("members", ())) for name, shape in model["shapes"].items()}

    assert order(botocore_files()["service-2"]) == order(botocores("service-2"))


def test_our_own_clients_know_the_extension_and_every_shape_that_it_names():
    client = new_session().client("mturk", endpoint_url="http://127.0.0.1:9")
    model = client.meta.service_model
    added, named = extension(), set()
    json.loads(json.dumps(added), object_hook=lambda entry: named.add(entry.get("shape")))

    assert {"CreateHIT", *added["operations"]} <= set(model.operation_names)
    assert named - set(model.shape_names) == {None}
    assert not set(added["operations"]) & set(botocore_files()["service-2"]["operations"])
