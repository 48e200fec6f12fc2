"""Small copies of images, for a page that fetches nothing."""

import base64
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageOps

_MOST_PIXELS = 50_000_000


class Thumbnail(NamedTuple):
    url: str
    """A data: URL."""
    width: int
    """Of the original, upright."""
    height: int


def thumbnail(content: bytes, side: int = 320) -> Thumbnail | None:
    """Return a small copy without the image's metadata, or None if it cannot be read."""
    copy = BytesIO()
    try:
        with Image.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None
            small = ImageOps.exif_transpose(image).convert("RGBA")
        size = small.size
        small.thumbnail((side, side))
        flat = Image.new("RGB", small.size, "white")
        flat.paste(small, mask=small)
        flat.save(copy, "JPEG", quality=80)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return Thumbnail(f"data:image/jpeg;base64,{base64.b64encode(copy.getvalue()).decode()}", *size)
