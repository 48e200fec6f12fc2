import os

import pytest

from annotate import Market, Results
from annotate.files import replacing, write_text
from tests.reports.sources import noisy_source

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize("kept", [0o600, 0o640, 0o664, 0o444, 0o755], ids=oct)
def test_a_replaced_file_keeps_its_mode(tmp_path, kept):
    path = tmp_path / "labels.csv"
    path.write_text("old")
    path.chmod(kept)

    write_text(path, "new")

    assert (path.read_text(), mode(path)) == ("new", kept)


def test_a_private_file_is_private_while_it_is_written(tmp_path):
    (tmp_path / "labels.csv").touch(mode=0o600)

    with replacing(tmp_path / "labels.csv") as scratch:
        scratch.write_text("new")
        assert mode(scratch) == 0o600


def test_a_backup_is_private_whatever_it_replaces(tmp_path):
    copy = tmp_path / "copy.sqlite"
    copy.touch()
    copy.chmod(0o644)

    with Market(tmp_path / "market") as market:
        market.backup(copy)

    assert mode(copy) == 0o600


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_replaced_splits_keep_their_modes(tmp_path, format):
    results = Results(noisy_source(20))
    results.write_splits(results.labels(), tmp_path)
    usual = mode(tmp_path / "train.jsonl")
    (tmp_path / "test.jsonl").chmod(0o600)
    (tmp_path / "README.md").chmod(0o640)

    results.write_splits(results.labels(), tmp_path, format=format)

    names = (f"train.{format}", f"test.{format}", "README.md")
    assert [mode(tmp_path / name) for name in names] == [usual, 0o600, 0o640]
