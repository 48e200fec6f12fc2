"""One zip file of a folder's studies, ledgers, media and market, and the way back from it."""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from annotate.database.sqlite import Sqlite
from annotate.database.transactions import Database
from annotate.errors import InputError, StorageError
from annotate.files import MARKET_FILE, PRIVATE, AnyPath, cannot_write, replacing
from annotate.home import is_study, lab_of
from annotate.market import schema
from annotate.market.copying import copy_market, move_market
from annotate.messages import newer_format

FORMAT = 1

_STAMP = ".annotate-backup"
_PASSING = ("-wal", "-shm", ".lock", ".partial")


def backup(folder: AnyPath, path: AnyPath, *, database: str | None = None) -> list[str]:
    """Write a zip file of a study or a lab, also while it is served. Return its studies' names.

    A market on PostgreSQL (at `database`, or else ANNOTATE_DATABASE_URL) goes in as SQLite.

    >>> annotate.backup("study", "study.zip")
    ['study']
    """
    folder, path, database = lab_of(Path(folder)).resolve(), Path(path), _url(database)
    if not (is_study(folder) or (folder / PRIVATE).is_dir()):
        raise InputError(f"{folder} is not a study or a lab. Name the folder that you serve.")
    own_market = folder / PRIVATE / MARKET_FILE
    # Markets last: a ledger can take back what it lacks from its market, but not the reverse.
    files = sorted(_files(folder), key=lambda file: file.name == MARKET_FILE)
    files = [f for f in files if f != path.resolve() and not (database and f == own_market)]
    with (
        replacing(path, private=True) as scratch,
        TemporaryDirectory(dir=path.parent, prefix=".") as copies,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.writestr(_STAMP, json.dumps({"format": FORMAT}))
        for file in files:
            is_live = file.suffix == ".sqlite" and file.parent.name == PRIVATE
            archive.write(
                _snapshot(file, Path(copies)) if is_live else file, file.relative_to(folder)
            )
        if database:
            with closing(Database(database, schema.FORMAT)) as market, market.read() as db:
                copy_market(db, Path(copies, MARKET_FILE))
            archive.write(Path(copies, MARKET_FILE), own_market.relative_to(folder))
    return [each.name for each in (folder, *sorted(folder.glob("[!.]*"))) if is_study(each)]


def restore(path: AnyPath, folder: AnyPath, *, database: str | None = None) -> None:
    """Unpack a backup into a new or empty folder.

    With `database`, or else ANNOTATE_DATABASE_URL, its market goes into that empty database.

    >>> studies = annotate.backup("study", "study.zip")
    >>> annotate.restore("study.zip", "restored")
    >>> annotate.Study("restored").status().votes
    60
    """
    path, folder = Path(path), Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise StorageError(f"{folder} is not empty. Move it away, or name a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as scratch:
            _unpack(path, Path(scratch))
            if (url := _url(database)) and (market := Path(scratch, PRIVATE, MARKET_FILE)).exists():
                with closing(Database(market, schema.FORMAT)) as unpacked:
                    move_market(unpacked, url)
            for entry in sorted(Path(scratch).iterdir()):
                shutil.move(entry, folder)
    except OSError as error:
        raise cannot_write(folder, error) from error


def _url(database: str | None) -> str:
    return os.environ.get("ANNOTATE_DATABASE_URL", "") if database is None else database


def _files(folder: Path) -> Iterator[Path]:
    """Yield all that is in a study, but hidden and passing files. Of a lab, yield its studies'."""
    for entry in sorted(folder.iterdir()):
        if entry.name == PRIVATE:
            yield from (
                f for f in sorted(entry.iterdir()) if f.is_file() and not f.name.endswith(_PASSING)
            )
        elif not entry.name.startswith(".") and (is_study(folder) or is_study(entry)):
            yield from _tree(entry)


def _tree(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif is_study(path):
        yield from _files(path)
    elif path.is_dir():
        for entry in sorted(path.glob("[!.]*")):
            yield from _tree(entry)


def _snapshot(file: Path, scratch: Path) -> Path:
    live = Sqlite(file)
    try:
        live.backup(scratch / "copy")
    finally:
        live.engine.dispose()
    return scratch / "copy"


def _unpack(path: Path, folder: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name one that `annotate backup` wrote.")
    try:
        with zipfile.ZipFile(path) as archive:
            if (stored := json.loads(archive.read(_STAMP))["format"]) > FORMAT:
                raise StorageError(newer_format(path, stored, FORMAT))
            archive.extractall(folder, [name for name in archive.namelist() if name != _STAMP])
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, or not from `annotate backup -o NAME.zip`. Try an earlier backup."
        ) from error
    for private in folder.rglob(PRIVATE):
        private.chmod(0o700)
        for file in private.iterdir():
            file.chmod(0o600)
