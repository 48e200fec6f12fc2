"""The proxy that refuses MTurk's hosts and passes on the rest."""

import base64
import shutil
import socket
from urllib.parse import urlsplit

import pytest

from annotate.market.redirect.environment import Target
from annotate.market.redirect.proxy import refusing_proxy
from annotate.market.redirect.startup import is_mturk_host

MARKET = Target("http://127.0.0.1:9", "key", "secret")


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(10)
        yield server


def address(server):
    return f"127.0.0.1:{server.getsockname()[1]}"


def connect(variables, authority, *, sign_in=True):
    proxy = urlsplit(variables["HTTPS_PROXY"])
    login = base64.b64encode(f"{proxy.username}:{proxy.password * sign_in}".encode()).decode()
    client = socket.create_connection((proxy.hostname, proxy.port), timeout=10)
    client.sendall(
        f"CONNECT {authority} HTTP/1.1\r\nProxy-Authorization: Basic {login}\r\n\r\n".encode()
    )
    return client


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("mturk-requester.us-east-1.amazonaws.com", True),
        ("MTurk-Requester-Sandbox.us-east-1.amazonaws.com", True),
        ("mturk-requester-fips.us-east-1.api.aws", True),
        ("mechanicalturk.sandbox.amazonaws.com", True),
        ("s3.amazonaws.com", False),
        ("mturk-requester-images.s3.amazonaws.com", False),
        ("my-mturk-requester.example.org", False),
    ],
)
def test_which_names_are_mturks(host, expected):
    assert is_mturk_host(host) is expected


def test_mturk_is_refused_and_not_passed_on(listener):
    told = []
    with refusing_proxy({"https_proxy": address(listener)}, MARKET, told.append) as variables:
        for _ in range(2):
            with connect(variables, "mturk-requester.localhost:9") as client:
                assert client.recv(99).startswith(b"HTTP/1.1 403")

    assert len(told) == 1
    assert "mturk-requester.localhost" in told[0]
    listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_other_hosts_are_tunnelled_for_the_command_alone(listener, dead):
    with refusing_proxy({}, MARKET, print) as variables:
        with connect(variables, address(listener)) as client, listener.accept()[0] as server:
            assert client.recv(99).startswith(b"HTTP/1.1 200")
            client.sendall(b"ping")
            assert server.recv(4) == b"ping"
            server.sendall(b"pong")
            assert client.recv(4) == b"pong"
        for authority, sign_in, status in [
            (address(listener), False, b"407"),
            (urlsplit(dead).netloc, True, b"502"),
            ("127.0.0.1:port", True, b"400"),
        ]:
            with connect(variables, authority, sign_in=sign_in) as client:
                assert client.recv(99).split()[1] == status


def test_the_users_proxy_is_used_but_cannot_exempt_mturk(listener):
    user = {
        "HTTPS_PROXY": f"http://ada:p%40ss@{address(listener)}",
        "no_proxy": "intranet, .amazonaws.com",
    }
    with (
        refusing_proxy(user, MARKET, print) as variables,
        connect(variables, "localhost:9"),
        listener.accept()[0] as upstream,
    ):
        head = upstream.recv(999)

    assert head.startswith(b"CONNECT localhost:9 ")
    assert base64.b64encode(b"ada:p@ss") in head
    assert variables["NO_PROXY"] == variables["no_proxy"] == "intranet,127.0.0.1"


def test_a_socks_proxy_is_kept_with_a_warning():
    told = []
    with refusing_proxy({"ALL_PROXY": "socks5://127.0.0.1:9"}, MARKET, told.append) as variables:
        assert "HTTPS_PROXY" not in variables
    assert "not stopped from reaching Amazon" in told[0]


def test_node_which_ignores_proxies_is_stopped(run, require):
    require(shutil.which("node"), "needs Node.js on PATH")

    result = run("node", "-e", "require('https').get('https://mturk-requester.localhost:9')")

    assert result.status == 1
    assert "connects to mturk-requester.localhost" in result.err
