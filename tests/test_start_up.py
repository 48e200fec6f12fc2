"""A command does not wait for libraries that it has no use for."""

import subprocess
import sys

import pytest


def loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "annotate", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


@pytest.mark.slow
def test_status_of_a_running_study_loads_no_numeric_library(new_lab):
    lab = new_lab()
    lab.study.publish()
    lab.work("Ana")
    loaded = loaded_by("status", lab.folder)
    assert "boto3" in loaded
    assert not loaded & {"numpy", "pandas", "pyarrow", "scipy"}


@pytest.mark.slow
def test_exporting_a_file_of_votes_loads_only_what_combines_them(tmp_path):
    votes = tmp_path / "votes.csv"
    votes.write_text("item,worker,label\na,w1,cat\na,w2,dog\nb,w1,dog\nb,w2,dog\n")
    loaded = loaded_by("export", votes, "--method", "dawid-skene", "-o", tmp_path / "out.csv")
    assert "scipy.sparse" in loaded
    assert not loaded & {"boto3", "matplotlib", "scipy.special", "scipy.stats", "sqlalchemy"}
