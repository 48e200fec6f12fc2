"""The script that kills commands and the server still runs, and finds nothing broken."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.slow
def test_studies_survive_a_few_real_kills():
    ended = subprocess.run(
        [sys.executable, "-m", "analysis.faults.kills", "--kills", "12"],
        cwd=CHECKOUT,
        capture_output=True,
        text=True,
        check=False,
    )

    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.count("all holds") == 4
    assert re.search(r"(?m)^all +12 ", ended.stdout)
