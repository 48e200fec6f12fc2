"""The sentence-pair tasks in Chromium: a worker's keys become the export's labels.

Set SCREENSHOTS to a folder to keep a picture of each page.
"""

import os

import pytest

from tests.market.site.test_accessibility import press
from tests.support.accessibility import LAPTOP, OVERFLOWS, PHONE, RUN, SETUP
from tests.support.lab import write_csv

pytestmark = pytest.mark.slow

FIRST, SECOND = "A violinist is playing <b>outside</b> a café", "Someone is making music"


@pytest.mark.parametrize(
    ("task", "keys", "labels"),
    [
        ("entailment", "12", ["entailment", "entailment", "neutral"]),
        ("relatedness", "43", [3.5, 4, 3]),
    ],
)
def test_both_orders_by_keyboard(page, new_lab, tmp_path, task, keys, labels):
    source = write_csv(tmp_path / "in.csv", [("sentence_A", "sentence_B"), (FIRST, SECOND)])
    lab = new_lab(source=source, create={"task": task, "votes": 2}, min_accuracy=0.0)
    lab.study.publish()
    page.add_init_script(SETUP)
    page.goto(lab.market.invite(["ann"], base_url=lab.site)[0].url)
    page.goto(f"{lab.site}/hits/{lab.hits()[0]['HITId']}")
    press(page, "Accept and start")
    frame = page.frame_locator("#task")

    for key, shown in zip(keys, [[FIRST, SECOND], [SECOND, FIRST]], strict=True):
        frame.get_by_text("Answered: 0 of 3").wait_for()
        sentences = frame.locator(".item bdi").all_inner_texts()
        assert shown in [sentences[n : n + 2] for n in (0, 2, 4)]
        frame.locator(".question").first.focus()
        page.keyboard.type(key * 3)
        frame.get_by_text("Answered: 3 of 3").wait_for()
        scheme, size = ("light", LAPTOP) if shown[0] == FIRST else ("dark", PHONE)
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size(size)
        assert page.evaluate(RUN) == []
        assert not any(each.evaluate(OVERFLOWS) for each in page.frames)
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{task}-{scheme}.png")
        with page.expect_navigation():
            page.keyboard.press("Enter")

    lab.study.collect()
    table = lab.study.results().labels()
    assert table[["label", "label_AB", "label_BA"]].to_numpy().tolist() == [labels]
