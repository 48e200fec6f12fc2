"""An HTTPS proxy that refuses Amazon's MTurk hosts, for programs that cannot be redirected.

Everything else is tunnelled unread, through the user's own proxy if they have one.
"""

import base64
import hmac
import secrets
import socket
import socketserver
import threading
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from urllib.parse import SplitResult, unquote, urlsplit

from annotate.market.redirect.environment import Target
from annotate.market.redirect.startup import is_mturk_host

_MTURK_HOSTS = (
    "mturk-requester.us-east-1.amazonaws.com",
    "mturk-requester-sandbox.us-east-1.amazonaws.com",
    "mturk-requester.us-east-1.api.aws",
    "mechanicalturk.amazonaws.com",
    "mechanicalturk.sandbox.amazonaws.com",
)
_LONGEST_HEAD = 16_384


@contextmanager
def refusing_proxy(
    variables: Mapping[str, str], market: Target, tell: Callable[[str], None]
) -> Iterator[dict[str, str]]:
    """Run the proxy, and yield `variables` changed to use it and to reach the market directly."""
    own = _setting(variables, "https_proxy") or _setting(variables, "all_proxy")
    upstream = urlsplit(own if "://" in own else f"http://{own}") if own else None
    exempt = [entry.strip() for entry in _setting(variables, "no_proxy").split(",")]
    direct = market.host if market.is_loopback else "127.0.0.1"
    changed = dict(variables)
    if upstream and upstream.scheme != "http":
        tell(
            f"Your {upstream.scheme}:// proxy stays in place, so a program that is not Python "
            "is not stopped from reaching Amazon."
        )
        yield changed | _both_cases("no_proxy", ",".join(filter(None, [*exempt, direct])))
        return
    if "*" in exempt:
        upstream = None
        changed = {n: v for n, v in changed.items() if not n.lower().endswith("_proxy")}
    kept = [entry for entry in exempt if entry and not _exempts_mturk(entry)]
    with _Proxy(upstream, ",".join(exempt), market.host, tell) as guard:
        thread = threading.Thread(target=guard.serve_forever, args=(0.02,), daemon=True)
        thread.start()
        try:
            yield (
                changed
                | _both_cases("https_proxy", guard.url)
                | _both_cases("no_proxy", ",".join([*kept, direct]))
            )
        finally:
            guard.shutdown()
            thread.join()


def _setting(variables: Mapping[str, str], name: str) -> str:
    return variables.get(name) or variables.get(name.upper(), "")


def _both_cases(name: str, value: str) -> dict[str, str]:
    return {name: value, name.upper(): value}


def _exempts_mturk(entry: str) -> bool:
    suffix = entry.lower().removesuffix(":443").lstrip("*.")
    return any(host.endswith(suffix) for host in _MTURK_HOSTS)


def _basic(user: str, password: str) -> bytes:
    return b"Basic " + base64.b64encode(f"{user}:{password}".encode())


class _Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(
        self,
        upstream: SplitResult | None,
        exempt: str,
        market_host: str,
        tell: Callable[[str], None],
    ) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self._upstream = upstream
        self._exempt = exempt
        self._market_host = market_host
        self._tell = tell
        self._refused: set[str] = set()
        # Without a password, others on this machine could borrow the user's own proxy.
        password = secrets.token_hex(16)
        self._authorization = _basic("annotate", password)
        self.url = f"http://annotate:{password}@127.0.0.1:{self.server_address[1]}"

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        with suppress(OSError):
            try:
                self._answer(request)
            except ValueError:
                _reply(request, "400 Bad Request")

    def _answer(self, client: socket.socket) -> None:
        first, *headers = _read_head(client).splitlines()
        method, authority, _version = first.decode("ascii").split()
        address = urlsplit(f"//{authority}")
        host, port = address.hostname, address.port
        if method != "CONNECT" or not host or not port:
            raise ValueError(first)
        if is_mturk_host(host) and host != self._market_host:
            if host not in self._refused:
                self._refused.add(host)
                self._tell(
                    f"Refused a connection to {host}: that program cannot be redirected. Make it "
                    "use the URL in AWS_ENDPOINT_URL_MTURK."
                )
            _reply(client, "403 MTurk is refused under annotate exec")
        elif not any(map(self._authorizes, headers)):
            challenge = 'Proxy-Authenticate: Basic realm="annotate"'
            _reply(client, f"407 Proxy Authentication Required\r\n{challenge}")
        else:
            self._tunnel(client, host, port, authority)

    def _authorizes(self, header: bytes) -> bool:
        name, _, value = header.partition(b":")
        return name.lower() == b"proxy-authorization" and hmac.compare_digest(
            value.strip(), self._authorization
        )

    def _tunnel(self, client: socket.socket, host: str, port: int, authority: str) -> None:
        bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
        upstream = None if bypass(authority, {"no": self._exempt}) else self._upstream
        address = (upstream.hostname, upstream.port or 80) if upstream else (host, port)
        try:
            server = socket.create_connection(address, timeout=60)
        except OSError:
            _reply(client, "502 Cannot connect")
            return
        with server:
            server.settimeout(None)
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if upstream:
                # Its reply goes back to the client with the rest of the stream.
                head = f"CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n".encode()
                if upstream.username:
                    login = _basic(unquote(upstream.username), unquote(upstream.password or ""))
                    head += b"Proxy-Authorization: " + login + b"\r\n"
                server.sendall(head + b"\r\n")
            else:
                client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            sending = threading.Thread(target=_copy, args=(client, server), daemon=True)
            sending.start()
            _copy(server, client)
            sending.join()


def _read_head(client: socket.socket) -> bytes:
    # A byte at a time, so that nothing of the tunnel's is read with it.
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        byte = client.recv(1)
        if not byte or len(head) > _LONGEST_HEAD:
            raise ValueError(head)
        head += byte
    return head


def _reply(client: socket.socket, status: str) -> None:
    client.sendall(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(65_536):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
