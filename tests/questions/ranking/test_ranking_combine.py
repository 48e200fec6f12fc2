import json

import pandas as pd
import pytest

from annotate.errors import InputError
from annotate.questions.ranking.combine import METHODS, combine_rankings


def votes(**items):
    rows = [
        (item, f"w{worker}", json.dumps(list(order)))
        for item, lists in items.items()
        for worker, order in enumerate(lists)
    ]
    return pd.DataFrame(rows, columns=["item", "worker", "answer"])


def labels(frame, method):
    return combine_rankings(frame, method=method)["label"].map("".join).to_dict()


def test_borda_orders_by_mean_place():
    frame = votes(x=["abc", "abc", "abc", "bca", "bca"], y=["qp"])
    assert labels(frame, "borda") == {"x": "bac", "y": "qp"}


def test_a_worker_who_is_far_from_the_rest_elsewhere_counts_for_less():
    frame = votes(
        **{f"i{n}": ["abcd", "abcd", "dcba"] for n in range(5)}, x=["abcd", "abcd", "bcda"]
    )
    assert labels(frame, "borda")["x"] == "bacd"
    assert labels(frame, "weighted")["x"] == "abcd"


@pytest.mark.parametrize("method", METHODS)
def test_ties_favour_no_name_and_no_row(method):
    frame = votes(**{f"i{n}": ["ab", "ba"] for n in range(200)}).assign(worker=range(400))
    found = labels(frame, method)
    assert 70 < list(found.values()).count("ab") < 130
    assert labels(frame[::-1], method) == found


@pytest.mark.parametrize("method", METHODS)
def test_lists_may_differ_in_their_candidates(method):
    assert labels(votes(x=["abc", "abcd"]), method) == {"x": "abcd"}
    assert combine_rankings(votes(), method=method).empty


@pytest.mark.parametrize("answer", ["a, b", '["a"]', '["a", "a"]', '{"a": 1, "b": 2}'])
def test_what_is_no_ranking_is_explained(answer):
    with pytest.raises(InputError, match=r"index 0: .* is no ranking"):
        combine_rankings(votes(x=["ab"]).assign(answer=answer))
