"""Makes uploaded files ready to read, and keeps a table from naming files that were not sent."""

import zipfile
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.read import read_table
from annotate.tasks.formats import is_file

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_UNPACKED_FILES = 200_000


def prepared(table: Path | None, what: str) -> Path:
    """Unpack any zip file of media beside the table, and return the table."""
    if table is None:
        raise InputError(f"Choose a file of {what}.")
    folder = table.parent.resolve()
    for archive in [path for path in folder.iterdir() if path.suffix.lower() == ".zip"]:
        _unpack(archive)
    cells = {cell.strip().replace("\\", "/") for row in read_table(table).rows for cell in row}
    for cell in (
        cell for cell in cells if cell.startswith("/") or "../" in cell or cell[1:3] == ":/"
    ):
        if is_file(folder / cell) and not (folder / cell).resolve().is_relative_to(folder):
            raise InputError(f"{table} names {cell!r}, a file of the server's. Upload your own.")
    return table


def _unpack(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = [entry.file_size for entry in archive.infolist()]
            if sum(sizes) > MAX_UNPACKED_BYTES or len(sizes) > MAX_UNPACKED_FILES:
                raise InputError(
                    f"{path} holds over {limits.size(MAX_UNPACKED_BYTES)} or "
                    f"{MAX_UNPACKED_FILES:,} files. Send the items in several parts."
                )
            archive.extractall(path.parent)
    except (zipfile.BadZipFile, RuntimeError, OSError) as error:
        raise InputError(f"{path} cannot be unpacked: {error}. Make the zip file again.") from error
    path.unlink()
