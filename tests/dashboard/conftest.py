from contextlib import ExitStack

import pytest

from tests.support.dashboard import Server


@pytest.fixture
def server(tmp_path):
    with ExitStack() as stack:
        yield Server(tmp_path / "lab", stack)
