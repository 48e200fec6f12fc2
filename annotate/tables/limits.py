"""Limits on input. Past these, a file is refused before it fills the memory."""

from pathlib import Path

from annotate.errors import InputError

MAX_FILE_BYTES = 256 * 2**20  # once unpacked
MAX_SOURCE_BYTES = 4 * 2**20  # settings, a template or a consent text; no larger page is taken
MAX_CELL_CHARACTERS = 100_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
# A long table of votes is streamed, so only these bind it.
MAX_STREAMED_ROWS = 100_000_000
MAX_STREAMED_BYTES = 16 * 2**30
MAX_STREAMED_LINE = 16 * 2**20
MAX_EXPANSION = 200  # of a streamed gzip file, once it is past MAX_FILE_BYTES
MAX_LINE = 2**20  # in a file of one record to a line, such as PPDB

SPLIT_IT = "Remove the columns that you do not need, or split the file."


def size(limit: float) -> str:
    return f"{limit // 2**30:,} GB" if limit >= 2**30 else f"{limit // 2**20} MB"


def too_many_rows(path: Path) -> InputError:
    return InputError(
        f"{path} has more than {MAX_STREAMED_ROWS:,} rows or lines, which is the limit. "
        "Split the file."
    )


def unpacks_too_far(path: Path, limit: float) -> InputError:
    return InputError(f"{path} unpacks to more than {size(limit)}, which is the limit. {SPLIT_IT}")


def too_wide(path: Path, row: int) -> InputError:
    return InputError(
        f"{path}, row {row}: more than {MAX_COLUMNS:,} columns, which is the limit. "
        "Keep only the columns that you need, with one row per record."
    )


def too_long(path: Path, row: int | None = None) -> InputError:
    place = f"{path}, row {row}" if row else path
    return InputError(
        f"{place}: a cell holds more than {MAX_CELL_CHARACTERS:,} characters, "
        "which is the limit. Shorten it, or remove its column."
    )


def too_many_cells(path: Path) -> InputError:
    return InputError(
        f"{path} has more than {MAX_CELLS:,} cells, empty ones included, which is the limit. "
        + SPLIT_IT
    )
