"""Decodes a large text file, gzipped or not, in pieces that end where a row ends."""

import codecs
import gzip
import re
from collections.abc import Generator
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.compressed import GZIP_FAILURES, damaged_gzip
from annotate.tables.text import decode, evident_encoding

FIRST_BLOCK_BYTES = 2**18
BLOCK_BYTES = 2**22


def text_pieces(path: Path, packed: bool, notes: list[str]) -> Generator[str, None, None]:
    limit = _most_bytes(path, packed)
    with gzip.open(path) if packed else path.open("rb") as file:
        rest, total, decoder, own_notes = b"", 0, None, list[str]()
        while True:
            try:
                data = file.read(BLOCK_BYTES if total else FIRST_BLOCK_BYTES)
                if not total and (encoding := evident_encoding(data)):
                    decoder = codecs.getincrementaldecoder(encoding)()
                total += len(data)
                ended = not data
                rest += decoder.decode(data, ended).encode() if decoder else data
            except GZIP_FAILURES:
                raise damaged_gzip(path) from None
            except UnicodeError:
                raise InputError(
                    f"{path} is cut short or mixes encodings. Save it as UTF-8."
                ) from None
            if total > limit:
                raise limits.unpacks_too_far(path, limit)
            cut = len(rest) if ended else _last_row_end(rest)
            if len(rest) - cut > 2**24:
                raise InputError(f"{path} has a line of over 16 MB. Put each row on its own line.")
            if cut:
                had_notes = bool(own_notes)
                try:
                    text = decode(rest[:cut], path, own_notes)
                except InputError as error:
                    raise InputError(_without_line(str(error))) from None
                if own_notes and not had_notes:
                    notes.append(_without_line(own_notes[0]))
                rest = rest[cut:]
                yield text
            if ended:
                return


def refuse_oversize(path: Path, packed: bool) -> None:
    """Measure a file before it is kept in memory: that is many times as fast as reading it."""
    limit, total, lines = _most_bytes(path, packed), 0, 0
    if not packed and path.stat().st_size <= limits.MAX_STREAMED_ROWS:
        return
    try:
        with gzip.open(path) if packed else path.open("rb") as file:
            while data := file.read(BLOCK_BYTES):
                total += len(data)
                lines += data.count(b"\n") or data.count(b"\r")
                if total > limit:
                    raise limits.unpacks_too_far(path, limit)
                if lines > limits.MAX_STREAMED_ROWS + 1:  # with the header
                    raise limits.too_many_rows(path)
    except GZIP_FAILURES:
        raise damaged_gzip(path) from None


def _most_bytes(path: Path, packed: bool) -> int:
    size, limit = path.stat().st_size, limits.MAX_STREAMED_BYTES
    if size > limit:
        raise InputError(
            f"{path} is larger than {limit // 2**30} GB, which is the limit. Split the file."
        )
    return min(limit, max(limits.MAX_FILE_BYTES, limits.MAX_EXPANSION * size)) if packed else limit


def _without_line(message: str) -> str:
    """A line's number within a block would mislead."""
    return re.sub(
        r"\b([Ll])ine \d+", lambda found: "Some line" if found[1] == "L" else "some line", message
    )


def _last_row_end(data: bytes) -> int:
    """Return the position after the last line end that is outside double quotes."""
    end = b"\n" if b"\n" in data else b"\r"
    # A CR at the very end may be the start of a CR LF.
    last = at = (data if end == b"\n" else data.rstrip(b"\r")).rfind(end) + 1
    inside = data.count(b'"', 0, at) % 2
    while inside and at and last - at < limits.MAX_CELL_CHARACTERS:
        earlier = data.rfind(end, 0, at - 1) + 1
        inside ^= data.count(b'"', earlier, at) % 2
        at = earlier
    return last if inside else at  # a stray quote opens nothing
