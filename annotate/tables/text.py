"""From a path to bytes, and from bytes to text, in the encodings that people save in."""

import codecs
import re
import stat
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits

_SAVE_AS_UTF8 = 'Save it as UTF-8 (in Excel, "CSV UTF-8").'

# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_SIGNATURES = (
    (b"\xd0\xcf\x11\xe0", "an old .xls or a password-protected Office file"),
    (b"PK\x03\x04", "a zip archive or an Office file"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"%PDF-", "a PDF"),
    (b"{\\rtf", "rich text"),
    (b"PAR1\x15", "a Parquet file"),
)
_LINE_END = re.compile(r"\r\r\n|\r\n?")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1e]")
_NON_ASCII_WORD = re.compile(r"\w{0,20}[^\x00-\x7f]\w{0,20}")
# What Cyrillic, Greek, Asian, Central European, Mac and DOS text turns into under Windows-1252.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[¡-ÿ][¢-ª¬-±µ-¹¼-¾][¡-ÿ]|[a-z][ŽŠŒŸƒˆ\u02dc]|[A-Za-z][\u201a„†‡‰¹³¾±¶¼£¥¤¢][a-z]"
    r"|ƒ[^\d\s]"
)
_GARBLED_EARLIER = re.compile(r"Ã[\xa1-\xbf]|â€[™œ“”\u02dc¦]")


def read_text(path: Path, limit: int | None = None) -> str:
    """Return a text file's content, with no byte-order mark and with `\\n` for line ends."""
    limit = limit or limits.MAX_SOURCE_BYTES
    return decode(_read(path, limit, "Shorten it, and give images as files or URLs."), path, [])


def read_bytes(path: Path) -> bytes:
    fix = "Remove the columns that you do not need, or split the file."
    return _read(path, limits.MAX_FILE_BYTES, fix)


def _read(path: Path, limit: int, fix: str) -> bytes:
    try:
        found = path.stat()
        if stat.S_ISDIR(found.st_mode):
            raise InputError(f"{path} is a folder. Name a file inside it.")
        # Opening a pipe that nobody writes to would wait for ever.
        if not stat.S_ISREG(found.st_mode):
            raise InputError(f"{path} is a pipe or a device. Save the data to a file first.")
        if found.st_size > limit:
            raise InputError(
                f"{path} is larger than {limit // 2**20} MB, which is the limit. {fix}"
            )
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. "
            "Check its permissions, and close it in any program that has it open."
        ) from error


def decode(data: bytes, path: Path, notes: list[str]) -> str:
    """Decode `data`, adding any guess to `notes`; refuse what would come out garbled."""
    for signature, kind in _SIGNATURES:
        if data.startswith(signature):
            raise _not_text(path, f"is {kind}")
    declared = evident_encoding(data)
    if not declared and (zero := data.find(0)) >= 0:
        line = _line_at(data[:zero].decode("latin-1"), zero)
        raise _not_text(path, f"holds binary data (a NUL byte on line {line})")
    try:
        text = data.decode(declared or "UTF-8")
    except UnicodeDecodeError as error:
        if declared:
            raise _damaged(path, data[: error.start], declared) from None
        text = _decode_legacy(data, path, notes, first_bad_byte=error.start)
    else:
        if not text.isascii() and (garbled := _GARBLED_EARLIER.search(text)):
            notes.append(
                f"Line {_line_at(text, garbled.start())} holds {garbled[0]!r}, which looks like "
                "text that another program garbled. It is kept as it is."
            )
    # Joined files carry a mark at each seam, and DOS tools end a file with Ctrl-Z.
    text = _LINE_END.sub("\n", text) if "\r" in text else text
    text = text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
    start = text[:4096]
    if "\0" in text or len(_CONTROL.findall(start)) > 2 + len(start) // 20:
        raise _not_text(path, "holds binary data")
    return text


def evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every other byte of the header.
    even, odd = data[0:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(4 * min(even, odd), min(len(data), 4096) // 20, 1):
        return "UTF-16-LE" if odd > even else "UTF-16-BE"
    return None


def _decode_legacy(data: bytes, path: Path, notes: list[str], *, first_bad_byte: int) -> str:
    as_utf8 = data.decode(errors="ignore")
    utf8_bytes = len(as_utf8.encode()) - len(as_utf8.encode("ascii", errors="ignore"))
    text = data.decode("cp1252", errors="replace")
    # Western text is valid UTF-8 only by accident, as when a quotation mark follows a capital É.
    if utf8_bytes > len(data) - len(as_utf8.encode()) or _GARBLED_EARLIER.search(text):
        raise _damaged(path, data[:first_bad_byte], "UTF-8")
    strange = _NOT_WESTERN.search(text) or re.search("\ufffd", text)
    if strange:
        raise InputError(
            f"{path}, line {_line_at(text, strange.start())}: the text is neither UTF-8 nor "
            f"Windows-1252, and would come out garbled. {_SAVE_AS_UTF8}"
        )
    example = _NON_ASCII_WORD.findall(text, max(first_bad_byte - 20, 0), first_bad_byte + 21)[0]
    notes.append(
        f"The file is not UTF-8, so it was read as Windows-1252: line "
        f"{_line_at(text, first_bad_byte)} holds {example!r}. If that is wrong, save it as UTF-8."
    )
    return text


def _line_at(text: str, position: int) -> int:
    return _LINE_END.sub("\n", text[:position]).count("\n") + 1


def _damaged(path: Path, good_part: bytes, encoding: str) -> InputError:
    text = good_part.decode(encoding, errors="replace")
    return InputError(
        f"{path}, line {_line_at(text, len(text))}: the file is {encoding}, but this line is cut "
        f"short or in another encoding. Retype its accents and symbols. {_SAVE_AS_UTF8}"
    )


def _not_text(path: Path, problem: str) -> InputError:
    return InputError(
        f"{path} {problem}, not plain text. Open it in the program that made it, and save it as "
        "UTF-8 text (a table as CSV or .xlsx, with no password)."
    )
