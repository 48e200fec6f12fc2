"""Whatever the edits, a kept result equals one that is worked out afresh."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from annotate.study.folder.memory import Memory

ROWS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), max_size=6)


@given(st.lists(ROWS, max_size=8))
def test_kept_results_equal_fresh_ones(versions):
    memory = Memory()
    for rows in versions:
        keys, values = [key for key, _ in rows], [value for _, value in rows]
        assert memory.each("each", (), pow, keys, values) == list(map(pow, keys, values))
        assert dict(memory.total("total", (), values, lambda n: {n: 1})) == Counter(values)
        groups = {key: [value for k, value in rows if k == key] for key in keys}
        assert memory.grouped("grouped", keys, values) == groups


def test_only_changed_rows_are_made_again():
    memory, made = Memory(), []
    memory.each("letters", (), made.append, ["a", "b", "c"])
    memory.each("letters", (), made.append, ["a", "x", "c", "d"])
    assert made == ["a", "b", "c", "x", "d"]
