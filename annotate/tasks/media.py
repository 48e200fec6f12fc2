"""Images that items name: a URL is left alone, and a local file lives in the study's media/."""

import base64
import filecmp
import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import TypeVar
from urllib.parse import unquote

from annotate.errors import InputError
from annotate.files import replacing
from annotate.markdown import image_sources, with_image_sources
from annotate.tasks.model import Task
from annotate.tasks.settings import Example, Guide, Practice

MAX_IMAGE_BYTES = 5_000_000

ImageAddress = Callable[[bytes, str], str]
"""Turns an image's bytes and content type into the address that a page shows it from."""

Taught = TypeVar("Taught", Example, Practice)

_SIGNATURES = {
    "image/png": (0, b"\x89PNG"),
    "image/jpeg": (0, b"\xff\xd8\xff"),
    "image/gif": (0, b"GIF8"),
    "image/webp": (8, b"WEBP"),
}
_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp")


def looks_like_image(cell: str) -> bool:
    return cell.strip().lower().partition("?")[0].endswith(_ENDINGS)


def inline_address(content: bytes, content_type: str) -> str:
    return f"data:{content_type};base64,{base64.b64encode(content).decode()}"


def displayed(
    task: Task, shown: Mapping[str, str], folder: Path, address: ImageAddress
) -> dict[str, str]:
    """Return a row as the template gets it. An image's address hides its telltale file name."""
    row = dict(shown)
    for field in task.fields:
        if field.kind == "image":
            cell = row[field.name].strip()
            row[field.name] = cell if _is_url(cell) else address(*_read(_stored(folder, cell)))
    return row


def markdown_images(text: str, folder: Path) -> dict[str, Path]:
    """Check the local images that a Markdown text shows, and map each source to its file."""
    local = (source for source in image_sources(text) if not _is_url(source))
    files = {source: _in_study(folder, unquote(source)) for source in local}
    for path in files.values():
        _read(path)
    return files


def hosted_markdown(text: str, folder: Path, address: ImageAddress) -> str:
    """Return the Markdown with each local image at its address."""
    files = markdown_images(text, folder)
    return with_image_sources(text, {name: address(*_read(path)) for name, path in files.items()})


def hosted_guide(task: Task, folder: Path, address: ImageAddress) -> Guide:
    """Return the instructions, examples and practice, with each local file at its address."""

    def hosted(entry: Taught) -> Taught:
        return entry.model_copy(update={"item": displayed(task, entry.item, folder, address)})

    instructions = task.instructions
    if task.instructions_format == "markdown":
        instructions = hosted_markdown(instructions, folder, address)
    return Guide(instructions, tuple(map(hosted, task.examples)), tuple(map(hosted, task.practice)))


def stored_image(folder: Path, cell: str) -> bytes | None:
    """Return the image that a cell names or holds, or None if it is elsewhere or gone."""
    try:
        if cell.lower().startswith("data:image/"):
            return base64.b64decode(cell.partition(";base64,")[2])
        return None if _is_url(cell) else _read(_stored(folder, cell))[0]
    except ValueError:  # bad base64, or an InputError
        return None


def local_images(task: Task, rows: Iterable[Mapping[str, str]], beside: Path) -> dict[str, Path]:
    """Check the files that `rows` name, relative to `beside`, and map each cell to its file."""
    fields = [field.name for field in task.fields if field.kind == "image"]
    cells = dict.fromkeys(row[field].strip() for row in rows for field in fields)
    files = {cell: _original(beside, cell) for cell in cells if not _is_url(cell)}
    for path in files.values():
        _read(path)
    return files


def copy_images(files: Mapping[str, Path], folder: Path) -> None:
    for cell, source in files.items():
        target = _stored(folder, cell)
        if not target.exists():
            with replacing(target) as scratch:
                shutil.copyfile(source, scratch)
        elif not filecmp.cmp(source, target, shallow=False):
            raise InputError(f"{source} would replace another image at {target}. Rename it.")


def _is_url(cell: str) -> bool:
    return cell.lower().startswith(("http://", "https://", "data:image/"))


def _original(beside: Path, cell: str) -> Path:
    path = beside / cell.replace("\\", "/")
    return path if _exists(path) or not _exists(_stored(beside, cell)) else _stored(beside, cell)


def _in_study(folder: Path, name: str) -> Path:
    """Find a file that the study's own texts name: in its folder, or else in media/."""
    path = folder.joinpath(*_parts(name))
    return _stored(folder, name) if _exists(_stored(folder, name)) and not _exists(path) else path


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _stored(folder: Path, cell: str) -> Path:
    """Return a cell's path, which is always inside media/. Either separator will do."""
    parts = _parts(cell)
    return folder.joinpath("media", *(parts[1:] if parts[:1] == ["media"] else parts))


def _parts(name: str) -> list[str]:
    path = PureWindowsPath(name)
    return [part for part in path.parts if part not in (path.anchor, "..")]


def _read(path: Path) -> tuple[bytes, str]:
    if not _exists(path):
        raise InputError(f"There is no image at {path}. Put it there, or correct its name.")
    try:
        with path.open("rb") as file:
            content = file.read(MAX_IMAGE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error
    if len(content) > MAX_IMAGE_BYTES:
        raise InputError(
            f"{path} is larger than {MAX_IMAGE_BYTES // 10**6} MB. Shrink it, or give a URL."
        )
    for content_type, (offset, signature) in _SIGNATURES.items():
        if content.startswith(signature, offset):
            return content, content_type
    raise InputError(f"{path} is not a PNG, JPEG, GIF or WebP image. Convert it, or give a URL.")
