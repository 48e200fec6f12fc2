"""Calls an MTurk endpoint through boto3, patiently, and words its failures."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from time import sleep
from typing import Any, TypeVar

from botocore import exceptions as boto
from botocore import xform_name
from botocore.config import Config
from botocore.parsers import ResponseParserError

from annotate.errors import EndpointError, UnavailableError
from annotate.mturk.session import new_session

T = TypeVar("T")

AMAZON = {
    "mturk": "https://mturk-requester.us-east-1.amazonaws.com",
    "mturk-sandbox": "https://mturk-requester-sandbox.us-east-1.amazonaws.com",
}
AMAZON_QUESTION_BYTES = 65_535
REVERSIBLE_DAYS = 30
"""For how long after its submission a rejected assignment can be approved."""

_KEY_VARIABLES = ("ANNOTATE_ACCESS_KEY_ID", "ANNOTATE_SECRET_ACCESS_KEY")
_BAD_KEYS = {"UnrecognizedClientException", "InvalidSignatureException", "AccessDeniedException"}
_THROTTLED = {"ThrottlingException", "Throttling", "TooManyRequestsException"}
# Seconds before each further try. A throttled endpoint is alive, so it gets minutes.
_THROTTLE_WAITS = (0.25, 0.5, 1, 2, 4, 8, *[15] * 19)
_SILENCE_WAITS = (0.25, 1)
_CLOSURE = (
    "AWS announced that Mechanical Turk closes on 2026-09-30. To run on annotate's own market, "
    'set endpoint = "local" under [market] in study.toml.'
)


class RefusalError(EndpointError):
    """The endpoint understood a request and did not carry it out."""

    def __init__(self, text: str, *, code: str, message: str) -> None:
        super().__init__(text)
        self.code = code
        self.message = message

    def mentions(self, *phrases: str) -> bool:
        """Amazon's codes vary in case and are sometimes missing, so the text counts too."""
        said = f"{self.code} {self.message}".lower()
        return any(phrase.lower() in said for phrase in phrases)


def remote_client(endpoint: str, profile: str | None = None) -> Any:
    """Return a boto3 client for one of Amazon's two endpoints, or for a URL.

    Amazon's use the standard credential chain. A URL never does: a stranger's server must not
    see requests signed with the user's AWS keys.
    """
    keys = {}
    url = endpoint
    if endpoint in AMAZON:
        url = os.environ.get("AWS_ENDPOINT_URL_MTURK") or AMAZON[endpoint]
    elif profile is None:
        key_id, secret = (os.environ.get(name) for name in _KEY_VARIABLES)
        if not (key_id and secret):
            raise EndpointError(
                f"{endpoint} needs keys. Set {' and '.join(_KEY_VARIABLES)}, or name an AWS "
                "profile under [market] in study.toml."
            )
        keys = {"aws_access_key_id": key_id, "aws_secret_access_key": secret}
    config = Config(retries={"total_max_attempts": 1}, connect_timeout=10, read_timeout=30)
    try:
        session = new_session(profile, ambient=endpoint in AMAZON)
        return session.client("mturk", "us-east-1", endpoint_url=url, config=config, **keys)
    except (boto.BotoCoreError, ValueError) as error:
        raise EndpointError(
            f"Cannot connect to {endpoint}: {error}. Check [market] in study.toml."
        ) from error


class Caller:
    """Retries what is worth retrying. Use it only for calls that are safe to repeat."""

    def __init__(self, client: Any, endpoint: str) -> None:
        self.client = client
        self.endpoint = endpoint

    def call(self, operation: str, **parameters: Any) -> dict[str, Any]:
        method = getattr(self.client, xform_name(operation))
        reply: dict[str, Any] = self.patiently(operation, partial(method, **parameters))
        return reply

    def listed(self, operation: str, key: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        """Yield every entry under `key`, over all pages."""
        while True:
            reply = self.call(operation, MaxResults=100, **parameters)
            yield from reply.get(key, [])
            if not reply.get("NextToken"):
                return
            parameters["NextToken"] = reply["NextToken"]

    def patiently(self, operation: str, request: Callable[[], T]) -> T:
        """Make a request, retry it while that may help, and raise our own errors."""
        throttle_waits, silence_waits = iter(_THROTTLE_WAITS), iter(_SILENCE_WAITS)
        while True:
            try:
                return request()
            except boto.ClientError as error:
                code = error.response.get("Error", {}).get("Code") or ""
                status = error.response["ResponseMetadata"]["HTTPStatusCode"]
                throttled = code in _THROTTLED or status == 429
                # A bare status for a code is a web server's page, not the API's answer.
                if not throttled and status < 500 and code and not code.isdigit():
                    raise self._refusal(operation, code, error.response) from error
                self._wait(throttle_waits if throttled else silence_waits, operation, error)
            except (boto.ConnectionError, boto.HTTPClientError, ResponseParserError) as error:
                self._wait(silence_waits, operation, error)
            except boto.BotoCoreError as error:
                raise EndpointError(
                    f"Cannot call {self.endpoint}: {error}. "
                    + self._advice("Check your keys and [market] in study.toml.")
                ) from error

    def _wait(self, waits: Iterator[float], operation: str, error: Exception) -> None:
        seconds = next(waits, None)
        if seconds is None:
            raise UnavailableError(
                f"{self.endpoint} did not answer {operation}: {str(error)[:300]}\n"
                + self._advice("Nothing is lost: run the same command again when it is back.")
            ) from error
        sleep(seconds)

    def _refusal(self, operation: str, code: str, reply: dict[str, Any]) -> EndpointError:
        message = reply["Error"].get("Message") or code
        text = f"{self.endpoint} refused {operation}: {message}"
        if code in _BAD_KEYS:
            return EndpointError(f"{text}\n{self._advice('Check your keys.')}")
        if self.endpoint in AMAZON:
            text = f"{text}\n{_CLOSURE}"
        return RefusalError(text, code=reply.get("TurkErrorCode") or code, message=message)

    def _advice(self, advice: str) -> str:
        return f"{advice} {_CLOSURE}" if self.endpoint in AMAZON else advice
