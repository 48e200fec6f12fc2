import pytest

from tests.support.fuzz_targets import all_targets


@pytest.fixture(scope="session")
def targets(tmp_path_factory):
    """Every parser by name, with a sample that it reads."""
    with all_targets(tmp_path_factory.mktemp("market")) as found:
        yield found
