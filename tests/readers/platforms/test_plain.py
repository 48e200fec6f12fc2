import json

import pytest

from annotate.errors import InputError


def long(*labels):
    return "item,worker,label\n" + "".join(
        f"i{n // 3},w{n % 3},{x}\n" for n, x in enumerate(labels)
    )


def test_blanks_and_second_votes_are_reported_and_none_is_a_label(archive, triples):
    found = archive("Task,Worker,Label\n1,a,\n1,a,None\n1,b,NA\n 1,b,None\n2,,NA\n2,c, \n")
    assert triples(found) == ["1 a None", "1 b NA"]
    assert found.notes[1:] == [
        "Not counted as votes: 2 blank answers.",
        "Left out for naming no worker: 1 row (row 6).",
        "Left out: 1 vote by a worker who had already voted on that item, in 1 row (row 5). "
        "The first vote counts.",
        "Counted as labels: 1 vote of 'NA'. If that means no answer, add --missing NA.",
    ]
    assert list(found.votes["item"].cat.categories) == ["1"]


@pytest.mark.parametrize(
    ("given", "read", "note"),
    [
        (["yes", "Yes", "Yes", "YES "], ["Yes"] * 4, "'YES ', 'yes' as 'Yes'"),
        (["1", "1.0", "2.50", "2.5", "10"], ["1", "1", "2.5", "2.5", "10"], "'1.0' as '1'"),
        (["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.2"], "kept apart"),
        (["01", "1", "b|a"], ["01", "1", "b|a"], "3 votes"),
    ],
)
def test_spellings_of_one_label_are_merged(archive, given, read, note):
    found = archive(long(*given))
    assert list(found.votes["label"]) == read
    assert note in found.notes[-1]


def test_free_text_is_refused_but_fine_ratings_are_not(archive):
    with pytest.raises(InputError, match="'label' holds free text"):
        archive(long(*(f"I think that it is number {n}" for n in range(9))))
    assert archive(long(*(n / 7 for n in range(3000)))).votes["label"].nunique() == 3000


def test_a_table_without_a_header_is_read_by_position(archive, triples):
    found = archive("a\t0\t0\nb\t0\t1\n", worker="column_1", item="column_2", label="column_3")
    assert triples(found) == ["0 a 0", "0 b 1"]


def test_only_columns_about_the_item_ride_along(archive):
    found = archive(
        "item,worker,label,text,age,ip,seconds,simulated\n"
        "1,a,x,Hello,30,192.0.2.1,4,true\n1,b,x,Hello,40,192.0.2.1,6.5,true\n"
    )
    assert found.items.to_dict("index") == {"1": {"text": "Hello"}}
    assert list(found.votes["seconds"]) == [4, 6.5]
    assert found.simulated


def test_snli_lists_are_votes_by_unknown_workers(archive, triples):
    line = {"pairID": "p", "annotator_labels": ["a", "b"], "gold_label": "-"}
    found = archive(json.dumps(line))
    assert triples(found) == ["p label1 a", "p label2 b"]
    assert not found.workers_known


def test_two_sets_of_rater_columns_are_not_chosen_between(archive, triples):
    text = "rater1_tone,rater2_tone,rater1_fit,rater2_fit\ncold,warm,yes,no\n"
    with pytest.raises(InputError, match=r'--raters "rater\[0-9\]\*_fit"'):
        archive(text)
    assert triples(archive(text, raters=["*_fit"])) == ["1 rater1_fit yes", "1 rater2_fit no"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"label": "lable"}, "no column that matches --label lable"),
        ({"item": "nothing"}, "no column that matches --item nothing"),
        ({"worker": "*"}, "Name one of them"),
        ({"label": "worker"}, "different columns"),
        ({"raters": ["a"], "label": "label"}, "Leave out"),
    ],
)
def test_wrong_flags_are_explained(archive, flags, message):
    with pytest.raises(InputError, match=message):
        archive(long("x", "y"), **flags)


@pytest.mark.parametrize(
    "text",
    ["item,worker,label\n", long("", " "), "HITId,WorkerId,Answer.x\n", "id,label1,label2\n"],
)
def test_a_file_with_no_votes_is_refused(archive, text):
    with pytest.raises(InputError, match=r"a\.csv has no (rows of )?votes"):
        archive(text)
