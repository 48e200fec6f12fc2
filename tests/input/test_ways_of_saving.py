"""Every reader gives the same result for a file, however it was saved."""

import csv
import gzip
import io
import json
import re
import unicodedata

import pandas as pd
import pytest
from openpyxl import Workbook

from annotate import InputError, StudyError
from annotate.mturk.extension import consent_version
from annotate.questions.choice.observed import ObservedChoice
from annotate.readers.gold import read_gold

TABLES = (
    *("items", "controls", "gold", "decisions", "pay_sheet", "pairs", "predictions"),
    *("labelled", "sentences", "translations", "long.tsv"),
    *("adjudicated", "model answers", "listed items"),
)
TEXTS = (
    *("settings", "consent", "audit", "relations/task.toml", "relations/task.html"),
    *("ppdb", "neighbours", "parses"),
)


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def xlsx(rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def json_lines(rows):
    return "\n".join(json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]).encode()


ENCODINGS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "old Mac, no last line end": lambda text: text.rstrip("\n").replace("\n", "\r").encode(),
}
LAYOUTS = {
    "semicolons": lambda rows: b"sep=;\n" + delimited(rows, delimiter=";"),
    "all quoted": lambda rows: delimited(rows, delimiter="\t", quoting=csv.QUOTE_ALL),
    "title, empty rows": lambda rows: delimited([["Pilot, June"], [], *rows, [""] * len(rows[0])]),
    "capitals": lambda rows: delimited([[name.upper() for name in rows[0]], *rows[1:]]),
    "gzip": lambda rows: gzip.compress(delimited(rows)),
    "xlsx": xlsx,
    "JSON lines": json_lines,
}


@pytest.fixture
def edited(targets, tmp_path):
    """`edited(name, old, new)` is the reading of a sample with one change, or with none."""

    def read(name, old="", new=""):
        text = targets[name].sample.decode()
        assert old in text
        return targets[name].read(text.replace(old, new).encode(), tmp_path)

    return read


@pytest.mark.quick_cases(5)
@pytest.mark.parametrize("name", TABLES + TEXTS)
def test_the_same_file_saved_in_other_ways(targets, tmp_path, edited, name):
    target, expected = targets[name], edited(name)
    text = target.sample.decode()
    files = {way: save(text) for way, save in ENCODINGS.items()}
    if name in TABLES:
        rows = list(csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ","))
        files |= {way: save(rows) for way, save in LAYOUTS.items()}
        files["Windows-1252"] = text.encode("cp1252")

    assert expected
    for way, data in files.items():
        assert target.read(data, tmp_path) == expected, way


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("controls", "sentence_A,sentence_B", "Sentence A,Sentence B"),
        ("decisions", "AssignmentId", "Assignment ID"),
        ("pay_sheet", "worker_id", "Worker Id"),
        ("toloka.tsv", "ASSIGNMENT:worker_id", "Assignment:Worker Id"),
        *(("pay_sheet", "0.00,1250.40", f'0.00,"1{m}250{d}40"') for m, d in (",.", ".,", " ,")),
        ("pay_sheet", "USD", "usd"),
        *(("gold", "4-5", each) for each in ("4 to 5", "5–4", "4..5", '"4, 5"', "4.0|5")),
        *((name, "\n1,", "\n1.0,") for name in ("adjudicated", "model answers", "listed items")),
        ("model answers", "1,Café", "1,Cafe\u0301"),
        ("tools/argilla_spans.jsonl", '"PER"', '" PER "'),
        ("gold", "b,3", 'b,"3,0"'),
        ("controls", "4-5", "4 to 5"),
    ],
)
def test_the_same_file_typed_in_other_ways(edited, name, old, new):
    assert edited(name, old, new) == edited(name)


@pytest.mark.parametrize("blank", ["0.0", '"0,0"', "NA", "nan", "#N/A", "No", "-", "FALSCH"])
def test_what_stands_for_a_blank_neither_approves_nor_rejects(edited, blank):
    for marks in (f"{blank},", f",{blank}", f"{blank},{blank}"):
        rulings = edited("decisions", "W3,,", f"W3,{marks}")
        assert (rulings.pay, rulings.reject) == ({"A1", "A4"}, {"A2": "Blank, and naïve"})


