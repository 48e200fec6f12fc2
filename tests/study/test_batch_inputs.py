"""A website template's local files, its rows' ids, and what `init` says that it cannot show."""

import re
import wave

import pytest

from annotate import AnnotateError, Study
from tests.support.lab import write_csv

PLAYER = "<audio controls><source src='clips/${clip}.wav#t=1'></audio>${clip}<input name=heard>"


def record(path, frames):
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\1\0" * frames)
    return path.read_bytes()


@pytest.fixture
def batch(new_lab, tmp_path):
    def make(template, rows):
        (tmp_path / "old.html").write_text(template)
        create = {"mturk_template": tmp_path / "old.html", "votes": 1}
        return new_lab(source=write_csv(tmp_path / "input.csv", rows), create=create)

    return make


def create(tmp_path, template, cell):
    (tmp_path / "old.html").write_text(template)
    items = write_csv(tmp_path / "input.csv", [("x",), (cell,)])
    return Study.create(tmp_path / "s", items, mturk_template=tmp_path / "old.html")


def test_local_recordings_reach_the_worker(batch, tmp_path):
    sounds = {record(tmp_path / "clips" / f"{n}.wav", 800 * n) for n in (1, 2)}
    lab = batch(PLAYER, [("clip",), ("1",)])
    assert not lab.study.add_items(write_csv(tmp_path / "more.csv", [("clip",), ("2",)])).notes
    assert 'src="data:audio/wav;base64,' in lab.study.preview()
    lab.study.publish()

    addresses = [re.search('src="(/media/.*?)#t=1"', hit["Question"])[1] for hit in lab.hits()]
    with lab.visitor("ana") as visitor:
        assert {visitor.browse(address).content for address in addresses} == sounds


@pytest.mark.parametrize(
    ("template", "cell", "named"),
    [
        ("<audio src=${x}></audio>", "gone.mp3", "no audio at .*gone.mp3"),
        ("${x}", "<img src='gone.png'>", "no image at .*gone.png"),
        ("<script src='js/task.js'></script>${x}", "a", "js/task.js is a local file"),
        ("<script>new Audio('${x}')</script>", "a.wav", "a.wav is a local file"),
        ("${x}<input type='file' name=f>", "a", "Only its name"),
        ("${x} {{ task.input.text }}", "a", "not filled in"),
    ],
)
def test_what_workers_would_not_get_is_named_at_init(tmp_path, template, cell, named):
    record(tmp_path / "a.wav", 800)
    assert re.search(named, " ".join(create(tmp_path, template, cell).notes))


@pytest.mark.parametrize(
    "template",
    [
        "<img src='//lab.test/${x}'><a href='#a'></a><a href='javascript:a()'></a><img src=''>",
        "<base href='https://lab.test/'><img src='${x}'>",
        "${x}<!-- <img src=a.png> --><script>s = '<img src=a.png>'</script>",
    ],
)
def test_other_addresses_are_left_alone(tmp_path, template):
    (note,) = create(tmp_path, template, "b.png").notes
    assert note.startswith("Give the work a title")


@pytest.mark.parametrize(
    ("template", "cell", "place"),
    [("<crowd-polygon src=${x}>", "a", "old.html"), ("${x}", "<crowd-polygon>", "row 2")],
)
def test_an_element_that_we_lack_is_refused_at_init(tmp_path, template, cell, place):
    with pytest.raises(AnnotateError, match=f"{place}: .*<crowd-polygon>"):
        create(tmp_path, template, cell)
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize(
    ("ids", "expected"),
    [(["007", "12", "9"], ["007", "12", "9"]), (["a", "a", ""], ["1", "2", "3"])],
)
def test_results_name_each_row_by_its_own_id(batch, tmp_path, ids, expected):
    header, *rows = [("ID", "word"), *zip(ids, ["fig", "pear", "plum"], strict=True)]
    lab = batch("<p>${word}</p><input name=echo>", [header, *rows[:2]])
    lab.study.add_items(write_csv(tmp_path / "more.csv", [header, rows[2]]))
    lab.study.publish()
    with lab.visitor("ana") as visitor:
        while job := visitor.accept_next():
            visitor.submit(job, {"echo": re.search("<p>(.*?)</p>", job.html)[1]})

    votes = lab.study.votes().astype(str).sort_values("label")

    assert list(votes["item"]) == expected
