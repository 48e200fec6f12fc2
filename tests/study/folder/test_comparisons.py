"""From a file of candidates to a study's items."""

import json
from collections import Counter

import pandas as pd
import pytest
from PIL import Image

from annotate import Study
from annotate.errors import InputError, StudyError
from annotate.study.folder.inputs import Inputs
from tests.support.lab import read_csv

SYSTEMS = ("heron", "ibis", "kestrel", "linnet")


def outputs(systems=SYSTEMS, prompts=range(12)):
    rows = [(f"Why {p}?", s, f"As {p}, {s[::-1]}.") for p in prompts for s in systems]
    return pd.DataFrame(rows, columns=["prompt", "system", "output"])


def chat(*texts, **more):
    roles = ["user", "assistant"] * len(texts)
    return [{"role": r, "content": text, **more} for r, text in zip(roles, texts, strict=False)]


@pytest.fixture
def create(tmp_path):
    def make(rows, task="compare", **options):
        return Study.create(tmp_path / "study", rows, task=task, seed=1, **options)

    return make


def items(study):
    return read_csv(study.folder / "items.csv")


def shown(rows, stem="system"):
    return Counter(cell for row in rows for name, cell in row.items() if name.startswith(stem))


def kinds(study):
    return [field.kind for field in Inputs(study.folder).task.fields]


