"""Small copies of images, for a page that must hold them itself."""

import base64
from io import BytesIO

from PIL import Image, ImageOps

_SIDE = 320
_MOST_PIXELS = 50_000_000


def thumbnail(content: bytes) -> str | None:
    """Return a data: URL of a JPEG without the image's metadata, or None if it cannot be read."""
    copy = BytesIO()
    try:
        with Image.open(BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None
            small = ImageOps.exif_transpose(image).convert("RGBA")
        small.thumbnail((_SIDE, _SIDE))
        flat = Image.new("RGB", small.size, "white")
        flat.paste(small, mask=small)
        flat.save(copy, "JPEG", quality=80)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(copy.getvalue()).decode()}"
