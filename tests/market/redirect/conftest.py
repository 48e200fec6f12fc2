"""Old scripts to run. Wherever one would name Amazon, it names a loopback port."""

import itertools
import os
import socket
import sys
import textwrap
from types import SimpleNamespace

import pytest

from annotate.market.redirect.running import run_redirected
from annotate.market.rules import requesters


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def dead(monkeypatch):
    """A URL that refuses connections. Scripts find it in `DEAD`."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        monkeypatch.setenv("DEAD", url)
        yield url


@pytest.fixture
def script(tmp_path):
    numbers = itertools.count()

    def write(code):
        path = tmp_path / f"old_script_{next(numbers)}.py"
        preamble = "import os, sys\nDEAD = os.environ['DEAD']\n"
        path.write_text(preamble + textwrap.dedent(code), "utf-8")
        return str(path)

    return write


@pytest.fixture
def run(market, dead, capfd):
    """`run(*command, **options)` gives its `status`, `out` and `err`, and what was `told`."""

    def redirected(*command, **options):
        told = []
        status = run_redirected(market, command, tell=told.append, **options)
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, told=told)

    return redirected


@pytest.fixture
def python(run, script):
    return lambda code, *flags, **options: run(sys.executable, *flags, script(code), **options)


@pytest.fixture
def ada(market):
    """A requester whose balance tells that a request was signed with their key."""
    with market.store.write() as tx:
        requesters.create_key(tx, name="ada", balance=1234)
    return "ada"
