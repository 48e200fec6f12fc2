"""Signs of bots and pasted texts, which are shown with their evidence and reject nobody."""

import json
from random import Random

import pandas as pd
import pytest

from annotate import Results
from annotate.rehearsal.visitor import Visitor
from tests.support.lab import annotate, configure

ESSAY = "It is worth noting that this text offers a rich tapestry of insights, number {}."


def flags(results):
    return {(worker, flag): said for worker, flag, said in results.flags().to_numpy()}


def sentence(chance):
    return " ".join("".join(chance.choices("abcdefgh", k=6)) for _ in range(8))


def test_an_instant_and_constant_bot_passes_the_controls_and_is_flagged(new_lab):
    texts = pd.DataFrame({"text": [f"{label} {n}" for n in range(15) for label in "xy"]})
    gold = pd.DataFrame({"text": ["x a", "y b"], "label": ["x", "y"]})
    lab = new_lab(source=texts, create={"task": "classify", "options": [*"xy"], "gold": gold})
    lab.study.publish()

    def slowly(slot, _):
        lab.offset += 3
        return slot.shown["text"][0]

    lab.work("ann", slowly)
    lab.work("bot", lambda *_: "x")

    assert flags(lab.study.results()).keys() == {("bot", "constant"), ("bot", "too fast")}
    shown = annotate("review", "--yes", cwd=lab.folder).stderr
    assert "“x” on 30 of 30 items, where 50% of the others' votes agree." in shown
    assert lab.statuses("bot") == {"Approved": 3}
    listed = json.loads(annotate("workers", "--format", "json", cwd=lab.folder).stdout)["flags"]
    assert [flag["worker"] for flag in listed] == ["bot", "bot"]
    page = lab.study.results().report()
    assert "too fast" in page
    assert ">bot<" not in page


def test_one_answer_throughout_is_no_sign_where_the_others_give_it_too():
    votes = [(n, w, "no" if w == "a" or n else "yes") for n in range(60) for w in "abc"]
    assert flags(Results.read(pd.DataFrame(votes, columns=["item", "worker", "label"]))) == {}


def test_copied_texts_are_flagged_and_equal_transcripts_are_not():
    chance = Random(0)
    shared = [sentence(chance) for _ in range(12)]

    def flagged(**writers):
        rows = [(n, w, write(n)) for w, write in writers.items() for n in range(12)]
        table = pd.DataFrame(rows, columns=["item", "worker", "answer"])
        return set(flags(Results.read(table, kind="text")))

    own = dict.fromkeys("abc", lambda _: sentence(chance))
    assert flagged(**own, d=ESSAY.format) == {("d", "copied")}
    pair = {"d": shared.__getitem__, "e": lambda n: shared[n].upper() + "!"}
    assert flagged(**own, **pair) == {("d", "copied"), ("e", "copied")}
    assert flagged(**dict.fromkeys("abcde", shared.__getitem__)) == set()


@pytest.fixture
def writing(new_lab):
    texts = pd.DataFrame({"text": ["Say something."]})
    lab = new_lab(source=texts, create={"task": "transcribe"}, count_typing=True)
    lab.study.publish()
    return lab


def test_counting_needs_consent_and_a_withdrawal_erases_the_counts(writing):
    (link,) = writing.market.invite(["bot"], base_url=writing.site)
    with Visitor(link.url) as visitor:
        assert visitor.accept_next() is None

    configure(writing.folder, count_typing=False)
    writing.study.collect()
    writing.work("script", lambda *_: "Some words.")
    assert flags(writing.study.results()).keys() == {("script", "no counts")}
    writing.market.erase_worker("script")
    assert writing.study.flags().empty


@pytest.mark.slow
def test_a_page_counts_keys_and_pastes_and_never_sends_a_key(writing, browser):
    for name in ("typist", "paster", "injector"):
        (link,) = writing.market.invite([name], base_url=writing.site)
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(link.url)
            page.get_by_role("link", name="Read").or_(
                page.get_by_role("button", name="Start")
            ).first.click()
            page.get_by_text("It never records which keys you press.").wait_for()
            page.get_by_role("button", name="I agree").click()
            if "/work/" not in page.url:
                page.get_by_role("button", name="Start").first.click()
            frame, text = page.frame_locator("#task"), ESSAY.format(name)
            frame.get_by_text("It never records which keys you press.").wait_for()
            box = frame.locator("textarea")
            box.click()
            if name == "typist":
                page.keyboard.type(text)
            else:
                page.keyboard.insert_text(text)
            if name == "paster":
                for keys in ("Control+a", "Control+c", "End", "Control+v", "Control+v"):
                    page.keyboard.press(keys)
            with page.expect_response("**/externalSubmit"):
                frame.get_by_role("button", name="Submit").click()

    found = flags(writing.study.results())
    assert found.keys() == {("paster", "pasted"), ("injector", "not typed")}
    size = len(ESSAY.format("paster"))
    assert found["paster", "pasted"].startswith(
        f"{2 * size} of {3 * size} characters came in 2 pastes"
    )
    counts = writing.study.mturk_results()["Answer.annotate_typing"]
    assert counts.str.fullmatch(r"\d+( \d+){4}").all()
