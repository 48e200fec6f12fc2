"""A real boto3 client whose requests go to a function instead of a socket."""

import threading
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

from botocore import UNSIGNED
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.config import Config

from annotate.mturk.session import new_session

# A session costs as much as a client, so one serves all. It is not safe across threads.
_session = cache(new_session)
_session_lock = threading.Lock()


def in_process_client(handle: Callable[[str, bytes], tuple[int, bytes]]) -> Any:
    def answer(request: AWSPreparedRequest, **_event: object) -> AWSResponse:
        target = request.headers["X-Amz-Target"]
        status, body = handle(
            target.decode() if isinstance(target, bytes) else target, request.body
        )
        headers = {"Content-Type": "application/x-amz-json-1.1"}
        return AWSResponse(request.url, status, headers, SimpleNamespace(stream=lambda: [body]))

    config = Config(signature_version=UNSIGNED, retries={"total_max_attempts": 1}, proxies={})
    with _session_lock:
        client = _session().client("mturk", endpoint_url="http://127.0.0.1:0", config=config)
    # Last, so that a caller's own handlers see a request before it has had its effect.
    client.meta.events.register_last("before-send", answer)
    return client
