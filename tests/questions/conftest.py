import pytest

from annotate.questions import KINDS
from tests.questions.count import kind as count
from tests.tasks.conftest import new_worker, server, worker  # noqa: F401


@pytest.fixture(autouse=True)
def count_is_registered(monkeypatch):
    monkeypatch.setitem(KINDS, "count", count.ENTRY)
