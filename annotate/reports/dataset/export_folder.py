"""Replaces an earlier export's files in a folder, all or none, and touches nothing else."""

import json
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from annotate.errors import AnnotateError, StorageError
from annotate.files import cannot_write, write_text
from annotate.messages import newer_format
from annotate.tables.source import content_digest

# Hidden, so that loaders of data sets pass over it.
RECEIPT = ".annotate-export"
_FORMAT = 1


@contextmanager
def replacing_export(folder: Path, names: Collection[str] = ()) -> Iterator[Path]:
    """Yield a scratch folder whose files take the place of the last export's in `folder`.

    A file with one of their names, or of `names`, stops the export unless the last one left it
    so: it can be neither deleted nor left to pass for part of the new one.
    """
    is_new = not folder.exists()
    scratch = folder / f".{secrets.token_hex(4)}.partial"
    try:
        if not (is_new or folder.is_dir()):
            raise StorageError(f"{folder} is a file. Name a folder for the splits.")
        new, old = scratch / "new", scratch / "old"
        new.mkdir(parents=True)
        old.mkdir()
        scratch.chmod(0o700)  # the files get their modes only once they are written
        try:
            yield new
        except AnnotateError as error:
            raise type(error)(str(error).replace(str(new), str(folder))) from error
        files = sorted(path for path in new.rglob("*") if path.is_file())
        digests = {path.relative_to(new).as_posix(): content_digest(path) for path in files}
        earlier = _earlier_files(folder, [*names, *digests])
        write_text(new / RECEIPT, json.dumps({"format": _FORMAT, "sha256": digests}) + "\n")
        # By stem, so that train.csv is as private as the train.jsonl that it replaces.
        replaced = {path.stem: path for path in earlier}
        for path in new.iterdir():
            if path.stem in replaced:
                shutil.copymode(replaced[path.stem], path)
        # The old files all leave before a new one comes, so even a kill never mixes two exports.
        _move_all(
            [(path, old / path.relative_to(folder)) for path in earlier]
            + [(new / name, folder / name) for name in (RECEIPT, *digests)]
        )
        for inner in sorted({path.parent for path in earlier} - {folder}, reverse=True):
            with suppress(OSError):
                inner.rmdir()  # only if it is empty, or a loader would look for a split in it
    except OSError as error:
        raise cannot_write(folder, error) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # only if nothing was written


def _earlier_files(folder: Path, names: Collection[str]) -> list[Path]:
    receipt = folder / RECEIPT
    digests = _read_receipt(receipt)
    inside = (
        name for name in digests if (folder / name).resolve().is_relative_to(folder.resolve())
    )
    present = {n: folder / n for n in (*names, *inside) if (folder / n).exists()}
    for name, path in present.items():
        if not path.is_file() or digests.get(name) != content_digest(path):
            why = (
                "has changed since the last export" if name in digests else "is not from an export"
            )
            raise StorageError(
                f"{path} {why}, so nothing was written. Move it away, or name another folder."
            )
    return [*present.values(), *([receipt] if receipt.exists() else [])]


def _read_receipt(path: Path) -> dict[str, str]:
    try:
        receipt = json.loads(path.read_bytes())
        if receipt["format"] > _FORMAT:
            raise StorageError(newer_format(path, receipt["format"], _FORMAT))
        return dict(receipt["sha256"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise
