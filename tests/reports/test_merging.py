from dataclasses import replace

import pytest

from annotate.cli.reading import parse_merge
from annotate.errors import InputError
from annotate.questions.choice.kappa_table import agreement_table
from annotate.questions.choice.merging import merged
from tests.reports.sources import source_of

TASK = {"labels": ["a", "b", "c", "x"], "keys": {"K": "a"}, "abstentions": frozenset("x")}


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_merging_equals_having_voted_so(dtype):
    source = source_of("abc", "bbx", ["c", "c", None], **TASK)
    source = replace(source, votes=source.votes.astype(dtype), left_out=source.votes[:1])
    joined = merged(source, {"m": ["K", "B"]})
    expected = source_of("mmc", "mmx", ["c", "c", None], labels=["m", "c", "x"])
    assert agreement_table(joined).to_dict() == agreement_table(expected).to_dict()
    assert joined.left_out.label.tolist() == ["m"]
    assert (joined.keys, joined.notes) == ({"K": "m"}, ["Merged a, b into m."])
    assert source.votes.label[0] == "a"


def test_merges_happen_at_once():
    assert merged(source_of("abc"), {"b": ["a"], "c": ["b"]}).votes.label.tolist() == list("bcc")


def test_what_a_merged_label_means():
    source = source_of("abc", ordered=True, **TASK)
    assert merged(source, {"low": ["a", "b"]}).ordered
    assert not merged(source, {"ends": ["a", "c"]}).ordered
    assert merged(source, {"unsure": ["x"]}).abstentions == {"unsure"}
    assert merged(source, {"c": ["x"]}).abstentions == set()


@pytest.mark.parametrize(
    ("merges", "message"),
    [({"m": ["z"]}, r"are a \(K\), b"), ({"m": ["a"], "n": ["K"]}, "both"), ({"m": "ab"}, "list")],
)
def test_bad_merges(merges, message):
    with pytest.raises(InputError, match=message):
        merged(source_of("ab", **TASK), merges)


def test_parsing():
    assert parse_merge("O, M = exclusion") == ("exclusion", ["O", "M"])
    assert parse_merge('"yes, mostly",>=3=yes') == ("yes", ["yes, mostly", ">=3"])
    for text in ("O,M", "O,M=", "=x", "O,,M=x", "O\nM=x"):
        with pytest.raises(InputError, match="O,M=exclusion"):
            parse_merge(text)
