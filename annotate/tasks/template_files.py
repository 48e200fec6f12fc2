"""The local files that a website template and its rows point to. Media are hosted; no others."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from annotate.errors import InputError
from annotate.mturk.layout import filled
from annotate.tasks.formats import is_file, read_media
from annotate.tasks.media import ImageAddress, original_path, stored_path

_KINDS = {"img": "image", "input": "image", "audio": "audio", "source": "audio", "video": "video"}
_ATTRIBUTES = {"a": "href", "link": "href", "base": "href", "object": "data"}
# A scheme (but not a drive or file:), a host, a place on the page, or what a script fills in.
_NOT_A_FILE = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:|//|[#?]|$|.*(\{\{|\$\{)", re.IGNORECASE)
_MEDIA_NAME = re.compile(r".+\.(png|jpe?g|gif|webp|mp3|wav|ogg|flac|m4a|mp4|webm)", re.IGNORECASE)
_MOST_NAMED = 5


class _Reference(NamedTuple):
    tag_text: str
    attribute: str
    address: str
    kind: str | None


class _Finder(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.references: list[_Reference] = []
        self.has_base = False
        with suppress(AssertionError):  # How the parser refuses a malformed declaration.
            self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name in ("poster", _ATTRIBUTES.get(tag, "src")):
                self.has_base |= tag == "base"
                kind = "image" if name == "poster" or tag.startswith("crowd-") else _KINDS.get(tag)
                self.references.append(
                    _Reference(self.get_starttag_text() or "", name, value, kind)
                )


def template_media(
    template: str, rows: Iterable[Mapping[str, str]], beside: Sequence[Path]
) -> tuple[dict[str, Path], list[str]]:
    """Map each local name to its file in one of `beside`, and note what workers will not get."""
    page = _Finder(template)
    if page.has_base:
        return {}, []
    kinds: dict[str, str | None] = {}
    cells: dict[str, None] = {}
    for row in rows:
        shown = [cell.strip() for name, cell in row.items() if f"${{{name}}}" in template]
        cells |= dict.fromkeys(filter(_MEDIA_NAME.fullmatch, shown))
        inner = [each for cell in shown if "<" in cell for each in _Finder(cell).references]
        for reference in (*page.references, *inner):
            if name := _file_name(filled(reference.address, row)):
                kinds[name] = kinds.get(name) or reference.kind

    def find(name: str) -> Path:
        paths = [original_path(folder, name) for folder in beside]
        return next(filter(is_file, paths), paths[0])

    files, faults = {}, []
    for name, kind in kinds.items():
        if kind is None:
            faults.append(f"{name} is a local file, and no picture or recording. Give its URL.")
            continue
        try:
            read_media(find(name), kind)
            files[name] = find(name)
        except InputError as error:
            gone = f"There is no {kind} at {find(name)}. Put it in the study's media/ as {name}."
            faults.append(str(error) if is_file(find(name)) else gone)
    faults += [
        f"{cell} is a local file that no `src` names. Put it in one, or give its URL."
        for cell in cells
        if (name := _file_name(cell)) and name not in kinds and is_file(find(name))
    ]
    notes = [f"Workers will not get a file: {fault}" for fault in faults[:_MOST_NAMED]]
    if len(faults) > _MOST_NAMED:
        notes.append(f"Nor will they get {len(faults) - _MOST_NAMED:,} more.")
    return files, notes


def hosted_template(html: str, folder: Path, address: ImageAddress) -> str:
    """Return a filled template with each file that the study's media/ holds at its address."""
    if not (folder / "media").is_dir() or (page := _Finder(html)).has_base:
        return html
    tags: dict[str, str] = {}
    for text, attribute, given, kind in dict.fromkeys(page.references):
        if kind and (name := _file_name(given)) and is_file(path := stored_path(folder, name)):
            hosted = escape(address(*read_media(path, kind)))
            hosted += escape("".join(given.partition("#t=")[1:]))  # A stretch of a recording.
            value = rf"""(?i)(?<=[\s"']){attribute}\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"""
            new = f'{attribute}="{hosted}"'.replace("\\", r"\\")
            tags[text] = re.sub(value, new, tags.get(text, text), count=1)
    for old, new in tags.items():
        html = html.replace(old, new)
    return html


def _file_name(address: str) -> str | None:
    address = address.strip()
    if _NOT_A_FILE.match(address):
        return None
    return unquote(re.split(r"\?|#t=", address)[0]).removeprefix("file://")
