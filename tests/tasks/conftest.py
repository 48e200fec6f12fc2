import pytest

from tests.support.task_frames import Worker, frame_server


@pytest.fixture(scope="module")
def server():
    with frame_server() as running:
        yield running


@pytest.fixture
def new_worker(new_context, server):
    """`new_worker(**options)` is a worker on such a device. An error in a script fails the test."""
    errors = []

    def make(**options):
        page = new_context(**options).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        return Worker(page, server)

    yield make
    assert errors == []


@pytest.fixture
def worker(new_worker):
    return new_worker()
