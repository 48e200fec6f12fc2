"""The numbered lines of a text file of any size, gzipped or not, a block at a time."""

import codecs
import gzip
import re
from collections.abc import Generator, Iterator
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.compressed import GZIP_FAILURES, damaged_gzip, is_gzip
from annotate.tables.text import decode, evident_encoding, read_bytes

MAX_LINE_BYTES = 2**20

_BLOCK_BYTES = 2**18


def first_bytes(path: Path) -> bytes:
    """Enough to tell a file's format by. Refuses what is missing, a folder or a pipe."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(8)
    except OSError as error:
        raise _unreadable(path, error) from error
    return read_bytes(path)[:8]


def read_lines(
    path: Path, notes: list[str] | None = None
) -> Generator[tuple[int, str], None, None]:
    """Yield every line with its number, and without its end. The first guess goes to `notes`."""
    number, guesses = 0, list[str]()
    for piece in _pieces(path):
        found: list[str] = []
        try:
            if len(piece) > MAX_LINE_BYTES:
                decode(piece[:4096].decode(errors="ignore").encode(), path, [])  # is it text?
                raise InputError(
                    f"{path}, line 1: more than {MAX_LINE_BYTES // 2**20} MB, which is the limit "
                    "for a line. Put each record on a line of its own."
                )
            # Past the start, a line that begins like another kind of file is only a line.
            text = decode(b"\n" + piece, path, found)[1:] if number else decode(piece, path, found)
        except InputError as error:
            added = number - 1 if number and len(piece) <= MAX_LINE_BYTES else number
            raise InputError(_moved(str(error), path, added)) from None
        if found and not guesses and notes is not None:
            guesses = found
            notes.append(_moved(found[0], path, max(number - 1, 0)))
        lines = text.removesuffix("\n").split("\n")
        yield from enumerate(lines, number + 1)
        number += len(lines)


def _pieces(path: Path) -> Iterator[bytes]:
    """Whole lines; or, as the last piece, the start of a line that is past the limit."""
    packed = is_gzip(first_bytes(path))
    rest, total, decoder = b"", 0, None
    try:
        limit = max(limits.MAX_FILE_BYTES, limits.MAX_EXPANSION * path.stat().st_size)
        with gzip.open(path) if packed else path.open("rb") as file:
            while data := file.read(_BLOCK_BYTES):
                if not total and (encoding := evident_encoding(data)) not in (None, "UTF-8"):
                    decoder = codecs.getincrementaldecoder(str(encoding))()
                if (total := total + len(data)) > limit:
                    raise limits.unpacks_too_far(path, limit)
                rest += decoder.decode(data).encode() if decoder else data
                # A CR at the very end may be the start of a CR LF.
                cut = (rest.rfind(b"\n") + 1) or (rest.rstrip(b"\r").rfind(b"\r") + 1)
                if not cut and len(rest) > MAX_LINE_BYTES:
                    break
                if cut > MAX_LINE_BYTES:  # a long line, which the lines after it must not tip over
                    end = re.search(rb"\r*\n|\r", rest)
                    first = end.end() if end else cut
                    yield rest[:first]
                    rest, cut = rest[first:], cut - first
                if cut:
                    yield rest[:cut]
                    rest = rest[cut:]
            if decoder and not data:
                decoder.decode(b"", True)
    except GZIP_FAILURES:
        raise damaged_gzip(path) from None
    except UnicodeError:
        raise InputError(f"{path} is cut short or mixes encodings. Save it as UTF-8.") from None
    except OSError as error:
        raise _unreadable(path, error) from error
    if rest:
        yield rest


def _moved(message: str, path: Path, lines: int) -> str:
    """Turn a line's number within a piece into its number within the file."""
    name = str(path) if message.startswith(str(path)) else ""
    rest = message.removeprefix(name)
    return name + re.sub(r"(?<=[Ll]ine )\d+", lambda n: str(int(n[0]) + lines), rest, count=1)


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror or error}. Check its permissions.")
