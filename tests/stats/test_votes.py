import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.stats import majority_vote
from annotate.stats.votes import encode
from tests.stats.crowds import frame

PIECES = st.sampled_from(["", "a", "b", "1", "\0", "é", "語", "😀", "item-", "abcdefgh"])


@given(PIECES, st.lists(st.lists(PIECES, max_size=6).map("".join), min_size=2), st.booleans())
def test_ids_are_sorted_as_python_sorts_them(prefix, texts, chunked):
    texts = [f"{prefix}{text}" for text in [*texts, "z", *texts[::2]] if prefix or text]
    votes = frame([(text, row, "x") for row, text in enumerate(["skipped", *texts])])
    encoded = encode(pd.concat([votes[1:2], votes[2:]]) if chunked else votes[1:])
    assert list(encoded.items) == sorted(set(texts))
    assert list(encoded.items[encoded.item]) == texts


@pytest.mark.parametrize("pattern", ["{}", "item-{}", "a long shared beginning {}", "{:>70}"])
def test_many_ids(pattern):
    items = [pattern.format(number * 7919 % 5000) for number in range(10_000)]
    encoded = encode(frame([(item, row, "x") for row, item in enumerate(items)]))
    assert list(encoded.items) == sorted(set(items))
    assert list(encoded.items[encoded.item]) == items


@pytest.mark.parametrize("size", [127, 128, 129, 300])
def test_categories_in_any_order_with_gaps_blanks_and_repeats(size):
    rows = [(f"i{i % size}", f"w{i % 131}", ["x", "y", " ", None, "z"][i % 5]) for i in range(900)]
    votes = frame(rows + rows[:50])
    categorical = votes.apply(lambda c: pd.Categorical(c, ["unused", *c.dropna().unique()[::-1]]))
    assert majority_vote(categorical).equals(majority_vote(votes))
    assert (encode(categorical).blank, encode(categorical).repeated) == (380, 30)
