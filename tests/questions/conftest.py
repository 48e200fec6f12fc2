import pytest

from annotate.questions import KINDS
from tests.questions.count import kind as count


@pytest.fixture(autouse=True)
def count_is_registered(monkeypatch):
    monkeypatch.setitem(KINDS, "count", count.ENTRY)
