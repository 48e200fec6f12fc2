"""Checks AWS Signature Version 4, in the form that the SDKs put in the Authorization header."""

import hashlib
import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote, unquote_to_bytes

from annotate.market.faults import ApiError

MAX_SKEW_SECONDS = 15 * 60

_SERVICE = "mturk-requester"
_ALGORITHM = "AWS4-HMAC-SHA256"
_STAMP = "%Y%m%dT%H%M%SZ"
_AUTHORIZATION = re.compile(
    rf"{_ALGORITHM} +Credential=(?P<key>[!-.0-~]{{1,128}})/"
    r"(?P<scope>[0-9]{8}/[\w-]{1,64}/[\w-]{1,64}/aws4_request), *"
    r"SignedHeaders=(?P<names>[a-z0-9;_.-]{1,2048}), *Signature=(?P<signature>[0-9a-f]{64})",
    re.ASCII,
)
# Unsigned, these would let a captured request be sent elsewhere, later, or as another operation.
_MUST_BE_SIGNED = ("host", "x-amz-date", "x-amz-target")

Headers = Sequence[tuple[bytes, bytes]]


@dataclass(frozen=True)
class Claim:
    """What a request's headers say about who signed it."""

    access_key_id: str
    scope: str
    stamp: str
    signed_headers: dict[str, bytes]
    signature: str


def read_claim(headers: Headers, now: float) -> Claim:
    """Refuse all that can be refused without the key or the body. `now` is the real time."""
    values = _canonical_values(headers)
    if "authorization" not in values:
        raise ApiError("MissingAuthenticationTokenException", "Missing Authentication Token")
    match = _AUTHORIZATION.fullmatch(values["authorization"].decode("latin-1"))
    if not match:
        raise _incomplete(
            f"Authorization header requires the algorithm {_ALGORITHM} and the parameters "
            "'Credential', 'SignedHeaders' and 'Signature'."
        )
    names = match["names"].split(";")
    for name in (*_MUST_BE_SIGNED, *names):
        if name not in names or name not in values:
            raise _incomplete(f"The header '{name}' must be both sent and signed.")
    stamp = values["x-amz-date"].decode("latin-1")
    _check_time(stamp, now)
    day, _region, service, _ = match["scope"].split("/")
    if day != stamp[:8]:
        raise _invalid("Date in Credential scope does not match YYYYMMDD from X-Amz-Date.")
    if service != _SERVICE:
        raise _invalid(f"Credential should be scoped to correct service: '{_SERVICE}'.")
    signed = {name: values[name] for name in names}
    return Claim(match["key"], match["scope"], stamp, signed, match["signature"])


def verify(claim: Claim, secret: str, query: bytes, body: bytes) -> None:
    """Refuse a `POST /` unless this secret signed it. The body is always part of what is signed."""
    request = [
        b"POST",
        b"/",
        _canonical_query(query).encode(),
        *(name.encode() + b":" + value for name, value in claim.signed_headers.items()),
        b"",
        ";".join(claim.signed_headers).encode(),
        hashlib.sha256(body).hexdigest().encode(),
    ]
    digest = hashlib.sha256(b"\n".join(request)).hexdigest()
    signature = f"AWS4{secret}".encode()
    for part in (*claim.scope.split("/"), f"{_ALGORITHM}\n{claim.stamp}\n{claim.scope}\n{digest}"):
        signature = hmac.digest(signature, part.encode(), "sha256")
    if not hmac.compare_digest(signature.hex(), claim.signature):
        raise _invalid(
            "The request signature we calculated does not match the signature you provided. Check "
            "your secret access key, and that any proxy passes the Host header on unchanged."
        )


def unknown_key() -> ApiError:
    message = "The security token included in the request is invalid."
    return ApiError("UnrecognizedClientException", message)


def _canonical_values(headers: Headers) -> dict[str, bytes]:
    values: dict[str, list[bytes]] = {}
    for name, value in headers:
        values.setdefault(name.decode("latin-1").lower(), []).append(b" ".join(value.split()))
    return {name: b",".join(parts) for name, parts in values.items()}


def _canonical_query(query: bytes) -> str:
    pairs = sorted(
        [quote(unquote_to_bytes(part), safe="") for part in field.partition(b"=")[::2]]
        for field in query.split(b"&")
        if field
    )
    return "&".join("=".join(pair) for pair in pairs)


def _check_time(stamp: str, now: float) -> None:
    try:
        signed_at = datetime.strptime(stamp, _STAMP).replace(tzinfo=UTC).timestamp()
    except ValueError as error:
        raise _incomplete("X-Amz-Date must be in ISO-8601 'basic format'.") from error
    if abs(signed_at - now) > MAX_SKEW_SECONDS:
        # The SDKs that correct their own clock look for these openings.
        problem = "Signature expired" if signed_at < now else "Signature not yet current"
        raise _invalid(
            f"{problem}: {stamp} is more than {MAX_SKEW_SECONDS // 60} minutes from "
            f"{datetime.fromtimestamp(now, UTC):{_STAMP}}. Check your computer's clock."
        )


def _incomplete(message: str) -> ApiError:
    return ApiError("IncompleteSignatureException", message)


def _invalid(message: str) -> ApiError:
    return ApiError("InvalidSignatureException", message)
