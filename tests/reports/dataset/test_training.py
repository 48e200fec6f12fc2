from dataclasses import replace

import pandas as pd
import pytest

from annotate.errors import InputError
from annotate.reports.dataset.training import training_set
from annotate.stats.aggregation.methods import METHODS, aggregate
from annotate.tasks.scaffold import new_task
from tests.reports.sources import noisy_source, source_of


def test_rows_follow_a_studys_items_and_keep_their_fields():
    items = pd.DataFrame(
        {"text": ["NA", "b", "007"], "label": list("xyz"), "input_label": "i", "simulated": "s"},
        index=["1", "2", "0"],
    )
    task = {"labels": ["y", "n", "odd"], "votes_wanted": 2, "abstentions": frozenset("n")}
    asked = new_task("classify", options=task["labels"]).questions
    table = training_set(source_of("yyyn", "n", [None], items=items, versions=asked, **task))
    assert list(table.to_dict("list").items()) == [
        ("item", ["1", "0"]),
        ("text", ["NA", "007"]),
        ("input_input_label", ["x", "z"]),
        ("input_label", ["i", "i"]),
        ("input_simulated", ["s", "s"]),
        ("label", ["n", "y"]),
        ("p_y", [0, 0.75]),
        ("p_n", [1, 0.25]),
        ("p_odd", [0, 0]),
        ("votes", [1, 4]),
        ("votes_y", [0, 3]),
        ("votes_n", [1, 1]),
        ("votes_odd", [0, 0]),
        ("agreement", [1, 0.75]),
        ("tied", [False, False]),
        ("cannot_tell", [True, False]),
        ("short", [True, False]),
    ]
    assert table.attrs["notes"] == [
        "Left out, with no good vote: 1 item.",
        'Marked cannot_tell, as "I cannot tell" won: 1 item.',
        "Marked as short, with fewer good votes than wanted: 1 item.",
    ]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_in_any_row_order(method):
    ids = [str(number) for number in range(60)]
    source = noisy_source(60)
    source = replace(source, items=pd.DataFrame({"text": ids}, index=ids), simulated=True)
    table = training_set(source, method=method)
    assert table.item.tolist() == table.text.tolist() == ids
    assert table.label.tolist() == aggregate(source.votes, method).label[ids].tolist()
    assert table.filter(regex="^p_").sum(axis="columns").tolist() == pytest.approx([1] * 60)
    assert table.simulated.all()
    if method != "mean":
        shares = [row[f"votes_{row.label}"] / 4 for _, row in table.iterrows()]
        assert table.agreement.tolist() == shares
    votes = source.votes.sample(frac=1, random_state=1).astype("category")
    again = training_set(replace(source, votes=votes, items=source.items[::-1]), method=method)
    assert again.to_csv() == table.to_csv()
    assert training_set(source_of(), method=method).empty


def test_filters_say_what_they_drop():
    source = source_of("aaaab", "aaabb", ["I can’t tell"] * 2, ["unknown"])
    table = training_set(source, min_agreement=0.8, drop_abstentions=True)
    assert table.label.tolist() == ["a", "unknown"]
    assert table.attrs["notes"] == [
        'Took I can’t tell to mean "I cannot tell", from the wording alone.',
        'Left out, as "I cannot tell" won: 1 of 4 items.',
        "Left out, with agreement under 0.8: 1 of 4 items.",
    ]
    told_otherwise = training_set(replace(source, abstentions=frozenset()), drop_abstentions=True)
    assert len(told_otherwise) == 4
    with pytest.raises(InputError, match="a share"):
        training_set(source, min_agreement=80)


def test_a_mean_leaves_out_cannot_tell():
    scale = {"labels": ["l", "x", "m", "h"], "abstentions": frozenset("x"), "ordered": True}
    table = training_set(source_of("lhx", "xxm", "x", **scale), method="mean")
    assert table[["label", "cannot_tell"]].to_numpy().tolist() == [[2, False], [2, True]]
    assert table.sd[0] == pytest.approx(2**0.5)
    assert "Left out, with no rating to average: 1 of 3 items." in table.attrs["notes"]
    with pytest.raises(InputError, match="not a number"):
        training_set(source_of("ab", labels=["a", "b"]), method="mean")


def test_ties_are_fair_and_marked():
    table = training_set(source_of(*["EESSN"] * 1000))
    assert table.tied.all()
    assert 450 < (table.label == "E").sum() == 1000 - (table.label == "S").sum() < 550


@pytest.mark.parametrize(
    ("ids", "message"),
    [(["9"], "'0' has votes but is not among"), (["9", "9", "0"], "the id '9' twice")],
)
def test_items_must_match_the_votes(ids, message):
    with pytest.raises(InputError, match=message):
        training_set(source_of("a", items=pd.DataFrame({"text": "a"}, index=ids)))
