"""What the report shows of an item."""

import base64
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageOps

from annotate.questions.source import Source

_COLUMNS_SHOWN = 4
_SIDE, _MOST_PIXELS = 320, 50_000_000


class Cell(NamedTuple):
    column: str
    text: str
    image: str | None = None
    """A data: URL."""
    is_link: bool = False
    """It names an image on another host, which the page must not fetch unasked."""


def item_cells(source: Source, item: str) -> list[Cell]:
    if source.items is None or item not in source.items.index:
        return []
    cells = source.items.loc[[item]].iloc[0].dropna()
    names = [name for name in source.shown or cells.index if str(cells.get(name, "")).strip()]
    return [_cell(source, str(name), str(cells[name])) for name in names[:_COLUMNS_SHOWN]]


def _cell(source: Source, column: str, text: str) -> Cell:
    if column not in source.images:
        return Cell(column, text)
    text = text.strip()
    if content := source.images[column](text):
        return Cell(column, text, _thumbnail(content))
    return Cell(column, text, is_link=text.lower().startswith(("http://", "https://")))


def _thumbnail(content: bytes) -> str | None:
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
