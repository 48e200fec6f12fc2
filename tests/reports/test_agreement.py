import csv
import io
import json
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pandas as pd
import pytest

from annotate.errors import InputError
from annotate.questions.choice.analysis import ChoiceAnalysis
from annotate.questions.choice.kappa_table import agreement_table
from annotate.reports.results import TableFormat
from tests.reports.sources import noisy_source, source_of


def oracle(name):
    votes = pd.read_csv(Path(__file__).parent.parent / "data" / "oracles" / name, dtype=str)
    return ChoiceAnalysis(name, "q", votes)


def test_the_table():
    table = agreement_table(source_of("aaaaa", "abbb", "bbb", "b", labels=["b", "c"]))
    header, _, *rows, _, total = table.render().split("\n\n")[0].splitlines()
    assert header.split() == ["Label", "κ", "95%", "interval", "N", "Votes"]
    assert [row.split()[:2] + row.split()[-2:] for row in (*rows, total)] == [
        ["b", "0.667", "3", "7"],
        ["c", "n/a", "0", "0"],
        ["a", "0.667", "1", "6"],
        ["Overall", "0.667", "4", "13"],
    ]
    assert "[{:.3f}, {:.3f}]".format(*table.interval) in total
    assert table.render().split("\n\n")[1].splitlines() == [
        "Fleiss–Cuzick κ (items have unequal numbers of votes), from 5 workers.",
        "N is the number of items that a label won.",
        "Raw agreement, between two votes on one item: 83.3%.",
        "Krippendorff's α (nominal): 0.694.",
        "Ties, drawn at random: 0 of 4 items (0.0%).",
        "κ is undefined for c: never chosen.",
        "Left out of κ: 1 item with one vote.",
    ]


def test_json_and_csv_hold_fleiss_published_figures():
    table = agreement_table(oracle("fleiss1971.csv"))
    summary = json.loads(table.render("json"))
    assert summary == table.to_dict()
    assert (summary["votes"], summary["items"]) == (180, 30)
    assert summary["kappa"] == pytest.approx(0.4302445)
    assert summary["raw_agreement"] == pytest.approx(0.5556, abs=1e-4)
    kappas = sorted(row["kappa"] for row in summary["labels"].values())
    assert kappas == pytest.approx([0.2447552, 0.2447552, 0.4711273, 0.52, 0.5661178])
    *rows, overall = csv.DictReader(io.StringIO(table.render("csv")))
    assert float(overall["kappa_low"]) < float(overall["kappa"]) == 0.430245
    for row in rows:
        shown = [float(row[name]) for name in ("kappa", "kappa_low", "kappa_high")]
        label = summary["labels"][row["label"]]
        assert shown == pytest.approx([label["kappa"], *label["interval"]], abs=1e-6)


@pytest.mark.parametrize(
    ("level", "alpha"), [(None, 0.7434211), ("ordinal", 0.8153875), ("interval", 0.8491071)]
)
def test_alpha_matches_krippendorff(level, alpha):
    table = agreement_table(oracle("krippendorff2011.csv"), level=level)
    assert (table.level, table.alpha) == (level or "nominal", pytest.approx(alpha))


def test_a_scale_is_ordinal_and_cannot_tell_is_no_step_on_it():
    source = oracle("krippendorff2011.csv")
    steps = ["none", "few", "some", "many", "all"]
    votes = source.votes.assign(label=[steps[int(n) - 1] for n in source.votes.label])
    votes = pd.concat([votes, votes[:9].assign(worker="new", label="?")])
    scale = {"labels": ["?", *steps], "ordered": True, "abstentions": frozenset("?")}
    table = agreement_table(replace(source, votes=votes, **scale))
    assert "α (ordinal, without the votes for ?): 0.815" in table.render()
    with pytest.raises(InputError, match="not a number"):
        agreement_table(replace(source, votes=votes), level="ordinal")


def test_low_kappa_beside_high_agreement_is_explained():
    # Raw agreement is 91%, and chance gives 0.945² + 0.055² = 89.6%.
    table = agreement_table(source_of(*["aa"] * 90, *["ab"] * 9, "bb"))
    for fact in ("only 0.13", "91.0%", "a has 94.5%", "89.6%", "closed 13%"):
        assert fact in table.explanation
    assert table.explanation in table.render()
    for ballots in (["aa"] * 9 + ["bb"], ["aa", "bb"] * 3 + ["ab"] * 2, ["ab", "cd"], ["aa"]):
        assert agreement_table(source_of(*ballots)).explanation is None


def test_confused_pairs():
    table = agreement_table(source_of("ab", "cb", "bc", "bc", "aa", labels=["c", "z"]))
    assert table.confused == [("c", "b", 0.75), ("a", "b", 0.25)]
    assert table.confusion.loc["b"].to_dict() == {"c": 3, "z": 0, "a": 1, "b": 0}
    assert "c with b (75.0%); a with b (25.0%)" in table.render()


def test_everything_not_counted_is_reported():
    source = source_of("ab", ["a", "a", None])
    table = agreement_table(replace(source, votes=pd.concat([source.votes, source.votes[:1]])))
    assert (table.votes, table.ties) == (4, 1)
    for fact in ("1 of 2 items (50.0%)", "1 row with no label", "1 vote by a worker"):
        assert fact in table.render()


@pytest.mark.parametrize("format", get_args(TableFormat))
def test_simulated_data_is_marked_and_real_data_is_not(format):
    marks = {"json": '"simulated": true', "csv": ",simulated\n"}
    for source in (source_of("ab"), source_of("a"), source_of()):
        for simulated in (True, False):
            text = agreement_table(replace(source, simulated=simulated)).render(format)
            assert (marks.get(format, "Simulated workers") in text) == simulated


def test_what_is_undefined_or_unknown_is_null():
    table = agreement_table(source_of([1, 1], workers_known=False))
    summary = json.loads(table.render("json"))
    assert [summary[name] for name in ("kappa", "interval", "alpha", "workers")] == [None] * 4
    assert summary["labels"] == {"1": {"kappa": None, "votes": 2, "items": 1, "interval": None}}
    assert "chance alone" in table.render()
    assert "worker" not in table.render()


def test_a_hundred_ratings_stay_readable():
    ratings = [str(number) for number in range(-5, 95)]
    table = agreement_table(noisy_source(3_000, ratings))
    assert list(table.labels) == ratings
    lines = replace(table, pairs=[]).render().splitlines()
    assert len(lines) < 115
    assert max(map(len, lines)) < 130
    assert "--level interval" in lines[-1]


def test_bad_requests():
    with pytest.raises(InputError, match="free text"):
        agreement_table(source_of(range(2001)))
    with pytest.raises(InputError, match="nominal, ordinal, interval"):
        agreement_table(source_of("ab"), level="ratio")
    with pytest.raises(InputError, match="csv, json"):
        agreement_table(source_of("ab")).render("html")