@pytest.mark.parametrize("tick", ["X", "1.0", "Yes", "TRUE", "✓", "good"])
def test_any_other_mark_approves(edited, tick):
    assert edited("decisions", "W3,,", f"W3,{tick},").pay == {"A1", "A3", "A4"}


def test_ranges_and_amounts_have_their_values(edited):
    assert edited("gold") == [("a", ["1", "2"]), ("b", ["3"]), ("c", ["4", "5"])]
    assert [payment.amount for payment in edited("pay_sheet")] == [125040, 200, 75]


@pytest.mark.parametrize(
    "text", [unicodedata.normalize("NFD", "A café opens"), "A\xa0café opens", "A café opens "]
)
def test_a_control_stays_the_same_control(edited, text):
    again = edited("controls", "A café opens", text)

    assert [control.id for control in again] == [control.id for control in edited("controls")]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("gold", "4-5", "5-Apr", "row 4: '5-Apr' looks like a range"),
        ("gold", "4-5", "46117", "row 4: '46117' looks like a range"),
        ("controls", "4-5", "04.05.2026", "row 2: '04.05.2026' looks like a range"),
        ("pay_sheet", "0.00,1250.40", '0.00,"1,250"', "row 2: '1,250' is not an amount"),
        ("pay_sheet", "ref-c3\n", "ref-c3\nTotal,,,,,1253.15,,\n", "row 5: "),
        ("settings", "seed = 7", "seed = 0x" + "f" * 5000, "too long"),
        ("settings", "seed = 7", "seed" + ".a" * 60 + " = 7", "too deeply nested"),
        ("audit", "0.85", "NaN", "is damaged"),
        *(("decisions", "W3,,", f"W3,,{tick}", "Give a reason") for tick in ("1.0", "TRUE")),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_in_doubt_is_refused_with_its_cause(edited, name, old, new, message):
    with pytest.raises((InputError, StudyError), match=re.escape(message)):
        edited(name, old, new)


def test_gold_ids_that_pandas_made_floats_match_unless_both_spellings_are_there(tmp_path):
    (tmp_path / "gold.csv").write_text("item,label\n1.0,a\n2.0,a\n2,b\n3.10,a\n")
    votes = pd.DataFrame({"item": ["1", "2", "3.1"], "worker": "w", "label": list("aba")})

    gold = read_gold(tmp_path / "gold.csv", ObservedChoice.of("ab"), votes, None)

    assert gold.accepts == {"1": ["a"], "2": ["b"]}


def test_a_comma_in_gold_may_be_a_decimal_or_a_list(tmp_path):
    (tmp_path / "gold.csv").write_text("item;label\na;1,5\n")
    votes = pd.DataFrame({"item": list("abc"), "worker": "w", "label": ["1", "5", "1.5"]})

    with pytest.raises(InputError, match="row 2: '1,5' may be one label or several"):
        read_gold(tmp_path / "gold.csv", ObservedChoice.of(votes["label"].unique()), votes, None)


def test_spaces_after_commas_may_be_left_out_before_a_quote(targets, tmp_path):
    typed = b'p1, p2\na,"b, c"\nd,"e, f"\ng,"h, i"\nj, k\n'

    assert targets["items"].read(typed, tmp_path)[-1][1] == {"p1": "j", "p2": "k"}


def test_an_editor_does_not_make_workers_agree_again():
    version = consent_version("A café.\nStop at any time.")

    assert consent_version("A\xa0cafe\u0301. \r\nStop at any time.\n") == version
    assert consent_version("A café.\nStop at no time.") != version


def test_an_empty_consent_text_is_not_taken_for_none(new_lab):
    lab = new_lab()
    (lab.folder / "consent.txt").write_text("\n")

    with pytest.raises(StudyError, match=r"consent\.txt is empty"):
        lab.study.publish()
