"""Names and draws that come out the same on every machine and in every version."""

import hashlib
import json


def digest(*parts: object) -> str:
    """64 hex digits that depend only on `parts`, which must be JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
