"""Images as a browser shows them, since boxes count the pixels that workers saw."""

from io import BytesIO
from typing import NamedTuple

from PIL import ExifTags, Image

_UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
_SUFFIXES = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png", "GIF": ".gif", "WEBP": ".webp"}
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Size(NamedTuple):
    width: int
    height: int


def shown_size(content: bytes) -> Size | None:
    """Return the upright size, or None if this is no image."""
    try:
        with _open(content) as image:
            return Size(*image.size[:: -1 if _orientation(image) > 4 else 1])
    except _UNREADABLE:
        return None


def suffix(content: bytes) -> str | None:
    try:
        with _open(content) as image:
            return _SUFFIXES[str(image.format)]
    except _UNREADABLE:
        return None


def upright(content: bytes) -> bytes | None:
    """Return a file that looks the same whether or not its reader heeds an orientation tag."""
    try:
        with _open(content) as image:
            turn = _TURNS.get(_orientation(image))
            if turn is None and image.getexif().get(ExifTags.Base.Orientation) not in _TURNS:
                return content
            turned = image.copy() if turn is None else image.transpose(turn)
            kept = {k: v for k, v in image.info.items() if k in ("icc_profile", "transparency")}
            turned.info, copy = {}, BytesIO()
            turned.save(copy, "JPEG" if image.format == "MPO" else image.format, quality=95, **kept)
    except _UNREADABLE:
        return None
    return copy.getvalue()


def _open(content: bytes) -> Image.Image:
    return Image.open(BytesIO(content), formats=("JPEG", "PNG", "GIF", "WEBP"))


def _orientation(image: Image.Image) -> int:
    """Unlike Pillow, Chromium and Firefox ignore the tag in a WebP file, and in XMP."""
    tags = Image.Exif()
    try:
        tags.load(b"" if image.format == "WEBP" else image.info.get("exif", b""))
    except _UNREADABLE:
        return 1
    tag = tags.get(ExifTags.Base.Orientation, 1)
    return int(tag) if tag in _TURNS else 1
