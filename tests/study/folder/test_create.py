import json
from base64 import b64encode
from pathlib import Path

import pytest

from annotate import AnnotateError, Study
from annotate.study.folder.inputs import Inputs
from tests.support.lab import configure, write_csv, write_pairs

PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d4944415478da63f8cfc0f01f00050001ff56c72f0d0000000049454e44ae426082"
)


def items_of(folder):
    return Inputs(folder).items


def test_cells_stay_text_and_other_columns_ride_along(tmp_path):
    rows = [("id", "p1", "p2", "label"), ("007", "NA", "none", "1.50"), ("7", ' "a', "b\nc", "")]
    Study.create(tmp_path / "s", write_csv(tmp_path / "in.csv", rows))

    assert [(item.id, *item.cells.values()) for item in items_of(tmp_path / "s")] == rows[1:]


@pytest.mark.slow
def test_the_papers_pairs_load_as_they_are(tmp_path, real_data):
    source = real_data / "relations" / "pavlick2015" / "pairs.tsv"
    Study.create(tmp_path / "s", source)

    lines = source.read_text(encoding="utf-8").splitlines()[1:]
    assert len(lines) == 22_976
    assert ["\t".join(item.cells.values()) for item in items_of(tmp_path / "s")] == lines


def test_other_columns_can_be_named(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text(json.dumps({"Left word": "cat", "right": "pet"}))
    Study.create(tmp_path / "s", source, columns=["left word", "right"])

    (item,) = items_of(tmp_path / "s")
    assert item.shown == {"p1": "cat", "p2": "pet"}
    assert item.cells == {"Left word": "cat", "right": "pet"}


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (["id,p1,p2", "a,x,y", "b,x,z", "a,v,w"], "row 4: id 'a' already appears on row 2"),
        (["p1,p2", "x,y", "z, "], "row 3: p2 is empty"),
        (["id,p1,p2", "a,x,y", ",x,z"], "row 3: the id is empty"),
        (["word,p2", "x,y"], "no column 'p1'.*--columns"),
        (["p1,p2"], "no items"),
    ],
)
def test_a_faulty_file_is_explained_and_nothing_is_written(tmp_path, rows, complaint):
    source = tmp_path / "in.csv"
    source.write_text("\n".join(rows))

    with pytest.raises(AnnotateError, match=f"in.csv.*{complaint}"):
        Study.create(tmp_path / "s", source)
    assert not (tmp_path / "s").exists()


def test_files_of_the_users_are_never_replaced(tmp_path):
    source = write_pairs(tmp_path / "pairs.csv", 3)
    (tmp_path / "items.csv").write_text("mine")

    with pytest.raises(AnnotateError, match=r"items\.csv is in the way"):
        Study.create(tmp_path, source)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["items.csv", "pairs.csv"]

    before = source.replace(tmp_path / "items.csv").read_bytes()
    Study.create(tmp_path, tmp_path / "items.csv")
    assert (tmp_path / "items.csv").read_bytes() == before
    with pytest.raises(AnnotateError, match="already holds a study"):
        Study.create(tmp_path, tmp_path / "items.csv")


def test_adding_the_same_file_twice_adds_it_once(tmp_path):
    study = Study.create(tmp_path / "s", write_pairs(tmp_path / "a.csv", 3))
    more = write_csv(tmp_path / "b.csv", [("P2", "P1", "note"), ("pet", "cat", "new")])

    assert (study.add_items(more).added, study.add_items(more).added) == (1, 0)
    assert [item.id for item in items_of(study.folder)] == ["1", "2", "3", "4"]
    assert items_of(study.folder)[-1].cells == {"p1": "cat", "p2": "pet", "note": "new"}


def test_an_added_item_cannot_take_anothers_id(tmp_path):
    study = Study.create(tmp_path / "s", write_pairs(tmp_path / "a.csv", 3))
    more = write_csv(tmp_path / "b.csv", [("id", "p1", "p2"), ("9", "a", "b"), ("2", "c", "d")])

    with pytest.raises(AnnotateError, match="row 3: the study has id '2' with other text"):
        study.add_items(more)
    assert len(items_of(study.folder)) == 3


def test_a_row_typed_into_the_item_file_needs_no_id(tmp_path):
    study = Study.create(tmp_path / "s", write_pairs(tmp_path / "a.csv", 2))
    with (study.folder / "items.csv").open("a") as file:
        file.write("cat,pet\n")

    assert items_of(study.folder)[-1].shown == {"p1": "cat", "p2": "pet"}


def test_local_images_are_copied_and_their_names_never_shown(new_lab, tmp_path):
    (tmp_path / "cats").mkdir()
    (tmp_path / "cats" / "tabby.png").write_bytes(PNG)
    rows = [("photo",), ("cats/tabby.png",), ("https://example.org/a.jpg",)]
    create = {"task": "classify", "options": ["cat", "dog"]}
    lab = new_lab(source=write_csv(tmp_path / "in.csv", rows), create=create)
    (tmp_path / "cats" / "tabby.png").unlink()

    assert "data:image/png;base64," in lab.study.preview()
    lab.study.publish()
    with lab.visitor("ana") as visitor:
        html = visitor.accept_next().html
    assert "tabby" not in html
    assert 'src="/media/' in html
    assert 'src="https://example.org/a.jpg"' in html


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(None, "no image at"), (b"secret", "not a PNG"), (PNG + bytes(5_000_000), "larger than 5 MB")],
    ids=["missing", "other", "large"],
)
def test_a_file_that_is_no_usable_image_is_refused(tmp_path, content, complaint):
    if content:
        (tmp_path / "a.png").write_bytes(content)
    source = write_csv(tmp_path / "in.csv", [("image",), ("a.png",)])

    with pytest.raises(AnnotateError, match=complaint):
        Study.create(tmp_path / "s", source, task="classify", options=["a", "b"])
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"format": 2}, "format 2|newer"),
        ({"reward": "0.405"}, "reward.*whole cents"),
        ({"budget": "-1"}, "budget"),
        ({"time_allowed": "5s"}, "time_allowed.*30s"),
        ({"lifetime": 7}, "lifetime.*unit"),
        ({"votes_per_item": 0}, "votes_per_item"),
        ({"min_accuracy": 50}, "min_accuracy"),
        ({"on_fail": "ban"}, "on_fail"),
        ({"endpoint": "amazon"}, "endpoint"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings, complaint):
    study = Study.create(tmp_path / "s", write_pairs(tmp_path / "a.csv", 2))
    configure(study.folder, **settings)

    with pytest.raises(AnnotateError, match=rf"(?s)study\.toml.*({complaint})"):
        study.preview()


def test_a_folder_without_a_study_says_how_to_make_one(tmp_path):
    with pytest.raises(AnnotateError, match="annotate init"):
        Study(tmp_path)
    assert list(Path(tmp_path).iterdir()) == []


def test_a_controls_image_does_not_replace_an_items_of_the_same_name(tmp_path):
    for name, content in (("items", PNG), ("gold", PNG + b"other")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.png").write_bytes(content)
        write_csv(tmp_path / name / "in.csv", [("image", "label"), ("1.png", "cat")])
    items, gold = (tmp_path / name / "in.csv" for name in ("items", "gold"))

    study = Study.create(tmp_path / "s", items, task="classify", options=["cat", "dog"], gold=gold)

    assert all(b64encode(image).decode() in study.preview() for image in (PNG, PNG + b"other"))
