"""Unpacks gzip, never further than a limit."""

import gzip
import zlib
from io import BytesIO
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits

GZIP_FAILURES = (gzip.BadGzipFile, EOFError, zlib.error)


def is_gzip(data: bytes) -> bool:
    return data.startswith(b"\x1f\x8b")


def unpacked(data: bytes, path: Path) -> bytes:
    """Return what gzipped data holds, and any other data as it is."""
    if not is_gzip(data):
        return data
    try:
        with gzip.open(BytesIO(data)) as file:
            data = file.read(limits.MAX_FILE_BYTES + 1)
    except GZIP_FAILURES:
        raise damaged_gzip(path) from None
    if len(data) > limits.MAX_FILE_BYTES:
        raise limits.unpacks_too_far(path, limits.MAX_FILE_BYTES)
    return data


def damaged_gzip(path: Path) -> InputError:
    return InputError(f"{path} is a damaged or incomplete gzip file. Copy or download it again.")
