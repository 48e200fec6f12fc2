import json

import numpy as np
import pandas as pd
import pytest

from annotate.errors import InputError
from annotate.stats.ballots import read_ballots
from tests.stats.crowds import frame

ROWS = [("b", "Cy", "[3]"), ("a", "Ben", "[2]"), ("b", "Ana", []), ("a", "Ana", [1, 1])]


def read(cell):
    if cell == "bad":
        raise InputError("That is no list.")
    return json.loads(cell) if isinstance(cell, str) else cell


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("names", [("item", "worker", "label"), ("task", "worker", "answer")])
def test_answers_of_any_shape_are_grouped_whatever_the_order(names, step):
    ballots = read_ballots(pd.DataFrame(ROWS[::step], columns=names), read)

    assert [ballots.answers[part] for part in ballots.by_item()] == [[[1, 1], [2]], [[], [3]]]
    assert ballots.workers[ballots.worker].tolist() == ["Ana", "Ben", "Ana", "Cy"]
    assert ballots.items[ballots.item].tolist() == list("aabb")


def test_a_blank_is_no_vote_and_a_workers_first_answer_counts():
    blanks = [("a", "Ana", " "), ("c", "Di", None), ("c", "Ed", np.nan)]
    ballots = read_ballots(frame([*blanks, *ROWS, ("a", "Ana", "bad")]), read)

    assert ballots.answers == [[1, 1], [2], [], [3]]
    assert (ballots.items.tolist(), len(ballots.workers)) == (["a", "b"], 3)


def test_a_table_keeps_lists_as_cells():
    table = read_ballots(frame(ROWS), read).frame(label=[[1, 2], [3, 4]])

    assert table.index.name == "item"
    assert table.to_dict("index") == {
        "a": {"label": [1, 2], "votes": 2},
        "b": {"label": [3, 4], "votes": 2},
    }


def test_no_votes_give_an_empty_table():
    ballots = read_ballots(frame([]), read)

    assert list(ballots.by_item()) == []
    assert ballots.frame(label=[]).shape == (0, 2)


@pytest.mark.parametrize(
    ("votes", "message"),
    [
        (frame([*ROWS, ("a", "Di", "bad")]).set_axis(list("vwxyz")), "index z: That is no list"),
        (frame([("a", None, "[]")]), "index 0 has no worker"),
        (frame(ROWS).drop(columns="item"), "no column 'item'"),
        (ROWS, "Pass a pandas DataFrame"),
    ],
)
def test_faults_are_named(votes, message):
    with pytest.raises(InputError, match=message):
        read_ballots(votes, read)
