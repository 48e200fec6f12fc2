"""A transcription study, from its creation through a real browser to a training set."""

import importlib.util
import json
import os
import subprocess
import sys

import pytest

from annotate import rehearse
from annotate.study.folder.controls import Control
from annotate.study.ledger.store import read_record
from tests.questions.text.recordings import tone
from tests.support.lab import annotate, configure, read_csv, write_csv

SAID = {
    "0.wav": 'She said: "no, <b>never</b>".\nThen she left.',
    "test 1.wav": "None",
    "2.wav": "今天天气很好 😀",
    "3.wav": "007",
}
GOLD = {f"gold{n}.wav": f"Train {n} leaves\nat platform {n + 10}." for n in range(4)}
# Streamed as Arrow, since any other way imports PyTorch to decode the sound.
LOAD = """
import datasets, json, sys
loaded = datasets.load_dataset("audiofolder", data_dir=sys.argv[1], streaming=True)
assert all(isinstance(rows.features["audio"], datasets.Audio) for rows in loaded.values())
tables = {name: next(rows.with_format("arrow").iter(100)) for name, rows in loaded.items()}
print(json.dumps({name: table.to_pylist() for name, table in tables.items()}))
"""


@pytest.fixture
def clips(tmp_path):
    for pitch, name in enumerate([*SAID, *GOLD], 1):
        (tmp_path / name).write_bytes(tone(pitch))
    write_csv(tmp_path / "gold.csv", [("audio", "transcript"), *GOLD.items()])
    rows = ((number, *clip) for number, clip in enumerate(SAID.items()))
    return write_csv(tmp_path / "clips.csv", [("id", "audio", "truth"), *rows])


@pytest.fixture
def lab(new_lab, clips):
    create = {"task": "transcribe", "votes": 2, "gold": clips.with_name("gold.csv")}
    lab = new_lab(source=clips, create=create)
    configure(lab.folder, controls_per_hit=4, min_controls=4)
    return lab


def heard(slot, question=None):
    text = (SAID | GOLD)[slot.shown["audio"]]
    return text.upper().replace("AT ", "ON ") if isinstance(slot, Control) else text


@pytest.mark.slow
def test_what_is_typed_is_exported_and_a_lazy_worker_is_rejected(lab, page):
    lab.study.publish()
    (published,) = read_record(lab.folder).pages.values()
    typed = [heard(slot) for slot in published.slots]
    assert lab.work("Lazy", lambda slot, question: "no speech") == 1

    page.goto(lab.market.invite(["Ana"], base_url=lab.site)[0].url)
    page.get_by_role("button", name="Start").click()
    task = page.frame_locator("#task")
    boxes = task.get_by_role("textbox")
    task.get_by_text("Answered: 0 of 8").wait_for()
    page.wait_for_load_state()
    with page.expect_response(lambda reply: "_8" in (reply.request.post_data or "")):
        for number, text in enumerate(typed):
            boxes.nth(number).fill(text)
    page.evaluate("localStorage.clear()")
    page.reload()
    task.get_by_text("Answered: 8 of 8").wait_for()
    assert [box.input_value() for box in boxes.all()] == typed
    with page.expect_response("**/externalSubmit"):
        task.get_by_role("button", name="Submit").click()

    verdicts = {worker.name: worker.verdict for worker in lab.study.review().workers}
    assert verdicts == {"Lazy": "fail", "Ana": "pass"}
    assert lab.statuses("Lazy") == {"Rejected": 1}
    assert lab.work("Ben", heard) == 1
    for words in (["-o", "labels.csv"], ["--format", "hf-audio", "-o", "hf"]):
        done = annotate("export", *words, cwd=lab.folder)
        assert done.returncode == 0, done.stderr
    rows = read_csv(lab.folder / "labels.csv")
    assert {row["audio"]: row["label"] for row in rows} == SAID
    assert {(row["votes"], float(row["agreement"])) for row in rows} == {("2", 1)}
    assert (lab.folder / "hf/train/000001.wav").read_bytes() == tone(1)


@pytest.mark.slow
def test_it_is_rehearsed(lab):
    rehearsal = rehearse(lab.folder, careless=0.4)

    assert rehearsal.accuracy >= 0.75
    assert not rehearsal.outcomes["honest"].failed


@pytest.fixture
def export(clips):
    rows = [(n, worker, text) for n, text in enumerate(SAID.values()) for worker in "ab"]
    write_csv(clips.with_name("answers.csv"), [("item", "worker", "answer"), *rows])
    command = ["export", "answers.csv", "--kind", "text", "--format", "hf-audio", "-o", "hf"]
    return lambda *words: annotate(*command, *words, cwd=clips.parent)


@pytest.mark.slow
def test_hugging_face_loads_the_recordings_with_their_texts(export, tmp_path, require):
    require(importlib.util.find_spec("datasets"), "needs the datasets package")
    done = export("--items", "clips.csv", "--split", "50/50")
    assert done.returncode == 0, done.stderr
    ambient = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    offline = {"HF_DATASETS_OFFLINE": "1", "HF_HUB_OFFLINE": "1", "HF_HOME": f"{tmp_path}/cache"}

    command = [sys.executable, "-c", LOAD, tmp_path / "hf"]
    done = subprocess.run(command, env=ambient | offline, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr[-3000:]
    splits = json.loads(done.stdout)
    assert {name: len(rows) for name, rows in splits.items()} == {"train": 2, "test": 2}
    rows = sorted(splits["train"] + splits["test"], key=lambda row: row["item"])
    assert [row["transcription"] for row in rows] == list(SAID.values())
    sounds = [(tmp_path / row["audio"]["path"]).read_bytes() for row in rows]
    assert sounds == [tone(pitch) for pitch in (1, 2, 3, 4)]


def test_an_export_without_its_recordings_says_what_to_do(export, tmp_path):
    assert "give --items" in export().stderr
    (tmp_path / "2.wav").unlink()
    assert "Item '2': the recording '2.wav'" in export("--items", "clips.csv").stderr
    assert not (tmp_path / "hf").exists()