@pytest.mark.parametrize(
    ("task", "options", "size", "count"),
    [
        ("compare", {}, 2, 48),
        ("compare", {"comparisons": 30}, 2, 30),
        ("rank", {}, 4, 12),
        ("rank", {"size": 3, "comparisons": 20}, 3, 20),
        ("best-worst", {}, 4, 12),
    ],
)
def test_each_output_stands_with_its_own_prompt_and_system(create, task, options, size, count):
    study = create(outputs(), task, **options)

    rows, places = items(study), range(1, size + 1)
    assert shown(rows) == pytest.approx(dict.fromkeys(SYSTEMS, count * size // 4), abs=1)
    assert len(rows) == count
    given = set(outputs().itertuples(index=False, name=None))
    assert {
        (r["prompt"], r[f"system_{n}"], r[f"output_{n}"]) for r in rows for n in places
    } <= given
    assert kinds(study) == ["markdown"] * (size + 1)
    assert not [name for name in SYSTEMS if name in study.preview()]


def test_a_budget_is_spent_but_for_a_tenth(create):
    study = create(outputs(prompts=range(100)), budget="20", votes=3, reward="0.50")

    assert study.plan(study.publish).preview.cost == 1800


def test_controls_need_no_names_and_half_of_them_is_too_few(create):
    gold = pd.DataFrame({"prompt": ["?", "!"], "output_1": "x", "output_2": "y", "label": [1, 2]})

    inputs = Inputs(create(outputs(), gold=gold).folder)

    assert [control.key for control in inputs.controls] == ["output_1", "output_2"]
    assert inputs.settings.quality.rule == "sequential"


def test_asking_for_more_than_there_are_gives_each_once(create):
    study = create(outputs(), comparisons=100)

    assert len(items(study)) == 72
    assert "72 and not 100" in study.notes[-1]
    assert study.design(5).added == 0


def test_other_names_gaps_and_giveaways(create):
    rows = outputs().set_axis(["Question", "model", "response"], axis=1).assign(system="Be brief.")
    rows.loc[[0, 4, 5, 6], "response"] = None
    rows.loc[9, "response"] = "I am Ibis."

    study = create(rows)

    assert set(shown(items(study))) == set(SYSTEMS)
    notes = "\n".join(study.notes)
    for part in ("system from 'model'", "out: 4, from row 1", "compared: 1.", "name: 1 ('ibis')"):
        assert part in notes


def test_conversations_are_cut_where_the_systems_part(create):
    def rows(system):
        talks = [("Hi", "Hello", "Sum?", system[0]), ("Go", system[0], "On", system[1])]
        return [{"model": system, "messages": chat(*talk, by=system)} for talk in talks]

    study = create(pd.DataFrame(rows("ab") + rows("cd")))
    study.add_items(pd.DataFrame(rows("ef")))

    kept = read_csv(study.folder / "candidates.csv")
    assert [row["prompt"] for row in kept] == [json.dumps(chat("Hi", "Hello", "Sum?")), "Go"] * 3
    assert (kept[4]["output"], json.loads(kept[5]["output"])) == (
        "e",
        chat("Go", "e", "On", "f")[1:],
    )


def test_a_text_file_has_a_candidate_on_every_line(create, tmp_path):
    words = ["well, well", "null", "=1", *(f"word {n}" for n in range(7))]
    (tmp_path / "words.txt").write_text("\n".join([*words, "", "null"]))

    study = create(tmp_path / "words.txt", "best-worst")

    assert shown(items(study), "output") == dict.fromkeys(words, 8)
    assert kinds(study) == ["text"] * 4


def test_a_list_with_names_may_call_its_column_anything(create):
    study = create(pd.DataFrame({"slogan": [f"Buy {n}" for n in range(4)], "name": SYSTEMS}))

    assert set(shown(items(study))) == set(SYSTEMS)
    assert "Buy 0" in shown(items(study), "output")


def test_images_are_kept_and_their_names_stay_off_the_page(create, tmp_path):
    def listed(*names):
        for name in names:
            Image.new("RGB", (4, 4), name).save(tmp_path / f"{name}.png")
        (tmp_path / "list.csv").write_text("file\n" + "".join(f"{name}.png\n" for name in names))
        return tmp_path / "list.csv"

    study = create(listed("salmon", "orchid", "khaki"))
    study.add_items(listed("sienna"))

    assert shown(items(study), "output")["sienna.png"] == 2
    assert kinds(study) == ["image"] * 2
    assert (study.folder / "media" / "sienna.png").exists()
    assert "salmon" not in study.preview()


def test_a_file_of_comparisons_is_taken_as_it_is(create):
    row = {"prompt": "?", "response_a": "x", "response_b": "y", "model_a": "m", "model_b": "n"}

    study = create(pd.DataFrame([row]))

    assert items(study) == [{**row, "id": "1"}]
    assert Inputs(study.folder).task.questions[0].named_by == ("model_a", "model_b")
    with pytest.raises(StudyError, match="nothing to design"):
        study.design(1)


def test_outputs_without_systems_give_preferences_only(create):
    study = create(outputs().drop(columns="system"), comparisons=12)

    assert len({row["prompt"] for row in items(study)}) == 12
    assert "no ranking" in study.notes[-1]


def test_later_systems_and_prompts_join_without_touching_what_is_published(new_lab):
    study = new_lab(source=outputs(), create={"task": "compare"}).study
    study.publish()
    before = items(study)

    assert study.add_items(outputs([*SYSTEMS, "merlin"])).skipped == 48
    assert study.add_items(outputs(["merlin"])).added == 0
    later = shown(items(study)[48:])
    assert (later.pop("merlin"), later) == (24, pytest.approx(dict.fromkeys(SYSTEMS, 6), abs=1))
    study.add_items(outputs([*SYSTEMS, "merlin"], [20, 21]))
    assert {row["prompt"] for row in items(study)[72:]} == {"Why 20?", "Why 21?"}
    study.design(10)

    rows = items(study)
    assert rows[:48] == before
    assert len({frozenset([r["output_1"], r["output_2"]]) for r in rows}) == len(rows) == 94
    assert study.publish().items == 46


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (outputs(), {"comparisons": 2}, "Allow 3 at least"),
        (outputs(), {"comparisons": 0}, "1 or more"),
        (outputs(), {"budget": "1"}, "buys no HIT"),
        (outputs(), {"budget": "lots"}, "budget cannot be"),
        (outputs(), {"size": 3}, "compares 2 candidates"),
        (outputs(), {"task": "classify", "comparisons": 3}, "compares no candidates"),
        (outputs(["heron"]), {}, "no 2 different candidates"),
        (outputs().assign(output=None), {}, "no 2 different candidates"),
        (outputs().assign(system="one"), {}, "row 2: row 1 has another output of 'one'"),
        (outputs().replace("ibis", ""), {}, "row 2: system is empty"),
        (outputs().set_axis(list("abc"), axis=1), {}, "--columns PROMPT,SYSTEM,OUTPUT"),
    ],
)
def test_a_bad_start_says_why_and_writes_nothing(create, tmp_path, rows, options, message):
    with pytest.raises(InputError, match=message):
        create(rows, **options)

    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (outputs().assign(output="Edited."), "row 1: candidates.csv has another output"),
        (outputs().drop(columns="prompt"), "no column for the prompt"),
    ],
)
def test_a_bad_addition_changes_nothing(create, rows, message):
    study = create(outputs())
    before = {path: path.read_bytes() for path in study.folder.glob("*.csv")}

    with pytest.raises(InputError, match=message):
        study.add_items(rows)

    assert before == {path: path.read_bytes() for path in before}
