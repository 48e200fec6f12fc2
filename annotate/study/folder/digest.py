"""Names and draws that come out the same on every machine and in every version."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Hash `parts`, which must be JSON values, to 64 hex digits."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
