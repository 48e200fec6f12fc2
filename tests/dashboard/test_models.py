"""Models in the dashboard: labelling, checking, audits, mixing and flags."""

from tests.support.dashboard import phase, text
from tests.support.model_server import model_server
from tests.support.predictions import population


def test_an_owner_has_a_model_label_once_and_only_on_the_servers_own_address(server, monkeypatch):
    lab = server.study("first", gold="none", votes_per_item=2)
    owner = server.person("Olga", "owner", "first")
    owner.sees("No model server is set up", "models")
    with model_server() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        form = {"model": "<m>", "price_in": "2", "price_out": "8"}
        plan = owner.ask("label_by_model", **form, base_url="http://127.0.0.1:9/v1")
        assert (phase(plan), model.requests) == ("asking", [])
        assert "10 requests to <m>: $0.0" in text(plan)
        for _ in range(2):
            done = owner.confirm(plan)
        assert "10 of 10 items" in text(done)
        assert len(model.requests) == 10
    owner.sees("Asked a model. 10 requests", "log")

    lab.study.publish()
    lab.work("ann")
    lab.work("bob")
    compared = owner.ask("check_model", what="compare", epsilon="0.1")
    assert "too few to tell" in text(compared)
    assert "<m>" not in compared.text
    owner.sees("too fast", "workers")
    owner.sees("A median of 0.", "workers/1")


def test_an_audit_is_drawn_checked_and_mixed_with_no_terminal(server):
    table = population(300).drop(columns="truth").to_csv(index=False)
    owner = server.person("Olga", "owner")
    files = {"items": ("gpt.csv", table)}
    owner.ask("create", files, name="check", task="classify", total="100", votes="1")
    lab, owner = server.open("check"), owner.at("check")
    lab.study.publish()
    lab.work("ann", lambda slot, _: slot.shown["text"].split()[0])

    assert "on 100 of 300 items" in text(owner.ask("check_model", what="accuracy"))
    assert "PPI++" in text(owner.ask("check_model", what="estimate"))
    assert "of the bill for people" in text(owner.ask("mix", errors="15"))
    assert ",model," in owner.download("labels").text
