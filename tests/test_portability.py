"""The study commands need nothing that only Unix has. Windows itself is not run here."""

import errno
import mimetypes
import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from annotate import Market
from annotate.cli.errors import explained
from annotate.cli.terminal import command
from annotate.market import running_site

CHECKOUT = Path(__file__).parent.parent


@pytest.mark.slow
def test_the_help_examples_run_a_whole_study_without_unix(tmp_path, require):
    require(Path("/proc/self/fd").is_dir(), "needs Linux, to see which files are open")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "-m", "tests.support.without_unix"],
        cwd=tmp_path,
        env=os.environ | ascii_only | {"PYTHONTZPATH": "", "PYTHONPATH": str(CHECKOUT)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr


@pytest.fixture
def called_windows(monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")


def test_a_suggested_command_is_quoted_for_windows(called_windows):
    assert command("serve", r"C:\a\b", "Ana Li").endswith(r' serve C:\a\b "Ana Li"')


@pytest.mark.parametrize(("name", "said"), [("what?.csv", "no file called what?.csv"), (None, "")])
def test_a_forbidden_name_or_a_closed_pipe_ends_plainly(called_windows, capsys, name, said):
    with pytest.raises(SystemExit, match="1"), explained():
        raise OSError(errno.EINVAL, "Invalid argument", name)

    message = capsys.readouterr().err
    assert said in message if said else not message


def test_scripts_are_served_as_scripts_whatever_the_registry_says(tmp_path):
    mimetypes.add_type("text/plain", ".js")
    with Market(tmp_path) as market, running_site(market) as site:
        reply = httpx.get(f"{site}/static/work.js", trust_env=False, verify=False)

    assert reply.headers["content-type"].startswith("text/javascript")
